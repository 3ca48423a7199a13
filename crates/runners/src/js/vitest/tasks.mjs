// Reads Vitest's task tree: a file holds suites and tests, and suites hold more of both.

import { describeError } from "../protocol.mjs";

/** @param {any} task @returns {any[]} The tests under a task, in source order. */
export function testsOf(task) {
  return task.tasks ? task.tasks.flatMap(testsOf) : [task];
}

/** @param {any} task @returns {string} */
export function nameOf(task) {
  if (task.filepath) return "(the test file)";
  return task.suite && !task.suite.filepath ? `${nameOf(task.suite)} > ${task.name}` : task.name;
}

/** @param {any} task */
export function hasPassed(task) {
  return task.result?.state === "pass";
}

/**
 * The failed tests; failing that, the suite or file whose hook or import failed.
 * @param {any} task @param {string} file
 * @returns {import("../protocol.mjs").Failure[]}
 */
export function failuresOf(task, file) {
  if (task.result?.state !== "fail") return [];
  const inner = (task.tasks ?? []).flatMap((/** @type {any} */ child) => failuresOf(child, file));
  const message = describeError(task.result.errors?.[0] ?? "failed");
  return inner.length > 0 ? inner : [{ file, name: nameOf(task), message }];
}

/** @param {unknown} error @param {string} file */
export function unhandledFailure(error, file) {
  return { file, name: "(an unhandled error)", message: describeError(error) };
}
