// Preloaded into a build, to note how it starts tsc: the check then takes the same projects and flags.
const { appendFileSync } = require("node:fs");
const { basename, join } = require("node:path");

if (/^(tsc|tsc\.js)$/.test(basename(process.argv[1] ?? ""))) {
  const command = { dir: process.cwd(), args: process.argv.slice(2) };
  appendFileSync(join(__dirname, "commands.jsonl"), `${JSON.stringify(command)}\n`);
}
