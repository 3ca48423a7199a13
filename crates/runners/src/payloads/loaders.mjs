// The ways to load a harness. Each returns its exports, and lists the files that it knows it loaded.

import { readFileSync } from "node:fs";
import Module from "node:module";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { findUp, readJson } from "./packages.mjs";
import { resolveSource } from "./resolve.mjs";
import { stripTypes, transpile } from "./transpile.mjs";
import { withVite, withVitest } from "./vite.mjs";

/** @typedef {(order: import("./serve.mjs").Order, loaded: string[]) => Promise<any>} Load */

const requireOwn = Module.createRequire(join(process.cwd(), "package.json"));

/** @type {Load} */
function natively({ harness }) {
  return import(pathToFileURL(harness).href);
}

/** @type {Load} */
async function withJiti({ harness }) {
  const create = requireOwn("jiti");
  const jiti = (create.createJiti ?? create)(harness, { interopDefault: true, tsconfigPaths: true });
  return jiti.import ? jiti.import(harness) : jiti(harness);
}

/** @param {boolean} hasCompiler @returns {Load} */
function withHooks(hasCompiler) {
  return async (order, loaded) => {
    hookRequire(hasCompiler, loaded);
    if (isCommonJs(order.harness, hasCompiler)) {
      try {
        return requireOwn(order.harness);
      } catch (error) {
        // Top-level await, `import.meta` or a dependency may call for a module after all.
        const needsModule = /^ERR_REQUIRE_|^ERR_AMBIGUOUS/.test(/** @type {any} */ (error)?.code);
        if (!needsModule && !(error instanceof SyntaxError || error instanceof ReferenceError)) throw error;
      }
    }
    Module.register("./hooks.mjs", import.meta.url, { data: { hasCompiler } });
    return natively(order, loaded);
  };
}

/** @param {string} file @param {boolean} hasCompiler */
function isCommonJs(file, hasCompiler) {
  if (/\.c[jt]s$/.test(file)) return true;
  const manifest = findUp(dirname(file), "package.json");
  if (/\.m[jt]s$/.test(file) || (manifest && readJson(manifest).type === "module")) return false;
  return (hasCompiler && /\.tsx?$/.test(file)) || !/^\s*(import|export)\s/m.test(readFileSync(file, "utf8"));
}

/** @param {boolean} hasCompiler @param {string[]} loaded */
function hookRequire(hasCompiler, loaded) {
  const internals = /** @type {any} */ (Module);
  const resolveFilename = internals._resolveFilename;
  internals._resolveFilename = function (/** @type {string} */ request, /** @type {any} */ parent, /** @type {unknown[]} */ ...rest) {
    const source = parent?.filename && !Module.isBuiltin(request) && resolveSource(request, parent.filename);
    const file = resolveFilename.call(this, source || request, parent, ...rest);
    loaded.push(file);
    return file;
  };
  for (const extension of [".ts", ".tsx", ".cts", ".mts"]) {
    internals._extensions[extension] = (/** @type {any} */ module, /** @type {string} */ file) => {
      const source = readFileSync(file, "utf8");
      module._compile(hasCompiler ? transpile(source, file, "commonjs") : stripTypes(source, file), file);
    };
  }
}

export const loaders = {
  vitest: withVitest,
  vite: withVite,
  tsx: natively,
  jiti: withJiti,
  bun: natively,
  typescript: withHooks(true),
  node: withHooks(false),
};
