// Ends what a trial left running, as the end of its process would have.

import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { callerFile, isDependency } from "./caller.mjs";

const { clearTimeout } = globalThis;
const activeResources = process.getActiveResourcesInfo.bind(process);

/** Servers, sockets, child processes, workers and watchers: things we cannot close for a test. */
const LASTING = /^(TCP|Pipe|Process|UDP|FSEvent|StatWatcher|MessagePort)/;
const CLOSING_PATIENCE_MS = 10;

export class Leftovers {
  /** @type {(() => void)[]} */
  #undo = [];
  /** @type {NodeJS.Timeout[]} */
  #timers = [];
  // Node opens these on first use, as when `node:process` is imported. That is no leak, but reading is.
  #streams = { input: process.stdin, output: process.stdout, errors: process.stderr };
  #lasting = countLasting();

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

  /** @returns {Promise<boolean>} Whether nothing is left. */
  async clear() {
    for (const timer of this.#timers.splice(0)) clearTimeout(timer);
    for (const undo of this.#undo.splice(0)) undo();
    if (this.#streams.input.readableFlowing !== null) return false;
    for (let waited = 0; countLasting() > this.#lasting; waited++) {
      if (waited === CLOSING_PATIENCE_MS) return false;
      await sleep(1);
    }
    return true;
  }
}

function countLasting() {
  return activeResources().filter((kind) => LASTING.test(kind)).length;
}

/**
 * Reports the project's own calls of a method. Dependencies stay loaded, and keep what they set up.
 * @param {any} owner @param {string} name @param {(result: any, args: any[]) => void} report
 */
export function watchCalls(owner, name, report) {
  /** @param {Function} method @param {unknown} receiver @param {any[]} args */
  function apply(method, receiver, args) {
    const result = Reflect.apply(method, receiver, args);
    if (!isDependency(callerFile(apply))) report(result, args);
    return result;
  }
  const enumerable = Object.prototype.propertyIsEnumerable.call(owner, name);
  const value = new Proxy(owner[name], { apply });
  Object.defineProperty(owner, name, { value, enumerable, writable: true, configurable: true });
}
