// Reads the JUnit report of `bun test`, which has no other way to name its tests.

import { describeError } from "../protocol.mjs";

/** @typedef {{ file: string, name: string, ms: number, passed: boolean, message?: string }} Case */

const TAG = /<(\/?)(testsuite|testcase|failure|error|skipped)((?:\s+[\w-]+="[^"]*")*)\s*(\/?)>/g;
/** @type {Record<string, string>} */
const ENTITIES = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };

/** @param {string} xml @returns {Case[]} A case that failed has a message. */
export function casesOf(xml) {
  /** @type {Case[]} */
  const cases = [];
  /** @type {string[]} The file, and then its `describe` blocks. */
  const open = [];
  for (const [, closing, tag, text, empty] of xml.matchAll(TAG)) {
    const read = (/** @type {string} */ name) => decode(text.match(` ${name}="([^"]*)"`)?.[1] ?? "");
    const last = cases.at(-1);
    if (tag === "testsuite" && closing) open.pop();
    else if (closing) continue;
    else if (tag === "testsuite") open.push(...(empty ? [] : [read("name")]));
    else if (tag === "testcase") {
      const name = [...open.slice(1), read("name")].join(" > ");
      cases.push({ file: open[0], name, ms: 1000 * Number(read("time")), passed: true });
    } else if (last) {
      last.passed = false;
      if (tag !== "skipped") last.message = describeError(read("message") || read("type"));
    }
  }
  return cases;
}

/** @param {string} text */
function decode(text) {
  return text.replace(/&(#?)(\w+);/g, (all, numeric, name) =>
    numeric ? String.fromCodePoint(Number(`0${name}`)) : (ENTITIES[name] ?? all),
  );
}
