// Loads Mocha's test files again, and finds what would keep that from being the same as the first time.

import { pathToFileURL } from "node:url";
import { callerFiles, isDependency } from "../caller.mjs";

const HOOKS_OF_DEPENDENCY = "a dependency registers root hooks as it loads; register them in a test file";

/** @typedef {import("../reload/modules.mjs").Modules} Modules */

/** Call it before the first trial loads its files. @param {any} suite Mocha's root. @param {Modules} modules */
export function watchHooks(suite, modules) {
  for (const event of ["beforeAll", "beforeEach", "afterEach", "afterAll"]) {
    suite.on(event, () => {
      // The body of an ES module has no caller.
      const isTheirs = modules.inDependency || callerFiles().every((file) => !file || isDependency(file));
      if (isTheirs) modules.obstacle ??= HOOKS_OF_DEPENDENCY;
    });
  }
}

/**
 * Mocha's own way may be `require`, which cannot load an ES module twice.
 * @param {any} mocha @param {Modules} modules
 */
export async function loadSpecs(mocha, { esModules }) {
  const { files, suite } = mocha.lazyLoadFiles(true);
  for (const file of files) {
    if (esModules.has(file)) {
      suite.emit("pre-require", globalThis, file, mocha);
      suite.emit("require", await import(pathToFileURL(file).href), file, mocha);
      suite.emit("post-require", globalThis, file, mocha);
    } else {
      Object.assign(mocha, { files: [file] }).loadFiles();
    }
  }
  mocha.files = files;
}
