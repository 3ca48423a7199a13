// A test process, and its reporter. Its first trial is the file that Node was started with. For later ones,
// node:test and the project's modules are loaded again.

import childProcess from "node:child_process";
import crypto from "node:crypto";
import fs from "node:fs";
import http from "node:http";
import https from "node:https";
import NodeModule from "node:module";
import net from "node:net";
import os from "node:os";
import { dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import util from "node:util";
import { Globals } from "../globals.mjs";
import { Ledger } from "../ledger.mjs";
import { Leftovers, drained, watchCalls } from "../leftovers.mjs";
import { Probe } from "../probe.mjs";
import { describeError } from "../protocol.mjs";
import { Imports } from "../reload/imports.mjs";
import { Modules } from "../reload/modules.mjs";
import { isOwners } from "../setup.mjs";
import { nextTrial } from "../wire.mjs";
import { resultsOf } from "./events.mjs";
import { firstTestClass, renewHarness, resetMocks, serveHarness } from "./harness.mjs";
import { Tracker } from "./tracker.mjs";

const Module = /** @type {any} */ (NodeModule);
const { existsSync, readFileSync } = fs;
const { clearTimeout, setTimeout } = globalThis;
const exit = process.exit.bind(process);
const HOME = process.cwd();
const PATCHABLE = [Buffer, Buffer.prototype, childProcess, crypto, fs, fs.promises, http, https, net, os, util];
/** After a failure, for the hooks to clean up. What the test has left open may keep the process alive for ever. */
const BAIL_PATIENCE_MS = 150;
const UNSETTLED_AWAIT = 13;
const AWAITS_EXIT = "the tests listen for the end of their process; check that in an `after` hook";
const USED_EARLY = "a preloaded file uses node:test; import it from the test files instead";
const UNKNOWN_NODE = "incisor cannot load this Node's test runner twice, or module mocks are on";

let ledger = new Ledger(nextTrial() ?? exit(0));
Probe.install(globalThis);
const imports = new Imports({ "node:test": new URL("./facade.mjs", import.meta.url).href });
const FirstTest = firstTestClass();
/** @type {NodeJS.Timeout | undefined} */
let patience;
let tracker = new Tracker(ledger, FirstTest, bail);
/** @type {string | undefined} */
let obstacle;
let passed = 0;
let isOpen = true;
let isFirst = true;
/** This trial needs an ES module, which only the next process can load again. */
let lacksHooks = false;

// The tests' own listeners may reach mutated code, so the result waits for them.
Ledger.closesOnExit = false;
process.emit = new Proxy(process.emit, {
  apply(emit, receiver, args) {
    try {
      return Reflect.apply(emit, receiver, args);
    } finally {
      if (args[0] === "exit") finish({ isSpent: true });
    }
  },
});

/** Call it after the project's own preloads, which run only once. */
export async function serve() {
  if (/** @type {any} */ (process).moduleLoadList.includes("NativeModule test")) obstacle = USED_EARLY;
  if (!FirstTest || process.execArgv.includes("--experimental-test-module-mocks")) obstacle = UNKNOWN_NODE;
  const leftovers = new Leftovers();
  for (const name of ["on", "once", "addListener", "prependListener"]) {
    watchCalls(process, name, (_, [event]) => (obstacle ??= ["exit", "beforeExit"].includes(event) ? AWAITS_EXIT : undefined));
  }
  const globals = new Globals(PATCHABLE);
  const modules = new Modules(globals, imports);
  serveHarness();
  imports.beginTrial();
  for (let loading = { isDone: true }; ; ) {
    await drained();
    if (isFirst) modules.checkSpecs([process.argv[1]]);
    modules.forget();
    obstacle ??= modules.obstacle;
    // The process then ends as it would in a plain run, and its exit code has the last word.
    if (obstacle || modules.lacksHooks(ledger.probe)) return;
    // The same address gives the module that Node is loading, and tells whether its top-level `await` has settled.
    if (isFirst && modules.esModules.size > 0) loading = settling(import(pathToFileURL(process.argv[1]).href));
    // node:test has only now begun to sum up.
    await drained();
    clearTimeout(patience);
    if (!loading.isDone) return void (process.exitCode ||= UNSETTLED_AWAIT);
    const code = process.exitCode;
    resetMocks();
    obstacle = globals.restore() ?? (await leftovers.clear());
    process.exitCode = code;
    if (obstacle) return;
    if (code && ledger.failures.length === 0) fail("(the test process)", `exit code ${code}`);
    if (!code && !tracker.hasBailed) ledger.failures.length = 0;
    finish({});
    process.exitCode = undefined;

    ledger = new Ledger(nextTrial() ?? exit(0));
    [isOpen, isFirst, passed] = [true, false, 0];
    process.argv[1] = resolve(HOME, ledger.trial.suite);
    imports.beginTrial();
    loading = begin(process.argv[1], modules);
  }
}

/** @param {AsyncIterable<any>} events */
export default async function* report(events) {
  for await (const failure of resultsOf(events)) {
    if (failure) ledger.failures.push(failure);
    else passed++;
    if (failure && ledger.trial.bail) bail();
  }
  yield "";
}

/** @param {string} path @param {Modules} modules */
function begin(path, modules) {
  const isModule = modules.esModules.has(path) || isEsModule(path);
  if (isModule) modules.esModules.add(path);
  lacksHooks = modules.lacksHooks(ledger.probe);
  if (lacksHooks) exit(0);
  try {
    tracker = new Tracker(ledger, renewHarness(), bail);
  } catch {
    tracker.usedOldHarness = true;
    exit(0);
  }
  const load = async () => (isModule ? import(pathToFileURL(path).href) : void Module._load(path, null, true));
  const loaded = load().catch((error) => {
    fail("(the test file)", describeError(error));
    process.exitCode = 1;
    if (ledger.trial.bail) bail();
  });
  return settling(loaded);
}

/** @param {Promise<unknown>} promise */
function settling(promise) {
  const state = { isDone: false };
  const done = () => (state.isDone = true);
  promise.then(done, done);
  return state;
}

function bail() {
  if (!isOpen) return;
  tracker.hasBailed = true;
  clearTimeout(patience);
  patience = setTimeout(() => exit(1), BAIL_PATIENCE_MS).unref();
}

/** @param {string} name @param {string} message */
function fail(name, message) {
  ledger.failures.push({ file: ledger.trial.suite, name, message });
}

/** @param {{ isSpent?: boolean }} facts */
function finish({ isSpent }) {
  if (!isOpen) return;
  isOpen = false;
  const { failures, trial, probe } = ledger;
  const { firstFailed, hasBailed, usedOldHarness, declared } = tracker;
  // A subtest cannot be run on its own, so the test that holds it is the killer.
  const subtest = firstFailed && failures[0]?.name.startsWith(`${firstFailed.name} > `) && failures[0];
  if (subtest && trial.bail) failures.unshift({ ...firstFailed, message: `${subtest.name}: ${subtest.message}` });
  if (firstFailed && hasBailed && failures.length === 0) failures.push({ ...firstFailed, message: "it failed" });
  const isEmpty = declared.size === 0 && failures.length === 0;
  const isStale = !isFirst && (usedOldHarness || probe.ranOldCode || isEmpty);
  const needsNewProcess = lacksHooks ? "once" : isStale && "always";
  const escaped = Object.keys(Module._cache).filter(isOwners);
  ledger.close({ obstacle, isSpent, escaped }, { passed, needsNewProcess, isExiting: Boolean(isSpent) });
}

/** @param {string} path */
function isEsModule(path) {
  if (/\.[cm][jt]s$/.test(path)) return /\.m[jt]s$/.test(path);
  for (let dir = dirname(path); dir !== dirname(dir); dir = dirname(dir)) {
    const manifest = join(dir, "package.json");
    if (existsSync(manifest)) return /"type"\s*:\s*"module"/.test(readFileSync(manifest, "utf8"));
  }
  return false;
}
