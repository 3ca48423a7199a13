// node:test serves one run in a process. For each further one, this evaluates Node's own source of it again.
// It needs `--expose-internals`.

import NodeModule, { createRequire } from "node:module";
import { compileFunction } from "node:vm";

const Module = /** @type {any} */ (NodeModule);
const require = createRequire(import.meta.url);
const PARAMETERS = ["exports", "require", "module", "process", "internalBinding", "primordials"];
const STATEFUL = /^(test|internal\/test_runner\/(?!reporter\/|runner$|coverage$).*)$/;
const BINDINGS = "internal/test/binding";
const CLASSES = "internal/test_runner/test";

/** @type {Map<string, Function>} */
const compiled = new Map();
/** @type {{ internalBinding: Function, primordials: unknown, sources: Record<string, string> } | undefined} */
let internals;
/** @type {any} What `node:test` stands for, once the process's own has been used up. */
export let api;

/** @returns {any} The class of tests in the process's own node:test, unless this Node has moved it. */
export function firstTestClass() {
  try {
    const { Test } = require(CLASSES);
    return ["createSubtest", "run", "postRun"].every((name) => Test.prototype[name]) ? Test : undefined;
  } catch {
    return undefined;
  }
}

/** Makes `node:test` a new one. @returns {any} Its class of tests. */
export function renewHarness() {
  const { internalBinding, primordials, sources } = (internals ??= openInternals());
  /** @type {Map<string, { exports: any }>} */
  const modules = new Map();
  /** @param {string} id @returns {any} */
  const load = (id) => {
    if (!STATEFUL.test(id)) return require(id.startsWith("internal/") ? id : `node:${id}`);
    if (!modules.has(id)) {
      const module = { exports: {} };
      modules.set(id, module);
      if (!compiled.has(id)) compiled.set(id, compileFunction(sources[id], PARAMETERS, { filename: `node:${id}` }));
      compiled.get(id)?.(module.exports, load, module, process, internalBinding, primordials);
    }
    return modules.get(id)?.exports;
  };
  api = load("test");
  return load(CLASSES).Test;
}

/** Undoes the mocks that no test's context has. */
export function resetMocks() {
  (api ?? require("node:test")).mock.reset();
}

/** Call it once, before the project's modules load. */
export function serveHarness() {
  Module._load = new Proxy(Module._load, {
    apply: (load, receiver, args) => (api && args[0] === "node:test" ? api : Reflect.apply(load, receiver, args)),
  });
}

function openInternals() {
  // It warns on loading, and a test may listen for warnings.
  const { emitWarning } = process;
  process.emitWarning = () => {};
  try {
    const { internalBinding, primordials } = require(BINDINGS);
    return { internalBinding, primordials, sources: internalBinding("builtins").natives };
  } finally {
    process.emitWarning = emitWarning;
  }
}
