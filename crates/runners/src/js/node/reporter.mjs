// The reference engine's reporter. It tells incisor which tests failed.

import { MOST_FAILURES, send } from "../wire.mjs";
import { resultsOf } from "./events.mjs";

/** @param {AsyncIterable<any>} events */
export default async function* report(events) {
  const failures = [];
  let passed = 0;
  for await (const failure of resultsOf(events)) {
    if (failure) failures.push(failure);
    else passed++;
    if (failure && process.env.INCISOR_BAIL) {
      send({ passed, failures });
      process.exit(1);
    }
  }
  send({ passed, failures: failures.slice(0, MOST_FAILURES) });
  yield "";
}
