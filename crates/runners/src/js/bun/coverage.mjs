// Gives what the probe recorded to the tests of Bun's report. Hooks are not told which test runs, so they go by order.

import { relative } from "node:path";

/**
 * @typedef {{ path: string, isTest: boolean, overlaps: boolean, covers: number[], uninfected: number[] }} Part
 * @typedef {{ teller: string, parts: Part[], sightings: import("../protocol.mjs").Sighting[] }} Recorded
 */

/** @param {Recorded[]} reports Each replaces the earlier ones of its teller. @param {import("./junit.mjs").Case[]} cases @param {string} dir */
export function coverage(reports, cases, dir) {
  const latest = [...new Map(reports.map((it) => [it.teller, it])).values()];
  /** @type {Map<string, Part[]>} */
  const byFile = new Map();
  for (const part of latest.flatMap((it) => it.parts)) {
    const file = relative(dir, part.path);
    (byFile.get(file) ?? byFile.set(file, []).get(file))?.push(part);
  }
  /** @type {Part[][]} */
  const credits = cases.map(() => []);
  /** @type {Map<Part, number>} */
  const owners = new Map();
  /** @type {Part[]} */
  const outside = [];
  for (const [file, parts] of byFile) {
    const ran = cases.flatMap((test, at) => (test.file === file && (test.passed || test.message !== undefined) ? at : []));
    const own = parts.filter((part) => part.isTest);
    // Retries and concurrent tests break the order, and then each test gets all of its file.
    if (own.length === ran.length && !own.some((part) => part.overlaps)) own.forEach((part, at) => owners.set(part, ran[at]));
    const shared = joined(parts.filter((part) => !owners.has(part)));
    ran.forEach((at, order) => credits[at].push({ ...parts[0], ...shared }, ...(owners.has(own[order]) ? [own[order]] : [])));
    if (ran.length === 0) outside.push(...parts);
  }
  const sightings = latest.flatMap(({ parts, sightings }) =>
    sightings.filter((it) => it.differed || latest.length === 1).map((it) => ({ ...it, test: owners.get(parts[it.test ?? -1]) })),
  );
  return { tests: cases.map((test, at) => ({ ...test, ...joined(credits[at]) })), covers: joined(outside).covers, sightings };
}

/** @param {Part[]} parts */
function joined(parts) {
  const infected = new Set(
    parts.flatMap(({ covers, uninfected }) => {
      const spared = new Set(uninfected);
      return covers.filter((id) => !spared.has(id));
    }),
  );
  const covers = [...new Set(parts.flatMap((part) => part.covers))];
  return { covers, uninfected: covers.filter((id) => !infected.has(id)) };
}
