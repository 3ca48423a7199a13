// Makes loading the project's modules again cheap, and makes up for dependencies that load only once.

import { readFileSync, statSync } from "node:fs";
import Module, { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import vm from "node:vm";
import { isDependency } from "../caller.mjs";
import { isRawSource } from "../source-text.mjs";

// Taken before reads are watched, as this one is no test's.
const readOwnFile = readFileSync;
const HOOKS = ["beforeAll", "afterAll", "beforeEach", "afterEach"];
const MODULE_WRAPPER = "'use strict';async (";
const { cache: requireCache } = createRequire(import.meta.url);

export class Loader {
  /** Node cached an instrumented module, so this process cannot run another trial. */
  pinned = false;
  /** A test wrote a module and loaded it. Vite would serve that text to every later trial. */
  generated = false;
  /** A test has read instrumented code as text. */
  readsSource = false;

  /** @type {Map<string, [string, unknown[]][]>} The hooks that each dependency registered as it loaded. */
  #hooks = new Map();
  /** @type {Set<string>} */
  #loaded = new Set();
  #loading = 0;
  #since;
  #globals;
  /** @type {Map<string, any> | undefined} */
  #modules;

  /**
   * @param {any} runner @param {import("../globals.mjs").Globals} globals
   * @param {number} since When the trials began.
   */
  constructor(runner, globals, since) {
    this.#since = since;
    this.#globals = globals;
    compileOnce(this.#loaded, (file, code) => {
      this.#noteFile(file);
      this.readsSource ||= isRawSource(code);
    });
    // Vitest 2 and 3 load through vite-node, later ones through Vite's module runner.
    const executor = runner.__vitest_executor;
    if (executor) {
      remember(executor.options, "fetchModule");
      remember(executor, "_resolveUrl");
      this.#watchImports(executor, "importExternalModule");
    } else {
      this.#modules = runner.moduleRunner.evaluatedModules.idToModuleMap;
      this.#watchImports(runner.moduleRunner.evaluator, "runExternalModule");
    }
    this.#watchRequires();
  }

  /** The project's modules that were loaded since the last call. */
  takeModules() {
    const files = [...this.#loaded].map(fileOf).filter((file) => !isDependency(file));
    this.#loaded.clear();
    return files;
  }

  /** What Vitest's own reset of the modules leaves. */
  forget() {
    // A module that one test file mocked would stay tied to that mock.
    for (const module of this.#modules?.values() ?? []) {
      if (module.meta && "mockedModule" in module.meta) module.meta = undefined;
    }
    for (const file in requireCache) {
      if (!isDependency(file) && !file.endsWith(".node")) delete requireCache[file];
    }
  }

  /** @param {string} id */
  #noteFile(id) {
    const file = fileOf(id);
    if (!file.startsWith("/") || isDependency(file)) return undefined;
    try {
      this.generated ||= statSync(file).ctimeMs > this.#since;
      return file;
    } catch {
      // A virtual module has no file.
      return undefined;
    }
  }

  /** @param {any} owner @param {string} method */
  #watchImports(owner, method) {
    const load = owner[method].bind(owner);
    const scope = /** @type {any} */ (globalThis);
    owner[method] = async (/** @type {string} */ id) => {
      const known = this.#hooks.get(id);
      for (const [name, args] of known ?? []) scope[name]?.(...args);
      if (known || Module.isBuiltin(id)) return load(id);

      const file = this.#noteFile(id);
      this.pinned ||= file !== undefined && readOwnFile(file, "utf8").includes("__incisor");
      this.#hooks.set(id, []);
      const finish = this.#beginDependency(id);
      try {
        return await load(id);
      } finally {
        finish();
      }
    };
  }

  #watchRequires() {
    const prototype = /** @type {any} */ (Module.prototype);
    prototype.load = new Proxy(prototype.load, {
      apply: (load, module, [file]) => {
        if (!isDependency(file)) return load.call(module, file);
        const finish = this.#beginDependency(file);
        try {
          return load.call(module, file);
        } finally {
          finish();
        }
      },
    });
  }

  /** @param {string} id @returns {() => void} To be called when it has loaded. */
  #beginDependency(id) {
    if (this.#loading++ > 0) return () => this.#loading--;
    const scope = /** @type {any} */ (globalThis);
    const keep = this.#globals.keepChangesFromNow();
    const hooks = HOOKS.filter((name) => scope[name]).map((name) => [name, scope[name]]);
    for (const [name, register] of hooks) {
      scope[name] = (/** @type {unknown[]} */ ...args) => {
        this.#hooks.get(id)?.push([name, args]);
        return register(...args);
      };
    }
    return () => {
      this.#loading--;
      for (const [name, register] of hooks) scope[name] = register;
      keep();
    };
  }
}

/** @param {string} id */
function fileOf(id) {
  return id.startsWith("file:") ? fileURLToPath(id) : id.replace(/\?.*/, "");
}

/** Answers repeated calls of an async method from memory. @param {any} owner @param {string} method */
export function remember(owner, method) {
  const call = owner[method].bind(owner);
  const answers = new Map();
  owner[method] = async (/** @type {unknown[]} */ ...args) => {
    const key = args.join("\0");
    if (!answers.has(key)) answers.set(key, await call(...args));
    return answers.get(key);
  };
}

/**
 * Each module is a function of its imports and exports, so calling it again loads it afresh.
 * @param {Set<string>} loaded @param {(file: string, code: string) => void} onCompile
 */
function compileOnce(loaded, onCompile) {
  const { runInThisContext } = vm;
  /** @type {Map<string, { code: string, compiled: unknown }>} */
  const modules = new Map();
  vm.runInThisContext = (code, options) => {
    const file = typeof options === "object" ? options.filename : undefined;
    if (!file || !code.startsWith(MODULE_WRAPPER)) return runInThisContext(code, options);
    loaded.add(file);
    const known = modules.get(file);
    if (known?.code === code) return known.compiled;
    onCompile(file, code);
    const compiled = runInThisContext(code, options);
    modules.set(file, { code, compiled });
    return compiled;
  };
}
