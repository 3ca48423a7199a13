// Installs the probe in a trial's process, and credits what is reached to the test file that is running.

import { currentTrial, tell } from "../oneshot.mjs";
import { Probe } from "../probe.mjs";

const { Bun } = /** @type {any} */ (globalThis);
const { afterAll, afterEach } = await import(/** @type {string} */ ("bun:test"));
const trial = currentTrial();
const probe = new Probe(trial);
/** @type {Map<string, Set<number>>} */
const byFile = new Map();
let toldHits = 0;

if (!("__incisor_attach" in globalThis)) Probe.install(globalThis);
if (trial.record) {
  probe.covers = /** @type {any} */ ({
    add(/** @type {number} */ id) {
      const file = Bun.main;
      (byFile.get(file) ?? byFile.set(file, new Set()).get(file))?.add(id);
    },
  });
}

function report() {
  const { hits, reached, runaway } = probe;
  tell({ hits: hits - toldHits, reached, runaway, covers: Array.from(byFile, ([path, ids]) => [path, [...ids]]) });
  toldHits = hits;
}

// Bun has no exit event after tests, and runs no last hook when it bails.
afterAll(report);
afterEach(() => {
  if (probe.runaway) report();
});
