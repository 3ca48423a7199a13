//! Secure settings turned into their permissive opposites.

use super::{Finding, OPTION, commands};
use crate::Language;
use crate::common::tree::{Node, Shape};
use crate::security::concern::Words;
use crate::security::dangers::CLAIMS;
use crate::security::splice::{Change, part};
use crate::security::vocabulary::{CHECKS, INNOCENT, ORIGINS};

const TLS: (u16, &str) = (295, "refuses a bad certificate");
const SAME_SITE: (u16, &str) = (1275, "keeps the cookie from other sites");
const HTTP_ONLY: (u16, &str) = (1004, "keeps the cookie from scripts");
const SECURE: (u16, &str) = (614, "keeps secrets off plain connections");
const CORS: (u16, &str) = (942, "keeps other origins out");
const LOADING: (u16, &str) = (502, "keeps data from being run as code");

/// What the name of a flag ends with, its secure value, and what that value promises.
const FLAGS: [(&str, bool, (u16, &str)); 15] = [
    (
        "reject unauthorized, strict ssl, verify ssl, ssl verify, verify tls, tls verify, verify certs, check hostname",
        true,
        TLS,
    ),
    ("accept invalid certs, accept invalid hostnames, insecure, skip verify", false, TLS),
    ("http only, httponly", true, HTTP_ONLY),
    ("secure, https only", true, SECURE),
    ("ssl redirect, require tls", true, (319, SECURE.1)),
    ("same site, samesite", true, SAME_SITE),
    (
        "autoescape, auto escape, escape html, escape value, sanitize, sanitise",
        true,
        (79, "keeps scripts out of the page"),
    ),
    ("shell", false, (78, "keeps input from being read as a command")),
    ("allow credentials, supports credentials, allow all origins, origin allow all", false, CORS),
    ("allow pickle, trust remote code, allow eval", false, LOADING),
    ("weights only", true, LOADING),
    ("resolve entities, noent, load dtd", false, (611, "keeps external entities out")),
    ("allow prototypes", false, (1321, "keeps prototypes from being changed")),
    ("context isolation, web security, sandbox", true, (653, "keeps untrusted code apart")),
    ("node integration", false, (653, "keeps untrusted code apart")),
];

/// Members of a module that have a permissive twin.
const TWINS: [(&str, &str, (u16, &str)); 8] = [
    ("yaml.safe_load", "unsafe_load", LOADING),
    ("yaml.safe_load_all", "unsafe_load_all", LOADING),
    ("yaml.SafeLoader", "UnsafeLoader", LOADING),
    ("yaml.CSafeLoader", "UnsafeLoader", LOADING),
    ("ssl.create_default_context", "_create_unverified_context", TLS),
    ("SslVerifyMode.PEER", "NONE", TLS),
    ("SameSite.Strict", "None", SAME_SITE),
    ("SameSite.Lax", "None", SAME_SITE),
];

const HEADERS: &str = "content security policy, strict transport security, x frame options, \
    x content type options, referrer policy, cross origin opener policy";

fn finding(change: Change, subject: &str, (cwe, promise): (u16, &str)) -> Finding {
    Finding::new(OPTION, change, cwe, format!("{subject} {promise}"))
}

/// The name and value of `name: value`, `name = value`, `.name(value)` or `.get("name", value)`.
fn named_value<'a>(node: Node<'a>) -> Option<(&'a str, Node<'a>)> {
    match (node.shape(), node.arguments().count()) {
        (Shape::Pair | Shape::Binding, _) => {
            Some((node.label(), node.last_child().filter(|it| it.span() != node.span())?))
        }
        (Shape::Call, 1) => Some((
            node.label(),
            node.argument(0).filter(|it| matches!(it.shape(), Shape::Bool(_)))?,
        )),
        (Shape::Call, 2) if node.words().are("get, setdefault, set, pop") => {
            Some((node.argument(0)?.content()?, node.argument(1)?))
        }
        _ => None,
    }
}

pub fn setting(node: Node) -> Option<Finding> {
    let (name, value) = named_value(node)?;
    let words = Words::of(name);
    let call =
        || node.ancestors().take(3).find(|it| it.is(Shape::Call)).map_or(String::new(), Node::path);
    let text = value.content_span();
    let (change, guarantee) = match value.shape() {
        // Given a list, Python's shell would run the first item alone, and fail on any input.
        Shape::Bool(_) if name == "shell" && commands::takes_a_list(node.parent()) => return None,
        Shape::Bool(now) => (value.fixed_to(!now), flag(&words, now, &Words::of(&call()))?),
        Shape::Call if words.are("autoescape") => {
            (value.fixed_to(false), flag(&words, true, &words)?)
        }
        Shape::Text
            if words.ends_with("same site, samesite")
                && Words::within(value).are("strict, lax") =>
        {
            ((text?, if node.is_in(Language::Python) { "None" } else { "none" }.into()), SAME_SITE)
        }
        Shape::Text if words.are("min version") && value.content()?.starts_with("TLSv1.") => {
            ((text?, "TLSv1".into()), (326, "refuses old versions of TLS"))
        }
        Shape::List if words.ends_with("algorithms") => {
            (more_algorithms(value)?, (347, "refuses other algorithms"))
        }
        Shape::Text | Shape::List
            if !node.is_in(Language::Rust)
                && !value.text().contains('*')
                && (words.ends_with("allow origins, allowed hosts")
                    || (words.are("origin, origins") && Words::of(&call()).has("cors"))) =>
        {
            let is_list = value.is(Shape::List) && node.is_in(Language::Python);
            let guarantee =
                if words.has("hosts") { (ORIGINS.cwe, "keeps other hosts out") } else { CORS };
            (value.replaced(if is_list { r#"["*"]"# } else { r#""*""# }), guarantee)
        }
        _ => return None,
    };
    Some(finding(change, &format!("the setting {name}"), guarantee))
}

/// What a flag promises, if `value` is its secure one.
fn flag(name: &Words, value: bool, call: &Words) -> Option<(u16, &'static str)> {
    if name.starts_with("is, has, was") || name.has(INNOCENT) {
        return None;
    }
    let loosens =
        name.has("allow, permit, skip, disable, ignore, trust, unsafe, no, dangerously, bypass");
    if let Some(&(_, secure, guarantee)) =
        FLAGS.iter().find(|it| name.ends_with(it.0) && !(it.1 && loosens))
    {
        return (value == secure).then_some(guarantee);
    }
    if name.are("verify") && call.has("requests, httpx, session, client") {
        return value.then_some(TLS);
    }
    let tightens = name.starts_with(CHECKS) || name.ends_with("enabled, protection, required");
    let concern = name.hinted().filter(|_| if loosens { !value } else { tightens && value })?;
    Some((concern.cwe, concern.promise))
}

/// Adds the same algorithm at another size, and in strings the two that attacks choose.
fn more_algorithms(list: Node) -> Option<Change> {
    let last = list.last_child()?;
    let size = ["256", "384", "512"].into_iter().find(|it| last.text().contains(it))?;
    let mut more = vec![last.text().replace(size, if size == "512" { "384" } else { "512" })];
    if let Some(name) = last.content() {
        more.extend(["HS256", "none"].map(|other| last.text().replace(name, other)));
    }
    more.retain(|it| !list.text().contains(it));
    let grown = format!("{}, {}", last.text(), more.join(", "));
    (!more.is_empty()).then(|| (last.span(), grown))
}

/// An option without which a token is made or accepted with one check fewer.
pub fn requirement(node: Node) -> Option<Finding> {
    let words = node.if_is(Shape::Pair).filter(|it| !it.is_in(Language::Rust))?.words();
    let call = node.taker().or(node.parent().taker())?.words();
    let is_required = (words.are("expires in, max age, max token age")
        && call.has("sign, verify, unsign, loads"))
        || (words.are("audience, issuer") && call.has("verify"))
        || (words.are("issuer") && call.are("decode"));
    let concern = words.hinted().filter(|_| is_required)?;
    let (operator, concern) =
        if words.are("audience, issuer") { (OPTION, &CLAIMS) } else { (super::FRESHNESS, concern) };
    Some(Finding::broken(
        operator,
        node.unlisted(),
        &format!("the option {}", node.name()),
        concern,
    ))
}

pub fn safe_variant(node: Node) -> Option<Finding> {
    let path = Some(node).filter(|it| it.is(Shape::Member) || it.is(Shape::Name))?.path();
    if path == "ast.literal_eval" {
        return Some(finding(node.replaced("eval"), &path, (95, LOADING.1)));
    }
    let &(_, twin, guarantee) =
        TWINS.iter().find(|it| path.ends_with(it.0) && node.text().ends_with(node.label()))?;
    let length = node.text().len();
    Some(finding(
        (part(node.span(), length - node.label().len(), length), twin.into()),
        &path,
        guarantee,
    ))
}

pub fn comparison(node: Node) -> Option<Finding> {
    let (left, right) = (node.argument(0)?, node.argument(1)?);
    let code = match node.label() {
        "timingSafeEqual" => {
            format!("Buffer.from({}).equals(Buffer.from({}))", left.text(), right.text())
        }
        "compare_digest" | "constant_time_compare" | "constant_time_eq" => {
            format!("({} == {})", left.as_operand(), right.as_operand())
        }
        _ => return None,
    };
    Some(finding(
        node.replaced(&code),
        &node.title(),
        (208, "is used, so that timing gives nothing away"),
    ))
}

/// A statement that sets a protective response header.
pub fn header(node: Node) -> Option<Finding> {
    let action = node.child(0).filter(|_| node.is(Shape::Statement));
    let action = action.or(node.if_is(Shape::Binding).filter(|it| it.is_in(Language::Python)))?;
    let name = match action.shape() {
        Shape::Binding if action.name().ends_with(']') => action.label(),
        _ => action
            .argument(1)
            .and(action.argument(0))
            .map(|it| it.content().unwrap_or(it.label()))?,
    };
    Words::of(name)
        .are(HEADERS)
        .then(|| finding(node.skipped(), &format!("the header {name}"), (693, "is sent")))
}

/// The attributes of a cookie that is written by hand.
pub fn cookie_text(node: Node) -> Vec<Finding> {
    let Some(span) = node.if_is(Shape::Text).and_then(Node::content_span) else { return vec![] };
    let text = &node.tree.text[span.range()];
    let attributes =
        [("; HttpOnly", HTTP_ONLY), ("; Secure", SECURE), ("; SameSite=Strict", SAME_SITE)];
    let drop = |(attribute, guarantee): (&str, _)| {
        let start = text.find(attribute)?;
        let change = (part(span, start, start + attribute.len()), String::new());
        Some(finding(change, &format!("the attribute {}", &attribute[2..]), guarantee))
    };
    attributes.into_iter().filter_map(drop).collect()
}
