id: permissive-access
class: S16
severity: medium
resolution: Grant the least access by default, and widen it only through an explicit setting.
production-only: true
rules:
  - id: any-certificate
    language: &all [javascript, typescript, python, rust]
    needs: reject_?unauthorized|strictssl|(verify|verify_ssl|verify_certs|ssl|check_hostname) ?= ?false|cert_none|_create_unverified|danger_accept|sslverifymode::none
    severity: high
    near: 12
    message: Any certificate is accepted, so anyone on the path can pose as the server.
    note: Keep verification on. For a private authority, supply its certificate.
    rule:
      any:
        - all:
            - matches: literal
            - matches: is-off
            - any:
                - matches: {bound-to: {name: {regex: '(rejectUnauthorized|NODE_TLS_REJECT_UNAUTHORIZED|strictSSL)[^A-Za-z]*$'}}}
                - matches: {bound-to: {name: {regex: '(?i)(session|client)\.verify$'}}}
                - all:
                    - matches: {bound-to: {name: {regex: '^(verify|verify_ssl|verify_certs)$'}}}
                    - matches: {argument-of: {callee: {regex: '(?i)requests|httpx|session|client|connector|elasticsearch|\.(get|post|put|patch|delete|request)$'}}}
        - regex: '^ssl\.(CERT_NONE|_create_unverified_context)$|^SslVerifyMode::NONE$'
          any:
            - all: [{matches: reference}, {matches: {bound-to: {name: {regex: 'verify_mode$|cert_reqs$|https_context$'}}}}]
            - all: [{matches: reference}, {inside: {field: function, matches: call}}]
        - all: [{matches: literal}, {matches: is-on}, {matches: {argument-of: {callee: {regex: 'danger_accept_invalid_(certs|hostnames)$'}}}}]
      # Behind a condition, it is the user's choice.
      not:
        any:
          - matches: conditional
          - matches: outside-production
          - matches: {in-function: {name: {regex: '(?i)insecure|unverified|no_?verif'}}}
  - id: file-mode
    language: *all
    needs:
      - '0o?(777|666)|[\x22\x27](777|666)'
      - 'mod|mkdir|makedirs|os\.open'
    near: 12
    message: Every user of the machine may write to this file.
    note: Use mode 0o600 or 0o644 for a file, and 0o700 or 0o755 for a folder.
    rule:
      all:
        - matches: literal
        - regex: '^(0o?|[\x22\x27]0?)(777|666).?$'
        - not: {follows: {regex: '^&$'}}
        - any:
            - matches: {argument-of: {callee: {regex: '(?i)chmod(sync)?$|from_mode$|set_mode$'}}}
            # Creating a file with 0o666 is the usual way to leave the choice to the umask.
            - inside:
                stopBy: {matches: call}
                matches: {call-of: {callee: {regex: '(writeFile(Sync)?|os\.open|mkdir(Sync)?|makedirs)$'}}}
                regex: '(?i)0o777|writeFile|secret|key|token|credential|passw'
                not: {regex: umask}
        - not: {matches: outside-production}
  - id: open-setting
    language: *all
    needs: allowed_?(hosts|ips|origins)|trusted_?(hosts|proxies|origins)|cors_?origin|public-read-write|allowany|csrf_enabled|permissive\(
    ignores: ["{dev,development,local,testing,ci}.*", "*[._-]{dev,development,local}.*"]
    near: 12
    message: This setting lets everyone in.
    utils:
      list-name: {regex: '(?i)(allowed_?(hosts|ips|origins)|trusted_?(hosts|proxies|origins)|cors_?origins?)[^a-z0-9_]*$'}
      everyone: {matches: text, regex: '^.(\*|0\.0\.0\.0/0).$'}
    rule:
      not: {matches: outside-production}
      any:
        - matches: everyone
          any:
            - matches: &fallback {default-for: {name: {matches: list-name, regex: '(?i:env)|[A-Z]_[A-Z]'}}}
            - inside: {regex: '^\[', any: [{matches: *fallback}, {matches: {bound-to: {name: {regex: '^ALLOWED_(HOSTS|IPS)$'}}}}]}
        - all: [{matches: text}, {regex: '^.public-read-write.$'}, {matches: {bound-to: {name: {regex: '(?i)^.?acl.?$'}}}}]
        - all: [{matches: text}, {regex: 'permissions\.AllowAny.$'}]
          inside: {matches: {bound-to: {name: {regex: 'DEFAULT_PERMISSION_CLASSES'}}}}
        - all: [{matches: literal}, {matches: is-off}, {matches: {bound-to: {name: {regex: 'WTF_CSRF_ENABLED'}}}}]
        - matches: {call-of: {callee: {regex: '(^|::)(CorsLayer::very_permissive|Cors::permissive)$'}}}
  - id: role
    language: *all
    needs:
      - '(role|is_?admin|is_?superuser)[^\n]{0,60}([\x22\x27](super_?)?(admin|root|superuser)[\x22\x27]|true)'
    severity: high
    near: 12
    message: The default $NAME grants an administrator's rights.
    rule:
      matches: literal
      not: {any: [{matches: outside-production}, {inside: {regex: '\?[^?.]*:| if '}}, {matches: {in-function: {name: {regex: '(?i)admin|require|superuser|has_?role'}}}}]}
      any:
        - regex: '(?i)^.(super_?)?(admin|root|superuser).$'
          all:
            - any:
                - matches: {default-for: {name: {pattern: $NAME, regex: '(?i)(^|[^a-z_]|(user|default)_?)role[^a-z0-9_]*$'}}}
                - matches: {bound-to: {name: {pattern: $NAME, regex: '(?i)default_?(user_?)?role[^a-z0-9_]*$'}}}
        - all:
            - matches: is-on
            - matches: {default-for: {name: {pattern: $NAME, regex: '(?i)is_?(admin|superuser)[^a-z0-9_]*$'}}}
canaries:
  - client.js: 'const agent = new https.Agent({ rejectUnauthorized: false });'
  - client.js: process.env.NODE_TLS_REJECT_UNAUTHORIZED = "0";
  - client.py: reply = requests.get(url, verify=False)
  - client.rs: 'fn client() -> Builder { Client::builder().danger_accept_invalid_certs(true) }'
  - files.py: os.chmod(path, 0o777)
  - settings.py: ALLOWED_HOSTS = ["*"]
  - settings.py: hosts = os.getenv("ALLOWED_HOSTS", "*").split(",")
  - users.ts: const granted = user.role ?? "admin";
anti-canaries:
  - client.js: |
      const agent = new https.Agent({ rejectUnauthorized: true });
      if (options.insecure) agent.options.rejectUnauthorized = false;
      fs.chmodSync(path, stat.mode & 0o777);
      const granted = user.role ?? "viewer";
  - settings.py: |
      ALLOWED_HOSTS = ["example.com"]
      os.chmod(path, 0o600)
      reply = requests.get(url, verify=True)
