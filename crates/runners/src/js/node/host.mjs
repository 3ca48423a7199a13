// The fast engine's node:test. Each trial starts one test file as `node --test` would. Takes Node's arguments.

import { relative } from "node:path";
import { fileURLToPath } from "node:url";
import { outcome, runProcess } from "../oneshot.mjs";
import { MOST_FAILURES, nextTrial, send } from "../wire.mjs";

const LISTER = fileURLToPath(new URL("./list.cjs", import.meta.url));
const PRELOAD = new URL("./trial.mjs", import.meta.url).href;

const args = process.argv.slice(2);
const listing = await runProcess([`--require=${LISTER}`, ...args], {});
const suites = new Map(listing.facts.map((suite) => [relative(process.cwd(), suite.path), suite]));
const serial = /--test-concurrency[= ]1( |$)/.test(args.join(" "));
const unsupported = suites.size > 0 ? undefined : "Node started no test file";
send({ suites: [...suites.keys()].toSorted(), serial, unsupported });

for (let trial; (trial = nextTrial()); ) {
  const file = trial.suite;
  const { path, flags } = suites.get(file);
  const own = [`--import=${PRELOAD}`, `--test-reporter=${PRELOAD}`];
  const began = performance.now();
  const exit = await runProcess([...own, ...withoutLister(flags), path], trial);
  const { passed = 0, failures = [], covers = [], ...facts } = exit.facts[0] ?? {};
  const result = outcome(exit, failures.slice(0, MOST_FAILURES), file);
  // Tests are not picked singly, since starting the process is most of a trial's cost.
  const ms = performance.now() - began;
  const whole = { file, name: "(all tests of the file)", ms, passed: exit.code === 0, covers };
  // To `node --test`, a file that declares no test is one test.
  send({ ...facts, ...result, passed: passed || Number(whole.passed), tests: trial.record ? [whole] : [] });
}

/** @param {string[]} flags */
function withoutLister(flags) {
  return flags.filter((flag, at) => !flag.endsWith(LISTER) && flags[at + 1] !== LISTER);
}
