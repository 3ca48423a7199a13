// Vitest's workers, kept open. Each serves the test files of one project and environment.

import { once } from "node:events";
import { readFileSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { Channel, describeError } from "../protocol.mjs";
import { setup } from "../setup.mjs";

/**
 * @typedef {{ spec: any, config: any, path: string, file: string, key?: string }} Suite
 * @typedef {{ channel: Channel, done: Promise<unknown> }} WarmWorker
 * @typedef {import("../protocol.mjs").Result & WorkerFacts} WorkerResult
 * @typedef {{ unhandled?: unknown[], ranOldCode?: boolean, workerDirty?: boolean, environment?: string }} WorkerFacts
 */

export const MOST_WORKERS = 3;
const START_PATIENCE_MS = 120_000;
const EXIT_PATIENCE_MS = 2000;

export class Pool {
  /** @type {Map<string, WarmWorker>} Least recently used first. */
  #open = new Map();
  #server = createServer();
  /** @type {number | undefined} When the first trial began. */
  #since;
  /** @type {any} */
  #pool;
  /** @type {{ suite: Suite, key: string, worker: WarmWorker } | undefined} It has had no trial yet. */
  #waiting;

  /** @param {any} pool */
  static async open(pool) {
    const workers = new Pool();
    workers.#pool = pool;
    rmSync(setup.socket, { force: true });
    await once(workers.#server.listen(setup.socket), "listening");
    return workers;
  }

  /** Starts a worker, which stops before it loads the suite. @param {Suite} suite */
  async warmUp(suite) {
    this.#waiting = { suite, key: workerKey(suite), worker: await this.#start(suite) };
  }

  /** @param {Suite} suite @param {import("../protocol.mjs").Trial} trial @returns {Promise<WorkerResult>} */
  async run(suite, trial) {
    this.#since ??= Date.now();
    suite.key ??= workerKey(suite);
    if (trial.fresh) await this.#retire(suite.key);
    const warm = this.#open.get(suite.key);
    this.#open.delete(suite.key);
    const worker = warm ?? (await this.#takeWaiting(suite)) ?? (await this.#start(suite));
    const hearsConsole = Boolean(suite.config.onConsoleLog);
    worker.channel.send({ ...trial, path: suite.path, file: suite.file, since: this.#since, hearsConsole });
    /** @type {WorkerResult | undefined} */
    const result = await worker.channel.receive();
    if (!result) return { passed: 0, failures: [], crash: "the test worker died", dirty: true };

    // Only a worker can tell which of `environmentMatchGlobs` applies to its file.
    if (suite.config.environmentMatchGlobs?.length) suite.key = `${suite.config.name} ${result.environment}`;
    await this.#retire(suite.key);
    this.#open.set(suite.key, worker);
    if (result.workerDirty || result.ranOldCode) await this.#retire(suite.key);
    return result.ranOldCode && warm ? this.run(suite, trial) : { ...result, fresh: !warm };
  }

  async close() {
    await this.#takeWaiting(undefined);
    await Promise.all(Array.from(this.#open.keys(), (key) => this.#retire(key)));
    this.#server.close();
  }

  /** Its first trial can only be of the file that it was started for. @param {Suite | undefined} suite */
  async #takeWaiting(suite) {
    const waiting = this.#waiting;
    this.#waiting = undefined;
    if (suite && waiting?.suite === suite && waiting.key === suite.key) return waiting.worker;
    if (waiting) await dismiss(waiting.worker);
    return undefined;
  }

  /** @param {Suite} suite @returns {Promise<WarmWorker>} */
  async #start(suite) {
    if (this.#open.size === MOST_WORKERS) await this.#retire([...this.#open.keys()][0]);
    const connected = once(this.#server, "connection");
    const done = this.#pool.runTests([suite.spec], []).catch(describeError);
    const first = await Promise.race([connected, done, sleep(START_PATIENCE_MS, "it took too long", { ref: false })]);
    if (!Array.isArray(first) || !first[0]?.setEncoding) throw new Error(`no test worker started: ${first}`);
    return { channel: new Channel(first[0]), done };
  }

  /** @param {string} key */
  async #retire(key) {
    const worker = this.#open.get(key);
    if (!worker) return;
    this.#open.delete(key);
    await dismiss(worker);
  }
}

/** @param {WarmWorker} worker */
async function dismiss(worker) {
  worker.channel.send({});
  // The socket closes with the worker, and with it any port that a test left open.
  const gone = Promise.all([worker.done, worker.channel.receive()]);
  await Promise.race([gone, sleep(EXIT_PATIENCE_MS, undefined, { ref: false })]);
  worker.channel.close();
}

/** Files with equal keys would get equal workers from Vitest. @param {Suite} suite */
function workerKey({ spec, config, path, file }) {
  const source = readFileSync(path, "utf8");
  const pragmas = source.match(/@(?:vitest|jest)-environment.*/g) ?? [];
  const onItsOwn = config.environmentMatchGlobs?.length || source.includes("@module-tag") || spec.testLines?.length;
  return JSON.stringify([config.name, spec.pool, pragmas, onItsOwn ? file : ""]);
}
