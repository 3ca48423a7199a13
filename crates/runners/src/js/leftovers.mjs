// Ends what a trial left running, as the end of its process would have.

import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { callerFile, isDependency } from "./caller.mjs";
import { Handles } from "./handles.mjs";

const { clearTimeout, setImmediate } = globalThis;
const once = process.once.bind(process);

export class Leftovers {
  /** @type {(() => void)[]} */
  #undo = [];
  /** @type {NodeJS.Timeout[]} */
  #timers = [];
  // Node opens these on first use, as when `node:process` is imported. That is no leak, but reading is.
  #streams = { input: process.stdin, output: process.stdout, errors: process.stderr };
  #handles = new Handles();

  constructor() {
    for (const name of ["setTimeout", "setInterval"]) {
      watchCalls(globalThis, name, (timer) => this.#timers.push(timer));
    }
    for (const name of ["on", "once", "addListener", "prependListener"]) {
      watchCalls(process, name, (_, [event, listener]) => this.#undo.push(() => process.off(event, listener)));
    }
    const { document } = /** @type {any} */ (globalThis);
    for (const target of document?.addEventListener ? [globalThis, document] : []) {
      const remove = target.removeEventListener.bind(target);
      watchCalls(target, "addEventListener", (_, args) => this.#undo.push(() => remove(...args)));
    }
  }

  /** Gives rejections, and timers that are already due, their turn to fail the trial. */
  async settle() {
    if (this.#timers.length > 0) await sleep(1);
    await nextTurn();
  }

  /** @returns {Promise<string | undefined>} Why the process cannot take another trial, if it cannot. */
  async clear() {
    this.#cancel();
    if (this.#streams.input.readableFlowing !== null) return "the tests read standard input; give them a stream instead";
    const left = await this.#handles.close();
    // The project's code may answer a closed connection with a timer to open it again.
    this.#cancel();
    return left && `the tests leave ${left} open; end it in a hook that runs after them`;
  }

  #cancel() {
    for (const timer of this.#timers.splice(0)) clearTimeout(timer);
    for (const undo of this.#undo.splice(0)) undo();
  }
}

/** Waits until nothing keeps the process alive. */
export function drained() {
  return new Promise((resolve) => {
    once("beforeExit", resolve);
    // The last trial may have ended in this very event, which comes again only after more work.
    setImmediate(() => {});
  });
}

/** @param {string | undefined} obstacle What keeps a process from a further trial, and the remedy. */
export function slowPathOf(obstacle) {
  return obstacle && `Some tests need a new process for each trial, which is slow, because ${obstacle}.`;
}

/**
 * Reports the project's own calls of a method. Dependencies stay loaded, and keep what they set up.
 * @param {any} owner @param {string} name @param {(result: any, args: any[]) => void} report
 * @param {boolean} ofAnyone For where dependencies are loaded afresh too.
 */
export function watchCalls(owner, name, report, ofAnyone = false) {
  /** @param {Function} method @param {unknown} receiver @param {any[]} args */
  function apply(method, receiver, args) {
    const result = Reflect.apply(method, receiver, args);
    if (ofAnyone || !isDependency(callerFile(apply))) report(result, args);
    return result;
  }
  const enumerable = Object.prototype.propertyIsEnumerable.call(owner, name);
  const value = new Proxy(owner[name], { apply });
  Object.defineProperty(owner, name, { value, enumerable, writable: true, configurable: true });
}
