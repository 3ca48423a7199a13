// Compiles each module once. Jest compiles all of them, its own too, for every test file; a script
// holds no state, so running it in a new context gives a new module.

import vm from "node:vm";

const { Script, compileFunction } = vm;
const JEST_29_WRAPPER = '({"Object.<anonymous>":function(';

/** @type {Map<string, { code: string, script: vm.Script }>} */
const compiled = new Map();
/** @type {Map<string, Function>} How the current trial's runtime serves `import()` in each file. */
const importers = new Map();

export function cacheScripts() {
  vm.Script = new Proxy(Script, {
    construct(_, [code, options], target) {
      const isModule = options?.importModuleDynamically && String(code).startsWith(JEST_29_WRAPPER);
      return isModule ? scriptFor(code, options, () => code) : Reflect.construct(Script, [code, options], target);
    },
  });
  vm.compileFunction = /** @type {any} */ (compileModule);
}

/** @returns {string[]} The files that the trial loaded. */
export function releaseScripts() {
  const files = [...importers.keys()];
  importers.clear();
  return files;
}

/** Jest 30's way. @param {string} code @param {string[]} names @param {any} options */
function compileModule(code, names, options) {
  if (options?.parsingContext && options.importModuleDynamically && names[0] === "module") {
    try {
      const wrap = () => `(function (${names}) {\n${code}\n})`;
      const script = scriptFor(code, { ...options, lineOffset: -1 }, wrap, `${names}`);
      return script.runInContext(options.parsingContext);
    } catch {
      // Jest expects the syntax error of its own context.
    }
  }
  return compileFunction(code, names, options);
}

/** @param {string} code @param {any} options @param {() => string} wrap */
function scriptFor(code, { filename, lineOffset, columnOffset, importModuleDynamically }, wrap, variant = "") {
  importers.set(filename, importModuleDynamically);
  const key = variant + filename;
  let known = compiled.get(key);
  if (known?.code !== code) {
    const script = new Script(wrap(), { filename, lineOffset, columnOffset, importModuleDynamically: relay(filename) });
    compiled.set(key, (known = { code, script }));
  }
  return known.script;
}

/** In a function of its own, so that it holds on to no runtime. @param {string} filename */
function relay(filename) {
  return (/** @type {unknown[]} */ ...args) => importers.get(filename)?.(...args);
}
