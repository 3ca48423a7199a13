// Installs the probe in a trial's process, and credits what is reached to the test that is running.

import { currentTrial, tell } from "../oneshot.mjs";
import { Probe } from "../probe.mjs";
import { watchSourceReads } from "../source-text.mjs";

const { Bun } = /** @type {any} */ (globalThis);
const { afterAll, afterEach, beforeEach, mock } = await import(/** @type {string} */ ("bun:test"));
const trial = currentTrial();
const probe = new Probe(trial);
/** @type {{ path: string, isTest: boolean, overlaps: boolean, covers: Set<number> }[]} Each test, and the rest of each file. */
const parts = [];
/** @type {Set<number> | undefined} */
let running;
/** Bun may run this file anew for each test file. */
const teller = `${process.pid} ${performance.now()}`;
let toldHits = 0;
let readsSource = false;

if (!("__incisor_attach" in globalThis)) Probe.install(globalThis);
if (trial.record) {
  watchSourceReads(() => (readsSource = true), Bun);
  // Named imports do not follow a change to a built-in module here.
  for (const name of ["node:fs", "node:fs/promises"]) {
    const { default: own } = await import(name);
    mock.module(name, () => ({ ...own, default: own }));
  }
  /** @type {Map<string, Set<number>>} */
  const rests = new Map();
  const begin = (/** @type {boolean} */ isTest) => {
    const covers = new Set();
    parts.push({ path: Bun.main, isTest, overlaps: running !== undefined, covers });
    return covers;
  };
  const rest = () => rests.get(Bun.main) ?? rests.set(Bun.main, begin(false)).get(Bun.main);
  Object.defineProperty(probe, "covers", { get: () => running ?? rest() });
  beforeEach(() => void (running = begin(true)));
  afterEach(() => void (running = undefined));
}

function report() {
  const { hits, reached, runaway } = probe;
  const recorded = {
    teller,
    parts: parts.map((part) => ({ ...part, ...probe.coverage(part.covers) })),
    sightings: probe.sightings(parts.map((part) => part.covers)),
  };
  tell({ hits: hits - toldHits, reached, runaway, readsSource, recorded });
  toldHits = hits;
}

// Bun has no exit event after tests, and runs no last hook when it bails.
afterAll(report);
afterEach(() => {
  if (probe.runaway) report();
});
