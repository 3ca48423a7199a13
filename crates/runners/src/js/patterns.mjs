// Keeps the texts that a regular expression is used on, to try its mutants on them afterwards.

import { createContext, Script } from "node:vm";

// Tests may replace these.
const { defineProperty, getPrototypeOf, is } = Object;
const { apply, set } = Reflect;
const { stringify } = JSON;

const METHODS = ["test", "exec", Symbol.match, Symbol.matchAll, Symbol.replace, Symbol.search, Symbol.split];
const MOST_OBJECTS = 1000;
const MOST_USES = 500;
const LONGEST_TEXT = 2000;
/** A mutant may backtrack without end. */
const TIME_LIMIT_MS = 100;

/** @typedef {{ method: string | symbol, text: string, filling: string, from: number, flags: string, covers: object }} Use */

/** @type {import("node:vm").Context | undefined} */
let context;

export class Uses {
  /** @type {Map<string, Use>} */
  #all = new Map();
  #source = "";
  #objects = 0;
  #isComplete = true;

  /** @param {RegExp} pattern @param {() => object} current Gives the running test's covers. */
  follow(pattern, current) {
    const { source, flags } = pattern;
    this.#isComplete &&= ++this.#objects <= MOST_OBJECTS;
    if (!this.#isComplete) return;
    this.#source = source;
    // The work is left to a pattern with nothing added, which the engine runs much faster.
    const prototype = getPrototypeOf(pattern);
    const twin = new prototype.constructor(source, flags);
    const add = this.#add.bind(this);
    for (const method of METHODS) {
      /** @this {unknown} @param {unknown[]} values */
      const value = function (...values) {
        if (this !== pattern) return apply(prototype[method], this, values);
        const from = (twin.lastIndex = pattern.lastIndex);
        const filling = method === Symbol.replace && typeof values[1] === "string" ? values[1] : "\0$&\0";
        add({ method, text: /** @type {string} */ (values[0]), filling, from, flags, covers: current() });
        try {
          return apply(prototype[method], twin, values);
        } finally {
          set(pattern, "lastIndex", twin.lastIndex);
        }
      };
      defineProperty(pattern, method, { value, writable: true, configurable: true });
    }
  }

  /** @param {Use} use */
  #add(use) {
    const fits = typeof use.text === "string" && use.text.length <= LONGEST_TEXT && this.#all.size < MOST_USES;
    this.#isComplete &&= fits;
    const key = fits && `${METHODS.indexOf(/** @type {any} */ (use.method))} ${use.from} ${use.text}`;
    if (key && !this.#all.has(key)) this.#all.set(key, use);
  }

  /**
   * @param {string} source Of a mutant.
   * @returns {{ covers: object, original: unknown, mutated: unknown } | "same" | undefined} The first difference.
   */
  compare(source) {
    const search = () => {
      for (const use of this.#all.values()) {
        const [original, mutated] = [result(this.#source, use), result(source, use)];
        if (!is(original, mutated)) return { covers: use.covers, original, mutated };
      }
      return this.#isComplete ? "same" : undefined;
    };
    if (this.#all.size === 0) return undefined;
    try {
      context ??= createContext();
      context.search = search;
      return new Script("search()").runInContext(context, { timeout: TIME_LIMIT_MS });
    } catch {
      return undefined;
    }
  }
}

/** @param {string} source @param {Use} use */
function result(source, { method, text, filling, from, flags }) {
  const pattern = /** @type {any} */ (new RegExp(source, flags));
  pattern.lastIndex = from;
  const found = method === Symbol.replace ? pattern[method](text, filling) : pattern[method](text);
  return typeof found === "object" ? stringify(found && [found.index, ...found]) : found;
}
