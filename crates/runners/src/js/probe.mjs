// What instrumented code calls: it switches the mutant on, records coverage, and stops runaways.

import { callerFile } from "./caller.mjs";

const now = performance.now.bind(performance);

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

  hits = 0;
  reached = false;
  runaway = false;
  /** Code loaded by an earlier trial ran during this one, so the result cannot be trusted. */
  ranOldCode = false;
  /** Node's own loader cached an instrumented module, which then cannot be loaded again. */
  pinned = false;
  /** @type {Set<number> | undefined} Where hits are recorded, if they are. */
  covers;

  #active;
  #checkAt;
  #deadline = Infinity;
  /** @type {number[]} By switch, when recording. */
  #counts = [];
  #lapsLeft;
  /** @type {Map<number, import("./protocol.mjs").LoopState>} */
  #loops = new Map();

  /** @param {import("./protocol.mjs").Trial} trial */
  constructor(trial) {
    this.#active = trial.mutant ?? -1;
    this.#checkAt = trial.hitLimit ?? Infinity;
    this.#lapsLeft = trial.lapLimit ?? Infinity;
    Probe.#current = this;
  }

  facts() {
    const { hits, reached, runaway } = this;
    const busy = this.#counts.flatMap((count, id) => (count >= BUSY_FROM ? [[id, count]] : []));
    return { hits, reached, runaway, busy, loops: [...this.#loops.values()] };
  }

  /** @param {object} realm The global object that the tests see. */
  static install(realm) {
    const attach = () => {
      const probe = Probe.#current;
      if (probe && callerFile(attach).startsWith("file:")) probe.pinned = true;
      // Code that loads before the first trial is as old as any that an earlier trial left.
      return probe ? probe.#hit : Probe.#noteOldCode;
    };
    // A function rebuilt from its text has lost its module's copy of `__incisor`.
    const detached = (/** @type {number} */ id) => (Probe.#current ? Probe.#current.#hit(id) : false);
    /** @type {Lap} */
    const lap = (at, file, values) => (Probe.#current ? Probe.#current.#lap(at, file, values) : false);
    Object.defineProperties(realm, {
      __incisor_laps: { value: lap },
      __incisor_attach: { value: attach },
      __incisor: { value: detached, writable: true },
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
    if (this.covers) {
      this.covers.add(id);
      this.#counts[id] = (this.#counts[id] ?? 0) + 1;
    }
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
