// What instrumented code calls: it switches the mutant on, records coverage, and stops runaways.

import { callerFile } from "./caller.mjs";

const now = performance.now.bind(performance);

/** Code past its hit limit may be slow rather than endless, so it gets this long to finish. */
const RUNAWAY_GRACE_MS = 400;
const HITS_BETWEEN_CLOCK_READS = 64;

/** One trial's view of the instrumented code. A module keeps the probe it first met. */
export class Probe {
  /** @type {Probe | undefined} */
  static #current;

  hits = 0;
  reached = false;
  runaway = false;
  /** Code loaded by an earlier trial ran during this one, so the result cannot be trusted. */
  haunted = false;
  /** Node's own loader cached an instrumented module, which then cannot be loaded again. */
  pinned = false;
  /** @type {Set<number> | undefined} Where hits are recorded, if they are. */
  covers;

  #active;
  #checkAt;
  #deadline = Infinity;

  /** @param {import("./protocol.mjs").Trial} trial */
  constructor(trial) {
    this.#active = trial.mutant ?? -1;
    this.#checkAt = trial.hitLimit ?? Infinity;
    Probe.#current = this;
  }

  /** @param {object} realm The global object that the tests see. */
  static install(realm) {
    const attach = () => {
      const probe = Probe.#current;
      if (probe && callerFile(attach).startsWith("file:")) probe.pinned = true;
      // Code that loads before the first trial is as old as any that an earlier trial left.
      return probe ? probe.#hit : Probe.#haunt;
    };
    // A function rebuilt from its text has lost its module's copy of `__incisor`.
    const detached = (/** @type {number} */ id) => (Probe.#current ? Probe.#current.#hit(id) : false);
    Object.defineProperties(realm, {
      __incisor_attach: { value: attach },
      __incisor: { value: detached, writable: true },
    });
  }

  static #haunt() {
    if (Probe.#current) Probe.#current.haunted = true;
    return false;
  }

  end() {
    this.#checkAt = -1;
  }

  #hit = (/** @type {number} */ id) => {
    if (++this.hits > this.#checkAt) {
      if (this !== Probe.#current) return Probe.#haunt();
      if (this.#checkAt >= 0) this.#checkRunaway();
    }
    this.covers?.add(id);
    return id === this.#active && (this.reached = true);
  };

  #checkRunaway() {
    if (this.#deadline === Infinity) this.#deadline = now() + RUNAWAY_GRACE_MS;
    this.runaway ||= now() > this.#deadline;
    if (this.runaway) throw new Error("incisor stopped code that ran on without end");
    this.#checkAt = this.hits + HITS_BETWEEN_CLOCK_READS;
  }
}
