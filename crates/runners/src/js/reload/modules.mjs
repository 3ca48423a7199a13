// Loads the project's CommonJS modules afresh for each trial, without transpiling or compiling them again.

import { readFileSync, statSync } from "node:fs";
import NodeModule from "node:module";
import { dirname, extname } from "node:path";
import { isModuleNamespaceObject } from "node:util/types";
import { isDependency } from "../caller.mjs";
import { evaluatorOf } from "./scripts.mjs";

const Module = /** @type {any} */ (NodeModule);
const stat = statSync;

const LOADED_EARLY = "a preloaded file loads mutated code; load that code in the tests instead";
const OLD_NODE = "this Node cannot load an ES module twice; use 20.8 or later";
const REQUIRED_ES_MODULE = "the tests `require` an ES module of the project; `import` it instead";

export class Modules {
  /** @type {string | undefined} Why this process cannot run another trial: something cannot be loaded again. */
  obstacle;
  /** @type {Set<string>} The test files that only `import` can load again. */
  esModules = new Set();
  inDependency = false;

  /** What the preloaded files loaded. They run once, so it has to stay. */
  #kept = new Set(Object.keys(Module._cache));
  #handlers = { ...Module._extensions };
  /** @type {Map<string, { stamp: number, args: unknown[], evaluate?: (module: unknown) => void }>} */
  #transpiled = new Map();
  #imports;

  /** @param {import("../globals.mjs").Globals} globals @param {import("./imports.mjs").Imports} imports */
  constructor(globals, imports) {
    this.#imports = imports;
    const own = [...this.#kept].filter(isOwn);
    const hasSwitches = (/** @type {string} */ file) => readFileSync(file, "utf8").includes("__incisor");
    if (imports.keepsSwitches || own.some(hasSwitches)) this.obstacle = LOADED_EARLY;

    /** @type {Map<unknown, unknown[]>} */
    const compiling = new Map();
    Module.prototype._compile = new Proxy(Module.prototype._compile, {
      apply(compile, module, args) {
        if (compiling.has(module)) compiling.set(module, args);
        return Reflect.apply(compile, module, args);
      },
    });
    Module.prototype.load = new Proxy(Module.prototype.load, {
      apply: (load, module, [file]) => {
        if (isOwn(file)) return this.#loadOwn(load, module, file, compiling);
        if (this.inDependency) return load.call(module, file);
        const keep = globals.keepChangesFromNow();
        this.inDependency = true;
        try {
          return load.call(module, file);
        } finally {
          this.inDependency = false;
          keep();
        }
      },
    });
  }

  /**
   * Whether this process has met ES modules that it cannot load again. The next one then can.
   * @param {{ pinned: boolean }} probe
   */
  lacksHooks(probe) {
    const lacks = !this.#imports.areRenewed && (this.esModules.size > 0 || probe.pinned);
    if (lacks && !this.#imports.askForHooks()) this.obstacle ??= OLD_NODE;
    return lacks;
  }

  /** @param {string[]} specs The test files, once the first trial has loaded them. */
  checkSpecs(specs) {
    for (const file of specs) {
      const module = Module._cache[file];
      if (this.#kept.has(file)) this.obstacle ??= "a test file is also preloaded; keep the two apart";
      if (!module?.loaded || isModuleNamespaceObject(module.exports)) this.esModules.add(file);
    }
  }

  forget() {
    const gone = new Set();
    for (const [file, module] of Object.entries(Module._cache)) {
      if (!isOwn(file) || this.#kept.has(file)) continue;
      if (isModuleNamespaceObject(module?.exports) && !this.esModules.has(file)) this.obstacle ??= REQUIRED_ES_MODULE;
      gone.add(module);
      delete Module._cache[file];
    }
    for (const parent of new Set([...gone].map((module) => module?.parent))) {
      if (!parent?.children) continue;
      parent.children = parent.children.filter((/** @type {unknown} */ child) => !gone.has(child));
    }
  }

  /** @param {Function} load @param {any} module @param {string} file @param {Map<unknown, unknown[]>} compiling */
  #loadOwn(load, module, file, compiling) {
    // Tools such as proxyquire and rewire put a handler of their own in for one load.
    const usual = [extname(file), ".js"].every((type) => Module._extensions[type] === this.#handlers[type]);
    const stamp = usual ? stat(file, { throwIfNoEntry: false })?.ctimeMs : undefined;
    if (stamp === undefined) return load.call(module, file);

    const known = this.#transpiled.get(file);
    if (known?.stamp === stamp) {
      Object.assign(module, { filename: file, paths: Module._nodeModulePaths(dirname(file)) });
      (known.evaluate ??= evaluatorOf(known.args))(module);
      module.loaded = true;
      return undefined;
    }
    compiling.set(module, []);
    try {
      load.call(module, file);
      const args = compiling.get(module);
      if (args?.length) this.#transpiled.set(file, { stamp, args });
    } finally {
      compiling.delete(module);
    }
    return undefined;
  }
}

/** @param {string} file */
function isOwn(file) {
  return file.startsWith("/") && !isDependency(file) && !file.endsWith(".node") && !file.includes("?");
}
