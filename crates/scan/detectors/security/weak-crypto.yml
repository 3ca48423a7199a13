id: weak-crypto
class: S16
severity: medium
resolution: Use SHA-256 or better, and argon2, scrypt or bcrypt for passwords.
production-only: true
rules:
  - id: hash
    language: &all [javascript, typescript, python, rust]
    needs:
      - '(md[45]|sha-?1)([\x22\x27]|\(|::|\.new)'
      - 'passw|pwd|secret|token|[^a-z]sign|signature|api_?key|session|salt|credential'
    near: 12
    message: MD5 or SHA-1 protects a secret or a signature here.
    utils:
      purpose:
        regex: '(?i)passw|pwd|secret|(^|[^a-z]|[a-z](?-i:T))t?oken([^is]|$)|(^|[^a-z])sign(ature|_?(request|payload|url|data|message))?([^a-z]|$)|verify_?signature|api_?key|session_?(id|key)|credential'
      harmless:
        regex: '(?i)cache|etag|checksum|gravatar|pwned|breach|hibp|fingerprint|thumbprint|bucket|dedup|usedforsecurity\s*=\s*false|websocket|hmac|pbkdf'
    rule:
      all:
        - matches: call
        - any:
            - matches: {call-of: {callee: {regex: '(?i)^([a-z_]+(\.|::))*(md[45]|sha1)(\.new|::(new|digest|compute))?$'}}}
            - matches: {call-of: {callee: {regex: '(createHash|hashlib\.new|subtle\.digest)$'}}}
              has: {field: arguments, has: {nthChild: &first {position: 1, ofRule: {matches: code}}, regex: '(?i)^.(md[45]|sha-?1).$'}}
        - any:
            - inside: {stopBy: {any: [{matches: statement}, {matches: function}]}, matches: purpose, not: {matches: function}}
            - matches: purpose
            - inside: {stopBy: {matches: function}, precedes: {stopBy: end, regex: '(?i)^[a-z_0-9]+\.update\([^\n]*(passw|secret)'}}
            - matches: {in-function: {name: {matches: purpose}}}
        - not:
            any:
              - matches: harmless
              - inside: {stopBy: {any: [{matches: statement}, {matches: function}]}, matches: harmless}
              - matches: {in-function: {name: {matches: harmless}}}
              # The key of a rate limit, in a function that is named for what it limits.
              - inside: {stopBy: {matches: function}, matches: function, regex: '(?i)bucket|rate_?limit|throttl'}
                not: {inside: {stopBy: {matches: statement}, matches: purpose}}
              - matches: outside-production
  - id: fast-password-hash
    language: *all
    needs:
      - 'sha-?(256|512)[\x22\x27(:]'
      - 'passw'
    near: 12
    message: A fast hash does not protect a password from guessing.
    rule:
      matches: {call-of: {callee: {regex: '(?i)^[a-z_.:\s]*(sha(256|512)(::digest)?|createHash\([^()]*sha-?(256|512)[^()]*\)\s*\.update)$'}}}
      has: {field: arguments, has: {matches: code, regex: '(?i)^[^()]*password(\.(encode|as_bytes)\([^()]*\))?[^()]*$'}}
      all:
        - matches: {in-function: {name: {regex: '(?i)^(hash|check|verify|set|store)_?password$|register|sign_?up|create_?user|login'}}}
        - not: {inside: {stopBy: {matches: function}, regex: '(?i)bcrypt|scrypt|argon|pbkdf'}}
  - id: cipher
    language: *all
    needs: createcipher|createdecipher|ecb|des3?(\.new|::new|\.encrypt)|tripledes|rc[24][.(:]|blowfish
    near: 12
    message: This cipher or mode does not keep data secret.
    note: Use an authenticated cipher, such as AES-GCM or ChaCha20-Poly1305, with a fresh nonce.
    rule:
      matches: call
      not: {matches: outside-production}
      any:
        - matches: {call-of: {callee: {regex: '(?i)create(De)?cipheriv$'}}}
          has: {field: arguments, has: {nthChild: *first, matches: text, regex: '(?i)^.(des|rc[24]|bf|blowfish|[a-z0-9-]*-ecb)'}}
        - matches: {call-of: {callee: {regex: '^crypto\.create(Dec|C)ipher$|(^|\.)((DES3?|ARC[24]|Blowfish)\.new|(DES|TripleDES|RC4)\.encrypt|algorithms\.(TripleDES|ARC4|Blowfish)|modes\.ECB)$|^(Des|TdesEde3|Rc4)::new|^ecb::Encryptor|_ecb$'}}}
        - matches: {call-of: {callee: {regex: 'AES\.(new|encrypt)$'}}}
          regex: 'MODE_ECB|mode\.ECB'
  - id: random
    language: *all
    needs:
      - 'math\.random\(|random\.(rand|choice|sample|getrandbits)|fastrand::'
      - 'token|secret|passw|otp|nonce|salt|session|api_?key|(reset|verification|auth|recovery|confirmation|login)_?code'
    near: 12
    message: A value that must not be guessed comes from a predictable generator.
    note: Use crypto.randomBytes or crypto.randomInt, Python's secrets module, or OsRng.
    utils:
      purpose:
        regex: '(?i)(^|[^a-z]|generate|create|make|new|random|gen|get)((reset|auth|access|refresh|session|csrf|api|invite|verification|secure|random|temp|temporary)?_?(token|secret|password)|otp(_?code)?|nonce|salt|session_?(id|key)|api_?key|(reset|verification|auth|recovery|confirmation|login)_?code)[^a-z0-9_]*$'
        not: {regex: '(?i)mock|fake|dummy|sample|next_|mask|pad_|cancel'}
    rule:
      all:
        - matches: {call-of: {callee: {regex: '^(Math\.random|random\.(random|randint|randrange|choices?|sample|getrandbits|randbytes)|fastrand::[a-z0-9]+)$'}}}
        - any:
            - inside: {stopBy: {any: [{matches: statement}, {matches: function}]}, matches: {bound-to: {name: {matches: purpose}}}}
            - matches: {bound-to: {name: {matches: purpose}}}
            - matches: {in-function: {name: {matches: purpose, regex: '(?i)^_?(gen|create|make|new|random|issue)'}}}
        - not: {matches: outside-production}
        - not: {inside: {stopBy: {matches: statement}, matches: {bound-to: {name: {regex: '(?i)(length|size|count|delay|jitter|timeout)$'}}}}}
        - not: {inside: {stopBy: end, has: {regex: '^random = [a-z.]*SystemRandom'}}}
  - id: unsigned-token
    language: *all
    needs:
      - 'jwt|jose|jsonwebtoken'
      - 'algorithms?[\x22\x27]?\s*[:=]\s*(\[[^\]]*|[^\n]*)[\x22\x27]none|verify_signature|insecure_disable'
    severity: high
    message: A token is accepted or issued without a signature.
    note: Verify the signature, and list only the algorithms that you sign with.
    rule:
      not: {matches: outside-production}
      any:
        - matches: text
          regex: '^.none.$'
          any:
            - matches: &algorithms {bound-to: {name: {regex: '(?i)(algorithms|jwt_?algorithm)[^a-z_]?$'}}}
            - matches: {bound-to: {name: {regex: '^.?algorithm[^a-z_]?$'}}}
              inside: {stopBy: {matches: call}, matches: {call-of: {callee: {regex: '(sign|encode)$'}}}}
            - inside: {matches: *algorithms}
        - all:
            - matches: literal
            - matches: is-off
            - matches: {bound-to: {name: {regex: '^.?verify_signature.?$'}}}
            - matches: {in-function: {name: {regex: '(?i)^(verify|authenticate|validate|require|(get_)?current_user)'}}}
            # Reading a claim to choose the key comes before a second, real check.
            - not: {inside: {stopBy: {matches: function}, regex: '(?s)decode\(.*decode\('}}
        - matches: {call-of: {callee: {regex: '\.insecure_disable_signature_validation$'}}}
  - id: weak-default
    language: *all
    needs:
      - '[\x22\x27](md5|sha1|none)[\x22\x27]'
      - '(password|jwt|token|signature|signing|hash)_?(hash|alg)'
    near: 12
    message: The setting $NAME falls back to a broken algorithm.
    rule:
      all: [{matches: text}, {regex: '(?i)^.(md5|sha1|none).$'}]
      matches: {default-for: {name: {pattern: $NAME, regex: '(?i)(password|jwt|token|signature|signing)_?(hash|alg)|env.*hash_alg'}}}
  - id: parameters
    language: *all
    needs: moduluslength|key_size|rsa\.generate|rsaprivatekey::new|tlsv1|sslv[23]
    near: 12
    message: The key is too short, or the protocol too old, to resist attack.
    note: Use RSA keys of 2048 bits or more, and TLS 1.2 or later.
    rule:
      not: {any: [{matches: outside-production}, {matches: conditional}]}
      any:
        - matches: literal
          regex: '^(512|768|1024)$'
          any:
            - matches: {bound-to: {name: {regex: '^modulusLength$'}}}
            - matches: {argument-of: {callee: {regex: '(?i)rsa\.generate(_private_key)?$|RsaPrivateKey::new$'}}}
        - any: [{matches: text}, {matches: reference}]
          regex: '^.(TLSv1(\.1)?|(TLSv1|TLSv1_1|SSLv3)_method).$|^ssl\.(PROTOCOL_|TLSVersion\.)(TLSv1|TLSv1_1|SSLv[23])$'
          all:
            - any:
                - matches: {bound-to: {name: {regex: '(minVersion|secureProtocol|ssl_version|minimum_version)$'}}}
                - matches: {argument-of: {callee: {regex: 'SSLContext$'}}}
canaries:
  - users.js: const stored = crypto.createHash("md5").update(user.password).digest("hex");
  - users.py: |
      def hash_password(text):
          return hashlib.sha1(text.encode()).hexdigest()
  - users.rs: 'fn hash_password(text: &str) -> String { hex(md5::compute(text)) }'
  - users.py: |
      def register(form):
          return hashlib.sha256(form.password.encode()).hexdigest()
  - box.ts: const cipher = createCipheriv("aes-128-ecb", key, null);
  - box.py: cipher = AES.new(key, AES.MODE_ECB)
  - reset.js: user.resetToken = Math.random().toString(36).slice(2);
  - reset.py: |
      def generate_otp():
          return "".join(random.choice(digits) for _ in range(6))
  - auth.js: 'jwt.verify(text, key, { algorithms: ["HS256", "none"] });'
  - keys.py: key = rsa.generate_private_key(public_exponent=65537, key_size=1024)
anti-canaries:
  - cache.js: |
      const etag = crypto.createHash("md5").update(body).digest("hex");
      const mac = crypto.createHmac("sha1", config.secret).update(body).digest();
      const cipher = createCipheriv("aes-256-gcm", key, nonce);
      const delay = Math.random() * config.tokenLifetime;
  - cache.py: |
      name = hashlib.md5(session.token, usedforsecurity=False).hexdigest()
      user.reset_token = secrets.token_urlsafe(32)
      winner = random.choice(players)
  - jwt.py: |
      if algorithm is None:
          algorithm = "none"
