// What Vitest's `runner` option points at. It extends the runner of the project's own Vitest.

import { pathToFileURL } from "node:url";
import { setup } from "../setup.mjs";
import { runnerOf } from "./runner.mjs";

const dist = `${pathToFileURL(setup.runner)}/dist`;
const vitest = await import(/* @vite-ignore */ `${dist}/index.js`);
const Runner = vitest.TestRunner ?? (await import(/* @vite-ignore */ `${dist}/runners.js`)).VitestTestRunner;

export default runnerOf(Runner, vitest.vi);
