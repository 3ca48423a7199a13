// Node's hooks for ES modules. Node loads an address only once, so each trial gets addresses of its own.

import { readFileSync } from "node:fs";
import { isDependency } from "../caller.mjs";

/** Places in the memory that the hooks share with the tests, since they may run in another thread. */
export const [TRIAL, KEEPS_SWITCHES] = [0, 1];

const read = readFileSync;
/** @type {Set<string>} What the preloaded files import. They run once, so it has to stay. */
const kept = new Set();
/** @type {Int32Array} */
let shared;
/** @type {Record<string, string>} */
let standIns;

/** @param {{ shared: Int32Array, standIns: Record<string, string> }} data */
export function initialize(data) {
  ({ shared, standIns } = data);
}

/** @param {string} specifier @param {{ conditions: Iterable<string> }} context @param {Function} next */
export function resolve(specifier, context, next) {
  const found = next(specifier, context);
  if ([...context.conditions].includes("require")) return found;
  return found.then ? found.then(renew) : renew(found);
}

/** @param {{ url: string }} found */
function renew(found) {
  const trial = Atomics.load(shared, TRIAL);
  if (trial > 1 && found.url in standIns) return { ...found, format: "module", url: `${standIns[found.url]}?incisor=${trial}` };
  if (!found.url.startsWith("file:") || isDependency(found.url) || kept.has(found.url)) return found;
  const url = new URL(found.url);
  if (trial === 0) {
    kept.add(found.url);
    if (hasSwitches(url)) Atomics.store(shared, KEEPS_SWITCHES, 1);
  }
  if (trial <= 1 || url.searchParams.has("incisor")) return found;
  url.search += `${url.search ? "&" : "?"}incisor=${trial}`;
  return { ...found, url: url.href };
}

/** @param {URL} url */
function hasSwitches(url) {
  try {
    return read(url).includes("__incisor");
  } catch {
    return false;
  }
}
