// The fast engine's node:test. It learns which files `node --test` would start, and keeps a process for them.
// Takes Node's arguments.

import { relative } from "node:path";
import { fileURLToPath } from "node:url";
import { outcome, runProcess } from "../oneshot.mjs";
import { nextTrial, send } from "../wire.mjs";
import { Child } from "./child.mjs";

const LISTER = fileURLToPath(new URL("./list.cjs", import.meta.url));

const args = process.argv.slice(2);
const listing = await runProcess([`--require=${LISTER}`, ...args], {});
const suites = new Map(listing.facts.map((suite) => [relative(process.cwd(), suite.path), suite]));
const serial = /--test-concurrency[= ]1( |$)/.test(args.join(" "));
const unsupported = suites.size > 0 ? undefined : "Node started no test file";
send({ suites: [...suites.keys()].toSorted(), serial, unsupported });

/** @type {Child | undefined} One that can take another trial. */
let warm;
/** @type {Set<string>} The files that have needed a new process with no mutant in place. */
const cold = new Set();

for (let trial; (trial = nextTrial()); ) {
  const began = performance.now();
  const { tests = [], passed = 0, ...result } = await run(trial);
  const isPassed = result.failures.length === 0;
  // To `node --test`, a file that declares no test is one test.
  const whole = { file: trial.suite, name: "(all tests of the file)", ms: performance.now() - began, passed: isPassed, covers: [] };
  const listed = trial.record && tests.length === 0 ? [whole] : tests;
  send({ ...result, passed: passed || Number(isPassed && !trial.tests), tests: listed });
}
await warm?.end();

/** @param {import("../protocol.mjs").Trial} trial @returns {Promise<import("../protocol.mjs").Result>} */
async function run(trial) {
  const { path, flags } = suites.get(trial.suite);
  // What the warm one holds may be why a new one is asked for.
  if (trial.fresh) await warm?.end().then(() => (warm = undefined));
  const kept = cold.has(trial.suite) ? undefined : warm;
  const child = kept ?? new Child(path, withoutLister(flags));
  const answer = await child.run(trial);
  const { dirty = true, isExiting = true, needsNewProcess, ...result } = answer ?? { passed: 0, failures: [] };
  if (kept || !warm) warm = dirty || needsNewProcess ? undefined : child;
  if (warm === child) return result;
  const exit = await child.end();
  if (result.slowPath) cold.add(trial.suite);
  if (needsNewProcess) {
    if (trial.mutant === null && needsNewProcess === "always") cold.add(trial.suite);
    return run(trial);
  }
  return isExiting ? { ...result, ...outcome(exit, result.failures, trial.suite), fresh: !kept } : result;
}

/** @param {string[]} flags */
function withoutLister(flags) {
  return flags.filter((flag, at) => !flag.endsWith(LISTER) && flags[at + 1] !== LISTER);
}
