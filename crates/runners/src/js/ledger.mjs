// The facts of one trial in a process that takes many: its probe, and what each test did.

import { getHeapStatistics } from "node:v8";
import { slowPathOf } from "./leftovers.mjs";
import { Probe } from "./probe.mjs";
import { watchSourceReads } from "./source-text.mjs";
import { MOST_FAILURES, send } from "./wire.mjs";

const now = performance.now.bind(performance);
const HEAP_GROWTH_LIMIT = 400 * 2 ** 20;

/** @typedef {{ file: string, name: string, ms: number, passed: boolean, covers: Set<number> }} Entry */

export class Ledger {
  /** @type {Ledger | undefined} */
  static #open;
  static closesOnExit = true;
  static #trials = 0;
  static #firstHeap = 0;

  static {
    watchSourceReads(() => {
      if (Ledger.#open) Ledger.#open.#readsSource = true;
    });
    // Code under test may end the process, and a plain run is then judged by its exit code.
    process.on("exit", (code) => {
      const ledger = Ledger.closesOnExit ? Ledger.#open : undefined;
      if (code !== 0 && ledger?.failures.length === 0) {
        ledger.failures.push({ file: "", name: "(the test command)", message: `exit code ${code}` });
      }
      ledger?.close({ isSpent: true });
    });
  }

  /** @type {import("./protocol.mjs").Failure[]} */
  failures = [];
  /** @type {Map<unknown, Entry>} In the normal order of the tests. */
  #entries = new Map();
  #began = 0;
  #readsSource = false;

  /** @param {import("./protocol.mjs").Trial} trial */
  constructor(trial) {
    this.trial = trial;
    this.probe = new Probe(trial);
    Ledger.#open = this;
    Ledger.#trials++;
  }

  /**
   * @template Test
   * @param {Test[]} tests All of the suite's. @param {(test: Test) => { file: string, name: string }} describe
   * @returns {Set<Test>} Those that this trial leaves out.
   */
  list(tests, describe) {
    for (const test of tests) this.add(test, describe(test));
    const chosen = this.trial.tests && new Set(this.trial.tests);
    return new Set(tests.filter((_, position) => chosen && !chosen.has(position)));
  }

  /** @param {unknown} test The next in the normal order. @param {{ file: string, name: string }} place */
  add(test, place) {
    this.#entries.set(test, { ...place, ms: 0, passed: false, covers: new Set() });
  }

  /** @param {unknown} test */
  begin(test) {
    this.#coverInto(this.#entries.get(test)?.covers ?? this.probe.outside);
    this.#began = now();
  }

  /** @param {unknown} test @param {boolean} passed */
  end(test, passed) {
    const entry = this.#entries.get(test);
    if (entry) Object.assign(entry, { passed, ms: now() - this.#began });
    this.#coverInto(this.probe.outside);
  }

  /**
   * Sends the result.
   * @param {{ obstacle?: string, isSpent?: boolean, escaped?: string[] }} facts Either of the first two keeps the
   * process from another trial. An `obstacle` is the project's doing, in words for its owner.
   * @param {object} own What the shim knows better, or adds.
   */
  close({ obstacle, isSpent, escaped = [] }, own = {}) {
    Ledger.#open = undefined;
    this.probe.end();
    const { ranOldCode } = this.probe;
    const entries = [...this.#entries.values()];
    const heap = getHeapStatistics().used_heap_size;
    Ledger.#firstHeap ||= heap;
    send({
      passed: entries.filter((entry) => entry.passed).length,
      failures: this.failures.slice(0, MOST_FAILURES),
      tests: this.trial.record ? entries.map((entry) => ({ ...entry, ...this.probe.coverage(entry.covers) })) : [],
      sightings: this.probe.sightings(entries.map((entry) => entry.covers)),
      covers: [...this.probe.outside],
      crash: ranOldCode ? "code that an earlier trial loaded ran in this one" : undefined,
      fresh: Ledger.#trials === 1,
      slowPath: this.trial.mutant === null ? slowPathOf(obstacle) : undefined,
      dirty: Boolean(obstacle || isSpent) || ranOldCode || heap > 2 * Ledger.#firstHeap + HEAP_GROWTH_LIMIT,
      escaped: escaped.slice(0, 1),
      readsSource: this.#readsSource,
      ...this.probe.facts(),
      ...own,
    });
  }

  /** @param {Set<number>} covers */
  #coverInto(covers) {
    if (this.trial.record) this.probe.covers = covers;
  }
}
