// The channel to incisor, without the event loop: nothing runs between trials, and nothing keeps
// the process alive that the tests did not start.

import { readSync, writeSync } from "node:fs";
import { line } from "./protocol.mjs";

const CHANNEL = 3;
const NEWLINE = 10;
export const MOST_FAILURES = 50;

// Tests may replace these.
const [read, write, { parse }] = [readSync, writeSync, JSON];
const chunk = Buffer.alloc(2 ** 16);

/** @param {unknown} message */
export function send(message) {
  const bytes = Buffer.from(line(message));
  for (let sent = 0; sent < bytes.length; ) sent += write(CHANNEL, bytes, sent);
}

/** @returns {import("./protocol.mjs").Trial | undefined} Undefined when there are no more. */
export function nextTrial() {
  /** @type {Buffer[]} */
  const parts = [];
  while (parts.at(-1)?.at(-1) !== NEWLINE) {
    const length = read(CHANNEL, chunk);
    if (length === 0) return undefined;
    parts.push(Buffer.from(chunk.subarray(0, length)));
  }
  const message = parse(Buffer.concat(parts).toString());
  return "suite" in message ? message : undefined;
}
