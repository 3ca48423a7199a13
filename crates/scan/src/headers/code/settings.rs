//! The upper-case settings of Django, Flask and their extensions.

use std::collections::BTreeMap;

use incisor_syntax::outline::{Node, NodeId};

use super::cors::is_everyone;
use super::file::File;
use super::policies::directives;
use crate::Sources;
use crate::headers::csp;
use crate::headers::issue::{Issue, Origin};
use crate::production::is_set_for_production;

const PREFIXES: [&str; 7] = ["SESSION_", "REMEMBER_", "JWT_", "CSRF_", "SECURE_", "CORS_", "CSP_"];
/// Each with the name to call it by.
const COOKIES: [(&str, Option<&str>); 4] = [
    ("SESSION", None),
    ("REMEMBER", Some("remember_token")),
    ("JWT", Some("access_token_cookie")),
    ("CSRF", Some("csrftoken")),
];

pub fn issues(file: &File, sources: &Sources, path: &str) -> Vec<Issue> {
    let settings = last_values(file);
    let get = |name: &str| {
        settings.get(name).copied().filter(|_| !is_set_for_production(sources, path, name))
    };
    let when = |name: &str, value| get(name).filter(|it| file.flag(*it) == Some(value));
    let mut issues = Vec::new();

    for (prefix, name) in COOKIES {
        let plain = when(&format!("{prefix}_COOKIE_SECURE"), false);
        issues.extend(plain.and_then(|it| Issue::cookie(name, false, true, file.line(it))));
        // Scripts are meant to read the CSRF cookie.
        let readable =
            when(&format!("{prefix}_COOKIE_HTTPONLY"), false).filter(|_| prefix != "CSRF");
        issues.extend(readable.and_then(|it| Issue::cookie(name, true, false, file.line(it))));
    }
    issues.extend(
        get("SECURE_HSTS_SECONDS").and_then(|it| Issue::hsts_age(file.number(it)?, file.line(it))),
    );

    if when("CORS_ALLOW_CREDENTIALS", true).or(when("CORS_SUPPORTS_CREDENTIALS", true)).is_some() {
        let lists = ["CORS_ORIGINS", "CORS_ALLOWED_ORIGIN_REGEXES", "CORS_ORIGIN_REGEX_WHITELIST"];
        let open = when("CORS_ALLOW_ALL_ORIGINS", true).or(when("CORS_ORIGIN_ALLOW_ALL", true));
        let open = open.or(lists.into_iter().filter_map(get).find(|it| is_everyone(file, *it)));
        issues.extend(open.map(|it| Issue::credentials(Origin::Reflected, file.line(it))));
    }
    if when("CSP_REPORT_ONLY", true).is_none() {
        let members =
            settings.iter().filter_map(|(name, value)| Some((name.strip_prefix("CSP_")?, *value)));
        issues.extend(csp::judge(&directives(file, members)));
    }
    issues
}

/// The value that each setting ends with. One that depends on a condition is left out.
fn last_values(file: &File) -> BTreeMap<String, NodeId> {
    let mut settings = BTreeMap::new();
    for node in file.nodes() {
        for (name, value) in settings_in(file, node) {
            if !PREFIXES.iter().any(|it| name.starts_with(it)) || !file.reaches_production(node) {
                continue;
            }
            let is_conditional = file.ancestors(node).any(|(outer, _)| {
                let is_statement = file.module.span(outer).is_none();
                matches!(file.node(outer), Node::If { test, .. } if is_statement && file.in_production(*test).is_none())
            });
            // The span of `NAME += more` is the whole statement.
            let is_added_to = file.written(value).split_once('=').is_some_and(|(target, _)| {
                target.contains(&name) && target.ends_with(['+', '|', '*', '-'])
            });
            if is_conditional || is_added_to {
                settings.remove(&name);
            } else {
                settings.insert(name, value);
            }
        }
    }
    settings
}

/// `NAME = value`, `config["NAME"] = value`, `update(NAME=value)` or `{"NAME": value}`.
fn settings_in(file: &File, node: NodeId) -> Vec<(String, NodeId)> {
    match file.node(node) {
        Node::Write { binding, value } => {
            vec![(file.module.binding(*binding).name.clone(), *value)]
        }
        Node::Store { target, value } => {
            Vec::from_iter(file.subscript(*target).map(|it| (it, *value)))
        }
        Node::Call { .. } => file.call(node).map(|call| call.keywords.members).unwrap_or_default(),
        _ => file.literal_options(node).unwrap_or_default().members,
    }
}
