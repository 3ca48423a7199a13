// A worker's process between trials: its link to the host, and its return to a clean state.

import { once } from "node:events";
import fs from "node:fs";
import { connect } from "node:net";
import { getHeapStatistics } from "node:v8";
import { Globals } from "../globals.mjs";
import { awaiting } from "../idle.mjs";
import { Leftovers } from "../leftovers.mjs";
import { savePage } from "../page.mjs";
import { Probe } from "../probe.mjs";
import { Channel } from "../protocol.mjs";
import { watchSourceReads } from "../source-text.mjs";
import { setup } from "../setup.mjs";
import { Loader, remember } from "./loader.mjs";

/**
 * @typedef {import("../protocol.mjs").Trial & TrialFacts} WorkerTrial
 * @typedef {{ path: string, file: string, since: number, hearsConsole: boolean }} TrialFacts
 */

const REPORTING_CALLS = [
  "onCollected",
  "onQueued",
  "onTaskUpdate",
  "onTaskAnnotate",
  "onTaskArtifactRecord",
  "onTestModuleDependencies",
  "snapshotSaved",
];
const STEADY_CALLS = ["resolve", "resolveId", "resolveSnapshotPath"];
/** Vitest keeps every spy, and with it that trial's modules, so a worker slowly fills up. */
const HEAP_GROWTH_LIMIT = 200 * 2 ** 20;
const LASTING_PAGE = "the tests leave a custom element, a cookie or another address on the page; keep those to few files";
const PINNED = "Node itself loads a mutated module; list its package in `server.deps.inline`";

export class Worker {
  /** @type {unknown[]} */
  unhandled = [];
  leftovers = new Leftovers();
  #firstHeap = 0;
  #restorePage = savePage(globalThis);
  #equalityTesters = /** @type {any} */ (globalThis)[Symbol.for("$$jest-matchers-object")]?.customEqualityTesters;
  #globals;
  #vi;

  /** @param {any} runner @param {any} vi @returns {Promise<[Worker, WorkerTrial]>} */
  static async open(runner, vi) {
    const socket = connect(setup.socket);
    await once(socket, "connect");
    const channel = new Channel(socket);
    const first = await channel.receive();
    if (!first?.path) {
      channel.close();
      throw new Error("this worker was started ahead of time, and is not needed");
    }
    return [new Worker(runner, vi, channel, first), first];
  }

  /** @param {any} runner @param {any} vi @param {Channel} channel @param {WorkerTrial} first */
  constructor(runner, vi, channel, first) {
    this.channel = channel;
    this.#vi = vi;
    this.#quietRpc(runner.workerState, first.hearsConsole);
    Probe.install(globalThis);
    watchSourceReads(() => (this.loader.readsSource = true));
    this.#globals = new Globals([fs]);
    this.loader = new Loader(runner, this.#globals, first.since);
  }

  /**
   * @param {boolean} isPinned Node has cached an instrumented module.
   * @returns {Promise<{ obstacle?: string, isSpent?: boolean }>} Either keeps the process from another trial.
   */
  async reset(isPinned) {
    try {
      this.#vi.useRealTimers().restoreAllMocks().unstubAllEnvs().unstubAllGlobals();
      this.#equalityTesters?.splice(0);
      this.loader.forget();
      const stuck = this.#globals.restore() ?? (this.#restorePage() ? undefined : LASTING_PAGE);
      const heap = getHeapStatistics().used_heap_size;
      this.#firstHeap ||= heap;
      const roomy = heap < 2 * this.#firstHeap + HEAP_GROWTH_LIMIT;
      const obstacle = stuck ?? (this.loader.pinned || isPinned ? PINNED : await this.leftovers.clear());
      return { obstacle, isSpent: !roomy };
    } catch {
      // A mutant can break anything, and a new worker mends everything.
      return { isSpent: true };
    }
  }

  /** Keeps the main process out of the loop. @param {any} state @param {boolean} hearsConsole */
  #quietRpc(state, hearsConsole) {
    const { rpc } = state;
    /** @type {Record<string | symbol, unknown>} */
    const local = { onUnhandledError: (/** @type {unknown} */ error) => this.unhandled.push(error) };
    const remote = (/** @type {string | symbol} */ name) =>
      typeof rpc[name] === "function" ? new Proxy(rpc[name], { apply: (...call) => awaiting(Reflect.apply(...call)) }) : rpc[name];
    for (const name of hearsConsole ? REPORTING_CALLS : [...REPORTING_CALLS, "onUserConsoleLog"]) {
      local[name] = async () => ({});
    }
    for (const name of STEADY_CALLS) {
      local[name] = remote(name);
      remember(local, name);
    }
    state.rpc = new Proxy(rpc, { get: (_, name) => (Object.hasOwn(local, name) ? local[name] : remote(name)) });
  }
}
