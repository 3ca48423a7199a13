// Finds and reads the tsconfig files that apply.
import { existsSync, statSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";

/**
 * @typedef {{ checked?: Set<string>, ignored?: number[] }} Filter Which errors count, if not all.
 * @typedef {import("typescript").ParsedCommandLine & Filter} Config
 * @typedef {{ file: string, options: object, ignored: number[], roots: string[] }} Check
 */

const NO_INPUTS = [18002, 18003];
const RUNNER_CONFIG = /\/jest\.config\.[cm]?ts$/;

export class Configs {
  /** @type {Map<string, Config>} */
  #known = new Map();
  #ts;
  #root;

  /**
   * @param {typeof import("typescript")} ts
   * @param {string} root
   */
  constructor(ts, root) {
    this.#ts = ts;
    this.#root = root;
  }

  /**
   * The projects that a run of tsc checks.
   * @param {string} dir
   * @param {string[]} args
   * @returns {Config[]}
   */
  ofCommand(dir, args) {
    const ts = this.#ts;
    const builds = /^--?(b|build)$/i.test(args[0] ?? "");
    const previous = process.cwd();
    process.chdir(dir);
    const line = ts.parseCommandLine(args.slice(builds ? 1 : 0));
    process.chdir(previous);
    const { project, ...flags } = line.options;
    if (flags.version || flags.help || flags.showConfig || args.includes("--clean")) return [];
    const named = line.fileNames.map((name) => resolve(dir, name));
    if (builds) {
      return this.#withReferences((named.length > 0 ? named : [dir]).map(configAt), flags);
    }
    if (named.length > 0) return [{ ...line, fileNames: named }];
    const path = project ? configAt(resolve(dir, project)) : ts.findConfigFile(dir, existsSync);
    return path ? [this.#read(path, flags)] : [];
  }

  /**
   * The programs that the tests' toolchain was seen to check. It writes no declarations.
   * @param {Check[]} checks
   * @returns {Config[]}
   */
  ofToolchain(checks) {
    /** @type {Map<string, Config>} */
    const configs = new Map();
    for (const { file, options, ignored, roots } of checks.filter((it) => !RUNNER_CONFIG.test(it.file))) {
      const key = JSON.stringify([options, ignored]);
      const config = configs.get(key) ?? {
        options: { ...options, declaration: false, composite: false },
        errors: [],
        fileNames: /** @type {string[]} */ ([]),
        checked: new Set(),
        ignored,
      };
      config.fileNames.push(...roots, file);
      config.checked?.add(file);
      configs.set(key, config);
    }
    return [...configs.values()];
  }

  /**
   * The nearest project that lists the file, and those that refer to that project. Where none
   * lists it, the nearest ones, which may still import it.
   * @param {string} file
   * @returns {Config[]}
   */
  nearest(file) {
    /** @type {Config[][]} */
    const levels = [];
    for (let dir = dirname(file); ; dir = dirname(dir)) {
      const path = ["tsconfig.json", "jsconfig.json"].map((it) => join(dir, it)).find(existsSync);
      if (path) levels.push(this.#withReferences([path]));
      // The project may be one folder of a repository whose config is further up.
      const isLast = dir === this.#root ? levels.length > 0 : dir === dirname(dir);
      if (isLast || (path && relative(this.#root, dir).startsWith(".."))) break;
    }
    const all = levels.flat();
    const owner = all.find((config) => config.fileNames.includes(file));
    if (!owner) return levels[0] ?? [];
    const users = all.filter((config) => this.#withReferences(referencesOf(config)).includes(owner));
    return [owner, ...users];
  }

  /**
   * @param {string[]} paths
   * @param {import("typescript").CompilerOptions} [flags]
   */
  #withReferences(paths, flags) {
    const reached = new Set(paths.map((path) => this.#read(path, flags)));
    for (const config of reached) {
      for (const path of referencesOf(config)) reached.add(this.#read(path, flags));
    }
    return [...reached];
  }

  /**
   * @param {string} path
   * @param {import("typescript").CompilerOptions} [flags]
   */
  #read(path, flags = {}) {
    const key = JSON.stringify([path, flags]);
    const known = this.#known.get(key);
    if (known) return known;
    /** @type {import("typescript").Diagnostic[]} */
    const errors = [];
    const config = this.#ts.getParsedCommandLineOfConfigFile(path, flags, {
      ...this.#ts.sys,
      onUnRecoverableConfigFileDiagnostic: (error) => errors.push(error),
    });
    if (config) errors.push(...this.#ts.getConfigFileParsingDiagnostics(config));
    const error = errors.find(({ code }) => !NO_INPUTS.includes(code));
    if (error || !config) {
      const message = this.#ts.flattenDiagnosticMessageText(error?.messageText, " ");
      throw new Error(`${relative(this.#root, path)}: ${message}`);
    }
    this.#known.set(key, config);
    return config;
  }
}

/** @param {string} path A config, or its folder. */
function configAt(path) {
  const isFolder = statSync(path, { throwIfNoEntry: false })?.isDirectory();
  return isFolder ? join(path, "tsconfig.json") : path;
}

/** @param {Config} config */
function referencesOf(config) {
  return (config.projectReferences ?? []).map((reference) => configAt(reference.path));
}
