// What incisor tells the shims about this copy of the project.

import { readFileSync } from "node:fs";

/**
 * @type {{ ownerRoot: string | null, socket: string, runner: string, selfContained: string, checks: string }}
 * `runner` is the folder of the test runner's package. `ownerRoot` is null if the copy has taken its place.
 * `selfContained` is a list, if it exists, of the TypeScript files that can be transpiled on their own.
 * `checks` is the table of the infection check, once the code is instrumented.
 */
export const setup = JSON.parse(readFileSync(new URL("./setup.json", import.meta.url), "utf8"));

/** @param {string} path Whether it leads out of the copy, to the owner's unmutated code. */
export function isOwners(path) {
  return setup.ownerRoot !== null && `${path}/`.startsWith(`${setup.ownerRoot}/`);
}
