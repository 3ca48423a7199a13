// One trial's part in the environment that Jest makes for it: the probe, the choice of tests, bailing.

import { Probe } from "../probe.mjs";
import { limitOnATest } from "../protocol.mjs";

const RETRY_TIMES = Symbol.for("RETRY_TIMES");

export class Sandbox {
  /** @type {NodeJS.Timeout[]} */
  #timers = [];
  #bailed = false;
  #ledger;
  #file;

  /** @param {import("../ledger.mjs").Ledger} ledger @param {string} file */
  constructor(ledger, file) {
    this.#ledger = ledger;
    this.#file = file;
  }

  /** @param {any} environment */
  listen(environment) {
    const realm = environment.global;
    const own = environment.handleTestEvent?.bind(environment);
    environment.handleTestEvent = (/** @type {any} */ event, /** @type {any} */ state) => {
      const handled = own?.(event, state);
      if (!handled?.then) return this.#observe(event, state, realm);
      return handled.then(() => this.#observe(event, state, realm));
    };
  }

  /** For a new environment, before any file loads. @param {any} environment */
  enter(environment) {
    const realm = environment.global;
    Probe.install(realm);
    this.listen(environment);
    // A simulated page ends its own timers. Node's would fire in a later trial.
    for (const name of /** @type {const} */ (["setTimeout", "setInterval"])) {
      if (realm[name] !== globalThis[name]) continue;
      realm[name] = new Proxy(realm[name], {
        apply: (start, _, args) => this.#timers[this.#timers.push(start(...args)) - 1],
      });
    }
  }

  leave() {
    for (const timer of this.#timers.splice(0)) clearTimeout(timer);
  }

  /** @param {any} event jest-circus's. @param {any} state @param {any} realm */
  #observe({ name, test }, state, realm) {
    const ledger = this.#ledger;
    if (name === "run_start") {
      state.testTimeout = limitOnATest(ledger.trial, state.testTimeout);
      const describe = (/** @type {any} */ it) => ({ file: this.#file, name: nameOf(it) });
      for (const other of ledger.list(testsOf(state.rootDescribeBlock), describe)) other.mode = "skip";
    } else if (name === "test_started") {
      ledger.begin(test);
    } else if (name === "test_done") {
      const failed = test.errors.length > 0;
      ledger.end(test, !failed);
      const mayRetry = Number(realm[RETRY_TIMES]) > 0 || isRetried(test.parent, state);
      if (this.#bailed || !(ledger.probe.runaway || (failed && ledger.trial.bail && !mayRetry))) return;
      this.#bailed = true;
      for (const other of testsOf(state.rootDescribeBlock)) other.mode = "skip";
    }
  }
}

/** @param {any} node @returns {any[]} */
function testsOf(node) {
  return node.children ? Array.from(node.children).flatMap(testsOf) : [node];
}

/** @param {any} node @returns {string} */
function nameOf(node) {
  return node.parent.parent ? `${nameOf(node.parent)} > ${node.name}` : node.name;
}

/** @param {any} block @param {any} state @returns {boolean} */
function isRetried(block, state) {
  return Boolean(block) && (state.describeRetryOptions?.has(block) || isRetried(block.parent, state));
}
