// Notices a test that reads source files as text. It sees instrumented text, and never a mutant.

import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { callerFile, isDependency } from "./caller.mjs";

const MARK = "__incisor_spool";

/** @param {() => void} onRead @param {object} [bun] Its global object, which has a way of its own. */
export function watchSourceReads(onRead, bun) {
  const { readFileSync } = fs;
  /** @param {Function} read @param {unknown} receiver @param {any[]} args */
  function apply(read, receiver, args) {
    const path = String(args[0]);
    if (/\.([cm]?[jt]sx?|vue|svelte)$/i.test(path) && !isDependency(path) && !isDependency(callerFile(apply))) {
      try {
        if (readFileSync(args[0]).includes(MARK)) onRead();
      } catch {
        // The call itself is about to say so.
      }
    }
    return Reflect.apply(read, receiver, args);
  }
  /** @param {any} owner @param {string} name */
  const watch = (owner, name) => (owner[name] = new Proxy(owner[name], { apply }));
  watch(fs, "readFileSync");
  watch(fs, "readFile");
  watch(fs.promises, "readFile");
  if (bun) watch(bun, "file");
  syncBuiltinESMExports();
}

/** @param {string} code A module as Vite gives it. Through `?raw`, the source is in a string. */
export function isRawSource(code) {
  return code.includes(String.raw`spool + \"/trial\"`);
}
