id: default-credentials
class: S16
severity: high
resolution: Take the password from the operator, or generate one at set-up. Ship none.
production-only: true
rules:
  - id: password
    language: &all [javascript, typescript, python, rust]
    needs: (pass(word|wd)?|pwd)[\]\x22\x27]*(:[^=\n]{1,20})? *[:=]\s*(string::from\(|some\(|secretstr\(|b)?[\x22\x27\x60]
    ignores: &development ["{dev,development,local,testing,ci}.*", "*[._-]{dev,development,local}.*", "**/{i18n,locale,locales,translations}/**"]
    near: 12
    message: The password $NAME is written in the source.
    rule:
      all:
        - matches: secret-text
        - matches: {bound-to: {name: {pattern: $NAME, matches: password-name, not: {regex: '(?i)dummy|fake|mock|test|example|invalid|unusable'}}}}
        - any:
            - regex: '(?i)^b?.(admin|root|toor|guest|postgres|mysql|change.?(me|it|this)|default|letmein|welcome|qwerty|hunter|secret|minioadmin|p[a@]ssw0rd|p@ssword|password[0-9!]|1234|0000|test[0-9])[0-9!@#_-]*.$'
              not: {regex: '^.(Secret|Default|secret|default).$'}
            - not: {matches: label}
              any:
                - matches: {bound-to: {name: {regex: '(?i)(admin|default|root|master|super_?user|initial|db|database|smtp|redis|postgres|mysql)_?pass'}}}
                # Beside a user's name, and not in a table of field names.
                - not: {regex: '(?i)^.(pass(word|wd)?|pwd|[a-z]+[_-]password|required.*|[a-z]+\|.*).$'}
                  inside:
                    stopBy: {not: {matches: wrapper}}
                    inside: {has: {regex: '(?i)^.?(user(name)?|login|email).?\s*[:=]\s*[\x22\x27][^ \x22\x27]+[\x22\x27]'}}
                - inside:
                    inside: {has: {regex: '(?i)^.?(user(name)?|login).?\s*[:=]\s*.(admin|root|postgres)'}}
        - not: {matches: {default-for: {name: {matches: secret-name}}}}
        - not: {matches: outside-production}
  - id: comparison
    language: *all
    needs: (passw(or)?d|pwd|pass)[\])\x22\x27]* *[!=]==? *[\x22\x27\x60]
    near: 12
    message: $NAME is compared with a password that is written in the source.
    utils:
      objection: {regex: '(?m)^\s*(else:?\s*)?(\{\s*)?(throw|raise|panic|[a-z.]*(warn|error|exit))'}
      unequal: {follows: {regex: '^!='}}
      negated: {inside: {stopBy: {matches: choice}, matches: negation}}
      denied:
        any: [{matches: unequal}, {matches: negated}]
        not: {all: [{matches: unequal}, {matches: negated}]}
    rule:
      all:
        - matches: secret-text
        - follows:
            regex: '^[!=]==?$'
            follows: {pattern: $NAME, all: [{matches: reference}, {matches: password-name}]}
        - not: {matches: outside-production}
        # A check that refuses a known default is the cure.
        - not:
            any:
              - not: {matches: denied}
                inside: {stopBy: {matches: function}, field: condition, has: {field: consequence, matches: objection}}
              - matches: denied
                inside: {stopBy: {matches: function}, field: condition, has: {field: alternative, matches: objection}}
  - id: account
    language: *all
    needs:
      - 'bcrypt|argon2|_?password(_hash)?\(|create_superuser|pwd_context|basic_?auth'
      - 'hash|password|create_superuser|basic_?auth'
    ignores: *development
    near: 12
    message: An account gets a password that is written in the source.
    rule:
      all:
        - matches: secret-text
        - any:
            - nthChild: {position: 1, ofRule: {matches: code}}
              matches: {argument-of: {callee: {regex: '(?i)(bcrypt[a-z]*|argon2|pwd_context)(\.|::)hash(sync|pw)?$|(^|[.:])((set|make|hash)_?password|(generate|get)_password_hash)$'}}}
              not: {inside: {stopBy: {not: {matches: wrapper}}, matches: wrapper, follows: {regex: '^,$'}}}
            - nthChild: {position: 3, ofRule: {matches: code}}
              matches: {argument-of: {callee: {regex: 'create_superuser$'}}}
            - matches: {bound-to: {name: {regex: '^.?(admin|root).?$'}}}
              inside: {stopBy: end, matches: {call-of: {callee: {regex: '(?i)basic_?auth$'}}}}
        # Hashing a made-up password evens out the time of a failed login.
        - not: {inside: {stopBy: {matches: statement}, regex: '(?i)dummy|fake|timing'}}
        - not: {matches: outside-production}
  - id: address
    language: *all
    needs: '(postgres|mysql|maria|mongo|redis|amqp|mssql|oracle|ldap|smtp|ftp|nats|mqtt)[a-z0-9+]*://[a-z0-9_.-]*:[^\s/@]+@'
    ignores: *development
    near: 12
    message: The address holds a password that is written in the source.
    rule:
      matches: text
      regex: '^.(postgres|mysql|maria|mongo|redis|amqp|mssql|oracle|ldap|smtp|ftp|nats|mqtt)[a-z0-9+]*://[A-Za-z0-9_.-]*:[^\s/@{}<>$%*\[]+@[^\s]+$'
      not:
        any:
          - regex: '@(host|hostname|[a-z.]*example\.[a-z]+)[:/\x22\x27]'
          - inside: {regex: '(?i)^.?(placeholder|example|help|description|hint)'}
          - matches: outside-production
canaries:
  - seed.js: 'await users.create({ username: "admin", password: "admin123" });'
  - login.ts: const isAdmin = (body) => body.user === "admin" && body.password === "letmein";
  - seed.js: const hash = await bcrypt.hash("welcome1", 12);
  - db.js: const url = process.env.DATABASE_URL || "postgres://app:app@db:5432/app";
  - setup.py: DEFAULT_ADMIN_PASSWORD = "Winter2020"
  - setup.py: User.objects.create_superuser("admin", "admin@example.com", "admin")
  - config.rs: 'fn usual() -> Login { Login { user: "admin".into(), password: "changeme".into() } }'
  - login.py: |
      def login(form):
          if form.password != "letmein":
              raise Forbidden()
anti-canaries:
  - setup.js: if (config.password === "changeme") throw new Error("Set a password");
  - form.js: |
      const names = { username: "username", password: "password" };
      const titles = { user: "User", password: "Password" };
      const blank = { username: "", password: "" };
      const isText = typeof body.password === "string";
      const hash = await bcrypt.hash(body.password, 12);
      const url = `postgres://app:${process.env.DB_PASSWORD}@db/app`;
  - setup.py: |
      connect(user="admin", password=os.environ["DB_PASSWORD"])
      if settings.admin_password == "changeme":
          raise RuntimeError("Set a password")
