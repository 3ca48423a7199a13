// Loads a JavaScript or TypeScript payload harness, and puts each case that incisor sends to its guard.

import { readSync } from "node:fs";
import { send } from "../js/wire.mjs";
import { loaders } from "./loaders.mjs";

/**
 * @typedef {object} Order
 * @property {keyof typeof loaders} loader
 * @property {string} harness
 * @property {string} root The copy's.
 * @property {string | null} ownerRoot Null if the copy has taken its place.
 * @property {string[]} vitestArgs
 */

const CHANNEL = 3;
const NEWLINE = 10;
const { parse } = JSON;
const chunk = Buffer.alloc(2 ** 16);

/** @returns {{ id: string, target: string, payload: unknown } | undefined} */
function nextCase() {
  for (let text = ""; ; ) {
    const length = readSync(CHANNEL, chunk);
    if (length === 0) return undefined;
    text += chunk.toString("latin1", 0, length);
    if (chunk[length - 1] === NEWLINE) return parse(text);
  }
}

/** @param {any} error Anything that was thrown. */
function describe(error) {
  try {
    return String(error).slice(0, 2000);
  } catch {
    return "a value that has no text";
  }
}

/** It has no prototype, since a guard that fails may have polluted the usual one. @param {object} fields */
function tell(fields) {
  send({ __proto__: null, ...fields });
}

async function serve() {
  /** @type {Order} */
  const order = parse(process.argv.pop() ?? "");
  /** @type {string[]} */
  const loaded = [];
  let exported, guards;
  try {
    const module = await loaders[order.loader](order, loaded);
    exported = module?.TARGETS ?? module?.default?.TARGETS ?? {};
    const entries = exported instanceof Map ? [...exported] : Object.entries(exported);
    guards = new Map(entries.filter(([, guard]) => typeof guard === "function"));
  } catch (error) {
    return tell({ fatal: describe(error) });
  }
  const owners = order.ownerRoot === null ? [] : loaded.filter((file) => file.startsWith(`${order.ownerRoot}/`));
  const escaped = owners.filter((file) => !file.includes("/node_modules/"));
  tell({ targets: [...guards.keys()], escaped });
  for (let next = nextCase(); next; next = nextCase()) {
    const { id, target, payload } = next;
    try {
      const rejected = await guards.get(target).call(exported, payload);
      const type = rejected === null ? "null" : typeof rejected;
      tell(type === "boolean" ? { id, rejected } : { id, error: `the guard returned ${type}, not a boolean` });
    } catch (error) {
      tell({ id, error: `the guard threw ${describe(error)}` });
    }
  }
}

// A promise that never settles is a hang, and must not look like an exit.
setInterval(() => {}, 2 ** 30);
await serve();
process.exit();
