// Starts Mocha's command line. To apply Node's own flags that starts a second process, which has to
// be handed the channel.

import childProcess from "node:child_process";
import { existsSync } from "node:fs";
import Module from "node:module";
import { pathToFileURL } from "node:url";
import { setup } from "../setup.mjs";

const { spawn } = childProcess;
const bin = `${setup.runner}/bin/mocha`;

childProcess.spawn = new Proxy(spawn, {
  apply(_, __, [program, args, options]) {
    const isRestart = String(args).includes(`${setup.runner}/lib/cli/`);
    return isRestart ? spawn(program, args, { ...options, stdio: [0, 1, 2, 3] }) : spawn(program, args, options);
  },
});
Module.syncBuiltinESMExports();
process.argv[1] = existsSync(`${bin}.js`) ? `${bin}.js` : bin;
await import(pathToFileURL(process.argv[1]).href);
childProcess.spawn = spawn;
Module.syncBuiltinESMExports();
