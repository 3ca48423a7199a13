// A test process, as the host sees it.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { Channel } from "../protocol.mjs";

const PRELOAD = new URL("./preload.mjs", import.meta.url).href;
const REPORTER = new URL("./trial.mjs", import.meta.url).href;

export class Child {
  #process;
  #channel;
  #exit;

  /** @param {string} path The file of its first trial. @param {string[]} flags Those that `node --test` gives it. */
  constructor(path, flags) {
    // Spelt so that the preload can tell it from a flag of the project's.
    const first = ["--expose_internals", `--import=${PRELOAD}`, `--test-reporter=${REPORTER}`];
    const args = [...first, ...flags, `--import=${PRELOAD}?last`, path];
    this.#process = spawn(process.execPath, args, { stdio: ["ignore", "inherit", "inherit", "pipe"], detached: true });
    this.#exit = once(this.#process, "exit");
    this.#channel = new Channel(/** @type {any} */ (this.#process.stdio[3]));
    // What it has started may hold the channel open.
    void this.#exit.then(() => this.#killGroup());
  }

  /** @param {import("../protocol.mjs").Trial} trial @returns {Promise<any>} Nothing if it died without a word. */
  run(trial) {
    this.#channel.send(trial);
    return this.#channel.receive();
  }

  /** @returns {Promise<{ code: number | null, signal: string | null }>} */
  async end() {
    this.#channel.send({});
    const [code, signal] = await this.#exit;
    this.#channel.close();
    return { code, signal };
  }

  #killGroup() {
    try {
      process.kill(-Number(this.#process.pid), "SIGKILL");
    } catch {
      // It left nothing running in its group.
    }
  }
}
