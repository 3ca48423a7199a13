// Preloaded into c8 and nyc. The command that they wrap then runs unmeasured and has the last word,
// as a mutant that only leaves a line unreached has not been noticed by a test.
const childProcess = require("node:child_process");

const given = { ...process.env };
require("./watched.cjs");
process.execArgv = process.execArgv.filter((flag) => flag !== `--require=${__filename}`);

Object.assign(childProcess, {
  /** @param {string} program @param {string[]} args @param {{ env?: NodeJS.ProcessEnv }} options */
  spawn(program, args, { env = process.env }) {
    const config = JSON.parse(env.NYC_CONFIG ?? "{}");
    // nyc can also be what loads TypeScript or Babel into the tests.
    const loading = config.require?.length > 0 && { ...env, NYC_CONFIG: JSON.stringify({ ...config, instrument: false, instrumenter: "./lib/instrumenters/noop" }) };
    const { status } = childProcess.spawnSync(program, args, { env: loading || given, stdio: "inherit" });
    process.exit(status ?? 1);
  },
});
require("node:module").syncBuiltinESMExports();
