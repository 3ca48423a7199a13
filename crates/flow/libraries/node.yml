# Node's core, and the packages that wrap it.
language: javascript
types:
  children: [child_process, mz/child_process, child-process-promise, promisify-child-process, child-process-es6-promise]
  fs: ["{fs,fs-extra,graceful-fs}", "{fs,fs-extra,graceful-fs}.promises", mz/fs]
  path: ["{path,upath,pathe}", "path.{posix,win32}"]
  socket: ["socket.io().on(0)", socket.io.Server().on(0), "ws.{Server,WebSocketServer}().on(0)"]
  process: [process, $global.process]
  request: ["{http,https,http2}.{createServer,createSecureServer}(0)", "http.IncomingMessage()"]
  response: ["{http,https,http2}.{createServer,createSecureServer}(1)", "http.ServerResponse()"]
handlers:
  - parameters: [req|request, res|response|resp|reply]
    types: [request, response]
sources:
  request-text: [$request.on(0), $socket.on(0)]
  request-header: ["$request.{headers,rawHeaders}"]
  request-path: [$request.url]
  local: ["$process.{argv,env}"]
  file-name: ["$fs.readdir(1)", "$fs.{readdir,readdirSync}()"]
  archive:
    - "{unzipper,unzip,unzip-stream,tar}.{Parse,Parser}().on(0).path"
    - tar-stream.extract().on(0).name
    - "yauzl.{open,fromBuffer,fromFd}(1).on(0).fileName"
    - "*.entryName"
sinks:
  command-injection:
    - call:
        - "$children.{exec,execSync}"
        - "{shelljs,sudo-prompt}.exec"
        - "{await-exec,async-execute,exec-async,exec-sh,promised-exec,shell-exec,sync-exec}"
        - "node-cmd.{run,runSync,get}"
        - ssh2.Client().exec
        - "execa.{command,commandSync,execaCommand,execaCommandSync,shell,shellSync}"
    - call: &spawning
        - "$children.{spawn,spawnSync,execFile,execFileSync,fork}"
        - "{execa,cross-spawn}"
        - "{execa,cross-spawn}.{execa,execaSync,sync,spawn}"
      remote-only: true
    - call: *spawning
      arguments: [0, 1]
      inside: true
      with: [shell, sh, bash, /bin/sh, /bin/bash, cmd, cmd.exe, powershell]
  code-injection:
    - call: ["vm.{runInContext,runInNewContext,runInThisContext,Script,compileFunction}"]
    - call: ["vm2.{VM,NodeVM}().run"]
      remote-only: true
  path-traversal:
    - call:
        - "$fs.{readFile,readFileSync,createReadStream,readdir,readdirSync,open,openSync,opendir,readJson,readJsonSync}"
        - "$fs.{writeFile,writeFileSync,createWriteStream,appendFile,appendFileSync,outputFile,writeJson,truncate}"
        - "$fs.{unlink,unlinkSync,rm,rmSync,rmdir,rmdirSync,remove,removeSync,emptyDir,chmod,chown}"
        - rimraf
        - "rimraf.{sync,rimraf}"
    - call: ["$fs.{rename,renameSync,copyFile,copyFileSync,cp,cpSync,copy,copySync,move,moveSync,symlink}"]
      arguments: [0, 1]
  ssrf:
    - call: ["{http,https}.{get,request}"]
      arguments: [0, host, hostname]
  open-redirect:
    - call: ["$response.{setHeader,header,set}"]
      arguments: [1]
      with: [location]
    - call: [$response.writeHead]
      arguments: [Location, location]
  xss:
    - call: ["$response.{write,end}"]
      needs: markup
sanitisers:
  path-traversal: ["$path.{basename,extname}", sanitize-filename, filenamify, resolve-path]
  command-injection: [shell-quote.quote, shell-escape, "shescape.{quote,escape}"]
  open-redirect, ssrf: ["{querystring,qs}.stringify"]
guards:
  all: ["net.{isIP,isIPv4,isIPv6}", uuid.validate]
wrappers:
  - "{util,bluebird,es6-promisify}.{promisify,promisifyAll}"
  - "{pify,thenify,es6-promisify}"
  - "*.{pipe,__toESM,_interopRequireWildcard,_interopDefault,_interopNamespace}"
propagators: ["url.{format,URL,URLSearchParams}"]
inert: ["$fs.*", "crypto.*", $process.cwd]
canaries:
  command-injection:
    - server.js: |
        const exec = require("util").promisify(require("node:child_process").exec);
        require("http").createServer((ask, answer) => exec(`ping ${ask.headers.host}`));
  path-traversal:
    - server.mjs: |
        import { readFile } from "node:fs/promises";
        import path from "node:path";
        import { createServer } from "node:http";
        createServer(async (req, res) => res.end(await readFile(path.join("public", req.url))));
anti-canaries:
  command-injection:
    - server.js: |
        const { execFile } = require("child_process");
        require("express")().post("/", (req, res) => execFile("ping", ["--", req.headers.host]));
  path-traversal:
    - server.mjs: |
        import { readFile } from "node:fs/promises";
        import path from "node:path";
        import { createServer } from "node:http";
        const root = path.resolve("public");
        createServer(async (req, res) => {
          const file = path.join(root, req.url);
          if (!file.startsWith(root + path.sep)) return res.end();
          res.end(await readFile(file));
        });
