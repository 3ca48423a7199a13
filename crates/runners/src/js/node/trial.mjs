// In a trial's process, this is both the preload that installs the probe and the reporter.

import { createRequire } from "node:module";
import { isMainThread } from "node:worker_threads";
import { currentTrial, tell } from "../oneshot.mjs";
import { Probe } from "../probe.mjs";
import { isOwners } from "../setup.mjs";
import { watchSourceReads } from "../source-text.mjs";
import { resultsOf } from "./events.mjs";

const trial = currentTrial();
const probe = new Probe(trial);
const exit = process.exit.bind(process);
/** @type {import("../protocol.mjs").Failure[]} */
const failures = [];
let passed = 0;
let readsSource = false;

// Workers and forks inherit Node's flags, and take part through the spool instead.
process.execArgv = process.execArgv.filter((flag) => !flag.endsWith(import.meta.url));
if (isMainThread) {
  Probe.install(globalThis);
  if (trial.record) {
    probe.covers = new Set();
    watchSourceReads(() => (readsSource = true));
  }
  process.on("exit", () => {
    const loaded = Object.keys(createRequire(import.meta.url).cache);
    const escaped = loaded.filter(isOwners).slice(0, 1);
    tell({ passed, failures, ...probe.facts(), escaped, readsSource, covers: [...(probe.covers ?? [])] });
  });
}

/** @param {AsyncIterable<any>} events */
export default async function* report(events) {
  for await (const failure of resultsOf(events)) {
    if (failure) failures.push(failure);
    else passed++;
    if (probe.runaway || (failure && trial.bail)) exit(1);
  }
  yield "";
}
