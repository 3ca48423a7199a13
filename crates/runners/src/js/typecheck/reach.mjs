// How far the types of an edit can reach.

/**
 * @typedef {import("typescript").Program} Program
 * @typedef {import("typescript").SourceFile} SourceFile
 */

/**
 * Whether the edit lies within the body of a function whose return type is written out.
 * @param {typeof import("typescript")} ts
 * @param {SourceFile} source
 * @param {string} edited
 */
export function isBehindSignature(ts, source, edited) {
  const { text } = source;
  const shorter = Math.min(text.length, edited.length);
  let start = 0;
  while (start < shorter && text[start] === edited[start]) start++;
  let tail = 0;
  while (start + tail < shorter && text.at(-1 - tail) === edited.at(-1 - tail)) tail++;
  /** @param {import("typescript").Node} node */
  const holdsEdit = (node) => node.pos <= start && text.length - tail <= node.end;
  /** @type {(node: import("typescript").Node) => boolean} */
  const hides = (node) => {
    if (!holdsEdit(node)) return false;
    const body = ts.isFunctionLike(node) && node.type && "body" in node && node.body;
    return Boolean((body && holdsEdit(body)) || ts.forEachChild(node, hides));
  };
  return hides(source);
}

/**
 * For each file, those that import it.
 * @param {Program} program
 */
export function importersIn(program) {
  const checker = program.getTypeChecker();
  /** @type {Map<string, string[]>} */
  const importers = new Map();
  for (const source of program.getSourceFiles()) {
    for (const specifier of /** @type {any} */ (source).imports ?? []) {
      for (const module of checker.getSymbolAtLocation(specifier)?.declarations ?? []) {
        const { fileName } = module.getSourceFile();
        const known = importers.get(fileName) ?? [];
        known.push(source.fileName);
        importers.set(fileName, known);
      }
    }
  }
  return importers;
}

/**
 * The files that can see the types of `file`, nearest first.
 * @param {typeof import("typescript")} ts
 * @param {Program} program
 * @param {Map<string, string[]>} importers
 * @param {string} file
 */
export function dependantsOf(ts, program, importers, file) {
  const reached = new Set([file]);
  let isGlobal = false;
  for (const name of reached) {
    for (const importer of importers.get(name) ?? []) reached.add(importer);
    const source = program.getSourceFile(name);
    isGlobal ||= source !== undefined && reachesAll(ts, source);
  }
  for (const source of isGlobal ? program.getSourceFiles() : []) {
    if (!program.isSourceFileDefaultLibrary(source)) reached.add(source.fileName);
  }
  reached.delete(file);
  return reached;
}

/**
 * Whether a copy of the file under another name has the same types, and changes no others.
 * @param {typeof import("typescript")} ts
 * @param {Program} program
 * @param {string} file
 */
export function standsAlone(ts, program, file) {
  const source = program.getSourceFile(file);
  if (!source || source.isDeclarationFile || reachesAll(ts, source)) return false;
  // Other files may add declarations to it.
  return program.getTypeChecker().getSymbolAtLocation(source)?.declarations?.length === 1;
}

/**
 * Whether a copy of the file could meet its original's types, through a cycle of imports or a global.
 * @param {typeof import("typescript")} ts
 * @param {Program} program
 * @param {Map<string, string[]>} importers
 * @param {string} file
 */
export function meetsItself(ts, program, importers, file) {
  const dependants = [...dependantsOf(ts, program, importers, file)];
  const isGlobal = (/** @type {string} */ name) => reachesAll(ts, /** @type {SourceFile} */ (program.getSourceFile(name)));
  return [file, ...dependants].some((name) => isGlobal(name) || importers.get(name)?.includes(file));
}

/**
 * Whether it declares something that files can see without importing it.
 * @param {typeof import("typescript")} ts
 * @param {SourceFile} source
 */
function reachesAll(ts, source) {
  const augments = source.statements.some(
    (it) => ts.isModuleDeclaration(it) && (ts.isStringLiteral(it.name) || it.flags & ts.NodeFlags.GlobalAugmentation),
  );
  return augments || !ts.isExternalModule(source);
}
