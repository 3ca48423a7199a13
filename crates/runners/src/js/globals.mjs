// Puts global state back as it was, so that a warm process looks like a new one to the next trial.

import { syncBuiltinESMExports } from "node:module";

const { defineProperty, deleteProperty, getOwnPropertyDescriptor, ownKeys } = Reflect;
const { is } = Object;
const { cwd, chdir } = process;

const BUILT_INS = [Array, Boolean, Date, Error, Function, Map, Number, Object, Promise, RegExp, Set, String];

/** @typedef {Map<PropertyKey, PropertyDescriptor | undefined>} Properties */

export class Globals {
  /** @type {Map<object, Properties>} */
  #saved = new Map();
  #env = { ...process.env };
  #dir = cwd();

  /** @param {object[]} more Further objects that tests are apt to patch. */
  constructor(more) {
    const prototypes = BUILT_INS.map((type) => type.prototype);
    const namespaces = [JSON, Math, Reflect, console, process];
    for (const object of [globalThis, ...BUILT_INS, ...prototypes, ...namespaces, ...more]) {
      this.#saved.set(object, propertiesOf(object));
    }
  }

  /**
   * A dependency loads only once, so what it installs, such as a polyfill, has to stay.
   * @returns {() => void} Keeps what has changed since this call.
   */
  keepChangesFromNow() {
    const before = Array.from(this.#saved, ([object, saved]) => ({ object, saved, old: propertiesOf(object) }));
    const env = { ...process.env };
    return () => {
      for (const { object, saved, old } of before) {
        for (const key of changedKeys(object, old)) saved.set(key, getOwnPropertyDescriptor(object, key));
      }
      for (const [name, value] of Object.entries(process.env)) {
        if (env[name] !== value) this.#env[name] = value;
      }
    };
  }

  /** @returns {boolean} Whether everything could be put back. */
  restore() {
    let whole = true;
    let patched = false;
    for (const [object, saved] of this.#saved) {
      for (const key of changedKeys(object, saved)) {
        const old = saved.get(key);
        const restored = old ? defineProperty(object, key, old) : deleteProperty(object, key);
        // Node itself pins state under symbols, such as the dispatcher of `fetch`.
        whole &&= restored || typeof key === "symbol";
        patched ||= restored && object !== globalThis;
      }
    }
    if (patched) syncBuiltinESMExports();
    for (const name of new Set([...Object.keys(process.env), ...Object.keys(this.#env)])) {
      if (!(name in this.#env)) delete process.env[name];
      else if (process.env[name] !== this.#env[name]) process.env[name] = this.#env[name];
    }
    if (cwd() !== this.#dir) chdir(this.#dir);
    process.exitCode = undefined;
    return whole;
  }
}

/** @param {object} object */
function keysOf(object) {
  const keys = ownKeys(object);
  // These are Node's own bookkeeping, which changes as listeners come and go.
  return object === process ? keys.filter((key) => typeof key === "string" && key[0] !== "_") : keys;
}

/** @param {object} object @returns {Properties} */
function propertiesOf(object) {
  return new Map(keysOf(object).map((key) => [key, getOwnPropertyDescriptor(object, key)]));
}

/** @param {object} object @param {Properties} saved */
function changedKeys(object, saved) {
  /** @type {PropertyKey[]} */
  const changed = keysOf(object).filter((key) => !saved.has(key));
  for (const [key, old] of saved) {
    const now = getOwnPropertyDescriptor(object, key);
    if (!now !== !old || !is(now?.value, old?.value) || now?.get !== old?.get) changed.push(key);
  }
  return changed;
}
