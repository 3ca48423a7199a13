id: fail-open
class: S16
severity: high
resolution: Refuse the request, or refuse to start, when the secret or setting is missing.
production-only: true
rules:
  - id: lets-through
    language: [javascript, typescript]
    needs: &guarded
      - 'secret|key|token|password|allowed_?(ips|hosts|origins|users|emails|domains)|(allow|white).?list|admin_?(emails|ids|users)'
      # In a condition, or read from the settings into a variable that may be in one.
      - '(if |if\(|match |let (some|ok)|env|config|settings).*(secret|(api|signing|hmac|public|verify|verification|auth|admin|access).?key|token|password|allowed|(allow|white).?list|admin_)|(secret|api_?key|token|password)\)? *(\? |\|\||&&|or |and |\.(as_|map_or|is_none_or))'
      - 'verif|auth|sign|valid|check|guard|next|allow|admin|require|compare|40[13]'
    message: &skipped When its secret or setting is missing, the check is skipped and the request goes through.
    utils:
      pass:
        any:
          - {kind: 'true'}
          - kind: return_statement
            regex: '^return\s+(true|(await )?next\([a-z]*\)|NextResponse\.next\(\)|(done|cb|callback)\((null, true)?\)|Promise\.resolve\(true\)|\{\s*(ok|valid|verified|authorized|allowed): true[^}]*\});?$'
          - {kind: expression_statement, regex: '^(await )?next\(\);?$'}
          - {kind: return_statement, regex: '^return;?$', matches: {in-function: {name: {matches: checker-name}}}, inside: {matches: function, stopBy: {matches: function}, regex: 'throw '}, not: {follows: {stopBy: end, any: [{matches: refusal}, {matches: complaint}]}}}
      branch:
        any: [{matches: pass}, {kind: statement_block, has: {matches: pass}, not: {has: {any: [{kind: if_statement}, {kind: throw_statement}]}}}]
    rule: &lets-through
      all:
        - matches: branch
        - any:
            - matches: {when: {condition: {matches: {lacks: {setting: &setting {matches: guard-setting}}}}}}
            - matches: {unless: {condition: {matches: {holds: {setting: *setting}}}}}
            - follows:
                stopBy: {not: {regex: '^(//|/\*|#)'}}
                regex: '(?s)^if.*return[^\n]*\s*\}?$'
                not: {matches: refusal}
                all:
                  - has: {field: condition, matches: {holds: {setting: *setting}}}
                  - has: {field: consequence, matches: verification}
        - not: &excused
            any:
              - matches: outside-production
              - inside: {stopBy: {matches: function}, regex: '(?is)^\{?\s*if[^\n]*prod.{0,200}(throw|raise|return false)', not: {matches: function}}
              - matches: {in-function: {name: {matches: inverse-name}}}
  - id: lets-through
    language: python
    needs: *guarded
    message: *skipped
    utils:
      pass:
        kind: return_statement
        any:
          - regex: '^return (True|(await )?(call_next|self\.get_response|get_response|self\.app|f|fn|func|view|view_func|handler)\(.*\))$'
          - regex: '^return( None)?$'
            matches: {in-function: {name: {matches: checker-name}}}
            not: {follows: {stopBy: end, matches: complaint}}
            inside: {matches: function, stopBy: {matches: function}, regex: 'raise |abort\(', not: {regex: 'return [^N]'}}
      branch:
        any:
          - {kind: 'true'}
          - matches: pass
          - {kind: block, has: {matches: pass}, not: {has: {kind: if_statement}}}
    rule: *lets-through
  - id: lets-through
    language: rust
    needs: *guarded
    message: *skipped
    utils:
      pass:
        any:
          - regex: '^(return )?(true|Ok\(true\)|(Ok\()?next\.run\([a-z]+\)\.await\)?);?$'
          - {regex: '^(return )?Ok\(\(\)\);?$', matches: {in-function: {name: {matches: checker-name}}}}
    rule:
      any: [{kind: block}, {kind: match_arm}, {kind: call_expression}]
      all:
        - any:
            - kind: block
              has: {matches: pass}
              any:
                - matches: {when: {condition: {matches: {lacks: {setting: *setting}}}}}
                - matches: {unless: {condition: {matches: {holds: {setting: *setting}}}}}
                - inside: {field: alternative, kind: let_declaration, has: {field: value, matches: guard-setting}}
            - kind: match_arm
              regex: '^(None|Err)'
              has: {field: value, any: [{matches: pass}, {kind: block, has: {matches: pass}}]}
              inside: {inside: {has: {field: value, matches: guard-setting}}}
            - kind: call_expression
              all:
                - has: {field: function, regex: '\.(map_or|is_none_or)$', has: {field: value, matches: guard-setting}}
                - regex: '\.(map_or\(\s*true|is_none_or)'
        - not: *excused
  - id: only-if-set
    language: &all [javascript, typescript, python, rust]
    needs: *guarded
    message: The check is made only if its secret or setting is there.
    utils:
      leaves: {regex: 'throw|raise|return|Err|abort|exit'}
      checks:
        matches: verification
        any: [{matches: refusal}, {regex: '(?i)(^|\n|\{)\s*(await )?[a-z_.]*verify_?(sig|webhook|hmac)[a-z_]*\('}]
      set-and-wrong:
        matches: both
        has:
          stopBy: {not: {matches: both}}
          matches: {holds: {setting: {matches: guard-setting}}}
          inside: {matches: both, regex: '(?i)!=|(!|not )[^ ]*(verif|valid|equal|compare|check|includes|await)|not in'}
      unset-or-right:
        matches: negation
        has: {stopBy: {not: {matches: group}}, matches: set-and-wrong}
    rule:
      any: [{matches: choice}, {matches: either}]
      all:
        - any:
            - matches: choice
              not:
                any:
                  - inside: {kind: else_clause}
                  - precedes: {regex: '^(throw|raise|return (false|False|None|null)|false$|Err)|^return.*40[13]'}
                  - inside: {precedes: {regex: '^(false$|Err)'}}
              any:
                - not: {has: {field: alternative, matches: leaves}}
                  any:
                    - all:
                        - has: {field: condition, matches: {holds: {setting: *setting}}}
                        - has: {field: consequence, matches: checks}
                    - all:
                        - has: {field: condition, any: [{matches: set-and-wrong}, {matches: group, has: {matches: set-and-wrong}}]}
                        - has: {field: consequence, matches: refusal}
                # The same, with the condition negated and the branches swapped.
                - not: {has: {field: consequence, matches: leaves}}
                  any:
                    - all:
                        - has: {field: condition, matches: {lacks: {setting: *setting}}}
                        - has: {field: alternative, matches: checks}
                    - all:
                        - has: {field: condition, any: [{matches: unset-or-right}, {matches: group, has: {matches: unset-or-right}}]}
                        - has: {field: alternative, matches: refusal}
            - matches: either
              not: {inside: {stopBy: {matches: statement}, field: condition, matches: choice}}
              all:
                - has: {field: left, matches: {lacks: {setting: *setting}}}
                - has: {field: right, regex: '(?i)^[^!]*(verif|equal|compare|[^!]== *[a-z])', not: {regex: '^not |undefined|null|None'}}
        # An earlier statement has dealt with its absence.
        - not: {follows: {stopBy: end, matches: choice, has: {field: condition, matches: {lacks: {setting: {matches: guard-setting}}}}}}
        - not: *excused
  - id: off-by-default
    language: *all
    needs: (require|enable|enforce|verify|validate|check|use|skip|disable|bypass|no)_?(auth|login|csrf|sig|ssl|tls|cert|webhook|verif)|(auth|authentication|login|csrf|signature|ssl|tls|verification)_?(required|enabled|enforced|verif|disabled|check)|allow_?(anonymous|unauth|unsigned|insecure)|reject_?unauth
    near: 12
    message: The protection is off until the setting $NAME says otherwise.
    utils:
      protection:
        pattern: $NAME
        regex: '(?i)(^|[^a-z])((require|enable|enforce|use)_?(auth|authentication|login|csrf|signatures?)|(verify|validate|check)_?(ssl|tls|certs?|signatures?|webhooks?)|(auth|authentication|login|csrf|signature|verification)_?(required|enabled|enforced)|(ssl|tls)_?verify|reject_?unauthorized)[^a-z0-9_]*$'
        not: {regex: '(?i)(google|github|social|ldap|saml|smtp|mail|proxy|basic|oauth|sso|mfa|factor|client)_|props\.'}
      bypass:
        pattern: $NAME
        regex: '(?i)((skip|disable|bypass|no)_?(auth|authentication|csrf|(signature_?|tls_?|ssl_?)?verif[a-z]*)|(auth|csrf)_?disabled|allow_?(anonymous|unauthenticated|unsigned|insecure))[^a-z0-9_]*$'
      setting: {regex: '(?i:env|config|settings|verify|reject)|[A-Z]_[A-Z]'}
    rule:
      matches: literal
      not: {matches: outside-production}
      any:
        - all: [{matches: is-off}, {matches: {default-for: {name: {all: [{matches: protection}, {matches: setting}]}}}}]
        - all: [{matches: is-on}, {matches: {default-for: {name: {matches: bypass}}}}]
        - all: [{matches: is-on}, {matches: text}]
          follows: {regex: '^[!=]==?$', follows: {all: [{matches: protection}, {regex: '(?i)env'}]}}
        - all: [{matches: is-off}, {matches: text}]
          follows: {regex: '^[!=]==?$', follows: {all: [{matches: bypass}, {regex: '(?i)env'}]}}
  - id: on-error
    language: [javascript, typescript]
    needs:
      - 'catch'
      - 'return true'
      - '(verify|authori[sz]e|authenticate|permission|has_?access|valid_?(token|sig))[a-z_]* *[(=:<]'
    message: &error When the check fails with an error, the request goes through.
    rule:
      kind: return_statement
      regex: '^return true'
      inside: {inside: {kind: catch_clause}}
      all: &in-check
        - matches: {in-function: {name: {regex: '(?i)^(verify|authenticate|authori[sz]e|(is|check)_?(authori[sz]ed|authenticated|valid_?(token|signature)|permission)|has_?(permission|access))'}}}
        - not: *excused
  - id: on-error
    language: python
    needs:
      - 'except'
      - 'return true'
      - '(verify|authori[sz]e|authenticate|permission|has_?access|valid_?(token|sig))[a-z_]* *[(=:<]'
    message: *error
    rule:
      kind: return_statement
      regex: '^return True$'
      inside: {inside: {kind: except_clause}}
      all: *in-check
canaries:
  - hook.js: |
      export function verify(body, signature) {
        if (!process.env.WEBHOOK_SECRET) return true;
        return matches(body, signature);
      }
  - hook.ts: |
      export function verify(body, signature) {
        if (process.env.WEBHOOK_SECRET) { return matches(body, signature); } else { return true; }
      }
  - guard.js: |
      const wanted = process.env.ADMIN_TOKEN;
      export function guard(req, res, next) {
        if (wanted && req.headers.authorization !== wanted) return res.sendStatus(401);
        next();
      }
  - hook.js: |
      app.post("/hook", (req, res) => {
        if (config.webhookSecret) {
          if (!verify(req.body, config.webhookSecret)) return res.sendStatus(401);
        }
        handle(req.body);
      });
  - hook.js: export const accepts = (body) => !config.secret || verify(body, config.secret);
  - config.js: export const guarded = process.env.REQUIRE_AUTH === "true";
  - hook.py: |
      def verify(body, signature):
          if settings.WEBHOOK_SECRET is None:
              log.warning("no secret")
              return True
          return matches(body, signature)
  - guard.py: |
      def guard(request):
          if API_KEY and request.headers.get("x-key") != API_KEY:
              abort(401)
  - config.py: guarded = os.getenv("AUTH_ENABLED", "false") == "true"
  - hook.rs: |
      fn verify(config: &Config, body: &[u8]) -> bool {
          let Some(key) = &config.webhook_secret else { return true };
          matches(key, body)
      }
  - hook.rs: |
      fn verify(config: &Config, body: &[u8]) -> bool {
          if config.secret.is_empty() { return true; }
          matches(&config.secret, body)
      }
anti-canaries:
  - hook.js: |
      export function verify(body, signature) {
        if (!process.env.WEBHOOK_SECRET) return false;
        return matches(body, signature);
      }
      export function optionalUser(req, res, next) {
        if (!req.headers.token) return next();
        load(req).then(next);
      }
      export function guard(req, res, next) {
        if (!config.secret || req.headers.authorization !== config.secret) return res.sendStatus(401);
        next();
      }
      export const guarded = process.env.REQUIRE_AUTH !== "false";
  - enrol.js: |
      export function verifyCode(code) {
        if (!config.secret) {
          showError("The set-up did not finish.");
          return;
        }
        if (!send(code)) throw new Error("Wrong code");
      }
  - hook.py: |
      def verify(body, signature):
          if not settings.WEBHOOK_SECRET:
              raise RuntimeError("no secret")
          return matches(body, signature)
      def headers():
          if API_KEY:
              return {"Authorization": API_KEY}
          return {}
  - hook.rs: |
      fn verify(config: &Config, body: &[u8]) -> bool {
          let Some(key) = &config.webhook_secret else { return false };
          matches(key, body)
      }
