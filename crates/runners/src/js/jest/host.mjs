// The fast engine's Jest. Jest's own command line reads the config, finds the tests and runs the
// global set-up; then, in place of the test run, this takes trials.

import childProcess from "node:child_process";
import fs from "node:fs";
import http from "node:http";
import https from "node:https";
import { createRequire } from "node:module";
import os from "node:os";
import { isDependency } from "../caller.mjs";
import { Globals } from "../globals.mjs";
import { skipIdleWaits } from "../idle.mjs";
import { Ledger } from "../ledger.mjs";
import { Leftovers } from "../leftovers.mjs";
import { isOwners } from "../setup.mjs";
import { nextTrial, send } from "../wire.mjs";
import { Environments } from "./environments.mjs";
import { fromCore, fromJest, tsJestRules } from "./packages.mjs";
import { escapesOf, failuresOf, fileFailure, fileName } from "./results.mjs";
import { Sandbox } from "./sandbox.mjs";
import { cacheScripts, releaseScripts } from "./scripts.mjs";
import { transpileAlone, usesProgram } from "./transpile.mjs";

const require = createRequire(import.meta.url);
const write = fs.writeFileSync;
const Runtime = fromCore("jest-runtime").default;
const TestRunner = fromCore("jest-runner").default;
const { createHasteMap } = Runtime;
const { runTests } = TestRunner.prototype;
/** A sandbox is handed the process's own copy of these. */
const SHARED = [fs, fs.promises, childProcess, http, https, os];
const SERIAL_FLAGS = /(^| )(-i|--runInBand|--run-in-band|(-w|--maxWorkers|--max-workers)[= ]1)( |$)/;

/** @type {Sandbox | undefined} */
let sandbox;
/** @type {unknown[]} The configs, in an order that is the same in every worker. */
const projects = [];

// Jest calls this for each project, before anything of the project runs.
Runtime.createHasteMap = (/** @type {any} */ config, /** @type {unknown} */ options) => {
  projects.push(config);
  const unsupported = whyUnsupported(config);
  if (unsupported) {
    send({ unsupported });
    process.exit(0);
  }
  // Switches widen the types that tests import. Ill-typed mutants have been set aside by now.
  for (const rule of tsJestRules(config)) rule[2] = { ...rule[2], diagnostics: false };
  return createHasteMap.call(Runtime, config, options);
};

Object.assign(require("./runtime.cjs"), {
  default: class extends Runtime {
    /** @param {unknown[]} args */
    constructor(...args) {
      super(...args);
      sandbox?.enter(args[1]);
    }
  },
});

TestRunner.prototype.runTests = async function (/** @type {any[]} */ tests, /** @type {unknown} */ watcher) {
  const globalConfig = { ...this._globalConfig, verbose: false, noStackTrace: true };
  const runner = new TestRunner(globalConfig, this._context, this._options);
  const suites = suitesOf(tests);
  await warmUp(tests[0]);
  cacheScripts();
  const environments = new Environments(globalConfig);
  // Its first use should cost what the later ones do, as the engine times it.
  await environments.prepare([...suites.values()][0]);
  const leftovers = new Leftovers();
  /** @type {Globals | undefined} */
  let globals;
  send({ suites: [...suites.keys()].toSorted(), serial: SERIAL_FLAGS.test(process.argv.join(" ")), single: true });
  for (let trial; (trial = nextTrial()); ) {
    const test = suites.get(trial.suite);
    const ledger = new Ledger(trial);
    const file = fileName(test.path);
    sandbox = new Sandbox(ledger, file);
    const kept = await environments.for(test, trial);
    const stopSkipping = skipIdleWaits(trial);
    const running = kept ? runKept(kept, test, sandbox, file) : runFile(runner, test, watcher, file, !trial.tests);
    ledger.failures.push(...(await running));
    stopSkipping();
    sandbox.leave();
    if (kept) await environments.release(test, ledger);
    if (trial.record) noteLoaded(test.context.config);
    // Jest loads and patches much in its first test file, and that has to stay.
    globals ??= new Globals(SHARED);
    const obstacle = globals.restore() ?? (await leftovers.clear());
    ledger.close({ obstacle, escaped: [...escapesOf(test.context.config), ...releaseScripts().filter(isOwners)] });
  }
};

transpileAlone();
process.argv[1] = fromJest.resolve("./bin/jest.js");
fromJest(process.argv[1]);

/** @param {any} config @returns {string | undefined} Why only plain runs can judge this project. */
function whyUnsupported(config) {
  if (fromCore(config.runner).default !== TestRunner || config.runtime) {
    return "the project has a Jest runner of its own";
  }
  if (!config.testRunner.includes("/jest-circus/") || process.env.JEST_JASMINE === "1") {
    return "the tests do not run on jest-circus";
  }
  return config.detectLeaks ? "Jest's leak detection is on" : undefined;
}

/** @param {any[]} tests @returns {Map<string, any>} */
function suitesOf(tests) {
  const contexts = [...new Set(tests.map((test) => test.context))];
  const runtime = require.resolve("./runtime.cjs");
  const suites = new Map();
  for (const context of contexts.toSorted((a, b) => projects.indexOf(a.config) - projects.indexOf(b.config))) {
    const own = { ...context, config: { ...context.config } };
    // Transformed files are cached by the config, and those of plain runs should serve.
    Object.defineProperty(own.config, "runtime", { value: runtime, enumerable: false });
    const label = context.config.displayName?.name ?? projects.indexOf(context.config) + 1;
    for (const test of tests.filter((it) => it.context === context)) {
      let name = fileName(test.path) + (contexts.length > 1 ? ` [${label}]` : "");
      while (suites.has(name)) name += "'";
      suites.set(name, { ...test, context: own });
    }
  }
  return suites;
}

/** A transformer's key may leave out its own code, so incisor checks that before it reuses a cache. @param {any} config */
function noteLoaded({ cacheDirectory }) {
  try {
    write(`${cacheDirectory}/loaded`, Object.keys(require.cache).filter((file) => !isDependency(file)).join("\n"));
    if (usesProgram) write(`${cacheDirectory}/uses-program`, "");
  } catch {
    // A test has removed the cache.
  }
}

/** All workers start at once, but get their first trial in turn. @param {any} test */
async function warmUp({ path, context: { config } }) {
  try {
    const transformer = await fromCore("@jest/transform").createScriptTransformer(config);
    if (config.testEnvironment.includes("/node_modules/jest-environment-")) fromCore(config.testEnvironment);
    transformer.transform(path, { collectCoverage: false, collectCoverageFrom: [], isInternalModule: false });
  } catch {
    // The trial meets the same error, and reports it.
  }
}

/** @param {import("./kept.mjs").KeptEnvironment} kept @param {any} test @param {Sandbox} own @param {string} file */
async function runKept(kept, test, own, file) {
  try {
    const result = await kept.run(test, own);
    return result.testResults.length > 0 ? failuresOf(result, file, false) : [fileFailure("the file holds no test", file)];
  } catch (error) {
    return [fileFailure(error, file)];
  }
}

/** @param {any} runner @param {any} test @param {unknown} watcher @param {string} file @param {boolean} whole */
async function runFile(runner, test, watcher, file, whole) {
  /** @type {import("../protocol.mjs").Failure[]} */
  let failures = [];
  const listeners = [
    runner.on("test-file-failure", (/** @type {unknown[]} */ [, error]) => (failures = [fileFailure(error, file)])),
    runner.on("test-file-success", (/** @type {any[]} */ [, result]) => {
      failures = failuresOf(result, file, whole);
      if (result.testResults.length === 0) failures.push(fileFailure("the file holds no test", file));
    }),
  ];
  await runTests.call(runner, [test], watcher, { serial: true });
  for (const remove of listeners) remove();
  return failures;
}
