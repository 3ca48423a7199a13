// The reference engine's reporter. It changes nothing, and tells incisor which tests failed.

import { writeSync } from "node:fs";
import { relative } from "node:path";
import { line } from "../protocol.mjs";
import { escapedFiles } from "./escapes.mjs";
import { keepSnapshots } from "./snapshots.mjs";
import { failuresOf, hasPassed, testsOf, unhandledFailure } from "./tasks.mjs";

const CHANNEL = 3;

export default class Reporter {
  /** @type {any} */
  #vitest;
  #reported = false;

  /** @param {any} vitest */
  onInit(vitest) {
    keepSnapshots(vitest);
    this.#vitest = vitest;
  }

  // Vitest 2 has only this hook, and Vitest 4 only the next.
  onFinished() {
    this.onTestRunEnd();
  }

  onTestRunEnd() {
    if (this.#reported) return;
    this.#reported = true;
    const { state, config } = this.#vitest;
    /** @type {any[]} */
    const files = state.getFiles();
    const unhandled = config.dangerouslyIgnoreUnhandledErrors ? [] : state.getUnhandledErrors();
    const failures = [
      ...files.flatMap((file) => failuresOf(file, relative(process.cwd(), file.filepath))),
      ...unhandled.map((/** @type {unknown} */ error) => unhandledFailure(error, "")),
    ];
    const passed = files.flatMap(testsOf).filter(hasPassed).length;
    const escaped = escapedFiles(this.#vitest).slice(0, 1);
    writeSync(CHANNEL, line({ passed, failures, escaped }));
  }
}
