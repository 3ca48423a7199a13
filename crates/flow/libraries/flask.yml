# Flask, FastAPI, Starlette, aiohttp, Pyramid, Falcon, Tornado and Twisted.
language: python
types:
  request: ["{flask,quart,bottle}.request", "{fastapi,starlette}.Request()", starlette.requests.Request()]
  flask: ["{flask,quart}.request"]
  shared: [flask.g]
  tornado:
    - "tornado.{web,websocket}.{RequestHandler,WebSocketHandler}()"
    - "{jupyter_server,notebook}.base.handlers.{JupyterHandler,IPythonHandler,APIHandler}()"
  responses: [fastapi.responses, starlette.responses]
handlers:
  - function: on_get|on_post|on_put|on_patch|on_delete
    parameters: [req]
    types: [request]
routes:
  - "*.{route,get,post,put,patch,delete,api_route}"
  - "flask.{Flask,Blueprint}().add_url_rule"
  - "{flask_restful,flask_restx}.Api().add_resource"
  - $tornado
sources:
  request: [$flask.json, "$request.{get_json,json}()"]
  request-text:
    - "$request.{args,form,body,data,path_params,match_info,view_args,matchdict,json_body,rel_url,forms,media}"
    - "$request.{post,get_param}()"
    - "$request.{query,arguments}"
    - "fastapi.WebSocket().{receive_text,receive_json,receive_bytes}()"
    - "$flask.{values,cookies,files,query_string}"
    - "$flask.get_data()"
    - "$tornado.{get_argument,get_arguments,get_query_argument,get_body_argument,get_cookie}()"
  request-header: ["$flask.{headers,referrer}"]
  request-path: ["$flask.{path,full_path,url}"]
sinks:
  path-traversal:
    - call: [flask.send_file, $responses.FileResponse, aiohttp.web.FileResponse]
      arguments: [0, path]
    - call: [flask.send_from_directory]
      arguments: [0, directory]
    - call: ["$flask.files.*.save", "$flask.files.get().save"]
  open-redirect:
    - call: ["{flask,quart}.redirect", $responses.RedirectResponse, "aiohttp.web.{HTTPFound,HTTPSeeOther}", $tornado.redirect]
      arguments: [0, url, location]
  code-injection:
    - call: [flask.render_template_string]
      remote-only: true
  xss:
    - handler: ["*.route"]
      needs: piece
    - call: [$responses.HTMLResponse, $tornado.write]
      arguments: [0, content]
      needs: piece
    - call: [flask.Response, flask.make_response, $request.write]
      needs: markup
    - call: ["{flask,markupsafe}.Markup"]
      remote-only: true
sanitisers:
  xss: ["{flask,markupsafe}.escape", "{bleach,nh3}.clean"]
inert: ["flask.{url_for,render_template,jsonify,send_from_directory,flash,abort}"]
validators: ["{pydantic,marshmallow}"]
canaries:
  xss:
    - app.py: |
        from flask import Flask, request
        app = Flask(__name__)
        @app.route("/hello")
        def hello():
            return f"<p>Hello, {request.args['name']}</p>"
  command-injection:
    - app.py: |
        import os
        from fastapi import FastAPI
        app = FastAPI()
        @app.get("/ping")
        def ping(host: str):
            os.system("ping " + host)
anti-canaries:
  command-injection:
    - app.py: |
        import os
        from fastapi import Depends, FastAPI
        app = FastAPI()
        @app.get("/ping")
        def ping(count: int, host: str = Depends(lambda: "localhost")):
            os.system(f"ping -c {count} {host}")
