// Resolves imports as TypeScript does: without extensions, and through a tsconfig's `paths`.

import { statSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { findUp, readJson } from "./packages.mjs";

/** @typedef {{ paths?: Record<string, string[]>, pathsBase?: string, baseUrl?: string }} Mapping */

export const TYPESCRIPT = /\.([cm]?ts|tsx)$/;
const EXTENSIONS = [".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs", ".json"];

/** @type {Map<string, Mapping>} */
const mappings = new Map();

/** @param {string} path */
function isFile(path) {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** @param {string} config @returns {Mapping} */
function readMapping(config) {
  const { extends: parents = [], compilerOptions: own = {} } = readJson(config);
  const folder = dirname(config);
  const locate = (/** @type {string} */ name) => {
    const path = name.startsWith(".") || isAbsolute(name) ? resolve(folder, name) : undefined;
    const places = ["", ".json", "/tsconfig.json"].map((end) => (path ? path + end : findUp(folder, `node_modules/${name}${end}`)));
    return places.find((place) => place && isFile(place)) ?? createRequire(config).resolve(name);
  };
  return Object.assign(
    {},
    ...[parents].flat().map(locate).map(readMapping),
    own.paths && { paths: own.paths, pathsBase: folder },
    own.baseUrl !== undefined && { baseUrl: resolve(folder, own.baseUrl) },
  );
}

/** The paths that a bare specifier may stand for. @param {string} specifier @param {string} folder */
function mapped(specifier, folder) {
  const config = findUp(folder, "tsconfig.json", "jsconfig.json");
  if (!config) return [];
  if (!mappings.has(config)) mappings.set(config, readMapping(config));
  const { paths = {}, pathsBase = "", baseUrl } = mappings.get(config) ?? {};
  const matches = Object.entries(paths).flatMap(([pattern, targets]) => {
    const [head, tail] = pattern.split("*");
    if (tail === undefined) return pattern === specifier ? [{ rank: specifier.length + 1, targets }] : [];
    if (!specifier.startsWith(head) || !specifier.endsWith(tail)) return [];
    const middle = specifier.slice(head.length, specifier.length - tail.length);
    return [{ rank: head.length, targets: targets.map((target) => target.replace("*", () => middle)) }];
  });
  const targets = matches.toSorted((a, b) => b.rank - a.rank)[0]?.targets ?? [];
  const fromPaths = targets.map((target) => resolve(baseUrl ?? pathsBase, target));
  return baseUrl ? [...fromPaths, join(baseUrl, specifier)] : fromPaths;
}

/** The project's file that `importer` means, if it means one. @param {string} specifier @param {string} importer */
export function resolveSource(specifier, importer) {
  if (importer.includes("/node_modules/") || /^\w+:/.test(specifier)) return undefined;
  const isPath = /^\.\.?(\/|$)/.test(specifier) || isAbsolute(specifier);
  const stems = isPath ? [resolve(dirname(importer), specifier)] : mapped(specifier, dirname(importer));
  const isTyped = TYPESCRIPT.test(importer);
  const extensions = isTyped ? EXTENSIONS : [".js", ".json", ...EXTENSIONS];
  const candidates = stems.flatMap((stem) => {
    const sources = [stem.replace(/\.([cm]?)js$/, ".$1ts"), stem.replace(/\.jsx?$/, ".tsx")];
    const files = specifier.endsWith("/") ? [] : extensions.map((end) => stem + end);
    // A folder with a manifest is a package, whose entry Node knows.
    const indexes = isFile(`${stem}/package.json`) ? [] : extensions.map((end) => `${stem}/index${end}`);
    // Compiled output beside a source may be stale.
    return [...(isTyped ? [...sources, stem] : [stem, ...sources]), ...files, ...indexes];
  });
  return candidates.find(isFile);
}
