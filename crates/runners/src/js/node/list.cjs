// Preloaded to learn which files `node --test` starts, and with which flags. None of them runs.

if (process.env.NODE_TEST_CONTEXT) {
  const facts = { path: process.argv[1], flags: process.execArgv };
  require("node:fs").appendFileSync(`${__dirname}/../facts.jsonl`, `${JSON.stringify(facts)}\n`);
  process.exit(0);
}
