// One tsconfig's program, kept warm. An edit is held in memory, and only its file is parsed again.
import { relative } from "node:path";
import { dependantsOf, importersIn, isBehindSignature, meetsItself, standsAlone } from "./reach.mjs";

/**
 * @typedef {import("typescript").Diagnostic} Diagnostic
 * @typedef {import("typescript").Program} Program
 * @typedef {import("typescript").SourceFile} SourceFile
 * @typedef {{ file: string, text: string }} Edit
 */

const SIBLING = /\.incisor\d+/g;

export class Project {
  /** @type {Edit | undefined} */
  #edit;
  /** @type {Map<string, string[]> | undefined} */
  #importers;
  /** @type {Map<string, ReturnType<typeof shapeOf>>} */
  #shapes = new Map();
  #ts;
  #root;
  #config;
  #writesDeclarations;
  #recipe;
  #original;
  #latest;

  /**
   * @param {typeof import("typescript")} ts
   * @param {import("./configs.mjs").Config} config
   * @param {string} root
   */
  constructor(ts, config, root) {
    this.#ts = ts;
    this.#root = root;
    this.#config = config;
    this.#writesDeclarations = config.options.declaration || config.options.composite;
    // Declarations are emitted in memory, to tell whether an edit can be seen from outside.
    const options = {
      ...config.options,
      declaration: true,
      declarationMap: false,
      noEmit: false,
      noEmitOnError: false,
      outFile: undefined,
      stripInternal: false,
    };
    // Not enumerable, and needed to resolve `paths` and references.
    Object.defineProperty(options, "configFile", { value: config.options.configFile });
    const { fileNames: rootNames, projectReferences } = config;
    this.#recipe = { rootNames, options, projectReferences, host: this.#host(options) };
    this.#original = this.#latest = ts.createProgram(this.#recipe);
  }

  /** @param {string} file */
  holds(file) {
    return this.#original.getSourceFile(file) !== undefined;
  }

  /** @param {string} file False for a file that it only sees through a project reference. */
  compiles(file) {
    const references = this.#original.getResolvedProjectReferences() ?? [];
    return !references.some((reference) => reference?.commandLine.fileNames.includes(file));
  }

  /**
   * @param {string} file
   * @param {string} text
   * @returns {{ refusal?: string, reshaped: boolean }}
   */
  checkEdit(file, text) {
    const program = this.#programWith(file, text);
    const refusal = this.#newError(program, file);
    if (refusal || isBehindSignature(this.#ts, sourceOf(this.#original, file), text)) {
      return { refusal, reshaped: false };
    }
    const before = this.#shapeBefore(file);
    const after = shapeOf(program, file);
    return {
      refusal: this.#writesDeclarations ? this.#firstNew(after.errors, before.errors) : undefined,
      reshaped: after.text === undefined || after.text !== before.text,
    };
  }

  /**
   * @param {string} file
   * @param {string} text
   */
  checkDependants(file, text) {
    const program = this.#programWith(file, text);
    this.#importers ??= importersIn(this.#original);
    for (const dependant of dependantsOf(this.#ts, this.#original, this.#importers, file)) {
      const refusal = this.#newError(program, dependant);
      if (refusal) return refusal;
    }
    return undefined;
  }

  /**
   * Most of a check goes into a new checker's view of the libraries. Here the edits share one, each as a
   * further file beside its original. One is cleared if it has no new error, and looks the same from outside.
   * @param {Edit[]} edits
   * @returns {Map<Edit, string | null>} The refusal, or none. Any other edit needs a check of its own.
   */
  screen(edits) {
    const ts = this.#ts;
    const fit = edits.filter(({ file }) => standsAlone(ts, this.#original, file));
    if (fit.length === 0) return new Map();
    const siblings = new Map(fit.map((edit, at) => [edit.file.replace(/\.\w+$/, `.incisor${at}$&`), edit]));
    const { host, rootNames } = this.#recipe;
    this.#edit = undefined;
    /** @type {typeof host.getSourceFile} */
    const getSourceFile = (name, settings, ...rest) => {
      const edit = siblings.get(name);
      return edit ? ts.createSourceFile(name, edit.text, settings, true) : host.getSourceFile(name, settings, ...rest);
    };
    const more = { rootNames: [...rootNames, ...siblings.keys()], host: { ...host, getSourceFile } };
    const program = ts.createProgram({ ...this.#recipe, ...more });
    const decided = new Map();
    for (const [name, edit] of siblings) {
      if (!program.getSourceFile(name)) continue;
      const refusal = this.#newError(program, edit.file, name);
      if (refusal) {
        this.#importers ??= importersIn(this.#original);
        if (!meetsItself(ts, this.#original, this.#importers, edit.file)) decided.set(edit, refusal.replace(SIBLING, ""));
        continue;
      }
      if (!isBehindSignature(ts, sourceOf(this.#original, edit.file), edit.text)) {
        const { text, errors } = shapeOf(program, name);
        if (text === undefined || errors.length > 0 || text !== this.#shapeBefore(edit.file).text) continue;
      }
      decided.set(edit, null);
    }
    return decided;
  }

  /** @param {string} file */
  #shapeBefore(file) {
    const shape = this.#shapes.get(file) ?? shapeOf(this.#original, file);
    this.#shapes.set(file, shape);
    return shape;
  }

  /** @param {import("typescript").CompilerOptions} options */
  #host(options) {
    const host = this.#ts.createCompilerHost(options, true);
    const read = host.getSourceFile;
    /** @type {Map<string, SourceFile | undefined>} */
    const parsed = new Map();
    host.getSourceFile = (name, settings, ...rest) => {
      if (name === this.#edit?.file) {
        return this.#ts.createSourceFile(name, this.#edit.text, settings, true);
      }
      if (!parsed.has(name)) parsed.set(name, read(name, settings, ...rest));
      return parsed.get(name);
    };
    // As tsc does. Comments are much of what the libraries hold.
    host.jsDocParsingMode = this.#ts.JSDocParsingMode?.ParseForTypeErrors;
    // As in an editor, so that referenced projects need no build and their edits are seen.
    return Object.assign(host, { useSourceOfProjectReferenceRedirect: () => true });
  }

  /**
   * @param {string} file
   * @param {string} text
   */
  #programWith(file, text) {
    if (this.#edit?.file !== file || this.#edit.text !== text) {
      this.#edit = { file, text };
      this.#latest = this.#ts.createProgram({ ...this.#recipe, oldProgram: this.#latest });
    }
    return this.#latest;
  }

  /**
   * @param {Program} program
   * @param {string} file
   * @param {string} name Under which the program holds the edited text.
   */
  #newError(program, file, name = file) {
    const { checked, ignored = [] } = this.#config;
    if (checked && !checked.has(file)) return undefined;
    /** @param {Program} it @param {string} path */
    const errorsIn = (it, path) => {
      const source = it.getSourceFile(path);
      const all = source && [it.getSyntacticDiagnostics(source), it.getSemanticDiagnostics(source)];
      return (all ?? []).flat().filter((one) => one.category === this.#ts.DiagnosticCategory.Error);
    };
    const errors = errorsIn(program, name).filter(({ code }) => !ignored.includes(code));
    return errors.length > 0 ? this.#firstNew(errors, errorsIn(this.#original, file)) : undefined;
  }

  /**
   * An edit may move an old error or change its wording, so errors are counted by their codes.
   * @param {readonly Diagnostic[]} errors
   * @param {readonly Diagnostic[]} old
   */
  #firstNew(errors, old) {
    /** @type {(list: readonly Diagnostic[], code: number) => number} */
    const count = (list, code) => list.filter((one) => one.code === code).length;
    /** @param {Diagnostic} one */
    const words = (one) => this.#ts.flattenDiagnosticMessageText(one.messageText, "\n").split("\n")[0];
    const more = errors.filter(({ code }) => count(errors, code) > count(old, code));
    const error = more.find((one) => !old.map(words).includes(words(one))) ?? more[0];
    if (!error?.file) return undefined;
    const { line, character } = error.file.getLineAndCharacterOfPosition(error.start ?? 0);
    const place = `${relative(this.#root, error.file.fileName)}(${line + 1},${character + 1})`;
    return `${place}: error TS${error.code}: ${words(error)}`;
  }
}

/**
 * @param {Program} program
 * @param {string} file
 */
function sourceOf(program, file) {
  return /** @type {SourceFile} */ (program.getSourceFile(file));
}

/**
 * A file's declarations. No text if they cannot be written.
 * @param {Program} program
 * @param {string} file
 */
function shapeOf(program, file) {
  /** @type {string | undefined} */
  let text;
  /** @type {import("typescript").WriteFileCallback} */
  const keep = (_, written) => void (text = written);
  const { diagnostics } = program.emit(sourceOf(program, file), keep, undefined, true);
  return { text, errors: diagnostics };
}
