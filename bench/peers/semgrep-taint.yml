# The commonest sources and sinks of five kinds of injection. Each id starts with that of the detector it stands for.
rules:
  - id: command-injection
    mode: taint
    languages: [javascript, typescript]
    severity: ERROR
    message: A request reaches a sink.
    pattern-sources: &script
      - pattern-either: [{pattern: req.query}, {pattern: req.body}, {pattern: req.params}]
    pattern-sinks: [{pattern: $CP.execSync(...)}, {pattern: execSync(...)}]
  - id: code-injection
    mode: taint
    languages: [javascript, typescript]
    severity: ERROR
    message: A request reaches a sink.
    pattern-sources: *script
    pattern-sinks: [{pattern: eval(...)}, {pattern: new Function(...)}]
  - id: path-traversal
    mode: taint
    languages: [javascript, typescript]
    severity: ERROR
    message: A request reaches a sink.
    pattern-sources: *script
    pattern-sinks: [{pattern: $FS.readFileSync(...)}, {pattern: $FS.createReadStream(...)}]
  - id: sql-injection
    mode: taint
    languages: [javascript, typescript]
    severity: ERROR
    message: A request reaches a sink.
    pattern-sources: *script
    pattern-sinks: [{patterns: [{pattern: "$DB.query($SQL, ...)"}, {focus-metavariable: $SQL}]}]
  - id: open-redirect
    mode: taint
    languages: [javascript, typescript]
    severity: ERROR
    message: A request reaches a sink.
    pattern-sources: *script
    pattern-sinks: [{pattern: res.redirect(...)}]
  - id: command-injection-python
    mode: taint
    languages: [python]
    severity: ERROR
    message: A request reaches a sink.
    pattern-sources: &python
      - pattern-either: [{pattern: request.GET}, {pattern: request.POST}, {pattern: request.META}]
    pattern-sinks: [{pattern: os.system(...)}, {pattern: subprocess.$RUN(...)}]
  - id: code-injection-python
    mode: taint
    languages: [python]
    severity: ERROR
    message: A request reaches a sink.
    pattern-sources: *python
    pattern-sinks: [{pattern: eval(...)}, {pattern: exec(...)}]
  - id: path-traversal-python
    mode: taint
    languages: [python]
    severity: ERROR
    message: A request reaches a sink.
    pattern-sources: *python
    pattern-sinks: [{pattern: open(...)}]
  - id: sql-injection-python
    mode: taint
    languages: [python]
    severity: ERROR
    message: A request reaches a sink.
    pattern-sources: *python
    pattern-sinks: [{patterns: [{pattern: "$CURSOR.execute($SQL, ...)"}, {focus-metavariable: $SQL}]}]
  - id: open-redirect-python
    mode: taint
    languages: [python]
    severity: ERROR
    message: A request reaches a sink.
    pattern-sources: *python
    pattern-sinks: [{pattern: redirect(...)}, {pattern: HttpResponseRedirect(...)}]
