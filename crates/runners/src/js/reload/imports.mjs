// Loads the project's ES modules afresh for each trial.

import { existsSync, writeFileSync } from "node:fs";
import NodeModule from "node:module";
import { KEEPS_SWITCHES, TRIAL, initialize, resolve } from "./hooks.mjs";

const Module = /** @type {any} */ (NodeModule);
/** Hooks change how Node loads, so a process has them only once an earlier one has met ES modules. */
const NEEDED = new URL("./es-modules", import.meta.url);
const write = writeFileSync;

export class Imports {
  /** Whether this process can load an ES module again. */
  areRenewed = Boolean(Module.register) && existsSync(NEEDED);
  #shared = new Int32Array(new SharedArrayBuffer(8));

  /**
   * Comes before the project's preloaded files.
   * @param {Record<string, string>} standIns Modules that take the place of built-in ones after the first trial.
   */
  constructor(standIns = {}) {
    if (!this.areRenewed) return;
    const data = { shared: this.#shared, standIns };
    initialize(data);
    if (Module.registerHooks) Module.registerHooks({ resolve });
    else Module.register("./hooks.mjs", import.meta.url, { data });
  }

  /** Whether a preloaded file has imported instrumented code. */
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
