// The first `--import` of a test process, and with `?last` also the last.

import { isMainThread } from "node:worker_threads";

// Workers and forks inherit Node's flags, and take part through the spool instead.
const home = new URL(".", import.meta.url).href;
process.execArgv = process.execArgv.filter((flag) => !flag.includes(home) && flag !== "--expose_internals");
if (isMainThread) {
  const { serve } = await import("./trial.mjs");
  if (import.meta.url.endsWith("?last")) void serve();
}
