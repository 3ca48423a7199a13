// Works out a term without running any code of the project, or changing anything. Where it cannot, it throws.

import { types } from "node:util";

// Tests may replace these.
const { getOwnPropertyDescriptor, getPrototypeOf, setPrototypeOf } = Object;
const { apply } = Reflect;
const { isArray } = Array;
const { isMap, isProxy, isSet } = types;
const textOf = Function.prototype.toString;

const MOST_ITEMS = 200;
const LONGEST_TEXT = 10_000;
const UNSURE = Symbol("unsure");
/** Thrown by a `?.` that ends its chain. */
const CUT_SHORT = Symbol("cut short");

/** @typedef {any[]} Term Its kind, and then its parts. */

/** @type {Record<string, (it: any) => unknown>} */
const UNARY = { "!": (it) => !it, typeof: (it) => typeof it, "-": (it) => -atom(it), "+": (it) => +atom(it), "~": (it) => ~atom(it) };
/** @type {Record<string, (a: any, b: any) => unknown>} For primitives. */
const BINARY = {
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  ">": (a, b) => a > b,
  ">=": (a, b) => a >= b,
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
  "%": (a, b) => a % b,
  "&": (a, b) => a & b,
  "|": (a, b) => a | b,
  "^": (a, b) => a ^ b,
  "<<": (a, b) => a << b,
  ">>": (a, b) => a >> b,
  ">>>": (a, b) => a >>> b,
};

/** @type {WeakMap<object, boolean>} */
const natives = new WeakMap();
/** @type {WeakSet<object>} */
const made = new WeakSet();

/** Whether it comes from a literal in a term, and so is not the object that the program would have had. @param {any} value */
export function isMade(value) {
  return made.has(value);
}

export class Evaluator {
  #realm;
  #stringPrototype;
  #arrayPrototype;

  /** @param {any} realm The global object that the tests see. */
  constructor(realm) {
    this.#realm = realm;
    this.#stringPrototype = realm.String.prototype;
    this.#arrayPrototype = realm.Array.prototype;
  }

  /** @param {Term} term @param {any[]} names @returns {any} */
  evaluate(term, names) {
    const first = term[1];
    switch (term[0]) {
      case "value":
        return first;
      case "name":
        return names[first];
      case "guarded":
        return names[first]();
      case "global":
        return this.#read(this.#realm, first);
      case "object":
        return note({});
      case "list":
        return note(setPrototypeOf(this.#all(first, names), this.#arrayPrototype));
      case "unary":
        return UNARY[first](this.evaluate(term[2], names));
      case "binary":
        return calculate(first, this.evaluate(term[2], names), this.evaluate(term[3], names));
      case "logical": {
        const left = this.evaluate(term[2], names);
        const goesOn = first === "??" ? left === null || left === undefined : !left === (first === "||");
        return goesOn ? this.evaluate(term[3], names) : left;
      }
      case "chain":
        return this.#chain(first, names);
      case "get":
        return this.#read(this.#holder(term, names), atom(this.evaluate(term[2], names)));
      case "call":
        return this.#call(first, term[2], names);
    }
    throw UNSURE;
  }

  /** @param {Term[]} terms @param {any[]} names */
  #all(terms, names) {
    return terms.map((term) => this.evaluate(term, names));
  }

  /** @param {Term} term @param {any[]} names */
  #chain(term, names) {
    try {
      return this.evaluate(term, names);
    } catch (thrown) {
      if (thrown !== CUT_SHORT) throw thrown;
      return undefined;
    }
  }

  /** @param {Term} member @param {any[]} names */
  #holder(member, names) {
    const holder = this.evaluate(member[1], names);
    if (holder === null || holder === undefined) throw member[3] ? CUT_SHORT : UNSURE;
    return holder;
  }

  /** @param {any} holder @param {any} key */
  #read(holder, key) {
    const isText = typeof holder === "string";
    insist(isText || (isObject(holder) && !(isMade(holder) && !isArray(holder))));
    for (let it = holder; it !== null; it = typeof it === "string" ? this.#stringPrototype : getPrototypeOf(it)) {
      insist(!isProxy(it));
      const found = getOwnPropertyDescriptor(it, key);
      if (!found) continue;
      if (!found.get) return found.value;
      insist((key === "size" || key === "length") && isNative(found.get));
      return apply(found.get, holder, []);
    }
    return undefined;
  }

  /** @param {Term} member @param {Term[]} parts @param {any[]} names */
  #call(member, parts, names) {
    insist(member[0] === "get");
    const holder = this.#holder(member, names);
    const name = this.evaluate(member[2], names);
    const method = this.#read(holder, name);
    insist(isNative(method) && this.#read(method, "name") === name);
    const values = this.#all(parts, names);
    if (isArray(holder)) {
      insist((name === "includes" || name === "indexOf") && values.length === 1 && holder.length <= MOST_ITEMS);
      for (let at = 0; at < holder.length; at++) this.#read(holder, at);
    } else if (typeof holder === "string" || member[1][0] === "global") {
      if (typeof holder === "string") atom(holder);
      if (name !== "isArray") values.forEach(atom);
    } else {
      insist(name === "has" && (isSet(holder) || isMap(holder)));
    }
    return apply(method, holder, values);
  }
}

/** @param {string} operator @param {any} left @param {any} right */
function calculate(operator, left, right) {
  if (operator === "===" || operator === "!==") return (left === right) === (operator === "===");
  if (operator !== "==" && operator !== "!=") return BINARY[operator](atom(left), atom(right));
  // Only an object beside another kind of value is converted.
  const isNullish = (left ?? null) === null || (right ?? null) === null;
  insist(isNullish || isObject(left) === isObject(right));
  return (left == right) === (operator === "==");
}

/** @param {unknown} value */
function isObject(value) {
  return typeof value === "function" || (typeof value === "object" && value !== null);
}

/** @param {any} value @returns {any} */
function atom(value) {
  insist(!isObject(value) && typeof value !== "bigint" && (typeof value !== "string" || value.length <= LONGEST_TEXT));
  return value;
}

/** A proxy and a bound function print without a name. A pattern here would change `RegExp.$1`. @param {any} method */
function isNative(method) {
  if (typeof method !== "function") return false;
  if (!natives.has(method)) {
    const [head, body] = apply(textOf, method, []).split("() {");
    natives.set(method, head !== "function " && (body === " [native code] }" || body === "\n    [native code]\n}"));
  }
  return natives.get(method) === true;
}

/** @param {object} value */
function note(value) {
  made.add(value);
  return value;
}

/** @param {boolean} condition */
function insist(condition) {
  if (!condition) throw UNSURE;
}
