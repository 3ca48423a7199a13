// Finds the project's own files and packages, which the shim's folder cannot see.

import { existsSync, readFileSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";

/** The first of `names` in `folder` or above. @param {string} folder @param {string[]} names @returns {string | undefined} */
export function findUp(folder, ...names) {
  const found = names.map((name) => join(folder, name)).find((path) => existsSync(path));
  return found ?? (dirname(folder) === folder ? undefined : findUp(dirname(folder), ...names));
}

/** It may have comments and trailing commas. @param {string} path @returns {any} */
export function readJson(path) {
  const text = readFileSync(path, "utf8").replace(/^\ufeff/, "");
  const bare = text.replace(/("(?:\\.|[^"\\])*")|\/\/.*|\/\*[^]*?\*\//g, "$1");
  return JSON.parse(bare.replace(/("(?:\\.|[^"\\])*")|,(?=\s*[\]}])/g, "$1").trim() || "{}");
}

/** Imports what `name` exports under the first of `entries` that it has. @param {string} name @param {string[]} entries */
export function importOwn(name, ...entries) {
  const manifest = realpathSync(findUp(process.cwd(), `node_modules/${name}/package.json`) ?? name);
  const { exports } = readJson(manifest);
  let file = entries.map((entry) => exports[entry]).find(Boolean);
  while (typeof file === "object") file = file.import ?? file.default;
  return import(pathToFileURL(join(dirname(manifest), file)).href);
}
