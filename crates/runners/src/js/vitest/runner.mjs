// Runs trials inside a Vitest worker. To Vitest, each trial is one more test file.

import { skipIdleWaits } from "../idle.mjs";
import { slowPathOf } from "../leftovers.mjs";
import { Probe } from "../probe.mjs";
import { describeError, limitOnATest } from "../protocol.mjs";
import { setup } from "../setup.mjs";
import { runNext } from "./repeat.mjs";
import { failuresOf, hasPassed, nameOf, testsOf } from "./tasks.mjs";
import { Worker } from "./worker.mjs";

/** @param {any} VitestRunner @param {any} vi */
export function runnerOf(VitestRunner, vi) {
  return class extends VitestRunner {
    /** @type {Worker} */
    #worker = /** @type {any} */ (undefined);
    /** @type {import("./worker.mjs").WorkerTrial} */
    #trial = /** @type {any} */ (undefined);
    /** @type {Probe} */
    #probe = /** @type {any} */ (undefined);
    /** @type {Map<unknown, Set<number>>} By test. */
    #covers = new Map();
    #bailed = false;
    /** @type {number | undefined} */
    #testTimeout;
    #stopSkipping = () => {};

    /** @param {string[]} paths */
    async onBeforeCollect(paths) {
      if (!this.#worker) [this.#worker, this.#trial] = await Worker.open(this, vi);
      this.#worker.unhandled.length = 0;
      this.#bailed = false;
      this.#covers.clear();
      this.#probe = new Probe(this.#trial);
      // Each test takes its limit when it is collected.
      this.#testTimeout ??= this.config.testTimeout;
      this.config.testTimeout = limitOnATest(this.#trial, Number(this.#testTimeout));
      this.#stopSkipping = skipIdleWaits(this.#trial, setup.socket);
      await super.onBeforeCollect?.(paths);
    }

    /** @param {any[]} files */
    async onBeforeRunFiles(files) {
      const { tests } = this.#trial;
      if (tests) {
        const all = testsOf(files[0]);
        const chosen = new Set(tests.map((position) => all[position]));
        for (const task of files[0].tasks) skipAllBut(task, chosen);
      }
      await super.onBeforeRunFiles?.(files);
    }

    /** @param {any} suite */
    onBeforeRunSuite(suite) {
      if (this.#bailed) skipAllBut(suite, new Set());
      return super.onBeforeRunSuite(suite);
    }

    /** @param {any} test */
    onBeforeRunTask(test) {
      if (this.#bailed) test.mode = "skip";
      if (test.mode === "run" || test.mode === "queued") this.#recordFor(test);
      return super.onBeforeRunTask(test);
    }

    /** @param {any} test */
    onAfterRunTask(test) {
      if (this.#trial.record) this.#probe.covers = this.#probe.outside;
      this.#bailed ||= this.#probe.runaway || (this.#trial.bail && test.result?.state === "fail");
      return super.onAfterRunTask(test);
    }

    /** @param {any[]} files */
    async onAfterRunFiles(files) {
      this.#stopSkipping();
      await super.onAfterRunFiles?.(files);
      const worker = this.#worker;
      const { ctx, environment } = this.workerState;
      await worker.leftovers.settle();
      this.#probe.end();
      const { obstacle, isSpent } = await worker.reset(this.#probe.pinned);
      worker.channel.send({
        ...this.#result(files[0]),
        // A module is compiled once, so only a new worker would notice the next such suite.
        workerDirty: Boolean(obstacle || isSpent) || worker.loader.readsSource,
        slowPath: this.#trial.mutant === null ? slowPathOf(obstacle) : undefined,
        readsSource: worker.loader.readsSource,
        modules: worker.loader.takeModules(),
        dirty: worker.loader.generated,
        environment: JSON.stringify([ctx.pool, environment.name, ctx.environment?.options]),
      });

      this.#trial = await worker.channel.receive();
      if (this.#trial?.path) await runNext(this, vi, this.#trial.path);
    }

    /** @param {unknown} test */
    #recordFor(test) {
      if (!this.#trial.record) return;
      this.#probe.covers = this.#covers.get(test) ?? new Set();
      this.#covers.set(test, this.#probe.covers);
    }

    /** @param {any} task */
    #result(task) {
      const { file, record } = this.#trial;
      const tests = testsOf(task);
      const describe = (/** @type {any} */ test) => {
        const ms = test.result?.duration ?? 0;
        return { file, name: nameOf(test), ms, passed: hasPassed(test), ...this.#probe.coverage(this.#covers.get(test)) };
      };
      const unhandled = this.#worker.unhandled.map((/** @type {any} */ error) => {
        return { name: error?.name, stack: error?.stack, code: error?.code, message: describeError(error) };
      });
      return {
        passed: tests.filter(hasPassed).length,
        failures: failuresOf(task, file),
        tests: record ? tests.map(describe) : [],
        covers: [...this.#probe.outside],
        sightings: this.#probe.sightings(tests.map((/** @type {unknown} */ test) => this.#covers.get(test))),
        unhandled,
        ranOldCode: this.#probe.ranOldCode,
        ...this.#probe.facts(),
      };
    }
  };
}

/** @param {any} task @param {Set<unknown>} chosen @returns {boolean} Whether anything in it runs. */
function skipAllBut(task, chosen) {
  const runs = task.tasks
    ? task.tasks.map((/** @type {any} */ child) => skipAllBut(child, chosen)).includes(true)
    : chosen.has(task);
  if (!runs) task.mode = "skip";
  return runs;
}
