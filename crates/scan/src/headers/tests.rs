//! Weak settings in each kind of file, beside the sound ones that look like them.

use crate::catalog::built_in;
use crate::sample::tests::run_on_sample;
use crate::{Settings, State};

/// A line has a file's name, what must be found or `-`, and the file's text with `¶` for new lines.
const CASES: &str = r#"
a.js cors-credentials cors({ origin: (o, done) => { done(null, true) }, credentials: true })
a.js - cors({ origin: (o, done) => done(null, known.has(o)), credentials: true })
a.js - cors({ origin: "*" })
a.ts cors-credentials const origin = ["*"] as const; app.enableCors({ origin, credentials: true })
a.js cors-credentials (req, res) => { const o = req.headers.origin; res.set("Access-Control-Allow-Origin", o); res.set("Access-Control-Allow-Credentials", true) }
a.js - (req, res) => { const o = req.headers.origin; if (!known.has(o)) return; res.set("Access-Control-Allow-Origin", o); res.set("Access-Control-Allow-Credentials", true) }
a.js - if (process.env.NODE_ENV !== "production") app.use(cors({ origin: true, credentials: true }))
a.js cors-credentials if (isDev) {} else app.use(cors({ origin: true, credentials: true }))
a.js csp-unsafe-inline helmet({ contentSecurityPolicy: { directives: { scriptSrc: ["'self'", "'unsafe-inline'"] } } })
a.js - helmet({ contentSecurityPolicy: { reportOnly: true, directives: { scriptSrc: ["*"] } } })
a.js - helmet({ contentSecurityPolicy: { directives: { styleSrc: ["'unsafe-inline'"], scriptSrc: ["'self'"] } } })
a.js - const isLive = process.env.NODE_ENV === "production", open = !isLive && wanted; if (open) res.set("Content-Security-Policy", "script-src *")
a.jsx csp-any-source const policy = "script-src *"; x = <head><meta httpEquiv="Content-Security-Policy" content={policy} /></head>
a.tsx csp-unsafe-inline x = <meta content="script-src 'unsafe-inline'" httpEquiv="Content-Security-Policy" />
a.js hsts-short const NAME = "Strict-Transport-Security"; x = { [NAME]: `max-age=${(1 + 1) * 60}` }
a.js - const sources = ["*"]; sources.splice(0); helmet({ contentSecurityPolicy: { directives: { scriptSrc: sources } } })
a.py hsts-short DAY = 86_400¶def f(r):¶  r.headers["Strict-Transport-Security"] = f"max-age={DAY * 30}"
a.py - SECURE_HSTS_SECONDS = 31536000¶CSP_SCRIPT_SRC = ["'unsafe-inline'"]¶CSP_SCRIPT_SRC += hashes
a.py - if plain:¶  SESSION_COOKIE_SECURE = False
a.js csp-off helmet({ contentSecurityPolicy: false })
a.js hsts-short helmet({ hsts: { maxAge: 60 * 60 } })
a.js csp-unsafe-eval export default { kit: { csp: { directives: { "script-src": ["self", "unsafe-eval"] } } } }
a.js csp-any-source const p = `script-src * ${isDev ? "'unsafe-eval'" : ""};`; x = [{ key: "Content-Security-Policy", value: p.replace(/\n/g, "") }]
a.js - res.setHeader("Content-Security-Policy", `script-src 'nonce-${n}' 'unsafe-inline'`)
a.js - res.setHeader("Content-Security-Policy", ["default-src 'self'", "style-src 'unsafe-inline'"])
a.js cookie-secure const s = require("express-session"); app.use(s({ secret, resave: false }))
a.js - const s = require("express-session"); const o = { cookie: {} }; o.cookie.secure = true; s(o)
a.js cookie-flags res.cookie("accessToken", token)
a.js cookie-httponly res.cookie("sid", id, { secure: isProd })
a.js - res.cookie("sid", id, { ...usual }); res.cookie("theme", x); res.cookie("XSRF-TOKEN", x); res.cookie("sid", "")
a.js - cookies.set("session", id, { path: "/" })
a.py cookie-secure response.set_cookie("session_id", value, httponly=True)
a.py cookie-httponly app.config["SESSION_COOKIE_HTTPONLY"] = False
a.py - class DevConfig:¶  SESSION_COOKIE_SECURE = False
settings/local.py - SESSION_COOKIE_SECURE = False
a.py hsts-off SECURE_HSTS_SECONDS = 0
a.py cors-credentials CORS_ALLOW_ALL_ORIGINS = True¶CORS_ALLOW_CREDENTIALS = True
a.py cors-credentials CORS(app, supports_credentials=True)
a.py - CORS(app, resources={"/*": {"origins": ["https://a.example"]}}, supports_credentials=True)
a.py cors-credentials o = ["*"]¶app.add_middleware(CORSMiddleware, allow_origins=o, allow_credentials=True)
a.py csp-unsafe-inline CSP_DEFAULT_SRC = ("'self'", "'unsafe-inline'")
vercel.json hsts-short {"headers": [{"headers": [{"key": "strict-transport-security", "value": "max-age=60"}]}]}
netlify.toml csp-any-source [[headers]]¶[headers.values]¶Content-Security-Policy = "default-src https:"
_headers - /a¶ Access-Control-Allow-Origin: *¶/b¶ Access-Control-Allow-Credentials: true
_headers - /*¶ Content-Security-Policy: script-src * 'unsafe-inline', script-src 'self'
a.html csp-unsafe-inline <META content="script-src 'unsafe-inline'" http-equiv=Content-Security-Policy>
a.html - <!-- <meta http-equiv="Content-Security-Policy" content="script-src *"> -->
a.conf cors-credentials add_header Access-Control-Allow-Origin $http_origin; add_header Access-Control-Allow-Credentials true;
a.conf - if ($http_origin = https://a.example) { add_header Access-Control-Allow-Origin $http_origin; add_header Access-Control-Allow-Credentials true; }
.htaccess hsts-off <IfModule headers>¶Header always set Strict-Transport-Security \¶ "includeSubDomains"¶</IfModule>
Caddyfile hsts-short a.example {¶header {¶Strict-Transport-Security "max-age=1"¶}¶}
"#;

#[test]
fn weak_settings_are_told_from_sound_ones() {
    let all = built_in(&Settings::default()).unwrap();
    let detector = all.iter().find(|it| it.about().id == "headers").unwrap();
    let wrong = CASES.trim().lines().filter_map(|case| {
        let [path, expected, text] = case.splitn(3, ' ').collect::<Vec<_>>().try_into().unwrap();
        let sample = [(path.into(), text.replace('¶', "\n"))].into();
        let detection = run_on_sample(&**detector, &sample).unwrap();
        assert_eq!(detection.state, State::Ran, "{case}");
        let found: Vec<_> = detection.findings.into_iter().filter_map(|it| it.subject).collect();
        (found.join(",") != expected.trim_matches('-')).then(|| format!("{found:?} in {case}"))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
}
