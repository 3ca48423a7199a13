// Node's module hooks, for projects that have no loader of their own.

import { readFileSync } from "node:fs";
import { fileURLToPath, pathToFileURL } from "node:url";
import { TYPESCRIPT, resolveSource } from "./resolve.mjs";
import { stripTypes, transpile } from "./transpile.mjs";

let hasCompiler = false;

/** @param {{ hasCompiler: boolean }} data */
export function initialize(data) {
  ({ hasCompiler } = data);
}

/** @type {import("node:module").ResolveHook} */
export function resolve(specifier, context, next) {
  const importer = context.parentURL?.startsWith("file:") && fileURLToPath(context.parentURL);
  const file = importer && resolveSource(specifier, importer);
  return next(file ? pathToFileURL(file).href : specifier, context);
}

/** @type {import("node:module").LoadHook} */
export function load(url, context, next) {
  const file = url.startsWith("file:") ? fileURLToPath(url) : "";
  if (file.endsWith(".json") && !context.importAttributes?.type) {
    const source = `export default JSON.parse(${JSON.stringify(readFileSync(file, "utf8").trim())})`;
    return { format: "module", source, shortCircuit: true };
  }
  if (!TYPESCRIPT.test(file)) return next(url, context);
  const text = readFileSync(file, "utf8");
  const isCommonJs = file.endsWith(".cts") || !/^\s*(import|export)\b/m.test(text);
  if (isCommonJs) return { format: "commonjs", shortCircuit: true };
  const source = hasCompiler ? transpile(text, file, "module") : stripTypes(text, file);
  return { format: "module", source, shortCircuit: true };
}
