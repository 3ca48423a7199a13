// The fast engine's part in Mocha, loaded as its first `--require`. A process's first trial is the
// run that Mocha's command line makes; later ones load the project's modules again.

import fs from "node:fs";
import { Globals } from "../globals.mjs";
import { skipIdleWaits } from "../idle.mjs";
import { Ledger } from "../ledger.mjs";
import { Leftovers, drained } from "../leftovers.mjs";
import { Probe } from "../probe.mjs";
import { limitOnATest } from "../protocol.mjs";
import { Imports } from "../reload/imports.mjs";
import { Modules } from "../reload/modules.mjs";
import { nextTrial, send } from "../wire.mjs";
import { Mocha, describe, escapedFiles, failureOf, watchLoading } from "./api.mjs";
import { loadSpecs, watchHooks } from "./specs.mjs";

const { loadFilesAsync } = Mocha.prototype;
const exit = process.exit.bind(process);

send({ suites: ["the Mocha run"], single: true });
let ledger = new Ledger(nextTrial() ?? exit(0));
Probe.install(globalThis);
const imports = new Imports();

// By now the command line has read the config, loaded the `--require` files and found the tests.
Mocha.prototype.loadFilesAsync = async function () {
  Mocha.prototype.loadFilesAsync = loadFilesAsync;
  let mocha = this;
  const { files } = mocha;
  const options = { ...mocha.options };
  const leftovers = new Leftovers();
  const globals = new Globals([fs]);
  const modules = new Modules(globals, imports);
  watchHooks(mocha.suite, modules);
  let isLoaded = false;
  let load = async () => {
    await mocha.loadFilesAsync();
    modules.checkSpecs(files);
    isLoaded = true;
  };
  for (;;) {
    imports.beginTrial();
    const stopSkipping = skipIdleWaits(ledger.trial);
    const runner = await runTrial(mocha, load);
    stopSkipping();
    // Without `--exit`, a plain run lasts until all that the tests started has ended, or has failed.
    if (ledger.failures.length === 0 && !options.exit) await drained();
    runner?.dispose();
    const escaped = ledger.trial.record ? escapedFiles() : [];
    modules.forget();
    const lacksHooks = modules.lacksHooks(ledger.probe);
    const obstacle = modules.obstacle ?? globals.restore() ?? (await leftovers.clear());
    ledger.close({ obstacle, isSpent: lacksHooks || !isLoaded, escaped });

    ledger = new Ledger(nextTrial() ?? exit(0));
    mocha = Object.assign(new Mocha(options), { files });
    load = () => loadSpecs(mocha, modules);
  }
};

/** @param {any} mocha @param {() => Promise<void>} load @returns {Promise<any>} Mocha's runner, if the files load. */
async function runTrial(mocha, load) {
  const { failures, trial, probe } = ledger;
  const loadFailure = watchLoading(mocha);
  try {
    await load();
  } catch (error) {
    failures.push(loadFailure(error));
    return undefined;
  }
  mocha.reporter(function Silent() {});
  return new Promise((resolve) => {
    const runner = mocha.run((/** @type {number} */ count) => {
      if (count > 0 && failures.length === 0) failures.push(loadFailure("no test ran"));
      resolve(runner);
    });
    runner.on("start", () => prune(mocha.suite, ledger.list(testsOf(mocha.suite), describe)));
    runner.on("test", (/** @type {any} */ test) => {
      if (trial.patience) test.timeout(limitOnATest(trial, test.timeout()));
      ledger.begin(test.retriedTest() ?? test);
    });
    runner.on("test end", (/** @type {any} */ test) => {
      ledger.end(test.retriedTest?.() ?? test, test.state === "passed");
      if (probe.runaway) runner.abort();
    });
    runner.on("fail", (/** @type {any} */ test, /** @type {unknown} */ error) => {
      failures.push(failureOf(test, error));
      if (trial.bail) runner.abort();
    });
  });
}

/** @param {any} suite @returns {any[]} In the order in which they run. */
function testsOf(suite) {
  return [...suite.tests, ...suite.suites.flatMap(testsOf)];
}

/** @param {any} suite @param {Set<unknown>} unwanted */
function prune(suite, unwanted) {
  suite.tests = suite.tests.filter((/** @type {unknown} */ test) => !unwanted.has(test));
  for (const inner of suite.suites) prune(inner, unwanted);
}
