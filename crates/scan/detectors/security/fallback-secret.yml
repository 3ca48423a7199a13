id: fallback-secret
class: S16
severity: high
resolution: Read the secret from the environment with no default, and refuse to start without it.
production-only: true
rules:
  - id: fallback
    language: &all [javascript, typescript, python, rust]
    needs: secret|pass(w|phrase)|_p(ass|w)[^a-z]|(api|private|signing|encryption|crypto|cipher|master|jwt|hmac|aes|fernet|access).?key|(sign|enc|session|cookie|auth|app|admin|role|webhook|csrf|service|internal|shared)_key|(_|auth|api|admin|bearer|service|internal).?token|env.{1,20}(token|key)|salt|pepper
    near: 12
    message: The secret $NAME falls back to a value in the source.
    rule:
      all:
        - any:
            - matches: secret-text
            # For a key that signs, even a row of dashes is a working value.
            - matches: text
              regex: '^.[*x.#-]{2,}.$'
              inside: {stopBy: {matches: statement}, regex: '^[^\n]*(SECRET_KEY|(JWT|SESSION|APP|AUTH)_SECRET)', all: [{matches: statement}, {regex: '(?i)env'}]}
            - {kind: identifier, regex: '^[A-Z][A-Z0-9_]+$|(?i)default|fallback'}
        - any:
            - matches: {default-for: {name: {pattern: $NAME, matches: secret-variable-name}}}
            - not: {matches: label}
              matches: {default-for: {name: {pattern: $NAME, matches: secret-name, not: {regex: '^salt$'}}}}
        - any: [{matches: text}, {matches: {declared-as: {value: {matches: secret-text}}}}]
        - not: {matches: {argument-of: {callee: {regex: '^getattr$'}}}, nthChild: {position: 2, ofRule: {matches: code}}}
        - not: &excused
            any:
              - matches: outside-production
              - matches: {when: {condition: {matches: in-development}}}
              - matches: refused-in-production
  - id: fixed
    language: *all
    needs: secret|(signing|encryption|master|jwt|hmac|aes|fernet).?key
    ignores: ["{dev,development,local,testing,ci}.*", "*[._-]{dev,development,local}.*", "**/{i18n,locale,locales,translations}/**"]
    near: 12
    message: The secret $NAME is written in the source, so every installation shares it.
    rule:
      all:
        - matches: secret-text
        - matches:
            bound-to:
              name:
                pattern: $NAME
                regex: '(?i)(secret|secret_?key|(signing|encryption|master|jwt|hmac|aes|fernet)_?key)[^a-z0-9_]*$'
                not: {any: [{matches: about-a-secret}, {regex: '(?i)dev|test|dummy|fake|mock|example|sample|placeholder|insecure|weak|forbidden|header|field|type|kind'}]}
        - not: {matches: label}
        # In a table of names, `secret: "secret"` is one more name.
        - any:
            - not: {regex: '^.secret.$'}
            - matches: {bound-to: {name: {regex: '(?i)jwt|session|key'}}}
            - inside: {stopBy: end, matches: {call-of: {callee: {regex: '(?i)session|jwt|cookie|auth'}}}}
        - not: {matches: {default-for: {name: {matches: secret-name}}}}
        # A table of the values that are refused.
        - not: {inside: {stopBy: {matches: function}, matches: {bound-to: {name: {regex: '(?i)placeholder|insecure|weak|forbidden|known|example|sample'}}}}}
        - not: *excused
  - id: key-argument
    language: *all
    needs: jwt\.(sign|verify|encode|decode)|jsonwebtoken|createhmac|hmac\.new|cookieparser|from_secret|new_from_slice|fernet\(|serializer\(
    near: 12
    message: The key is written in the source, so every installation shares it.
    rule:
      all:
        - matches: secret-text
        - any:
            - nthChild: {position: 2, ofRule: {matches: code}}
              matches: {argument-of: {callee: {regex: '(?i)(jwt|jsonwebtoken)\.(sign|verify|encode|decode)$|createHmac$'}}}
              not: {follows: {regex: '^=$', not: {follows: {regex: '^key$'}}}}
            - nthChild: {position: 1, ofRule: {matches: code}}
              matches: {argument-of: {callee: {regex: '^(hmac\.new|cookieParser|Fernet|URLSafe(Timed)?Serializer)$|Key::from_secret$|^Hmac.*::new_from_slice$'}}}
              not: {inside: {stopBy: {not: {matches: wrapper}}, matches: wrapper, follows: {regex: '^,$'}}}
        - not: *excused
canaries:
  - config.js: export const key = process.env.JWT_SECRET || "dev";
  - config.ts: const key = (process.env["SESSION_SECRET"] as string) ?? `change me`;
  - config.js: const { API_TOKEN = "letmein" } = process.env;
  - config.js: 'const key = process.env.APP_KEY ? process.env.APP_KEY : "abc123";'
  - config.ts: const key = config.get<string>("JWT_SECRET", "abc123");
  - config.ts: 'const schema = z.object({ JWT_SECRET: z.string().min(3).default("abc123") });'
  - config.js: |
      const FALLBACK = "abc123";
      export const key = process.env.SIGNING_KEY ?? FALLBACK;
  - app.js: 'app.use(session({ secret: "keyboard cat" }));'
  - app.js: export const issue = (claims) => jwt.sign(claims, "abc123");
  - config.py: key = os.environ.get("SECRET_KEY", "dev")
  - config.py: key = os.getenv("JWT_SECRET") or "dev"
  - config.py: key = env.str("DJANGO_SECRET_KEY", default="dev")
  - config.py: |
      class Settings(BaseSettings):
          jwt_secret: str = Field(default="abc123")
  - settings.py: SECRET_KEY = envsecret("SECRET_KEY", "---")
  - settings.py: SECRET_KEY = "django-insecure-abc123"
  - config.rs: 'fn key() -> String { env::var("JWT_SECRET").unwrap_or_else(|_| "dev".to_string()) }'
  - config.rs: 'fn key() -> String { match env::var("API_TOKEN") { Ok(it) => it, Err(_) => "dev".into() } }'
anti-canaries:
  - config.js: |
      const port = process.env.PORT || "3000";
      const key = process.env.JWT_SECRET || "";
      const file = process.env.SECRET_FILE || "secret";
      const most = process.env.MAX_TOKENS ?? "4096";
      const title = labels.password || "Password";
      const made = process.env.SESSION_SECRET ?? randomBytes(32).toString("hex");
      const secret = Buffer.from(process.env.SECRET, "base64");
      const signed = jwt.sign("payload", key);
  - config.ts: |
      if (process.env.NODE_ENV === "development") {
        process.env.JWT_SECRET ??= "dev";
      }
  - config.py: |
      key = os.environ["SECRET_KEY"]
      other = os.getenv("JWT_SECRET")
      lifetime = os.getenv("TOKEN_TTL", "3600")
      SECRET_KEY = env("SECRET_KEY", default=None)
      found = getattr(settings, "SECRET_KEY", None)
      mac = hmac.new(key.encode("utf-8"), b"message", "sha256")
      signed = jwt.encode(claims, key, algorithm="HS256")
      password = options.get("password", usual["PASSWORD"])
  - config.rs: |
      fn key() -> String { env::var("JWT_SECRET").expect("JWT_SECRET is not set") }
      #[cfg(test)]
      mod tests { fn key() -> String { env::var("JWT_SECRET").unwrap_or("dev".into()) } }
