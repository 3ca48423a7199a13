// Loads the project's ES modules afresh for each trial.

import { existsSync, writeFileSync } from "node:fs";
import NodeModule from "node:module";
import { pathToFileURL } from "node:url";
import { KEEPS_SWITCHES, TRIAL, initialize, resolve } from "./hooks.mjs";

const Module = /** @type {any} */ (NodeModule);
/** Hooks change how Node loads, so a process has them only once an earlier one has met ES modules. */
const NEEDED = new URL("./es-modules", import.meta.url);
const write = writeFileSync;

export class Imports {
  /** Whether this process can load an ES module again. */
  areRenewed = Boolean(Module.register) && existsSync(NEEDED);
  #shared = new Int32Array(new SharedArrayBuffer(8));

  /** Comes before the project's `--require` files. */
  constructor() {
    if (!this.areRenewed) return;
    initialize(this.#shared);
    if (Module.registerHooks) Module.registerHooks({ resolve });
    else Module.register("./hooks.mjs", import.meta.url, { data: this.#shared });
  }

  /** Whether a `--require` file has imported instrumented code. */
  get keepsSwitches() {
    return Atomics.load(this.#shared, KEEPS_SWITCHES) === 1;
  }

  /** @returns {boolean} Whether the next process will do better than this one. */
  askForHooks() {
    write(NEEDED, "");
    return Boolean(Module.register);
  }

  beginTrial() {
    Atomics.add(this.#shared, TRIAL, 1);
  }
}

/**
 * Mocha's own way may be `require`, which cannot load an ES module twice.
 * @param {any} mocha @param {Set<string>} esModules Those of its files that need `import`.
 */
export async function loadSpecs(mocha, esModules) {
  const { files, suite } = mocha.lazyLoadFiles(true);
  for (const file of files) {
    if (esModules.has(file)) {
      suite.emit("pre-require", globalThis, file, mocha);
      suite.emit("require", await import(pathToFileURL(file).href), file, mocha);
      suite.emit("post-require", globalThis, file, mocha);
    } else {
      Object.assign(mocha, { files: [file] }).loadFiles();
    }
  }
  mocha.files = files;
}
