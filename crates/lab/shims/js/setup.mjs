// What incisor tells the shims about this copy of the project.

import { readFileSync } from "node:fs";

/**
 * @type {{ ownerRoot: string, socket: string, runner: string }}
 * `runner` is the folder of the test runner's package.
 */
export const setup = JSON.parse(readFileSync(new URL("./setup.json", import.meta.url), "utf8"));
