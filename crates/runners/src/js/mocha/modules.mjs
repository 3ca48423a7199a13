// Loads the project's CommonJS modules afresh for each trial, without transpiling them again.

import { readFileSync, statSync } from "node:fs";
import NodeModule from "node:module";
import { dirname, extname } from "node:path";
import { isModuleNamespaceObject } from "node:util/types";
import { isDependency } from "../caller.mjs";

const Module = /** @type {any} */ (NodeModule);
const stat = statSync;

export class Modules {
  /** Something was loaded that cannot be loaded again, so this process cannot run another trial. */
  pinned;

  /** What the `--require` files loaded. They run once, so it has to stay. */
  #kept = new Set(Object.keys(Module._cache));
  #handlers = { ...Module._extensions };
  /** @type {Map<string, { stamp: number, args: unknown[] }>} */
  #transpiled = new Map();
  #inDependency = false;

  /** @param {import("../globals.mjs").Globals} globals @param {() => number} countHooks */
  constructor(globals, countHooks) {
    const own = [...this.#kept].filter(isOwn);
    this.pinned = own.some((file) => readFileSync(file, "utf8").includes("__incisor"));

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
        if (this.#inDependency) return load.call(module, file);
        const [keep, hooks] = [globals.keepChangesFromNow(), countHooks()];
        this.#inDependency = true;
        try {
          return load.call(module, file);
        } finally {
          this.#inDependency = false;
          this.pinned ||= countHooks() !== hooks;
          keep();
        }
      },
    });
  }

  /** @param {string[]} specs The test files, which ES modules' cache must not be alone in holding. */
  checkSpecs(specs) {
    this.pinned ||= specs.some((file) => !Module._cache[file]?.loaded || this.#kept.has(file));
  }

  forget() {
    const gone = new Set();
    for (const [file, module] of Object.entries(Module._cache)) {
      if (!isOwn(file) || this.#kept.has(file)) continue;
      this.pinned ||= isModuleNamespaceObject(module?.exports);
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
      module._compile(...known.args);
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
