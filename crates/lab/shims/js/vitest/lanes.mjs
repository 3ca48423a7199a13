// A lane is a Vitest worker that is kept open. It serves the test files of one project and environment.

import { once } from "node:events";
import { readFileSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { Channel, describeError } from "../protocol.mjs";
import { setup } from "../setup.mjs";

/**
 * @typedef {{ spec: any, config: any, file: string, lane?: string }} Suite
 * @typedef {{ channel: Channel, done: Promise<unknown> }} Lane
 * @typedef {import("../protocol.mjs").Result & LaneFacts} LaneResult
 * @typedef {{ unhandled?: unknown[], haunted?: boolean, soiled?: boolean, environment?: string }} LaneFacts
 */

export const MOST_LANES = 3;
const START_PATIENCE_MS = 120_000;
const EXIT_PATIENCE_MS = 2000;

export class Lanes {
  /** @type {Map<string, Lane>} Least recently used first. */
  #open = new Map();
  #server = createServer();
  #since = Date.now();
  /** @type {any} */
  #pool;

  /** @param {any} pool */
  static async open(pool) {
    const lanes = new Lanes();
    lanes.#pool = pool;
    rmSync(setup.socket, { force: true });
    await once(lanes.#server.listen(setup.socket), "listening");
    return lanes;
  }

  /** @param {Suite} suite @param {import("../protocol.mjs").Trial} trial @returns {Promise<LaneResult>} */
  async run(suite, trial) {
    suite.lane ??= laneKey(suite);
    if (trial.fresh) await this.#retire(suite.lane);
    const warm = this.#open.get(suite.lane);
    this.#open.delete(suite.lane);
    const lane = warm ?? (await this.#start(suite));
    const hearsConsole = Boolean(suite.config.onConsoleLog);
    lane.channel.send({ ...trial, path: suite.spec.moduleId, file: suite.file, since: this.#since, hearsConsole });
    /** @type {LaneResult | undefined} */
    const result = await lane.channel.receive();
    if (!result) return { passed: 0, failures: [], crash: "the test worker died", spent: true };

    // Only a worker can tell which of `environmentMatchGlobs` applies to its file.
    if (suite.config.environmentMatchGlobs?.length) suite.lane = `${suite.config.name} ${result.environment}`;
    await this.#retire(suite.lane);
    this.#open.set(suite.lane, lane);
    if (result.soiled || result.haunted) await this.#retire(suite.lane);
    return result.haunted && warm ? this.run(suite, trial) : { ...result, fresh: !warm };
  }

  async close() {
    await Promise.all(Array.from(this.#open.keys(), (key) => this.#retire(key)));
    this.#server.close();
  }

  /** @param {Suite} suite @returns {Promise<Lane>} */
  async #start(suite) {
    if (this.#open.size === MOST_LANES) await this.#retire([...this.#open.keys()][0]);
    const connected = once(this.#server, "connection");
    const done = this.#pool.runTests([suite.spec], []).catch(describeError);
    const first = await Promise.race([connected, done, sleep(START_PATIENCE_MS, "it took too long", { ref: false })]);
    if (!Array.isArray(first) || !first[0]?.setEncoding) throw new Error(`no test worker started: ${first}`);
    return { channel: new Channel(first[0]), done };
  }

  /** @param {string} key */
  async #retire(key) {
    const lane = this.#open.get(key);
    if (!lane) return;
    this.#open.delete(key);
    lane.channel.send({});
    // The socket closes with the worker, and with it any port that a test left open.
    const gone = Promise.all([lane.done, lane.channel.receive()]);
    await Promise.race([gone, sleep(EXIT_PATIENCE_MS, undefined, { ref: false })]);
    lane.channel.close();
  }
}

/** Files with equal keys would get equal workers from Vitest. @param {Suite} suite */
function laneKey({ spec, config, file }) {
  const source = readFileSync(spec.moduleId, "utf8");
  const pragmas = source.match(/@(?:vitest|jest)-environment.*/g) ?? [];
  const onItsOwn = config.environmentMatchGlobs?.length || source.includes("@module-tag") || spec.testLines?.length;
  return JSON.stringify([config.name, spec.pool, pragmas, onItsOwn ? file : ""]);
}
