// Puts global state back as it was, so that a warm process looks like a new one to the next trial.

import { syncBuiltinESMExports } from "node:module";
import { Properties } from "./properties.mjs";

const { cwd, chdir } = process;

const BUILT_INS = [Array, Boolean, Date, Error, Function, Map, Number, Object, Promise, RegExp, Set, String];

export class Globals {
  #properties;
  #env = { ...process.env };
  #dir = cwd();

  /** @param {object[]} more Further objects that tests are apt to patch. */
  constructor(more) {
    const prototypes = BUILT_INS.map((type) => type.prototype);
    const namespaces = [JSON, Math, Reflect, console, process];
    this.#properties = new Properties([globalThis, ...BUILT_INS, ...prototypes, ...namespaces, ...more]);
  }

  /**
   * A dependency loads only once, so what it installs, such as a polyfill, has to stay.
   * @returns {() => void} Keeps what has changed since this call.
   */
  keepChangesFromNow() {
    const keep = this.#properties.keepChangesFromNow();
    const env = { ...process.env };
    return () => {
      keep();
      for (const [name, value] of Object.entries(process.env)) {
        if (env[name] !== value) this.#env[name] = value;
      }
    };
  }

  /** @returns {string | undefined} Why the process cannot take another trial, if it cannot. */
  restore() {
    const { patched, stuck } = this.#properties.restore();
    if (patched.some((object) => object !== globalThis)) syncBuiltinESMExports();
    for (const name of new Set([...Object.keys(process.env), ...Object.keys(this.#env)])) {
      if (!(name in this.#env)) delete process.env[name];
      else if (process.env[name] !== this.#env[name]) process.env[name] = this.#env[name];
    }
    if (cwd() !== this.#dir) chdir(this.#dir);
    process.exitCode = undefined;
    // Node itself pins state under symbols, such as the dispatcher of `fetch`.
    const name = stuck.find((key) => typeof key !== "symbol");
    return name === undefined ? name : `the tests define \`${String(name)}\` for good; make it \`configurable\``;
  }
}
