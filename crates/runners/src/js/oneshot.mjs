// For a process that runs once: starts it, and carries facts to and from it.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { line } from "./protocol.mjs";

const TRIAL = new URL("./trial.json", import.meta.url);
const FACTS = new URL("./facts.jsonl", import.meta.url);
// Tests may replace these.
const [append, { parse }] = [appendFileSync, JSON];

/** In the test process. @returns {import("./protocol.mjs").Trial} */
export function currentTrial() {
  return parse(readFileSync(TRIAL, "utf8"));
}

/** In the test process. @param {object} facts */
export function tell(facts) {
  append(FACTS, line(facts));
}

/**
 * @param {string[]} args For the program that runs this script.
 * @param {object} trial @param {string} [cwd]
 * @returns {Promise<{ code: number | null, signal: string | null, facts: any[] }>}
 */
export async function runProcess(args, trial, cwd) {
  writeFileSync(TRIAL, line(trial));
  writeFileSync(FACTS, "");
  const child = spawn(process.execPath, args, { cwd, stdio: ["ignore", "inherit", "inherit"], detached: true });
  const [code, signal] = await once(child, "exit");
  try {
    process.kill(-Number(child.pid), "SIGKILL");
  } catch {
    // It left nothing running in its group.
  }
  const lines = readFileSync(FACTS, "utf8").split("\n").slice(0, -1);
  return { code, signal, facts: lines.map((text) => parse(text)) };
}

/**
 * Completes a result with the exit status, which has the last word.
 * @param {{ code: number | null, signal: string | null }} exit
 * @param {import("./protocol.mjs").Failure[]} failures @param {string} file
 */
export function outcome({ code, signal }, failures, file) {
  const unnamed = [{ file, name: "(the test process)", message: `exit code ${code}` }];
  return {
    failures: code === 0 ? [] : failures.length > 0 ? failures : unnamed,
    crash: signal ? `the tests died of ${signal}` : undefined,
    fresh: true,
  };
}
