// The project's own Mocha, and how its tests are named.

import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { relative } from "node:path";
import { describeError } from "../protocol.mjs";
import { isOwners, setup } from "../setup.mjs";

const HOME = process.cwd();
const require = createRequire(import.meta.url);
const main = `${setup.runner}/lib/mocha`;

export const Mocha = require(existsSync(`${main}.cjs`) ? `${main}.cjs` : main);

/** @param {any} runnable A test or a hook. */
export function describe(runnable) {
  const file = runnable.file ?? runnable.parent?.file;
  return { file: file ? relative(HOME, file) : "", name: runnable.titlePath().join(" > ") };
}

/** @param {any} runnable @param {unknown} error */
export function failureOf(runnable, error) {
  return { ...describe(runnable), message: describeError(error) };
}

/**
 * @param {any} mocha
 * @returns {(error: unknown) => import("../protocol.mjs").Failure} Names the file that was loading.
 */
export function watchLoading(mocha) {
  let file = "";
  mocha.suite.on("pre-require", (/** @type {unknown} */ _, /** @type {string} */ path) => {
    file = relative(HOME, path);
  });
  return (error) => ({ file, name: "(the test file)", message: describeError(error) });
}

/** @returns {string[]} What was loaded from the owner's tree, in place of the copy. */
export function escapedFiles() {
  return Object.keys(require.cache).filter(isOwners);
}
