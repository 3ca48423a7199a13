// What an ES module gets for `node:test` after a process's first trial. Each trial loads it under a new address.

import { api } from "./harness.mjs";

export default api;
export const { after, afterEach, assert, before, beforeEach, describe, expectFailure, getTestContext } = api;
export const { it, mock, only, run, skip, snapshot, suite, test, todo } = api;
