// Spares ts-jest a program of its own. The type check has found the files that need none.

import { existsSync, readFileSync } from "node:fs";
import { setup } from "../setup.mjs";
import { amendServices, transpile } from "../typecheck/emit.cjs";

export function transpileAlone() {
  if (!existsSync(setup.selfContained)) return;
  const files = new Set(readFileSync(setup.selfContained, "utf8").split("\n"));
  amendServices((ts, host, service) => ({
    // ts-jest asks at once, for the sake of the few transformers that use it.
    getProgram: () => new Proxy(/** @type {any} */ ({}), { get: (_, key) => Reflect.get(service.getProgram() ?? {}, key) }),
    getEmitOutput(file, ...rest) {
      if (!files.has(file)) return service.getEmitOutput(file, ...rest);
      const outputFiles = transpile(ts, host, file).map((text) => ({ name: file, text, writeByteOrderMark: false }));
      return { outputFiles, emitSkipped: false, diagnostics: [] };
    },
  }));
}
