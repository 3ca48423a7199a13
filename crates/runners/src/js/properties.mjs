// Remembers the own properties of objects, and puts them back.

const { defineProperty, deleteProperty, getOwnPropertyDescriptor, ownKeys } = Reflect;
const { is } = Object;

/** @typedef {Map<PropertyKey, PropertyDescriptor | undefined>} Descriptors */

export class Properties {
  /** @type {Map<object, Descriptors>} */
  #saved = new Map();

  /** @param {Iterable<object>} objects */
  constructor(objects) {
    for (const object of objects) this.#saved.set(object, descriptorsOf(object));
  }

  /** @returns {() => void} Keeps what has changed since this call. */
  keepChangesFromNow() {
    const before = Array.from(this.#saved, ([object, saved]) => ({ object, saved, old: descriptorsOf(object) }));
    return () => {
      for (const { object, saved, old } of before) {
        for (const key of changedKeys(object, old)) saved.set(key, getOwnPropertyDescriptor(object, key));
      }
    };
  }

  /** @returns {{ patched: object[], stuck: PropertyKey[] }} The objects that had changed, and what cannot be put back. */
  restore() {
    const [patched, stuck] = [new Set(), /** @type {PropertyKey[]} */ ([])];
    for (const [object, saved] of this.#saved) {
      for (const key of changedKeys(object, saved)) {
        const old = saved.get(key);
        if (old ? defineProperty(object, key, old) : deleteProperty(object, key)) patched.add(object);
        else stuck.push(key);
      }
    }
    return { patched: [...patched], stuck };
  }
}

/** @param {object} object */
function keysOf(object) {
  const keys = ownKeys(object);
  // These are Node's own bookkeeping, which changes as listeners come and go.
  return object === process ? keys.filter((key) => typeof key === "string" && key[0] !== "_") : keys;
}

/** @param {object} object @returns {Descriptors} */
function descriptorsOf(object) {
  return new Map(keysOf(object).map((key) => [key, getOwnPropertyDescriptor(object, key)]));
}

/** @param {object} object @param {Descriptors} saved */
function changedKeys(object, saved) {
  /** @type {PropertyKey[]} */
  const changed = keysOf(object).filter((key) => !saved.has(key));
  for (const [key, old] of saved) {
    const now = getOwnPropertyDescriptor(object, key);
    if (!now !== !old || !is(now?.value, old?.value) || now?.get !== old?.get) changed.push(key);
  }
  return changed;
}
