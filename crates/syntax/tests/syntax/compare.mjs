// Runs programs with a switch on and with the edit spliced in, and prints where they disagree.
// A mutant that the infection check clears has to do just what the original does.

import { readFileSync } from "node:fs";
import { inspect } from "node:util";
import vm from "node:vm";
import { Infection, tableOf } from "../../../runners/src/js/infection.mjs";
import { Evaluator } from "../../../runners/src/js/pure.mjs";

const MOST_EVENTS = 300;
const RUN_PENDING_PROMISES = new vm.Script("");

function compile(text) {
  try {
    // A function, so that declarations are local as they are in a module.
    return new vm.Script(`(function (__ask, __incisor_eye, __incisor_see) {${text}\n})`);
  } catch {
    return undefined;
  }
}

const context = vm.createContext({}, { microtaskMode: "afterEvaluate" });
vm.runInContext("Error.stackTraceLimit = 0", context);
const evaluator = new Evaluator(vm.runInContext("this", context));
process.on("unhandledRejection", () => {});

/** What the program did, and how much of that it had done when each switch was first asked. */
function run(script, active, infection, covers) {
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
    covers?.add(id);
    infection?.ask(id, covers);
    return id === active;
  };
  const eye = infection && { look: (look, names) => infection.look(look, names, evaluator) };
  const see = (tap, side, value) => (infection?.see(tap, side, value, evaluator), value);
  for (const leaked of Object.keys(context)) delete context[leaked];
  Object.assign(context, { t, attempt, tick: () => record("tick") });
  attempt(() => script.runInContext(context)(ask, eye, see));
  RUN_PENDING_PROMISES.runInContext(context);
  return { trace, askedAt };
}

const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);
const faults = [];
let compared = 0;
let noticed = 0;
const reasons = {};

for (const { name, original, instrumented, checks, mutants } of JSON.parse(readFileSync(0, "utf8"))) {
  const expected = run(compile(original)).trace;
  if (expected.at(-1).startsWith("threw")) faults.push(`${name}: the original throws`);
  const switched = compile(instrumented);
  const covers = new Set();
  const infection = new Infection(tableOf(checks), new Set(), () => covers);
  const idle = switched && run(switched, undefined, infection, covers);
  if (!same(idle?.trace, expected)) {
    faults.push(`${name}: differs with no switch on\n${instrumented}`);
    continue;
  }
  const cleared = new Set(infection.uninfected(covers));
  const sightings = new Map(infection.sightings([covers]).map((it) => [it.switch, it]));
  reasons[name] = [];
  for (const { id, label, text, placed } of mutants) {
    const script = compile(text);
    if (!script) faults.push(`${name}: does not parse: ${label}`);
    if (!script || !placed) continue;
    const spliced = run(script).trace;
    compared += 1;
    if (!same(spliced, expected)) noticed += 1;
    if (!same(run(switched, id).trace, spliced)) faults.push(`${name}: differs when on: ${label}`);
    if (cleared.has(id) && !same(spliced, expected)) faults.push(`${name}: wrongly cleared: ${label}`);
    const { differed, original: old, mutated, operands } = sightings.get(id) ?? {};
    const reason = differed ? `${mutated} for ${old}` : `${cleared.has(id) ? "cleared" : "same"} ${JSON.stringify(operands)}`;
    if (sightings.has(id)) reasons[name].push(`${label}: ${reason}`);
    const asked = idle.askedAt.get(id);
    if (!same(spliced.slice(0, asked), expected.slice(0, asked))) {
      faults.push(`${name}: acts before its switch is asked: ${label}`);
    }
  }
}

console.log(JSON.stringify({ faults, compared, noticed, reasons }));
