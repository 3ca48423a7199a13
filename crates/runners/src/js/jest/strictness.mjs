// Sends a line if ts-jest is set to refuse ill-typed code. Takes Jest's arguments.

import { createRequire } from "node:module";
import { send } from "../wire.mjs";
import { fromCli, fromCore, tsJestRules } from "./packages.mjs";

const argv = await fromCli("jest-cli").buildArgv?.(process.argv.slice(2));
const { configs } = await fromCore("jest-config").readConfigs(argv ?? {}, argv?.projects ?? [process.cwd()]);
for (const config of configs) {
  for (const [, path, own] of tsJestRules(config)) {
    const options = { ...config.globals["ts-jest"], ...own };
    const { ConfigSet } = createRequire(path)(path.replace(/(.*\/ts-jest\/).*/, "$1dist/legacy/config/config-set"));
    const set = new ConfigSet({ ...config, globals: { "ts-jest": options } });
    if (!(set.isolatedModules || options.diagnostics === false || options.diagnostics?.warnOnly)) send(true);
  }
}
