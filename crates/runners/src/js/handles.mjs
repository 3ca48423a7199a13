// Closes the servers, sockets, watchers and threads that a trial left open, as the end of its process would have.

import dgram from "node:dgram";
import { EventEmitter } from "node:events";
import { syncBuiltinESMExports } from "node:module";
import net from "node:net";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import threads from "node:worker_threads";

const activeResources = process.getActiveResourcesInfo.bind(process);
/** @type {() => any[]} Those that keep the process alive. */
const activeHandles = /** @type {any} */ (process)["_getActiveHandles"].bind(process);

const LASTING = /^(TCP|Pipe|Process|UDP|FSEvent|StatWatcher|MessagePort)/;
const CLOSING_PATIENCE_MS = 20;
const THREAD_PATIENCE_MS = 500;
const LATE_ERRORS = ["uncaughtException", "unhandledRejection"];

/** @typedef {{ script: string, holdsProcess: boolean, isOnline: boolean }} ThreadFacts */

export class Handles {
  #kept = new Set(activeHandles());
  #lasting = lasting();
  /** @type {Map<threads.Worker, ThreadFacts>} Those of this trial. */
  #threads = new Map();
  /** @type {Set<string>} What earlier trials have started as threads. */
  #scripts = new Set();

  constructor() {
    threads.Worker = new Proxy(threads.Worker, {
      construct: (Worker, args, target) => this.#watch(Reflect.construct(Worker, args, target), String(args[0])),
    });
    syncBuiltinESMExports();
  }

  /** @returns {Promise<string | undefined>} What is still open. */
  async close() {
    const ending = this.#threadsToEnd();
    if (ending.length === 0 && !this.#surplus()) return undefined;
    const listen = ignoreErrors();
    try {
      // A child process may have children, and a new process ends them all.
      if (this.#surplus() !== "ProcessWrap") {
        for (const handle of activeHandles()) if (!this.#kept.has(handle)) closeHandle(handle);
      }
      const ended = Promise.all(ending.map(endThread)).then(() => true);
      const patience = new AbortController();
      const late = sleep(THREAD_PATIENCE_MS, false, { ref: false, signal: patience.signal }).catch(() => false);
      if (!(await Promise.race([ended, late]))) return "a thread";
      // Its timer would make the next trial look as if it had something to wait for.
      patience.abort();
      for (let waited = 0; this.#surplus() && waited < CLOSING_PATIENCE_MS; waited++) await sleep(1);
      await nextTurn();
      await nextTurn();
      const left = this.#surplus();
      return left && (left === "ProcessWrap" ? "a child process" : `a handle (${left})`);
    } finally {
      listen();
    }
  }

  /** @param {threads.Worker} thread @param {string} script */
  #watch(thread, script) {
    const facts = { script, holdsProcess: true, isOnline: false };
    thread.once("online", () => (facts.isOnline = true));
    this.#threads.set(thread, facts);
    for (const name of /** @type {const} */ (["ref", "unref"])) {
      const method = thread[name];
      const value = () => {
        facts.holdsProcess = name === "ref";
        return method.call(thread);
      };
      Object.defineProperty(thread, name, { value, writable: true, configurable: true });
    }
    return thread;
  }

  /** An idle thread that is started only once is a dependency's own, such as a compiler's, and has to stay. */
  #threadsToEnd() {
    const running = [...this.#threads].filter(([thread]) => thread.threadId !== -1);
    const ending = running.filter(([, { script, holdsProcess }]) => holdsProcess || this.#scripts.has(script));
    for (const [, { script }] of running) this.#scripts.add(script);
    this.#threads.clear();
    return ending;
  }

  /** @returns {string | undefined} A kind of which more are open than at the start. */
  #surplus() {
    const now = lasting();
    for (const kind of this.#lasting) if (now.includes(kind)) now.splice(now.indexOf(kind), 1);
    return now.includes("ProcessWrap") ? "ProcessWrap" : now[0];
  }
}

function lasting() {
  return activeResources().filter((kind) => LASTING.test(kind));
}

/** Its owner hears of it, so a dependency that stays loaded does not use it again. @param {any} handle */
function closeHandle(handle) {
  try {
    if (handle instanceof net.Socket) handle.destroy();
    else if (handle instanceof net.Server || handle instanceof dgram.Socket) handle.close();
    else if (handle?.constructor?.name === "FSWatcher") handle.close();
  } catch {
    // It is closing already, or else it stays open and is reported.
  }
}

/**
 * Its owner hears of an orderly end. A logger would otherwise wait for it when the process exits.
 * @param {[threads.Worker, ThreadFacts]} entry
 */
async function endThread([thread, { isOnline }]) {
  const listeners = thread.rawListeners("exit");
  const ended = thread.removeAllListeners("exit").removeAllListeners("error").on("error", () => {}).terminate();
  // One that is still starting holds no port or file, and takes long to notice.
  if (isOnline) await ended;
  else thread.removeAllListeners("message").unref();
  try {
    for (const listener of listeners) listener.call(thread, 0);
  } catch {
    // As with the other errors of closing.
  }
}

/** A pool may complain of a lost connection, which a plain run would never hear. @returns {() => void} Undoes it. */
function ignoreErrors() {
  const events = /** @type {NodeJS.EventEmitter} */ (process);
  // The process's own method is watched, to remove the project's listeners.
  const on = (/** @type {string} */ event, /** @type {any} */ listener) => EventEmitter.prototype.on.call(events, event, listener);
  const saved = LATE_ERRORS.map((event) => ({ event, listeners: events.rawListeners(event) }));
  for (const event of LATE_ERRORS) {
    events.removeAllListeners(event);
    on(event, () => {});
  }
  return () => {
    for (const { event, listeners } of saved) {
      events.removeAllListeners(event);
      for (const listener of listeners) on(event, listener);
    }
  };
}
