// Installs the probe in a trial's process, and credits what is reached to the test file that is running.

import { currentTrial, tell } from "../oneshot.mjs";
import { Probe } from "../probe.mjs";
import { watchSourceReads } from "../source-text.mjs";

const { Bun } = /** @type {any} */ (globalThis);
const { afterAll, afterEach, mock } = await import(/** @type {string} */ ("bun:test"));
const trial = currentTrial();
const probe = new Probe(trial);
/** @type {Map<string, Set<number>>} */
const byFile = new Map();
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
  probe.covers = /** @type {any} */ ({
    add(/** @type {number} */ id) {
      const file = Bun.main;
      (byFile.get(file) ?? byFile.set(file, new Set()).get(file))?.add(id);
    },
  });
}

function report() {
  const { hits, reached, runaway } = probe;
  const covers = Array.from(byFile, ([path, ids]) => [path, [...ids]]);
  tell({ hits: hits - toldHits, reached, runaway, readsSource, covers });
  toldHits = hits;
}

// Bun has no exit event after tests, and runs no last hook when it bails.
afterAll(report);
afterEach(() => {
  if (probe.runaway) report();
});
