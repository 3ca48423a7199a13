// Turns one TypeScript file into JavaScript, with no type check.

import Module from "node:module";
import { dirname, join } from "node:path";
import { findUp } from "./packages.mjs";

/** @type {Map<string | undefined, object>} */
const optionsByConfig = new Map();

/** With the project's own compiler. @param {string} source @param {string} file @param {"module" | "commonjs"} format */
export function transpile(source, file, format) {
  const ts = Module.createRequire(join(process.cwd(), "package.json"))("typescript");
  if (!ts.transpileModule) throw new Error(`TypeScript ${ts.version} cannot be used as a library. Install tsx.`);
  const config = findUp(dirname(file), "tsconfig.json");
  if (!optionsByConfig.has(config)) {
    const host = { ...ts.sys, readDirectory: () => [], onUnRecoverableConfigFileDiagnostic() {} };
    optionsByConfig.set(config, config && ts.getParsedCommandLineOfConfigFile(config, {}, host)?.options);
  }
  const compilerOptions = {
    target: ts.ScriptTarget.ES2020,
    esModuleInterop: true,
    ...optionsByConfig.get(config),
    module: format === "module" ? ts.ModuleKind.ESNext : ts.ModuleKind.CommonJS,
    noEmit: false,
    emitDeclarationOnly: false,
    sourceMap: false,
  };
  const { outputText, diagnostics } = ts.transpileModule(source, { fileName: file, compilerOptions, reportDiagnostics: true });
  // The compiler would otherwise guess what broken code means.
  const fault = diagnostics.find((/** @type {any} */ it) => it.file);
  if (fault) throw new SyntaxError(`${file}: ${ts.flattenDiagnosticMessageText(fault.messageText, " ")}`);
  return /** @type {string} */ (outputText);
}

/** With what Node brings along. @param {string} source @param {string} file @returns {string} */
export function stripTypes(source, file) {
  const strip = /** @type {any} */ (Module).stripTypeScriptTypes;
  if (!strip) {
    throw new Error(`nothing here can load ${file}. Install tsx or typescript in the project, or use Node 22.13 or later.`);
  }
  try {
    return strip(source);
  } catch {
    // Enums and namespaces.
    return strip(source, { mode: "transform" });
  }
}
