// Preloaded into a program of a package script, so that the programs which it starts are seen too.
const { join } = require("node:path");

process.execArgv = process.execArgv.filter((flag) => flag !== `--require=${__filename}`);
process.execPath = join(__dirname, "bin/node");
