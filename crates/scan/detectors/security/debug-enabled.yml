id: debug-enabled
class: S16
severity: medium
resolution: Leave debug features off, and turn them on through a setting that only development has.
production-only: true
rules:
  - id: server
    language: python
    needs: (debug|use_debugger|evalex)[\]\x22\x27]*\s*(:\s*bool\s*)?[=:]\s*true
    ignores: &development ["{dev,development,local,testing,ci}.*", "*[._-]{dev,development,local}.*"]
    near: 12
    message: Debug mode is on, which shows the source and settings to anyone who causes an error.
    rule:
      kind: 'true'
      not: {any: [{matches: outside-production}, {matches: conditional}]}
      any:
        - all:
            - matches: {bound-to: {name: {regex: '^(debug|DEBUG|use_debugger|evalex)$'}}}
            - matches: {argument-of: {callee: {regex: '(?i)(app|application|server|socketio|bottle|\))\.run(_server)?$|^(FastAPI|Starlette|Litestar|DebuggedApplication|run_simple)$|web\.Application$|config\.update$'}}}
            # A launcher that pins itself to this machine is the developer's.
            - not: {inside: {stopBy: {matches: call}, kind: argument_list, regex: 'host\s*=\s*.(127\.0\.0\.1|localhost)[\x22\x27]'}}
        - matches: {bound-to: {name: {regex: '^(app|application)\.debug$|config\[.DEBUG.\]$'}}}
        - matches: {bound-to: {name: {regex: '^(DEBUG|debug)$'}}}
          inside:
            kind: assignment
            inside:
              inside:
                any:
                  - {kind: module, regex: 'INSTALLED_APPS|ALLOWED_HOSTS|SECRET_KEY|MIDDLEWARE|DATABASES|SQLALCHEMY_'}
                  - inside: {kind: class_definition, has: {field: name, regex: 'Config|Settings'}}
  - id: on-by-default
    language: [javascript, typescript, python, rust]
    needs:
      - '(debug|introspection|playground|graphiql|stack_?trace)([^\n]{0,70}(true|false|[\x22\x27](1|0|yes|on)[\x22\x27])|[a-z_]*([\x22\x27]|\s*(\?\?|\|\||!==?)))'
      - 'env|config\('
    ignores: *development
    near: 12
    message: A debug feature is on until the setting $NAME says otherwise.
    utils:
      switch:
        pattern: $NAME
        regex: '(^|[^A-Za-z_]|(APP|DJANGO|FLASK|ENABLE|SERVER|API|GRAPHQL|SHOW|EXPOSE)_)(DEBUG(_MODE|_ENABLED|_ROUTES|_ENDPOINTS|_ERRORS)?|INTROSPECTION|PLAYGROUND|GRAPHIQL|STACK_?TRACES?)[^A-Za-z0-9_]*$'
    rule:
      matches: literal
      not: {matches: outside-production}
      any:
        - all: [{matches: is-on}, {matches: {default-for: {name: {matches: switch}}}}]
        - all: [{matches: is-off}, {matches: text}]
          follows: {regex: '^!==?$', follows: {matches: switch, regex: '(?i)env'}}
          # `DEBUG && DEBUG !== "false"` is off until it is set.
          not: {inside: {inside: {regex: '^[^\n]*DEBUG.*(&&| and )'}}}
  - id: graphql
    language: [javascript, typescript, python]
    needs: (introspection|playground|graphiql|includestacktraceinerrorresponses|debug)\s*[:=]\s*true
    ignores: *development
    near: 12
    message: $NAME is on in every environment, and shows the server's insides to any client.
    rule:
      kind: 'true'
      matches: {bound-to: {name: {pattern: $NAME, regex: '^(introspection|playground|graphiql|includeStacktraceInErrorResponses|debug)$'}}}
      inside: {stopBy: end, matches: {call-of: {callee: {regex: '(?i)apolloserver|graphql(http|module|view|router|app)|yoga|mercurius|^(app|fastify)\.register$'}}}}
      not: {any: [{matches: outside-production}, {matches: conditional}]}
  - id: stack-trace
    language: [javascript, typescript]
    needs:
      - '\.stack|errorhandler\(\)'
      - 'res\b|reply|response|\.(json|send|end)\(|app\.use'
    near: 12
    message: &trace The client is sent a stack trace.
    note: &log Log the trace, and send the client an id for it.
    utils:
      # Express tells one by its four parameters.
      error-handler:
        matches: function
        has: {field: parameters, has: {nthChild: {position: 4, ofRule: {matches: code}}, not: {precedes: {stopBy: end, regex: '^\w'}}}}
      declares-error: {any: [{pattern: $ERROR}, {has: {nthChild: 1, pattern: $ERROR}}]}
      caught:
        pattern: $ERROR
        inside:
          stopBy: end
          any:
            - {kind: catch_clause, has: {field: parameter, matches: declares-error}}
            - has: {field: parameters, has: {nthChild: {position: 1, ofRule: {matches: code}}, matches: declares-error}}
              any:
                - matches: error-handler
                - matches: {argument-of: {callee: {regex: '\.(catch|setErrorHandler|onError)$'}}}
    rule:
      not: {any: [{matches: outside-production}, {matches: conditional}]}
      any:
        - kind: member_expression
          regex: '\.stack$'
          has: {field: object, kind: identifier, any: [{regex: '^(e|err|error|ex)$'}, {matches: caught}]}
          inside:
            stopBy: {matches: function}
            any:
              - matches: {call-of: {callee: {regex: '(?s)^(res|response|reply|c|NextResponse|Response)\s*\.(.*\.)?(json|send|end|text)$|\.(status|code)\([^()]*\)\s*\.(json|send|end)$|^Response$'}}}
              - matches: {call-of: {callee: {regex: '^\w+\s*\.(json|send|end)$'}}}
                inside: {stopBy: {matches: function}, matches: error-handler}
        - matches: {call-of: {callee: {regex: '^errorhandler$'}}}
          regex: '\(\)$'
          inside: {inside: {matches: {call-of: {callee: {regex: '\.use$'}}}}}
  - id: stack-trace
    language: python
    needs:
      - 'format_exc\('
      - 'response|jsonify|httpexception|,\s*500'
    near: 12
    message: *trace
    note: *log
    rule:
      matches: reference
      regex: '^traceback\.format_exc$'
      not: {any: [{matches: outside-production}, {matches: conditional}]}
      inside:
        stopBy: {matches: function}
        any:
          - matches: {call-of: {callee: {regex: '^(jsonify|HTTPException|(JSON|Json|Http|PlainText)?Response)$'}}}
          - {kind: return_statement, regex: ',\s*500$'}
canaries:
  - app.py: app.run(host="0.0.0.0", debug=True)
  - settings.py: |
      DEBUG = True
      ALLOWED_HOSTS = []
  - settings.py: DEBUG = env.bool("DJANGO_DEBUG", default=True)
  - config.js: export const verbose = process.env.DEBUG !== "false";
  - config.rs: 'fn verbose() -> bool { env::var("APP_DEBUG").map(|it| it == "1").unwrap_or(true) }'
  - server.ts: 'const server = new ApolloServer({ schema, introspection: true });'
  - errors.js: 'app.use((err, req, res, next) => res.status(500).json({ trace: err.stack }));'
  - errors.ts: |
      function show(request, response) {
        try { work(); } catch (problem) { response.status(500).send(problem.stack); }
      }
  - server.js: app.use(errorhandler());
  - errors.py: |
      def fail(error):
          return {"trace": traceback.format_exc()}, 500
anti-canaries:
  - projects.js: 'app.get("/", (req, res) => load().then((project) => res.json({ uses: project.stack })));'
  - app.py: |
      app.run(debug=os.getenv("DEBUG", "false") == "true")
      asyncio.run(main(), debug=True)
      class DevelopmentConfig(Config):
          DEBUG = True
  - server.ts: |
      const server = new ApolloServer({ schema, introspection: process.env.NODE_ENV !== "production" });
      app.use((err, req, res, next) => { log(err.stack); res.sendStatus(500); });
      const verbose = process.env.DEBUG === "true";
