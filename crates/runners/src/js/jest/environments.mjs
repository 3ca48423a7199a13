// Chooses between a kept environment and a new one. Only a new one runs a whole test file, so no mutant
// survives on the word of a kept one.

import { KeptEnvironment, keptEnvironmentOf } from "./kept.mjs";

const MOST_KEPT = 2;

export class Environments {
  /** @type {{ context: unknown, file: string, kept: KeptEnvironment }[]} The one that was used last comes last. */
  #open = [];
  /** @type {Map<import("./kept.mjs").Test, string | undefined>} Nothing for a test file that needs a new one each time. */
  #files = new Map();
  #globalConfig;

  /** @param {unknown} globalConfig */
  constructor(globalConfig) {
    this.#globalConfig = globalConfig;
  }

  /** @param {import("./kept.mjs").Test} test @param {import("../protocol.mjs").Trial} trial */
  async for(test, trial) {
    return trial.tests && !trial.fresh ? this.prepare(test) : undefined;
  }

  /** @param {import("./kept.mjs").Test} test */
  async prepare(test) {
    try {
      if (!this.#files.has(test)) this.#files.set(test, keptEnvironmentOf(test));
      const [file, { context }] = [this.#files.get(test), test];
      if (!file) return undefined;
      const at = this.#open.findIndex((it) => it.context === context && it.file === file);
      if (at < 0 && this.#open.length === MOST_KEPT) await this.#open.shift()?.kept.close();
      const kept = at < 0 ? await KeptEnvironment.open(file, test, this.#globalConfig) : this.#open.splice(at, 1)[0].kept;
      this.#open.push({ context, file, kept });
      return kept;
    } catch {
      // Jest's own way either does better, or reports the same error.
      this.#files.set(test, undefined);
      return undefined;
    }
  }

  /** For the one that was given last. @param {import("./kept.mjs").Test} test @param {import("../ledger.mjs").Ledger} ledger */
  async release(test, { trial, failures, probe }) {
    const isRestored = this.#open.at(-1)?.kept.restore();
    const hasFailedAnyway = trial.mutant === null && failures.length > 0;
    if (hasFailedAnyway || (trial.mutant === null && !isRestored)) this.#files.set(test, undefined);
    // A loop that was stopped may have been anywhere in Jest's own code.
    if (!isRestored || hasFailedAnyway || probe.runaway) await this.#open.pop()?.kept.close();
  }
}
