// Gets a file's JavaScript without the program that the language service would build, where that gives the same.

const Module = /** @type {any} */ (require("node:module"));

const COMPILER = /(^|\/)typescript(\/lib\/typescript\.js)?$/;

/**
 * @typedef {typeof import("typescript")} Compiler
 * @typedef {import("typescript").LanguageService} Service
 * @typedef {import("typescript").LanguageServiceHost} Host
 */

/** @param {(ts: Compiler, host: Host, service: Service) => Partial<Service>} amend For each one that is created from now on. */
exports.amendServices = (amend) => {
  const load = Module._load;
  /** @type {WeakMap<object, object>} */
  const amended = new WeakMap();
  Module._load = function (/** @type {string} */ request, /** @type {unknown[]} */ ...rest) {
    const ts = load.call(this, request, ...rest);
    if (!COMPILER.test(request) || !ts.createLanguageService) return ts;
    const createLanguageService = (/** @type {Host} */ host, /** @type {unknown[]} */ ...more) => {
      const service = ts.createLanguageService(host, ...more);
      return { ...service, ...amend(ts, host, service) };
    };
    // The compiler's exports cannot be changed in place.
    if (!amended.has(ts)) amended.set(ts, { ...ts, createLanguageService });
    return amended.get(ts);
  };
};

/**
 * @param {Compiler} ts @param {Host} host @param {string} fileName
 * @returns {string[]} The source map, if there is one, and the code: the order of the service's output.
 */
exports.transpile = (ts, host, fileName) => {
  const snapshot = host.getScriptSnapshot(fileName);
  const options = { fileName, compilerOptions: host.getCompilationSettings(), transformers: host.getCustomTransformers?.() };
  const { outputText, sourceMapText } = ts.transpileModule(snapshot?.getText(0, snapshot.getLength()) ?? "", options);
  return sourceMapText ? [sourceMapText, outputText] : [outputText];
};
