// A Stryker reporter that logs the plan and each verdict, so that a stopped run can be read too.

import { appendFileSync } from "node:fs";
import { relative, resolve } from "node:path";

/**
 * @typedef {object} Plan
 * @property {"Run" | "EarlyResult"} plan
 * @property {{ fileName: string, location: { start: { line: number } } }} mutant
 * @property {{ testFilter?: string[] }} [runOptions]
 */

const log = resolve("stryker-events.jsonl");

/** @param {object} event */
function record(event) {
  appendFileSync(log, `${JSON.stringify({ at: Date.now() / 1000, ...event })}\n`);
}

const reporter = {
  /** @param {{ mutantPlans: Plan[] }} event */
  onMutationTestingPlanReady({ mutantPlans }) {
    const runs = mutantPlans.filter(({ plan }) => plan === "Run");
    record({
      covered: runs.filter(({ runOptions }) => runOptions?.testFilter?.length !== 0).length,
      // In a plan, unlike in a report, lines count from 0.
      lines: runs.map(({ mutant }) => [relative(".", mutant.fileName), mutant.location.start.line + 1]),
    });
  },

  /** @param {{ status: string }} result */
  onMutantTested({ status }) {
    record({ status });
  },
};

export const strykerPlugins = [{ kind: "Reporter", name: "events", factory: () => reporter }];
