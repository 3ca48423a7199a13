// Spares a test that waits for nothing its time limit. If nothing can happen in the process before the
// runner's own timer fails the test, that timer is fired now.

import fs from "node:fs";
import timers from "node:timers";

// Tests may replace these.
const { clearTimeout, setImmediate, setTimeout } = timers;
const { readFileSync, readdirSync } = fs;
const cpuUsage = process.cpuUsage.bind(process);
/** @type {() => unknown[]} */
const activeRequests = /** @type {any} */ (process)["_getActiveRequests"].bind(process);

const QUIET_MS = 30;
const QUIET_CPU_MICROSECONDS = 1500;
/** In the callbacks with which Vitest, Jest and Mocha fail a test or a hook. */
const RUNNERS_CALLBACK = /\b(rejectTimeoutError|makeTimeoutMsg|_makeTimeoutMessage|self\._timeoutError)\(/;
/** Node's HTTP server forgets the text of its `Date` header. */
const HARMLESS_CALLBACK = /^function resetCache\(\) \{\s*utcCache = undefined;\s*\}$/;
/** Any other addon may have threads and sockets that Node does not know of. */
const FOREIGN_ADDON = /^(?!.*\/node_modules\/@(unrs|rollup|rolldown|swc|oxc-[a-z]+)\/).*\.node$/;
const NODES_OWN = new Set(["async", "check", "idle", "loop", "prepare", "signal", "timer", "tty"]);
/** The standard streams, and the channel to the parent. */
const LAST_INHERITED_FD = 3;

/** @typedef {NodeJS.Timeout & { _idleStart: number, _idleTimeout: number, _onTimeout: Function, _destroyed: boolean }} Timer */

/** @type {Set<Timer>} With some that have ended. */
const known = new Set();
let pruneAt = 0;
/** @type {Set<any>} */
const threads = new Set();
let awaited = 0;

// Node lists only the timers that keep it alive, and `async_hooks` would slow every promise.
const sample = setTimeout(() => {}, 1);
clearTimeout(sample);
const { prototype } = sample.constructor;
Object.defineProperty(prototype, "_idleTimeout", {
  set(value) {
    Object.defineProperty(this, "_idleTimeout", { value, writable: true, enumerable: true, configurable: true });
    note(this);
  },
  configurable: true,
});
prototype.refresh = new Proxy(prototype.refresh, { apply: (refresh, timer) => refresh.call(note(timer)) });
process.on("worker", (thread) => {
  threads.add(thread);
  thread.once("exit", () => threads.delete(thread));
});

/** @param {Timer} timer */
function note(timer) {
  if (known.size > pruneAt) pruneAt = 2 * live().length + 1000;
  known.add(timer);
  return timer;
}

function live() {
  for (const timer of known) if (timer._destroyed) known.delete(timer);
  return [...known];
}

/**
 * @param {import("./protocol.mjs").Trial} trial @param {string} [ownSocket] The path of the shim's own.
 * @returns {() => void} To be called when the trial ends.
 */
export function skipIdleWaits({ mutant, bail }, ownSocket) {
  // What runs after the failure would find that too little time has passed.
  if (mutant === null || !bail) return () => {};
  let [pause, wasQuiet, isOver] = [QUIET_MS, false, false];
  /** @type {NodeJS.Timeout} */
  let watchdog;
  const wait = () => {
    const before = cpuUsage();
    // After one more poll, for whatever has arrived meanwhile.
    watchdog = setTimeout(() => setImmediate(look, before), pause).unref();
  };
  const look = (/** @type {NodeJS.CpuUsage} */ before) => {
    if (isOver) return;
    const { user, system } = cpuUsage(before);
    const isQuiet = user + system < QUIET_CPU_MICROSECONDS && awaited === 0 && isEveryOtherThreadAsleep();
    const timer = isQuiet && wasQuiet ? runnersTimer(watchdog) : undefined;
    wasQuiet = isQuiet;
    if (timer && canHearNothing(ownSocket)) {
      const fail = timer._onTimeout;
      clearTimeout(timer);
      fail.call(timer);
    } else if (timer) {
      pause *= 2;
    }
    wait();
  };
  wait();
  return () => {
    isOver = true;
    clearTimeout(watchdog);
  };
}

/** For an answer that is to come over the runner's own channel. @template T @param {T} answer */
export function awaiting(answer) {
  awaited++;
  const arrived = () => awaited--;
  Promise.resolve(answer).then(arrived, arrived);
  return answer;
}

/** @param {unknown} watchdog @returns {Timer | undefined} It, if no other is due before it. */
function runnersTimer(watchdog) {
  const due = (/** @type {Timer} */ timer) => timer._idleStart + timer._idleTimeout;
  const source = (/** @type {Timer} */ timer) => Function.prototype.toString.call(timer._onTimeout);
  const set = live().filter((it) => it !== watchdog && typeof it._onTimeout === "function" && !HARMLESS_CALLBACK.test(source(it)));
  const [next] = set.toSorted((a, b) => due(a) - due(b));
  return next && RUNNERS_CALLBACK.test(source(next)) ? next : undefined;
}

/** On a busy machine, a thread may have work and get no core. Without `/proc` there is no telling. */
function isEveryOtherThreadAsleep() {
  try {
    const stats = readdirSync("/proc/self/task").map((task) => readFileSync(`/proc/self/task/${task}/stat`, "latin1"));
    return stats.filter((stat) => stat[stat.lastIndexOf(")") + 2] !== "S").length === 1;
  } catch {
    return false;
  }
}

/** @param {string | undefined} ownSocket */
function canHearNothing(ownSocket) {
  if (activeRequests().length > 0 || [...threads].some((it) => it.threadId !== -1 && !isLogger(it))) return false;
  // Otherwise the report looks up the names of hosts.
  if (!("excludeNetwork" in process.report)) return false;
  const { excludeNetwork } = process.report;
  process.report.excludeNetwork = true;
  const report = /** @type {any} */ (process.report.getReport());
  process.report.excludeNetwork = excludeNetwork;
  if (report.sharedObjects.some((/** @type {string} */ file) => FOREIGN_ADDON.test(file))) return false;
  return [report, ...report.workers].every(({ libuv }) => libuv.every((/** @type {any} */ it) => isMute(it, libuv, ownSocket)));
}

/** pino's transport, which only writes what it is given. @param {any} thread */
function isLogger(thread) {
  return "stream" in thread && thread.listeners("message").some((/** @type {Function} */ it) => it.name === "onWorkerMessage");
}

/** Whether no other process can make it speak. @param {any} handle @param {any[]} all @param {string | undefined} ownSocket */
function isMute(handle, all, ownSocket) {
  const { type, fd, localEndpoint: local, remoteEndpoint: remote } = handle;
  if (type === "pipe") return fd <= LAST_INHERITED_FD || (ownSocket !== undefined && remote === ownSocket);
  if (type !== "tcp") return NODES_OWN.has(type);
  const connected = all.filter((it) => it.type === "tcp" && it.remoteEndpoint);
  // A server that no test is talking to may be waiting for a caller from outside.
  if (!remote) return connected.some((it) => it.localEndpoint?.port === local?.port);
  const isPeer = (/** @type {any} */ it) => it.localEndpoint?.port === remote.port && it.remoteEndpoint.port === local?.port;
  return connected.some((it) => it !== handle && isPeer(it));
}
