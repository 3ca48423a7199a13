// Makes a Vitest worker run one more test file, with the project's modules loaded afresh.

import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import { setup } from "../setup.mjs";

const require = createRequire(`${setup.runner}/`);
const major = Number.parseInt(require("./package.json").version);
const core = major === 3 && (await import(/* @vite-ignore */ `${pathToFileURL(require.resolve("@vitest/runner"))}`));

/** @type {string[] | undefined} */
let queue;

/** Call it as the current file ends. @param {any} runner @param {any} vi @param {string} path */
export async function runNext(runner, vi, path) {
  const state = runner.workerState;
  const { files } = state.ctx;
  // The worker is looping over this very list.
  if (!core) return void files.push(typeof files[0] === "string" ? path : { ...files[0], filepath: path });

  // Vitest 3 loops over a copy of it, so the first file's end becomes a loop of our own.
  if (queue) return void queue.push(path);
  queue = [path];
  for (let filepath; (filepath = queue.shift()); ) {
    vi.resetConfig();
    runner.__vitest_executor.mocker.reset();
    for (const [id, module] of state.moduleCache) {
      if (!id.includes("vitest/dist/")) state.moduleCache.invalidateModule(module);
    }
    state.filepath = filepath;
    await core.startTests([{ filepath, testLocations: files[0].testLocations }], runner);
  }
}
