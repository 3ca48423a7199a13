// Preloaded into a plain run. Notes each file whose types ts-jest or ts-node really checks, and how.

const { appendFileSync } = require("node:fs");
const { join } = require("node:path");
const Module = /** @type {any} */ (require("node:module"));
const { amendServices, transpile } = require("./emit.cjs");

const LOG = join(__dirname, "checks.jsonl");
const TS_NODE = Symbol.for("ts-node.register.instance");
const ERROR = 1;

const load = Module._load;
const observed = new WeakSet();
/** @type {{ throws: boolean, ignoreCodes: number[] } | undefined} Of ts-jest, for the file in hand. */
let tsJest;
let hasTsJest = false;

Module._load = function (/** @type {string} */ request, /** @type {unknown[]} */ ...rest) {
  const exports = load.call(this, request, ...rest);
  if (request.endsWith("/config/config-set") && exports.ConfigSet && !observed.has(exports)) {
    observed.add(exports);
    hasTsJest = true;
    const { shouldReportDiagnostics } = exports.ConfigSet.prototype;
    exports.ConfigSet.prototype.shouldReportDiagnostics = function (/** @type {string} */ file) {
      tsJest = this._diagnostics;
      return shouldReportDiagnostics.call(this, file);
    };
  }
  return exports;
};

amendServices((ts, host, service) => {
  const told = new Set();
  /** @type {Map<string, boolean>} Whether a file's JavaScript is the same without the rest of the program. */
  const selfContained = new Map();
  return {
    getEmitOutput(file, ...rest) {
      const output = service.getEmitOutput(file, ...rest);
      try {
        const alone = hasTsJest ? transpile(ts, host, file) : [];
        const { length } = output.outputFiles;
        selfContained.set(file, length === alone.length && output.outputFiles[length - 1].text === alone.at(-1));
      } catch {
        // One of the project's transformers needs the program.
      }
      return output;
    },
    getSemanticDiagnostics(file) {
      const found = service.getSemanticDiagnostics(file);
      const ignored = ignoredCodes();
      if (ignored) {
        const roots = host.getScriptFileNames().filter((name) => !told.has(name) && told.add(name));
        const isRefused = found.some((it) => it.category === ERROR && !ignored.includes(it.code));
        const [options, isSelfContained] = [host.getCompilationSettings(), selfContained.get(file)];
        appendFileSync(LOG, `${JSON.stringify({ file, options, ignored, roots, isRefused, isSelfContained })}\n`);
      }
      return found;
    },
  };
});

/** @returns {number[] | undefined} Nothing if no error stops the tests, or a test itself is asking. */
function ignoredCodes() {
  if (tsJest) return tsJest.throws ? tsJest.ignoreCodes : undefined;
  const options = /** @type {any} */ (process)[TS_NODE]?.options;
  return options && !options.logError ? (options.ignoreDiagnostics ?? []).map(Number) : undefined;
}
