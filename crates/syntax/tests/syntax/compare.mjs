// Runs programs with a switch on and with the edit spliced in, and prints where they disagree.

import { readFileSync } from "node:fs";
import { inspect } from "node:util";
import vm from "node:vm";

const MOST_EVENTS = 300;
const RUN_PENDING_PROMISES = new vm.Script("");

function compile(text) {
  try {
    // A function, so that declarations are local as they are in a module.
    return new vm.Script(`(function (__ask) {${text}\n})`);
  } catch {
    return undefined;
  }
}

const context = vm.createContext({}, { microtaskMode: "afterEvaluate" });
vm.runInContext("Error.stackTraceLimit = 0", context);
process.on("unhandledRejection", () => {});

/** What the program did, and how much of that it had done when each switch was first asked. */
function run(script, active) {
  const trace = [];
  const askedAt = new Map();
  const record = (event) => {
    if (trace.length >= MOST_EVENTS) throw new RangeError("endless");
    trace.push(event);
  };
  const t = (...values) => record(inspect(values, { depth: 4 }));
  // Messages quote source text, which switches change.
  const attempt = (action) => {
    try {
      t(action());
    } catch (error) {
      trace.push(`threw ${error?.name}`);
    }
  };
  const ask = (id) => {
    if (!askedAt.has(id)) askedAt.set(id, trace.length);
    return id === active;
  };
  for (const leaked of Object.keys(context)) delete context[leaked];
  Object.assign(context, { t, attempt, tick: () => record("tick") });
  attempt(() => script.runInContext(context)(ask));
  RUN_PENDING_PROMISES.runInContext(context);
  return { trace, askedAt };
}

const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);
const faults = [];
let compared = 0;
let noticed = 0;

for (const { name, original, instrumented, mutants } of JSON.parse(readFileSync(0, "utf8"))) {
  const expected = run(compile(original)).trace;
  if (expected.at(-1).startsWith("threw")) faults.push(`${name}: the original throws`);
  const switched = compile(instrumented);
  const idle = switched && run(switched);
  if (!same(idle?.trace, expected)) {
    faults.push(`${name}: differs with no switch on\n${instrumented}`);
    continue;
  }
  for (const { id, label, text, placed } of mutants) {
    const script = compile(text);
    if (!script) faults.push(`${name}: does not parse: ${label}`);
    if (!script || !placed) continue;
    const spliced = run(script).trace;
    compared += 1;
    if (!same(spliced, expected)) noticed += 1;
    if (!same(run(switched, id).trace, spliced)) faults.push(`${name}: differs when on: ${label}`);
    const asked = idle.askedAt.get(id);
    if (!same(spliced.slice(0, asked), expected.slice(0, asked))) {
      faults.push(`${name}: acts before its switch is asked: ${label}`);
    }
  }
}

console.log(JSON.stringify({ faults, compared, noticed }));
