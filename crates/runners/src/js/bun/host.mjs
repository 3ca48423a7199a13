// Runs `bun test` for both engines. The files share a process, so they are one suite; a trial of
// some tests runs the files that hold them.

import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { outcome, runProcess } from "../oneshot.mjs";
import { MOST_FAILURES, nextTrial, send } from "../wire.mjs";
import { coverage } from "./coverage.mjs";
import { casesOf } from "./junit.mjs";

/** @type {{ dir: string, flags: string[], filters: string[], plain: boolean }} */
const { dir, flags, filters, plain } = JSON.parse(process.argv[2]);
const [PRELOAD, REPORT, KNOWN_TESTS] = ["preload.mjs", "report.xml", "tests.json"].map((name) =>
  fileURLToPath(new URL(name, import.meta.url)),
);
/** @type {import("./junit.mjs").Case[]} The tests of a whole run. It is on disk, to outlast this process. */
let known = existsSync(KNOWN_TESTS) ? JSON.parse(readFileSync(KNOWN_TESTS, "utf8")) : [];

if (plain) {
  const { exit, result } = await runTests(filters, {});
  send(result);
  if (exit.signal) process.kill(process.pid, exit.signal);
  process.exit(exit.code);
}

send({ suites: ["the Bun run"] });
for (let trial; (trial = nextTrial()); ) {
  const chosen = new Set(trial.tests);
  const files = [...new Set(known.filter((_, position) => chosen.has(position)).map((test) => `./${test.file}`))];
  const args = [`--preload=${PRELOAD}`, ...(trial.bail ? ["--bail"] : []), ...(files.length > 0 ? files : filters)];
  const { exit, cases, result } = await runTests(args, trial);
  if (trial.record && files.length === 0 && exit.code === 0) writeFileSync(KNOWN_TESTS, JSON.stringify((known = cases)));
  const recorded = trial.record && coverage(exit.facts.map((facts) => facts.recorded), cases, dir);
  send({
    ...result,
    ...(recorded && files.length > 0 ? inRosterOrder(recorded) : recorded),
    hits: exit.facts.reduce((sum, facts) => sum + facts.hits, 0),
    reached: exit.facts.some((facts) => facts.reached),
    readsSource: exit.facts.some((facts) => facts.readsSource),
    runaway: exit.facts.some((facts) => facts.runaway),
  });
}

/** @param {string[]} args @param {object} trial */
async function runTests(args, trial) {
  rmSync(REPORT, { force: true });
  const reporter = ["--reporter=junit", `--reporter-outfile=${REPORT}`];
  const exit = await runProcess(["test", ...flags, ...reporter, ...args], trial, dir);
  const cases = existsSync(REPORT) ? casesOf(readFileSync(REPORT, "utf8")) : [];
  const failures = cases.flatMap(({ file, name, message }) => (message === undefined ? [] : [{ file, name, message }]));
  const passed = cases.filter((test) => test.passed).length;
  return { exit, cases, result: { ...outcome(exit, failures.slice(0, MOST_FAILURES), ""), passed } };
}

/** @param {ReturnType<typeof coverage>} recorded Of some files. */
function inRosterOrder({ tests, covers }) {
  const passed = new Map(tests.filter((test) => test.passed).map((test) => [`${test.file}\0${test.name}`, test]));
  const unrun = { passed: false, covers: [] };
  return { covers, tests: known.map((test) => ({ ...(passed.get(`${test.file}\0${test.name}`) ?? unrun), file: test.file, name: test.name, ms: test.ms })) };
}
