// Spares ts-jest a program of its own. The type check has found the files that need none.

import { existsSync, readFileSync } from "node:fs";
import { setup } from "../setup.mjs";
import { amendServices, transpile } from "../typecheck/emit.cjs";

/** Whether ts-jest has been seen to compile with a view of other files. */
export let usesProgram = false;

export function transpileAlone() {
  const files = new Set(existsSync(setup.selfContained) ? readFileSync(setup.selfContained, "utf8").split("\n") : []);
  amendServices((ts, host, service) => {
    usesProgram = true;
    if (files.size === 0) return {};
    return {
      // ts-jest asks at once, for the sake of the few transformers that use it.
      getProgram: () => new Proxy(/** @type {any} */ ({}), { get: (_, key) => Reflect.get(service.getProgram() ?? {}, key) }),
      getEmitOutput(file, ...rest) {
        if (!files.has(file)) return service.getEmitOutput(file, ...rest);
        const outputFiles = transpile(ts, host, file).map((text) => ({ name: file, text, writeByteOrderMark: false }));
        return { outputFiles, emitSkipped: false, diagnostics: [] };
      },
    };
  });
}
