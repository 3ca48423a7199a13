# The language and its standard library.
language: python
types:
  tar: ["tarfile.{open,TarFile}()", tarfile.TarFile.open()]
  handler: ["http.server.{BaseHTTPRequestHandler,SimpleHTTPRequestHandler}()"]
handlers:
  - parameters: [environ, start_response]
    types: [environ]
sources:
  request-text:
    - "$environ.{QUERY_STRING,PATH_INFO}"
    - $handler.rfile
    - socketserver.BaseRequestHandler().request.recv()
    - socketserver.StreamRequestHandler().rfile
    - "asyncio.start_server(0).{read,readline,readexactly}()"
  request-header: [$handler.headers]
  request-path: [$handler.path]
  archive: [$tar, "zipfile.ZipFile().{namelist,infolist}()"]
  local: [sys.argv, os.environ, os.getenv()]
sinks:
  command-injection:
    - call: ["os.{system,popen}", "subprocess.{getoutput,getstatusoutput}", asyncio.create_subprocess_shell]
      arguments: [0, cmd, command]
    - call: &running ["subprocess.{run,call,check_call,check_output,Popen}"]
      arguments: [0, args]
      remote-only: true
    - call: *running
      arguments: [0, args]
      inside: true
      with: [shell, sh, bash, /bin/sh, /bin/bash]
    - call: ["os.{execl,execlp,execv,execvp,startfile}", asyncio.create_subprocess_exec]
      remote-only: true
  code-injection:
    - call: ["$global.{eval,exec}", "builtins.{eval,exec}"]
    - call: [$global.__import__, importlib.import_module]
      remote-only: true
  path-traversal:
    - call:
        - $global.open
        - "{io,codecs,aiofiles}.open"
        - "os.{open,remove,unlink,rmdir,listdir,scandir,walk,chmod}"
        - shutil.rmtree
      arguments: [0, file, path]
    - call: ["os.{rename,replace,symlink}", "shutil.{copy,copy2,copyfile,copytree,move}"]
      arguments: [0, 1, src, dst]
    - call: ["*.{read_text,read_bytes,write_text,write_bytes,unlink,iterdir,rmdir}"]
      arguments: [this]
    - call: ["$tar.{extractall,extract}"]
      arguments: [this]
      unless: [filter, members]
  sql-injection:
    - call: ["*.{execute,executemany,executescript}"]
      needs: sql
    - call: ["{sqlite3,psycopg,psycopg2,pymysql,MySQLdb}.connect().cursor().execute", sqlite3.connect().execute]
  ssrf:
    - call: ["urllib.request.{urlopen,urlretrieve,Request}", "http.client.{HTTPConnection,HTTPSConnection}"]
      arguments: [0, url]
  unsafe-deserialisation:
    - call: ["{pickle,cPickle,_pickle,marshal}.{load,loads}", pickle.Unpickler, shelve.open]
      remote-only: true
  redos:
    - call: ["re.{compile,match,search,fullmatch,findall,finditer,sub,split}"]
      remote-only: true
  xss:
    - call: [$handler.wfile.write]
      needs: markup
sanitisers:
  all:
    - "$global.{int,float,bool,round,abs}"
    - "{uuid,decimal,ipaddress}.{UUID,Decimal,ip_address}"
    - "datetime.{datetime,date}.{strptime,fromisoformat}"
    - "~{escape,sanitize,sanitise,quote,slugify}*"
    - "~*{escape,escaped,sanitize,sanitized,sanitise,quoted,slugify,toslug}"
    - "~{safejoin,safepath,securefilename}*"
  path-traversal, open-redirect, ssrf: [&validating "~{validate,verify,check}*{url,uri,path,host,redirect}"]
  none: ["~*{unescape,unquote,dequote}*"]
  command-injection: ["{shlex,pipes}.{quote,join}", subprocess.list2cmdline]
  path-traversal: [os.path.basename, "~*basename"]
  code-injection: [$global.repr, json.dumps]
  redos: [re.escape]
  xss: [html.escape, "xml.sax.saxutils.{escape,quoteattr}", json.dumps, "~{escape,clean}*html*", "~htmlescape"]
  xss, command-injection, sql-injection, code-injection: [urllib.parse.quote]
  xss, command-injection, sql-injection, code-injection, path-traversal, open-redirect, ssrf:
    - "urllib.parse.{quote_plus,urlencode}"
guards:
  all:
    - "$global.{int,float}"
    - uuid.UUID
    - "*.{isdigit,isdecimal,isnumeric,isalnum,isalpha,isidentifier}"
    - "~{is,assert,ensure}{safe,allowed,trusted,valid}*"
  path-traversal, open-redirect, ssrf: [*validating]
  path-traversal: ["*.relative_to", "~is{path,}{inside,within,subpath,subdir}*"]
wrappers: [$global.staticmethod, "functools.{cache,lru_cache}", "copy.{copy,deepcopy}"]
propagators: ["*.{joinpath,with_name,ljust,rjust}", json.dumps, "pathlib.*", "io.{BytesIO,StringIO}", string.Template]
inert:
  - "$global.{len,isinstance,hasattr,type,id,hash,print,any,all,sum,range}"
  - "*.{startswith,endswith,count,index,find,exists,is_file,is_dir,hexdigest,digest}"
  - "{hashlib,hmac,secrets,logging,mimetypes}.*"
canaries:
  command-injection:
    - setup.py: ""
      archive.py: |
        import subprocess
        def pack(folder):
            subprocess.run(f"tar cf out.tar {folder}", shell=True)
  path-traversal:
    - unpack.py: |
        import tarfile
        def unpack(path):
            with tarfile.open(path) as archive:
                archive.extractall("out")
  code-injection:
    - settings.py: |
        import os
        RETRIES = eval(os.environ["RETRIES"])
anti-canaries:
  command-injection:
    - setup.py: ""
      archive.py: |
        import shlex, subprocess
        def pack(folder):
            subprocess.run(["tar", "cf", "out.tar", folder])
            subprocess.run(f"du {shlex.quote(folder)}", shell=True)
  path-traversal:
    - unpack.py: |
        import tarfile
        def unpack(path):
            with tarfile.open(path) as archive:
                archive.extractall("out", filter="data")
