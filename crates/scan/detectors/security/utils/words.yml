# What names and values mean. A name is judged by its end, so `config.jwt.secret` and
# `os.getenv("JWT_SECRET")` both name a secret, and `SECRET_FILE` does not.
language: [javascript, typescript, python, rust]
utils:
  secret-name:
    regex: '(?i)(secrets?|secret.?key(.?base)?|pass(word|wd|phrase)|(api|private|signing|encryption|crypto|cipher|master|jwt|hmac|aes|fernet|secret.?access).?key|(auth|api|admin|bearer|service|internal).?token|salt|pepper)(_?(value|hex|b64|base64|bytes|v?[0-9]+))?[^a-z0-9_]*(trim..|strip..|ok..|clone..|as_deref..|as string.?)?$'
    not: {matches: about-a-secret}
  # Outside the environment, these words have harmless meanings too.
  secret-variable-name:
    matches: variable-name
    any:
      - matches: secret-name
      - regex: '(?i)(token|_pass|_pwd|_pw|(access|session|cookie|auth|app|admin|sign|enc|role|webhook|token|csrf|service|internal|shared)_?key)[^a-z0-9_]*(trim..|strip..|ok..)?$'
        not: {matches: about-a-secret}
  about-a-secret:
    regex: '(?i)publishable|public_?[a-z_]*key|site_?key|(^|[^a-z])(has|is|use|show|hide|require|allow|enable|disable|skip|min|max|pad|eos|bos|unk|sep|mask|stop|page|next|(cost|price)_per)_?(secret|pass|token|api|salt)|(^|[^a-z])(errors?|labels?|messages?|i18n|strings|texts?|t|placeholders?)\??\.'
  variable-name:
    regex: '(?i:(^|[^a-z])(get_?)?env)|(^|[^A-Za-z0-9_])[A-Z][A-Z0-9_]+[^A-Za-z0-9_]*$'
  password-name:
    regex: '(?i)(pass(word|wd)|(^|[^a-z])(pass|pwd))[^a-z0-9_]*$'
    not: {matches: about-a-secret}

  # Any text but a blank, a switch, a mask, a placeholder, an encoding, a path or an address.
  secret-text:
    matches: text
    not:
      regex: '(?i)^[br]{0,2}.[\x22\x27\s]*(true|false|yes|no|on|off|none|null|undefined|.?|n/a|unknown|unset|set|missing|not.(set|configured|provided|found|needed|required|available)|utf-?8|ascii|latin-?1|base64(url)?|hex|binary|unused|empty|redacted|hidden|string|[*•x.#-]+|[(\[<{$%].*[)\]>}]|%s|[.~]*/.*|[a-z+]+://.*|.*\.(pem|key|json|txt|ya?ml))[\x22\x27\s]*.$'
  # Words for people, or the name of a variable or field.
  label:
    regex: '^.([A-Z][a-z]+( [^ ]+)*[.:!?]?|[A-Z][A-Za-z]+( [A-Za-z]+)+|([^ ]+ ){3,}.*|[A-Z]+(_[A-Z]+)+|[a-z]+(_token)?(_secret|Secret|_password|Password|_?[kK]ey|_token|Token)|(incorrect|invalid|wrong|missing|required|must|too)[A-Z_][A-Za-z_]+|[a-z]+(\.[a-zA-Z_-]+)+|[xX]-.*|.*[^\x00-\x7f].*).$'
    not: {regex: '(?i)change.?(me|this|it)|^.(my|dev|super|default|test|insecure)'}
  is-on: {regex: '(?i)^[\x22\x27\x60]?(true|1|yes|on)[\x22\x27\x60]?$'}
  is-off: {regex: '(?i)^[\x22\x27\x60]?(false|0|no|off)[\x22\x27\x60]?$'}

  in-development:
    regex: '(?i)^[(\s]*(!|not )[(a-z_.]*prod[a-z_()]*$|!==?\s*.prod|[^!=]===?\s*.(dev|test|local)| in [(\[{].(dev|test|local)|^[(\s]*[a-z_.]*(is_?(dev|test|local)[a-z]*|__dev__|debug|testing|dev(elopment)?(_?mode)?)[()\s]*($|&&|and )|^cfg!.(debug_assertions|test)|^.?!\([^&|]*===? .prod'
  in-production:
    regex: '(?i)^[(\s]*[a-z_.]*prod[a-z_]*[()\s]*($|&&|and )|[^!=]===?\s*.prod|!==?\s*.(dev|test|local)|^[(\s]*(!|not )[(a-z_.!]*(is_?dev|__dev__|debug|testing|\.dev)|^.?(!|not )\([^&|]*== .(dev|test|local)'

  # A secret that the operator sets, as opposed to one that a request brings.
  configured-secret:
    matches: reference
    not: {regex: '(?i)(^|[^a-z])(req|request|headers?|body|query|params|user|account|args|props|form)[.?\[]|(setup|form|enrol+(ment)?)_?data[.?\[]|totp|otp|2fa|mfa|two_?factor|client_?secret|provided|received|supplied'}
    any:
      - regex: '(?i)(secret|secret_?key|(signing|hmac|verification|verify)_?key)(\.as_(de)?ref)?[^a-z0-9_]*$'
        not: {matches: about-a-secret}
      - matches: secret-variable-name
      - regex: '(?i)(^|[^a-z])(expected|configured|required|admin|(config|conf|cfg|settings|options|opts|state|self|this)\??\.)[a-z_.?]*(token|api_?key|public_?key|password)$|^expected$'
      - matches: {declared-as: {value: {matches: secret-variable-name, regex: '(?i)env|config|settings'}}}
  # One that a caller passes is an option, and not a setting that somebody may forget.
  allow-list:
    matches: reference
    any:
      - regex: '(?i:env|conf|cfg|settings|(options|opts|state|self|this)\??\.)|[A-Z]_?[A-Z]'
      - matches: {declared-as: {value: {regex: '(?i)env|config|settings'}}}
    regex: '(?i)(allowed_?(ips|hosts|origins|users|emails|domains|keys|tokens)|(ip|host|origin|user|email|domain)_?(allow|white)_?list|admin_?(emails|ids|users)|api_?keys)[^a-z0-9_]*$'
  guard-setting:
    any: [{matches: configured-secret}, {matches: allow-list}]
  checker-name:
    regex: '(?i)verif|authenticate|authori[sz]e|guard|(require|check|validate|assert|ensure)[a-z_]*(auth|sig|token|key|secret|admin|webhook|hmac)'
  # Where `true` does not mean that something is let through.
  inverse-name:
    regex: '(?i)missing|needs|should|skip|disabled|empty|mock|invalid|expired|unset|unconfigured|blocked|denied|demo'
  verification:
    regex: '(?i)verif|compare_digest|timingsafe|safe_?(equal|compare)|constant_?time|ct_eq|construct_?event|signature|authorization|unauthori|forbidden|40[13]'
  refusal:
    regex: '(?i)(^|[^a-z0-9])(40[13]|unauthori[sz]ed|forbidden|permissiondenied|return false)|invalid.{0,12}(signature|token|key|secret)|bad.signature|(throw|raise|err\()[^\n]*(signature|auth)'
  # Tells the user or the caller that it failed. A line in the log tells neither.
  complaint:
    regex: '(?i)^(await )?([a-z_.$?]*(toast|alert|notif|snack|flash|error|fail|reject|redirect|goto|navigate)[a-z_.]*\s*(\(|=[^=])|(res|response|reply|ctx)\.[a-z_]*(status|code|send|json|end)|(next|done|cb|callback)\((new |err))'
    not: {regex: '(?i)^((this|self)\.)?_?(console|log|logger|logging)\.'}
