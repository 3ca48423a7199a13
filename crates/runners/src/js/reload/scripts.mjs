// Compiles a CommonJS module once. Calling its function again evaluates it afresh, and keeps V8's optimised code.

import { createRequire } from "node:module";
import { dirname } from "node:path";
import { compileFunction } from "node:vm";

const PARAMETERS = ["exports", "require", "module", "__filename", "__dirname"];
/** A template, with the word or sign before it. */
const TEMPLATE = /([\w$]*|[)\]])\s*`((?:\\[^]|[^`\\])*)`/g;
const KEYWORDS = new Set(["", "await", "case", "return", "throw", "yield"]);
const COMMENT_LINES = /^\s*(\/\/|\/?\*).*/gm;

/**
 * @param {any[]} args Those of `Module.prototype._compile`.
 * @returns {(module: any) => void} Evaluates the code as the body of a new module.
 */
export function evaluatorOf(args) {
  const [code, filename, format = "commonjs"] = args;
  const byNode = (/** @type {any} */ module) => module._compile(...args);
  // Only Node's own compiler can serve `import()`.
  if (format !== "commonjs" || /\bimport\s*\(/.test(code) || mayHaveTags(code)) return byNode;
  try {
    const body = compileFunction(code, PARAMETERS, { filename });
    const { resolve, extensions, cache } = createRequire(filename);
    return (module) => {
      const main = process.mainModule;
      const require = Object.assign((/** @type {string} */ id) => module.require(id), { resolve, main, extensions, cache });
      body.call(module.exports, module.exports, require, module, filename, dirname(filename));
    };
  } catch {
    return byNode;
  }
}

/** A tagged template keeps its identity as long as its code, and a dependency may remember results by it. @param {string} code */
function mayHaveTags(code) {
  if (!code.includes("`")) return false;
  const templates = [...code.replace(COMMENT_LINES, "").matchAll(TEMPLATE)];
  return templates.some(([, before, text]) => !KEYWORDS.has(before) || /\$\{[^}]*$/.test(text));
}
