// An environment that outlives its trial, with Jest's own modules in it. Building those is most of what a
// test file costs. The project's modules and its dependencies are still loaded afresh.

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { Probe } from "../probe.mjs";
import { fromCore } from "./packages.mjs";
import { Realm } from "./realm.mjs";

const read = readFileSync;
const fromRunner = createRequire(fromCore.resolve("jest-runner"));
const Runtime = fromCore("jest-runtime").default;
const { BufferedConsole } = fromRunner("@jest/console");
/** Any other may set up something for each test file. */
const STOCK_ENVIRONMENT = /\/node_modules\/jest-environment-(node|jsdom)\//;
const MATCHERS = Symbol.for("$$jest-matchers-object");
const NO_COVERAGE = { collectCoverage: false, collectCoverageFrom: [], coverageProvider: "babel" };

/** @typedef {{ path: string, context: { config: any, resolver: any } }} Test */

/** @param {Test} test @returns {string | undefined} Its environment's file, if such a one can be kept. */
export function keptEnvironmentOf({ path, context: { config } }) {
  const docblock = fromRunner("jest-docblock");
  const { "jest-environment": name, ...others } = docblock.parse(docblock.extract(read(path, "utf8")));
  if ("jest-environment-options" in others || Array.isArray(name)) return undefined;
  const named = { ...config, testEnvironment: name, requireResolveFunction: fromRunner.resolve };
  const file = name ? fromRunner("jest-resolve").resolveTestEnvironment(named) : config.testEnvironment;
  return STOCK_ENVIRONMENT.test(file) ? file : undefined;
}

export class KeptEnvironment {
  #globalConfig;
  #environment;
  #transformer;
  #files;
  /** Holds what jest-circus loads: `expect` and the like. */
  #keeper;
  #realm;
  /** @type {() => unknown[]} */
  #serializers;
  #ownSerializers;

  /** @param {string} file The environment's. @param {Test} test @param {any} globalConfig */
  static async open(file, test, globalConfig) {
    const { config: projectConfig } = test.context;
    const files = new Map();
    const transformer = await fromCore("@jest/transform").createScriptTransformer(projectConfig, files);
    const facts = { console: new BufferedConsole(), docblockPragmas: {}, testPath: test.path };
    const environment = new (fromRunner(file).default)({ globalConfig, projectConfig }, facts);
    await environment.setup();
    return new KeptEnvironment(environment, transformer, files, test, globalConfig);
  }

  /** @param {any} environment @param {unknown} transformer @param {Map<string, string>} files @param {Test} test @param {any} globalConfig */
  constructor(environment, transformer, files, test, globalConfig) {
    this.#environment = environment;
    this.#transformer = transformer;
    this.#files = files;
    this.#globalConfig = globalConfig;
    const realm = environment.global;
    Probe.install(realm);
    this.#keeper = this.#runtimeFor(test);
    const load = (/** @type {string} */ name) => this.#keeper.requireInternalModule(test.context.config.testRunner, name);
    const { jestExpect: expect } = load("@jest/expect");
    this.#serializers = load("jest-snapshot").getSerializers;
    this.#ownSerializers = this.#serializers().length;
    const { matchers, state, customEqualityTesters } = realm[MATCHERS];
    this.#realm = new Realm(realm, [expect, expect.not, matchers, state, state.suppressedErrors, customEqualityTesters]);
  }

  /**
   * Does what Jest's runner does with a test file.
   * @param {Test} test @param {import("./sandbox.mjs").Sandbox} sandbox @returns {Promise<any>} Jest's result.
   */
  async run(test, sandbox) {
    const { config } = test.context;
    const environment = this.#environment;
    environment.global.console = new BufferedConsole();
    environment.moduleMocker = new environment.moduleMocker.constructor(environment.global);
    delete environment.handleTestEvent;
    sandbox.listen(environment);
    const runtime = this.#runtimeFor(test);
    // jest-circus holds the state of the run, so its own files are evaluated again.
    const loadOwn = runtime.requireInternalModule.bind(runtime);
    runtime.requireInternalModule = (/** @type {string} */ from, /** @type {string | undefined} */ to) =>
      to && !/^(\.|\/|jest-circus)/.test(to) ? this.#keeper.requireInternalModule(from, to) : loadOwn(from, to);
    try {
      for (const path of config.setupFiles) {
        const isModule = runtime.unstable_shouldLoadAsEsm(path);
        const exported = isModule ? await runtime.unstable_importModule(path) : runtime.requireModule(path);
        if (!isModule && typeof exported === "function") await exported();
      }
      const framework = fromRunner(config.testRunner);
      return await (framework.default ?? framework)(this.#globalConfig, config, environment, runtime, test.path);
    } finally {
      runtime.teardown();
    }
  }

  /** @returns {boolean} Whether it is fit for another trial. */
  restore() {
    try {
      const { fakeTimers, fakeTimersModern } = this.#environment;
      fakeTimersModern.useRealTimers();
      fakeTimers.useRealTimers();
      fakeTimers.reset();
      const serializers = this.#serializers();
      serializers.splice(0, serializers.length - this.#ownSerializers);
      return this.#realm.restore();
    } catch {
      // A mutant can break anything, and a new environment mends everything.
      return false;
    }
  }

  async close() {
    try {
      this.#keeper.teardown();
      await this.#environment.teardown();
    } catch {
      // It is dropped all the same.
    }
  }

  /** @param {Test} test */
  #runtimeFor({ path, context: { config, resolver } }) {
    const parts = [this.#environment, resolver, this.#transformer, this.#files];
    const coverage = { ...NO_COVERAGE, globalRootDir: this.#globalConfig.rootDir };
    return new Runtime(config, ...parts, coverage, path, this.#globalConfig);
  }
}
