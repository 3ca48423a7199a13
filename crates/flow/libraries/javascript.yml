# The language itself, and what holds for any library.
language: javascript
types:
  global: ["$global.{window,globalThis,global,self}"]
sinks:
  code-injection:
    - call: ["$global.{eval,execScript}"]
    - call: [$global.Function]
      arguments: ["*"]
    - call: ["$global.{setTimeout,setInterval}"]
      needs: joined
  redos:
    - call: [$global.RegExp]
      remote-only: true
sanitisers:
  all:
    - "$global.{Number,Boolean,BigInt,Date,parseInt,parseFloat}"
    - "$global.{Number,Math,Date}.*"
    - "*.{toFixed,getTime,toISOString}"
    - "~{escape,sanitize,sanitise,quote,slugify,purify}*"
    - "~*{escape,escaped,sanitize,sanitized,sanitise,quoted,slugify,toslug}"
    - "~{safejoin,resolvesafe,safepath,toint,tonumber}*"
  path-traversal, open-redirect, ssrf: [&validating "~{validate,verify,check}*{url,uri,path,host,redirect}"]
  none: ["~*{unescape,unquote,dequote}*"]
  xss: ["~{escape,encode,sanitize,clean}*{html,xml,attr}*", "~{html,xml}{escape,encode}*", "~{xss,filterxss,striptags}"]
  redos: ["~escape*{regex,regexp}", "~{regex,regexp}escape"]
  command-injection: ["~*shell{escape,quote}*", "~{escape,quote}*{shell,arg}*"]
  sql-injection: ["~{escape,quote}*{sql,id,identifier,literal}"]
  path-traversal, open-redirect, ssrf, xss, command-injection:
    - $global.encodeURIComponent
  xss, command-injection: [$global.btoa]
  xss, code-injection: [$global.encodeURI]
  code-injection, xss, nosql-injection: [$global.JSON.stringify]
guards:
  all:
    - "$global.Number.{isInteger,isSafeInteger,isFinite}"
    - $global.isFinite
    - "!$global.isNaN"
    - "~{is,assert,ensure}{safe,allowed,trusted,valid}*"
  path-traversal, open-redirect, ssrf: [*validating]
  path-traversal: ["~is{path,}{inside,within,subpath,subdir}*"]
wrappers: [$global.Object]
propagators:
  - "$global.{String,Buffer,URL,URLSearchParams}"
  - $global.JSON.stringify
  - "*.{padStart,padEnd,stringify}"
inert:
  - "*.{test,includes,indexOf,lastIndexOf,startsWith,endsWith,has,hasOwnProperty,charCodeAt,localeCompare,digest}"
  - "$global.{Error,TypeError,Symbol,isNaN,isFinite}"
  - $global.Array.isArray
canaries:
  code-injection:
    - app.js: |
        require("express")().post("/", (req, res) => res.json(eval(req.body.formula)));
  prototype-pollution:
    - package.json: '{"name": "put"}'
      index.js: |
        module.exports = function put(target, path, value) {
          const keys = path.split(".");
          const last = keys.pop();
          for (const key of keys) target = target[key];
          target[last] = value;
        };
  redos:
    - app.js: |
        require("express")().post("/", (req, res) => res.json(/^(\w+\s?)*$/.test(req.query.name)));
anti-canaries:
  code-injection:
    - app.js: |
        require("express")().post("/", (req, res) => res.json(eval("2 * " + Number(req.body.count))));
  prototype-pollution:
    - package.json: '{"name": "put"}'
      index.js: |
        module.exports = function put(target, path, value) {
          const keys = path.split(".");
          if (keys.some((key) => ["__proto__", "constructor"].includes(key))) return;
          const last = keys.pop();
          for (const key of keys) target = target[key];
          target[last] = value;
        };
  redos:
    - app.js: |
        require("express")().post("/", (req, res) => res.json(/^\w+( \w+)*$/.test(req.query.name)));
