# Databases, HTTP clients, templates and serialisers.
language: python
types:
  http: ["{requests,httpx}", "{requests,httpx,aiohttp}.{Session,session,Client,AsyncClient,ClientSession}()"]
sinks:
  sql-injection:
    - call: [sqlalchemy.text, sqlalchemy.sql.text, "pandas.{read_sql,read_sql_query}"]
    - call: ["*.{fetchrow,fetchval,exec_driver_sql,execute_sql}"]
      needs: joined
  nosql-injection:
    - call: ["*.{find_one,find_one_and_update,update_one,update_many,delete_one,delete_many,count_documents}"]
      inside: true
  code-injection:
    - store: ["*.$where"]
    - call: [jinja2.Template, "jinja2.Environment().from_string", mako.template.Template, "PIL.ImageMath.{eval,unsafe_eval}"]
      remote-only: true
    - call: ["sympy.{sympify,parse_expr}", numexpr.evaluate, pandas.eval]
      remote-only: true
  command-injection:
    - call: ["*.exec_command", "pexpect.{run,spawn}"]
  ssrf:
    - call: ["$http.{get,post,put,patch,delete,head,options}"]
      arguments: [0, url]
    - call: ["$http.{request,stream}", "urllib3.PoolManager().request"]
      arguments: [1, url]
  unsafe-deserialisation:
    - call: ["yaml.{load,load_all}"]
      unless: [SafeLoader, CSafeLoader, BaseLoader]
      remote-only: true
    # A library's caller knows that a pickle runs code, but does not expect it of YAML.
    - call: ["yaml.{load,load_all}"]
      unless: [Loader, SafeLoader, CSafeLoader, BaseLoader, FullLoader]
    - call: ["yaml.{load,load_all}"]
      with: [UnsafeLoader, CLoader]
    - call: [yaml.unsafe_load, "{dill,cloudpickle,joblib}.{load,loads}", jsonpickle.decode, pandas.read_pickle]
      remote-only: true
    - call: [torch.load]
      unless: [weights_only]
      remote-only: true
    - call: [numpy.load]
      with: [allow_pickle]
      remote-only: true
inert: ["{jwt,bcrypt}.*", "jose.jwt.*", "{sqlalchemy,sqlmodel}.*", "psycopg2.sql.{Identifier,Literal}", "psycopg.sql.{Identifier,Literal}"]
canaries:
  unsafe-deserialisation:
    - views.py: |
        import yaml
        from flask import request
        def upload():
            return yaml.load(request.files["file"], yaml.Loader)
  ssrf:
    - views.py: |
        import requests
        from flask import request
        def preview():
            return requests.get(request.args["address"]).text
  nosql-injection:
    - app.py: |
        from flask import request
        def sign_in(users):
            return users.find_one({"token": request.json["token"]})
anti-canaries:
  unsafe-deserialisation:
    - views.py: |
        import yaml
        from flask import request
        def upload():
            return yaml.load(request.files["file"], Loader=yaml.SafeLoader)
  ssrf:
    - views.py: |
        import requests
        from flask import request
        def preview():
            return requests.get("https://api.example.com/v1/{}".format(request.args["name"])).text
