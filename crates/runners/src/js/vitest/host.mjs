// The fast engine's side of Vitest's main process. It is loaded as a reporter, lets Vitest read the
// project's config and run its global set-up, and then takes trials in place of the test run.

import { Socket } from "node:net";
import { relative } from "node:path";
import { fileURLToPath } from "node:url";
import { Channel } from "../protocol.mjs";
import { escapedFiles } from "./escapes.mjs";
import { Pool, MOST_WORKERS } from "./pool.mjs";
import { keepSnapshots } from "./snapshots.mjs";
import { unhandledFailure } from "./tasks.mjs";

/** @typedef {import("./pool.mjs").Suite} Suite */

const TYPE_TESTS = "type tests are on; to leave them out, pass `-- --typecheck.enabled=false`";

export default class Host {
  #channel = new Channel(new Socket({ fd: 3 }));

  /** @param {any} vitest */
  onInit(vitest) {
    keepSnapshots(vitest);
    const configs = vitest.projects.map((/** @type {any} */ project) => project.config);
    const unsupported = configs.map(obstacle).find(Boolean);
    if (unsupported) {
      this.#channel.send({ unsupported });
      return this.#channel.receive();
    }
    const serial = [vitest.config, ...configs].some(isSerial);
    const shared = configs.some(sharesModules);
    const incomplete = configs.some((/** @type {any} */ config) => config.typecheck?.enabled) ? TYPE_TESTS : null;
    for (const config of new Set([vitest.config, ...configs])) prepareForWarmWorkers(config);

    /** @type {unknown} */
    let pool;
    Object.defineProperty(vitest, "pool", {
      get: () => pool,
      set: (real) => {
        const runTests = (/** @type {any[]} */ specs) => this.#serve(vitest, real, specs, { serial, shared, incomplete });
        pool = real && { ...real, runTests };
      },
    });
    return undefined;
  }

  /** @param {any} vitest @param {any} pool @param {any[]} specs @param {object} traits */
  async #serve(vitest, pool, specs, traits) {
    const suites = new Map(specs.map(describeSuite));
    const workers = await Pool.open(pool);
    this.#channel.send({ suites: [...suites.keys()].toSorted(), warmsUp: true, ...traits });
    for (let trial; (trial = await this.#channel.receive())?.suite; ) {
      const suite = /** @type {Suite} */ (suites.get(trial.suite));
      if (trial.warmUp) {
        await workers.warmUp(suite);
        this.#channel.send({});
        continue;
      }
      const { unhandled = [], ...result } = await workers.run(suite, trial);
      for (const error of unhandled.filter((error) => failsTheRun(error, vitest.config))) {
        result.failures.push(unhandledFailure(error, suite.file));
      }
      this.#channel.send({ ...result, escaped: trial.record ? escapedFiles(vitest).slice(0, 1) : [] });
    }
    await workers.close();
    this.#channel.close();
  }
}

/** @param {any} config @returns {string | undefined} Why only plain runs can judge this project. */
function obstacle(config) {
  if (config.browser?.enabled) return "the tests run in a browser";
  if (config.typecheck?.enabled && config.typecheck.only) return "only type tests run";
  if (config.runner) return "the project has a Vitest runner of its own";
  if (config.experimental?.viteModuleRunner === false) return "Vite's module runner is turned off";
  const pools = [config.pool, ...(config.poolMatchGlobs ?? []).map((/** @type {string[]} */ rule) => rule[1])];
  const pool = pools.find((name) => !["forks", "threads"].includes(name));
  return pool && `the pool is "${pool}"; if your tests allow it, pass \`-- --pool forks\``;
}

/** @param {any} config */
function isSerial(config) {
  const options = config.poolOptions?.[config.pool];
  return Boolean(config.fileParallelism === false || options?.singleFork || options?.singleThread);
}

/** @param {any} config */
function sharesModules(config) {
  return !(config.poolOptions?.[config.pool]?.isolate ?? config.isolate);
}

/** Each worker is one long test file to Vitest, and several workers stay open at once. @param {any} config */
function prepareForWarmWorkers(config) {
  const runner = fileURLToPath(new URL("./entry.mjs", import.meta.url));
  // One to spare, for the worker that is on its way out.
  const most = MOST_WORKERS + 1;
  Object.assign(config, { runner, bail: 0, fileParallelism: true, minWorkers: 1, maxWorkers: most });
  config.isolate = true;
  if (config.typecheck) config.typecheck.enabled = false;
  for (const options of Object.values(config.poolOptions ?? {})) {
    const counts = { minForks: 1, maxForks: most, minThreads: 1, maxThreads: most };
    Object.assign(options, counts, { singleFork: false, singleThread: false, isolate: true });
  }
}

/** @param {any} spec @returns {[string, Suite]} */
function describeSuite(spec) {
  // In Vitest 2.0 it is a pair.
  const [project, path] = spec.project ? [spec.project, spec.moduleId] : spec;
  const { config } = project.workspaceProject ?? project;
  const file = relative(process.cwd(), path);
  return [config.name ? `${file} [${config.name}]` : file, { spec, config, path, file }];
}

/** @param {unknown} error @param {any} config */
function failsTheRun(error, config) {
  return !config.dangerouslyIgnoreUnhandledErrors && config.onUnhandledError?.(error) !== false;
}
