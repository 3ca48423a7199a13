// Reads the event stream of node:test.

import { relative } from "node:path";
import { fileURLToPath } from "node:url";
import { describeError } from "../protocol.mjs";

const HOME = process.cwd();

/**
 * @param {AsyncIterable<{ type: string, data: any }>} events
 * @returns {AsyncGenerator<import("../protocol.mjs").Failure | undefined>} Undefined for each test that passes.
 */
export async function* resultsOf(events) {
  /** @type {string[]} */
  const titles = [];
  for await (const { type, data } of events) {
    if (type === "test:start") titles.splice(data.nesting, Infinity, data.name);
    if ((type !== "test:pass" && type !== "test:fail") || isSet(data.todo)) continue;
    const { error, type: kind } = data.details ?? {};
    if (type === "test:pass") {
      if (kind !== "suite" && !isSet(data.skip)) yield undefined;
    } else if (error?.failureType !== "subtestsFailed") {
      const path = data.file?.startsWith("file:") ? fileURLToPath(data.file) : data.file;
      const file = path ? relative(HOME, path) : "";
      const isFile = data.name === path || data.name === file;
      const name = isFile ? "(the test file)" : [...titles.slice(0, data.nesting), data.name].join(" > ");
      const death = isFile && error?.signal ? `the tests died of ${error.signal}` : undefined;
      yield { file, name, message: death ?? describeError(error?.cause ?? error) };
    }
  }
}

/** @param {unknown} mark True, or a reason, which may be empty. */
function isSet(mark) {
  return mark !== undefined && mark !== false;
}
