//! The weaknesses that are reported, in the words that they are reported in.

use std::sync::LazyLock;

use incisor_model::Severity;
use incisor_syntax::words;
use regex::Regex;

/// 180 days.
const LEAST_HSTS_SECONDS: f64 = 15_552_000.0;

static SESSION_NAME: LazyLock<Regex> = LazyLock::new(|| {
    let kinds = "session|sessid|sessionid|sess|sid|jwt|auth|authorization|remember_?me|token";
    let tokens = "(access|refresh|auth|id|session|remember)token";
    Regex::new(&format!("(^|_)({kinds}|{tokens})(_(id|key|cookie|name))*$")).unwrap()
});
/// Scripts are meant to read these, or they grant nothing.
static HARMLESS_NAME: LazyLock<Regex> = LazyLock::new(|| {
    let words = "has|is|device|push|fcm|analytics|tracking|visitor|anon|anonymous|cart|page";
    Regex::new(&format!("csrf|xsrf|captcha|(^|_)({words})_")).unwrap()
});

pub struct Issue {
    pub kind: &'static str,
    pub severity: Severity,
    pub line: u32,
    pub text: String,
    pub resolution: &'static str,
}

/// Whom a CORS setting lets in.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    /// `*`, sent as it is.
    Wildcard,
    /// Whichever asked.
    Reflected,
    /// `null`, which any site can take on in a sandboxed frame.
    Null,
}

impl Issue {
    pub fn credentials(origin: Origin, line: u32) -> Self {
        let (severity, text) = match origin {
            Origin::Wildcard => (
                Severity::Medium,
                "CORS allows the origin `*` together with credentials, which browsers refuse",
            ),
            Origin::Reflected => (
                Severity::High,
                "CORS allows any origin with credentials, so any site can read a user's responses",
            ),
            Origin::Null => (
                Severity::High,
                "CORS allows the origin `null` with credentials, and any site can take that origin",
            ),
        };
        let resolution =
            "List the origins that may send credentials, or stop allowing credentials.";
        Self { kind: "cors-credentials", severity, line, text: text.into(), resolution }
    }

    /// `None` if the time is long enough.
    pub fn hsts_age(seconds: f64, line: u32) -> Option<Self> {
        if seconds <= 0.0 {
            return Some(Self::hsts_off("HSTS has a max-age of 0, which switches it off", line));
        }
        let text = format!("HSTS has a max-age of {seconds} seconds, which is under 180 days");
        let short =
            Self { kind: "hsts-short", severity: Severity::Low, ..Self::hsts_off(&text, line) };
        (seconds < LEAST_HSTS_SECONDS).then_some(short)
    }

    pub fn hsts_off(text: &str, line: u32) -> Self {
        let resolution = "Send Strict-Transport-Security with a max-age of 31536000, a year.";
        Self { kind: "hsts-off", severity: Severity::Medium, line, text: text.into(), resolution }
    }

    pub fn csp_off(line: u32) -> Self {
        let text = "The Content-Security-Policy (CSP) header is switched off".into();
        let resolution = "Configure the policy's directives in place of switching it off.";
        Self { kind: "csp-off", severity: Severity::Medium, line, text, resolution }
    }

    /// `name` is `None` for a framework's own session cookie.
    pub fn cookie(
        name: Option<&str>,
        is_secure: bool,
        is_http_only: bool,
        line: u32,
    ) -> Option<Self> {
        let (kind, lack) = match (is_secure, is_http_only) {
            (true, true) => return None,
            (false, true) => ("cookie-secure", "Secure, so it is sent over plain HTTP"),
            (true, false) => ("cookie-httponly", "HttpOnly, so scripts can read it"),
            (false, false) => {
                ("cookie-flags", "Secure and HttpOnly, so plain HTTP and scripts expose it")
            }
        };
        let cookie = name.map_or("session cookie".into(), |name| format!("cookie `{name}`"));
        let text = format!("The {cookie} is set without {lack}");
        let resolution = "Set Secure and HttpOnly on every cookie that proves who the user is.";
        Some(Self { kind, severity: Severity::Medium, line, text, resolution })
    }
}

/// Whether a cookie's name says that it proves who the user is.
pub fn is_session_name(name: &str) -> bool {
    // The last word decides, and a placeholder may stand for any.
    let is_known = name.ends_with(char::is_alphanumeric);
    let name = words(name).join("_");
    is_known && SESSION_NAME.is_match(&name) && !HARMLESS_NAME.is_match(&name)
}
