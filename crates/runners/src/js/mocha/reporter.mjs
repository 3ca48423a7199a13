// The reference engine's part in Mocha. It leaves the run as it is, and tells incisor which tests failed.

import { resolve } from "node:path";
import { MOST_FAILURES, send } from "../wire.mjs";
import { Mocha, escapedFiles, failureOf, watchLoading } from "./api.mjs";

const { loadFilesAsync, run } = Mocha.prototype;
/** @type {string[]} Mocha would add files on its command line to those of the config. */
const only = JSON.parse(process.env.INCISOR_TEST_FILES ?? "[]");
/** @type {import("../protocol.mjs").Failure[]} */
const failures = [];
let passed = 0;

Mocha.prototype.loadFilesAsync = async function (/** @type {unknown[]} */ ...args) {
  Mocha.prototype.loadFilesAsync = loadFilesAsync;
  if (only.length > 0) this.files = [...(this.options.file ?? []), ...only].map((file) => resolve(file));
  const loadFailure = watchLoading(this);
  try {
    await loadFilesAsync.apply(this, args);
  } catch (error) {
    failures.push(loadFailure(error));
    throw error;
  }
  this.run = (/** @type {unknown} */ done) => {
    const runner = run.call(this, done);
    runner.on("pass", () => passed++);
    return runner.on("fail", (/** @type {unknown} */ test, /** @type {unknown} */ error) => {
      failures.push(failureOf(test, error));
    });
  };
};

process.on("exit", () => {
  send({ passed, failures: failures.slice(0, MOST_FAILURES), escaped: escapedFiles().slice(0, 1) });
});
