// Finds Jest's own parts as Jest does, which holds under any package manager's layout.

import { createRequire } from "node:module";
import { setup } from "../setup.mjs";

export const fromJest = createRequire(`${setup.runner}/`);
export const fromCli = createRequire(fromJest.resolve("jest-cli"));
export const fromCore = createRequire(fromJest.resolve("@jest/core"));

/** @param {any} config A project's. @returns {[string, string, object?][]} Its transform rules that use ts-jest. */
export function tsJestRules(config) {
  return config.transform.filter((/** @type {string[]} */ rule) => rule[1].includes("/node_modules/ts-jest/"));
}
