// The messages between incisor and a shim: one JSON document a line.

/**
 * @typedef {object} Trial
 * @property {string} suite
 * @property {number[] | null} tests Positions in the suite; null for all, in their normal order.
 * @property {number | null} mutant
 * @property {boolean} record Whether to report each test and what it covers.
 * @property {boolean} trace Whether to report all the switches that it passes.
 * @property {boolean} bail
 * @property {boolean} fresh Whether it needs a process that has run nothing yet.
 * @property {boolean} watch Whether to report changes to shared state, if they can be seen.
 * @property {boolean} warm Only for a shim that has reported a watch.
 * @property {number | null} hitLimit
 * @property {number | null} lapLimit For the mutant's own switch.
 * @property {number | null} patience The most for the runner's default limit on a test, in ms.
 * @property {{ secs: number, nanos: number }} timeLimit incisor ends the process after it.
 *
 * @typedef {{ file: string, name: string, message: string }} Failure
 * @typedef {{ file: string, at: number, values: Record<string, string> }} LoopState
 * @typedef {{ file: string, name: string, ms: number, passed: boolean, covers: number[], uninfected?: number[] }} TestRun
 *
 * @typedef {object} Sighting
 * @property {number} switch
 * @property {boolean} differed If not, it was the same each time.
 * @property {number} level
 * @property {number} [test]
 * @property {string | null} [original] Only ever a number or a boolean.
 * @property {string | null} [mutated]
 * @property {(string | null)[][]} [operands]
 *
 * @typedef {object} Result
 * @property {number} passed
 * @property {Failure[]} failures
 * @property {boolean} [reached]
 * @property {boolean} [runaway]
 * @property {string} [crash]
 * @property {number} [hits]
 * @property {number[][]} [busy] When recording: the switches that were passed often, with their counts.
 * @property {number[]} [ran] When tracing.
 * @property {LoopState[]} [loops] With `runaway`: the loops that were running.
 * @property {string} [slowPath] What the project does that makes its trials slow, and the remedy.
 * @property {boolean} [fresh]
 * @property {boolean} [dirty] The shim must be restarted before the next trial.
 * @property {boolean} [contained] The mutant is known to have left no state behind.
 * @property {{ changes: [number, string | null][], reaching: number[], early: number[], cold: boolean }} [watch]
 * @property {{ ran: number, leftTraces: boolean }} [warm]
 * @property {TestRun[]} [tests]
 * @property {number[]} [covers] Reached outside any test: while loading, or in a suite's hook.
 * @property {Sighting[]} [sightings] What the infection check saw.
 * @property {boolean} [readsSource] A test read instrumented code as text.
 * @property {string[]} [modules] Loaded by this trial, though their files may not have been opened.
 * @property {string[]} [escaped] Files that were loaded from the owner's tree.
 */

// Tests may replace these.
const { parse, stringify } = JSON;

export class Channel {
  /** @type {string[]} */
  #lines = [];
  #closed = false;
  #wake = () => {};
  #socket;

  /** @param {import("node:net").Socket} socket */
  constructor(socket) {
    this.#socket = socket;
    let partial = "";
    socket.setEncoding("utf8");
    socket.on("data", (chunk) => {
      const lines = String(chunk).split("\n");
      lines[0] = partial + lines[0];
      partial = lines.pop() ?? "";
      this.#lines.push(...lines);
      this.#wake();
    });
    // A broken socket also closes, which is all that the reader needs to know.
    socket.on("error", () => {});
    socket.on("close", () => {
      this.#closed = true;
      this.#wake();
    });
  }

  /** @param {unknown} message */
  send(message) {
    this.#socket.write(line(message));
  }

  /** @returns {Promise<any>} The next message, or undefined once the peer is gone. */
  async receive() {
    while (this.#lines.length === 0 && !this.#closed) {
      await new Promise((resolve) => (this.#wake = () => resolve(undefined)));
    }
    const next = this.#lines.shift();
    return next === undefined ? undefined : parse(next);
  }

  close() {
    this.#socket.destroy();
  }
}

/** @param {unknown} message */
export function line(message) {
  // Half a surrogate pair, as in a test's title, is valid JSON that has no UTF-8 form.
  const lone = /\\\\|\\ud[89a-f][0-9a-f]{2}/g;
  return `${stringify(message).replace(lone, (escape) => (escape.length > 2 ? "\ufffd" : escape))}\n`;
}

/** @param {any} error Anything that was thrown. */
export function describeError(error) {
  return String(error?.message ?? error).slice(0, 2000);
}

/** @param {Trial} trial @param {number} usual In milliseconds, and 0 for none. */
export function limitOnATest({ patience }, usual) {
  return patience ? Math.min(patience, usual) : usual;
}
