// Reads Jest's result for one test file.

import { relative } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { describeError } from "../protocol.mjs";
import { isOwners } from "../setup.mjs";

const HOME = process.cwd();

/** @param {string} path */
export function fileName(path) {
  return relative(HOME, path);
}

/**
 * @param {any} result @param {string} file @param {boolean} whole Whether no test was left out.
 * @returns {import("../protocol.mjs").Failure[]}
 */
export function failuresOf(result, file, whole = true) {
  /** @type {any[]} */
  const failed = result.testResults.filter((/** @type {any} */ test) => test.status === "failed");
  const failures = failed.map((test) => {
    return { file, name: [...test.ancestorTitles, test.title].join(" > "), message: brief(test.failureMessages[0]) };
  });
  const error = result.testExecError;
  if (error) return [...failures, fileFailure(error.message || error.stack || error, file)];
  const isObsolete = whole && failures.length === 0 && result.snapshot.unchecked > 0;
  return isObsolete ? [fileFailure("a snapshot was never checked", file)] : failures;
}

/** @param {unknown} error @param {string} file */
export function fileFailure(error, file) {
  return { file, name: "(the test file)", message: brief(error) };
}

/** @param {any} config A project's. @returns {string[]} Its paths that lead out of the copy, to the owner's tree. */
export function escapesOf(config) {
  const aliases = config.moduleNameMapper.flatMap((/** @type {unknown[]} */ rule) => rule[1]);
  return [...config.roots, ...(config.modulePaths ?? []), ...aliases].filter(isOwners);
}

/** @param {unknown} error */
function brief(error) {
  return stripVTControlCharacters(describeError(error)).split(/\n\s+at /)[0];
}
