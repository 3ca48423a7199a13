// Preloaded into a plain run. Notes each file whose types ts-jest or ts-node really checks, and how.

const { appendFileSync } = require("node:fs");
const { join } = require("node:path");
const Module = /** @type {any} */ (require("node:module"));

const LOG = join(__dirname, "checks.jsonl");
const COMPILER = /(^|\/)typescript(\/lib\/typescript\.js)?$/;
const TS_NODE = Symbol.for("ts-node.register.instance");
const ERROR = 1;

const load = Module._load;
/** @type {WeakMap<object, object>} */
const observed = new WeakMap();
/** @type {{ throws: boolean, ignoreCodes: number[] } | undefined} Of ts-jest, for the file in hand. */
let tsJest;

Module._load = function (/** @type {string} */ request, /** @type {unknown[]} */ ...rest) {
  const exports = load.call(this, request, ...rest);
  if (request.endsWith("/config/config-set") && exports.ConfigSet && !observed.has(exports)) {
    observed.set(exports, exports);
    const { shouldReportDiagnostics } = exports.ConfigSet.prototype;
    exports.ConfigSet.prototype.shouldReportDiagnostics = function (/** @type {string} */ file) {
      tsJest = this._diagnostics;
      return shouldReportDiagnostics.call(this, file);
    };
  } else if (COMPILER.test(request) && exports.createLanguageService) {
    // The compiler's exports cannot be changed in place.
    if (!observed.has(exports)) observed.set(exports, { ...exports, createLanguageService: observe(exports) });
    return observed.get(exports);
  }
  return exports;
};

/** @param {typeof import("typescript")} ts @returns {typeof import("typescript").createLanguageService} */
function observe(ts) {
  return (host, ...rest) => {
    const service = ts.createLanguageService(host, ...rest);
    const told = new Set();
    const getSemanticDiagnostics = (/** @type {string} */ file) => {
      const found = service.getSemanticDiagnostics(file);
      const ignored = ignoredCodes();
      if (ignored) {
        const roots = host.getScriptFileNames().filter((name) => !told.has(name) && told.add(name));
        const isRefused = found.some((it) => it.category === ERROR && !ignored.includes(it.code));
        const options = host.getCompilationSettings();
        appendFileSync(LOG, `${JSON.stringify({ file, options, ignored, roots, isRefused })}\n`);
      }
      return found;
    };
    return { ...service, getSemanticDiagnostics };
  };
}

/** @returns {number[] | undefined} Nothing if no error stops the tests, or a test itself is asking. */
function ignoredCodes() {
  if (tsJest) return tsJest.throws ? tsJest.ignoreCodes : undefined;
  const options = /** @type {any} */ (process)[TS_NODE]?.options;
  return options && !options.logError ? (options.ignoreDiagnostics ?? []).map(Number) : undefined;
}
