// One trial's part in node:test: the choice of tests, their coverage, bailing. A test here is one that a
// file or a suite declares, together with its subtests.

import { relative } from "node:path";
import { fileURLToPath } from "node:url";

const HOME = process.cwd();

export class Tracker {
  /** @type {Tracker | undefined} */
  static #current;

  /** Something kept the node:test of an earlier trial, and gave it tests or hooks that will never run. */
  usedOldHarness = false;
  /** The rest of the tests is being skipped. */
  hasBailed = false;
  /** @type {{ file: string, name: string } | undefined} */
  firstFailed;
  /** @type {Set<unknown>} */
  declared = new Set();
  #ledger;

  /** @param {import("../ledger.mjs").Ledger} ledger @param {any} Test Node's class. @param {() => void} onBail */
  constructor(ledger, Test, onBail) {
    Tracker.#current = this;
    this.#ledger = ledger;
    if (!Test) return;
    const { prototype } = Test;
    const { createSubtest, createHook, run, postRun } = prototype;
    const isTest = (/** @type {any} */ it) => it.constructor === Test && it.parent !== null;
    const noteUse = () => {
      if (Tracker.#current && Tracker.#current !== this) Tracker.#current.usedOldHarness = true;
    };
    const methods = {
      createSubtest: (/** @type {any} */ parent, /** @type {any[]} */ [Factory, name, options, fn, overrides]) => {
        noteUse();
        const isDeclared = Factory === Test && !lineOf(parent).some(isTest);
        const isLeftOut = isDeclared && ledger.trial.tests?.includes(this.declared.size) === false;
        const test = createSubtest.call(parent, Factory, name, options, fn, isLeftOut ? { ...overrides, skip: true } : overrides);
        if (isDeclared) {
          this.declared.add(test);
          ledger.add(test, describe(test));
        }
        return test;
      },
      createHook: (/** @type {any} */ parent, /** @type {unknown[]} */ args) => {
        noteUse();
        return createHook.apply(parent, args);
      },
      run: (/** @type {any} */ test, /** @type {unknown[]} */ args) => {
        if (this.hasBailed && isTest(test)) Object.assign(test, { skipped: true, fn: () => {} });
        else if (this.declared.has(test)) ledger.begin(test);
        return run.apply(test, args);
      },
      postRun: (/** @type {any} */ test, /** @type {unknown[]} */ args) => {
        if (isTest(test) && !this.hasBailed && this.#end(test)) onBail();
        return postRun.apply(test, args);
      },
    };
    for (const [name, method] of Object.entries(methods)) {
      prototype[name] = new Proxy(prototype[name], { apply: (_, receiver, args) => method(receiver, args) });
    }
  }

  /** @param {any} test @returns {boolean} Whether to bail. */
  #end(test) {
    const { trial, probe } = this.#ledger;
    const line = lineOf(test);
    const hasFailed = Boolean(test.error) && !test.passed && !line.some((it) => it.isTodo);
    if (this.declared.has(test)) this.#ledger.end(test, test.passed && !test.skipped);
    const declared = hasFailed && line.find((it) => this.declared.has(it));
    if (declared) this.firstFailed ??= describe(declared);
    return (this.hasBailed = probe.runaway || (hasFailed && trial.bail));
  }
}

/** @param {any} test @returns {any[]} Its suites and parent tests, and itself. */
function lineOf(test) {
  return test.parent ? [...lineOf(test.parent), test] : [];
}

/** As the reporter names it. @param {any} test */
function describe(test) {
  const place = test.loc?.file ?? "";
  const path = place.startsWith("file:") ? fileURLToPath(place) : place;
  return { file: path && relative(HOME, path), name: lineOf(test).map((it) => it.name).join(" > ") };
}
