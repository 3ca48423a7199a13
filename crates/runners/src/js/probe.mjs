// What instrumented code calls: it switches the mutant on, records coverage, and stops runaways.

import { readFileSync } from "node:fs";
import { callerFile } from "./caller.mjs";
import { Infection, tableOf } from "./infection.mjs";
import { Evaluator } from "./pure.mjs";
import { setup } from "./setup.mjs";

const now = performance.now.bind(performance);
// Tests may replace these.
const [read, { parse }] = [readFileSync, JSON];

/** Code past its hit limit may be slow rather than endless, so it gets this long to finish. */
const RUNAWAY_GRACE_MS = 400;
/** And this much longer for the loops that are running to tell their values. */
const SURVEY_MS = 10;
const HITS_BETWEEN_CLOCK_READS = 64;
/** Below this, a switch's count makes no difference to its limit. */
const BUSY_FROM = 1000;

/**
 * A loop calls it with its place on each lap, and again with the rest if it answers true.
 * @typedef {(at: number, file?: string, values?: Record<string, unknown>) => boolean} Lap
 *
 * Takes the values for the infection check.
 * @typedef {{ look(look: number, names: unknown[]): void, see(tap: number, side: number, value: unknown): void }} Eye
 */

/** @param {[string, unknown]} variable @returns {[string, string][]} */
function numberOf([name, value]) {
  if (Array.isArray(value)) return [[`${name}.length`, `${value.length}`]];
  return typeof value === "number" ? [[name, `${value}`]] : [];
}

/** One trial's view of the instrumented code. A module keeps the probe it first met. */
export class Probe {
  /** @type {Probe | undefined} */
  static #current;
  /** @type {import("./infection.mjs").Table | undefined} */
  static #table;

  hits = 0;
  reached = false;
  runaway = false;
  /** Code loaded by an earlier trial ran during this one, so the result cannot be trusted. */
  ranOldCode = false;
  /** Node's own loader cached an instrumented module, which then cannot be loaded again. */
  pinned = false;
  /** @type {Set<number>} What was reached outside any test. */
  outside = new Set();
  /** @type {Set<number> | undefined} Where hits are recorded, if they are. */
  covers;

  /** @type {Infection | undefined} */
  #infection;
  #active;
  #checkAt;
  #deadline = Infinity;
  /** @type {number[]} By switch, when recording. */
  #counts = [];
  #lapsLeft;
  /** @type {Set<number> | undefined} */
  #ran;
  /** @type {Map<number, import("./protocol.mjs").LoopState>} */
  #loops = new Map();

  /** @param {import("./protocol.mjs").Trial} trial */
  constructor(trial) {
    this.#active = trial.mutant ?? -1;
    this.#checkAt = trial.hitLimit ?? Infinity;
    this.#lapsLeft = trial.lapLimit ?? Infinity;
    this.#ran = trial.trace ? new Set() : undefined;
    Probe.#current = this;
    if (trial.record) this.covers = this.outside;
    if (trial.record && trial.mutant === null) {
      Probe.#table ??= tableOf(parse(read(setup.checks, "utf8")));
      this.#infection = new Infection(Probe.#table, this.outside, () => this.covers ?? this.outside);
    }
  }

  /** What is reported of one test. @param {Set<number>} covers */
  coverage(covers = new Set()) {
    return { covers: [...covers], uninfected: this.#infection?.uninfected(covers) ?? [] };
  }

  /** @param {(Set<number> | undefined)[]} tests The covers of each, in their normal order. */
  sightings(tests) {
    return this.#infection?.sightings(tests) ?? [];
  }

  facts() {
    const { hits, reached, runaway } = this;
    const busy = this.#counts.flatMap((count, id) => (count >= BUSY_FROM ? [[id, count]] : []));
    return { hits, reached, runaway, busy, ran: this.#ran && [...this.#ran], loops: [...this.#loops.values()] };
  }

  /** @param {object} realm The global object that the tests see. */
  static install(realm) {
    const evaluator = new Evaluator(realm);
    const attach = () => {
      const probe = Probe.#current;
      if (probe && callerFile(attach).startsWith("file:")) probe.pinned = true;
      // Code that loads before the first trial is as old as any that an earlier trial left.
      if (!probe) return { probe: Probe.#noteOldCode };
      const infection = probe.#infection;
      /** @type {Eye | undefined} */
      const eye = infection && {
        look: (look, names) => infection.look(look, names, evaluator),
        see: (tap, side, value) => infection.see(tap, side, value, evaluator),
      };
      return { probe: probe.#hit, eye };
    };
    // A function rebuilt from its text has lost its module's copy of `__incisor`.
    const detached = (/** @type {number} */ id) => (Probe.#current ? Probe.#current.#hit(id) : false);
    /** @type {Lap} */
    const lap = (at, file, values) => (Probe.#current ? Probe.#current.#lap(at, file, values) : false);
    Object.defineProperties(realm, {
      __incisor_laps: { value: lap },
      __incisor_attach: { value: attach },
      __incisor: { value: detached, writable: true },
      __incisor_eye: { value: undefined, writable: true },
      __incisor_see: { value: (/** @type {unknown[]} */ ...values) => values[2], writable: true },
    });
  }

  static #noteOldCode() {
    if (Probe.#current) Probe.#current.ranOldCode = true;
    return false;
  }

  end() {
    this.#checkAt = -1;
  }

  #hit = (/** @type {number} */ id) => {
    if (++this.hits > this.#checkAt) {
      if (this !== Probe.#current) return Probe.#noteOldCode();
      if (this.#checkAt >= 0) this.#checkRunaway();
    }
    const { covers } = this;
    if (covers) {
      covers.add(id);
      this.#infection?.ask(id, covers);
      this.#counts[id] = (this.#counts[id] ?? 0) + 1;
    }
    this.#ran?.add(id);
    if (id !== this.#active) return false;
    // A slow loop would take long to reach a hit limit that is set by the whole suite.
    if (this.#lapsLeft-- === 0 && this.#checkAt >= 0 && !this.runaway) this.#checkAt = this.#deadline = 0;
    return (this.reached = true);
  };

  /** @type {Lap} */
  #lap(at, file, values) {
    if (file && values) {
      this.#loops.set(at, { file, at, values: Object.fromEntries(Object.entries(values).flatMap(numberOf)) });
    } else if (++this.hits > this.#checkAt && this.#checkAt >= 0) {
      this.#checkRunaway();
    }
    return this.runaway && !this.#loops.has(at);
  }

  #checkRunaway() {
    if (this.#deadline === Infinity) this.#deadline = now() + RUNAWAY_GRACE_MS;
    if (!this.runaway && now() >= this.#deadline) {
      this.runaway = true;
      this.#deadline = now() + SURVEY_MS;
    }
    const isOver = this.runaway && now() >= this.#deadline;
    this.#checkAt = isOver ? 0 : this.hits + HITS_BETWEEN_CLOCK_READS;
    if (isOver) throw new Error("incisor stopped code that ran on without end");
  }
}
