// The reference engine's reporter. It changes nothing, and tells incisor which tests failed.

import { MOST_FAILURES, send } from "../wire.mjs";
import { escapesOf, failuresOf, fileName } from "./results.mjs";

export default class Reporter {
  /** @type {string[]} */
  #escaped = [];

  /** @param {any} test */
  onTestResult(test) {
    if (this.#escaped.length === 0) this.#escaped = escapesOf(test.context.config);
  }

  /** @param {unknown} _ @param {{ numPassedTests: number, testResults: any[] }} run */
  onRunComplete(_, { numPassedTests, testResults }) {
    const failures = testResults.flatMap((result) => failuresOf(result, fileName(result.testFilePath)));
    send({ passed: numPassedTests, failures: failures.slice(0, MOST_FAILURES), escaped: this.#escaped });
  }

  getLastError() {}
}
