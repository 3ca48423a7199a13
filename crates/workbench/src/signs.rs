//! The words by which a commit message gives away a security fix, and its kind.

use std::sync::LazyLock;

use incisor_model::Band;
use incisor_scan::taxonomy::Taxonomy;
use regex::{Regex, RegexSet};

/// A weakness, its name, and its words. The first that matches counts, so causes come before
/// their consequences. A space stands for any separator.
const WEAKNESSES: [(u32, &str, &str); 22] = [
    (
        1321,
        "Prototype pollution",
        r"proto(type)? (pollut|poison)\w*|pollut\w+ (of )?(the )?(object.)?prototype|(prevent|block|disallow|skip|ignore|forbid)\w* .{0,30}__proto__",
    ),
    (89, "SQL injection", r"(no)?sql inject\w*|sqli|parameteri[sz]e\w* .{0,20}(query|queries|sql)"),
    (
        78,
        "Command injection",
        r"(command|cmd|shell|argument) inject\w*|arbitrary (shell )?commands?",
    ),
    (
        22,
        "Path traversal",
        r"(path|directory|dir|folder) trans?vers\w*|(path|directory|dir|folder) traversal|zip slip|arbitrary file (read|write|overwrite)\w*",
    ),
    (918, "SSRF", r"ssrf|server side request forgery"),
    (352, "CSRF", r"[cx]srf|cross site request forgery"),
    (79, "XSS", r"m?xss|cross site scripting|(html|script) inject\w*"),
    (
        1333,
        "Regular expression denial of service",
        r"redos|(catastrophic|exponential) backtrack\w*|reg(ex|exp|ular expression) (dos|denial of service)",
    ),
    (
        94,
        "Code injection",
        r"(code|template) inject\w*|(remote|arbitrary) code exec\w*|rce|sandbox (escape|bypass)",
    ),
    (
        502,
        "Deserialization of untrusted data",
        r"(unsafe|insecure|untrusted) (deseriali[sz]|pickle|yaml)\w*",
    ),
    (601, "Open redirect", r"(open|unvalidated) redirect\w*"),
    (
        294,
        "OAuth code replay",
        r"replay attacks?|(oauth|auth\w*) code.{0,30}(replay|reuse|single use)\w*|(replay|reuse)\w* .{0,20}(oauth|auth\w*) codes?",
    ),
    (
        345,
        "Signature checks",
        r"webhook.{0,30}(signature|hmac)s?|(signature|hmac).{0,30}webhooks?|signature (bypass|forgery)",
    ),
    (
        639,
        "Object access",
        r"idor|bola|insecure direct object|cross tenant (object )?access|ownership checks?",
    ),
    (653, "Tenant isolation", r"tenant (isolation|leak\w*)|cross tenant"),
    (
        840,
        "Payments",
        r"double (spend|charg|refund)\w*|(payment|paywall) bypass|bypass\w* .{0,15}(payment|paywall)|price (tamper|manipulat)\w*",
    ),
    (
        862,
        "Authorization",
        r"privilege escalation|(authori[sz]ation|authz|permission|access control|acl) bypass|missing (authori[sz]ation|permission check)|broken access control|unauthori[sz]ed access",
    ),
    (
        287,
        "Authentication",
        r"(auth|authn|authentication|login|2fa|mfa) bypass|bypass\w* (of )?(auth|authentication|login|2fa|mfa)|session (fixation|hijack\w*)|account takeover|missing authentication",
    ),
    (
        693,
        "Security headers",
        r"clickjack\w*|(missing|add\w*) (security headers?|hsts|httponly|x frame options)|cors (misconfig\w*|bypass)",
    ),
    (
        1188,
        "Insecure defaults",
        r"(insecure|unsafe|weak) defaults?|hard ?coded (\w+ )?(secret|password|credential)s?|(insecure|weak) (random|cipher|hash)\w*",
    ),
    (208, "Timing attack", r"timing (attack|leak|side channel)s?"),
    (400, "Denial of service", r"denial of service|dos (attack|vuln\w*|vector)s?"),
];
/// These also name features, so a subject needs a word of repair beside them.
const ALSO_FEATURES: [u32; 4] = [352, 345, 653, 639];
const REPAIR: &str = r"fix\w*|prevent\w*|patch\w*|mitigat\w*|bypass\w*|vuln\w*|missing|attacks?|protect\w*|verify|enforce\w*|block\w*|leak\w*|idor";
const ALARM: &str = r"cve \d{4} \d+|ghsa( \w{4}){3}|vulnerab\w+|security (fix|issue|hole|bug|flaw|patch|problem|advisory)\w*|fix\w*\W+security|^security:|^merge commit from fork";
/// A change that only talks about a defect.
const ASIDE: &str = r"(?i)^\W*(docs?|tests?|ci|style|revert|release|typo|v?\d+\.\d+\.\d+)\b|^(add(ed|s)?|failing) (\w+ ){0,2}tests?\b";
/// The classes whose defects show in the text of one place.
const LOCAL: [&str; 10] =
    ["S4", "S5", "S11", "S12", "S13", "S14", "S16", "CWE-94", "CWE-502", "CWE-1333"];

struct Patterns {
    weaknesses: RegexSet,
    numbered: Regex,
    repair: Regex,
    alarm: Regex,
    aside: Regex,
}

static PATTERNS: LazyLock<Patterns> = LazyLock::new(|| {
    let words = |it: &str| {
        let it = it.replace(' ', r"(?:[ _-])").replace(r"\w", "[a-z0-9_]");
        format!(r"(?i)(?-u:\b)(?:{it})(?:(?-u:\b)|$| )")
    };
    let compile = |it: &str| Regex::new(it).expect("the tests compile this pattern");
    Patterns {
        weaknesses: RegexSet::new(WEAKNESSES.map(|it| words(it.2))).expect("the tests compile it"),
        numbered: compile(r"(?i)cwe-([0-9]+)"),
        repair: compile(&words(REPAIR)),
        alarm: compile(&words(ALARM)),
        aside: compile(ASIDE),
    }
});

/// The CWE that some words name.
pub fn weakness(text: &str) -> Option<u32> {
    let numbered = || PATTERNS.numbered.captures(text).and_then(|it| it[1].parse().ok());
    PATTERNS.weaknesses.matches(text).iter().next().map(|at| WEAKNESSES[at].0).or_else(numbered)
}

/// `None` if a message is no security fix's. Within that, `None` if it does not say of what.
pub fn read(message: &str) -> Option<Option<u32>> {
    let subject = message.lines().next().unwrap_or_default();
    let is_meant = |cwe: &u32| !ALSO_FEATURES.contains(cwe) || PATTERNS.repair.is_match(subject);
    // Further down, a long message quotes release notes or lists the commits squashed into it.
    let opening = message.lines().take(12).collect::<Vec<_>>().join(" ");
    let told = weakness(subject).or_else(|| weakness(&opening)).filter(is_meant);
    let is_fix = told.is_some() || PATTERNS.alarm.is_match(&opening);
    (is_fix && !PATTERNS.aside.is_match(subject)).then_some(told)
}

/// The id of the weakness's class, or else `CWE-94`.
pub fn class_of(cwe: u32, taxonomy: &Taxonomy) -> String {
    taxonomy.class_of_cwe(cwe).map_or_else(|| format!("CWE-{cwe}"), |it| it.id.clone())
}

pub fn title_of(class: &str, taxonomy: &Taxonomy) -> String {
    let named = || WEAKNESSES.iter().find(|it| format!("CWE-{}", it.0) == class).map(|it| it.1);
    taxonomy.class(class).map(|it| &*it.title).or_else(named).unwrap_or_default().into()
}

/// A rule where one place shows the defect; a model with the imports at hand where it takes more;
/// and a model on its own for a kind of defect that has no class.
pub fn proposed_band(class: &str, is_in_one_file: bool) -> Band {
    match LOCAL.contains(&class) {
        true if is_in_one_file => Band::Deterministic,
        false if is_in_one_file && class.starts_with("CWE-") => Band::Generalist,
        _ => Band::Orchestrated,
    }
}

/// Documents, pictures and the repository's own housekeeping.
pub fn is_prose(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path).to_ascii_lowercase();
    let (stem, extension) = name.rsplit_once('.').unwrap_or((&name, ""));
    "md mdx markdown rst adoc png jpg gif pdf map snap".split(' ').any(|it| it == extension)
        || extension == "txt" && !stem.starts_with("requirements")
        || extension.is_empty() && name != "dockerfile" && !path.contains("bin/")
        || path.starts_with('.') && !name.starts_with(".env")
}

/// A file that lists dependencies.
pub fn is_manifest(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    let known = "package.json npm-shrinkwrap.json bower.json pyproject.toml setup.py Cargo.toml go.mod go.sum pom.xml";
    known.split(' ').any(|it| it == name)
        || name.starts_with("requirements")
        || [".lock", "-lock.json", "-lock.yaml"].iter().any(|it| name.ends_with(it))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_is_read_for_the_cause_and_ordinary_work_is_passed_over() {
        let messages = [
            ("Fix XSS through prototype-pollution", Some(Some(1321))),
            ("Escape names\n\nCloses a cross-site scripting hole.", Some(Some(79))),
            ("fix(csrf): check the origin", Some(Some(352))),
            ("Harden uploads (CWE-434)", Some(Some(434))),
            ("Fix CVE-2020-1234", Some(None)),
            ("security: check the length", Some(None)),
            ("feat: a csrf option\n\nFixes #12", None),
            ("Stop command injection, CWE-264", Some(Some(78))),
            ("docs: explain SQL injection", None),
            ("Force the source to use sqlite", None),
        ];
        for (message, expected) in messages {
            assert_eq!(read(message), expected, "{message}");
        }
    }
}
