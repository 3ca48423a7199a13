//! CSP and HSTS as the options of middleware: helmet, SvelteKit, nuxt-security, Talisman, django-csp.

use incisor_syntax::outline::{Node, NodeId};
use incisor_syntax::words;

use super::file::File;
use super::options::{Call, Options};
use crate::headers::csp::{self, Directive};
use crate::headers::issue::Issue;

const KEYWORDS: [&str; 3] = ["unsafe-inline", "unsafe-eval", "strict-dynamic"];

pub fn in_options(file: &File, node: NodeId, options: &Options) -> Vec<Issue> {
    let mut issues = Vec::new();
    if let Some(hsts) = options.any(&["hsts", "strictTransportSecurity"]) {
        issues.extend(hsts_age(file, &file.options(Some(hsts))));
    }
    if let Some(policy) = options.any(&["contentSecurityPolicy", "csp"]) {
        issues.extend(
            file.string(policy)
                .iter()
                .flat_map(|it| csp::judge_header(it, file.line(policy)))
                .filter(|_| options.get("sandbox").is_none()),
        );
    }
    if options.any(&["scriptSrc", "scriptSrcElem", "defaultSrc"]).is_some()
        && is_enforced(file, node)
    {
        let members = options.members.iter().map(|(key, value)| (key.as_str(), *value));
        let mut policy = directives(file, members);
        // helmet adds a script-src of its own, unless it is told not to.
        let has_defaults =
            file.source.contains("helmet") && !file.source.contains("useDefaults: false");
        policy.retain(|it| it.name != "default-src" || !(has_defaults || options.is_open));
        issues.extend(csp::judge(&policy));
    }
    issues
}

pub fn directives<'a>(
    file: &File,
    members: impl Iterator<Item = (&'a str, NodeId)>,
) -> Vec<Directive> {
    // Talisman and django-csp add the nonce themselves.
    let adds_nonce = file.source.to_ascii_lowercase().contains("nonce_in");
    let directive = |(name, value): (&str, NodeId)| {
        let mut directive =
            Directive::new(&words(name).join("-"), &file.text(value), file.line(value));
        for source in &mut directive.sources {
            // SvelteKit takes keywords without quotes, and django-csp has constants for them.
            let is_meant =
                |it: &&&str| source == **it || source.starts_with(&format!("${{{it}-{it}"));
            if let Some(keyword) = KEYWORDS.iter().find(is_meant) {
                *source = format!("'{keyword}'");
            } else if source.starts_with("sha256-") {
                *source = format!("'{source}'");
            }
        }
        directive.sources.extend(adds_nonce.then(|| "'nonce-'".into()));
        directive
    };
    members.map(directive).collect()
}

/// A policy that only reports protects nothing, and so has nothing to weaken.
fn is_enforced(file: &File, policy: NodeId) -> bool {
    !file.ancestors(policy).any(|(outer, inner)| {
        let name = file.name_given(outer, inner);
        let options = file.literal_options(outer).unwrap_or_default();
        name.is_some_and(|name| words(name).join("-").contains("report-only"))
            || file.is(options.get("reportOnly"), true)
    })
}

fn hsts_age(file: &File, options: &Options) -> Option<Issue> {
    let age = options.any(&["maxAge", "strict_transport_security_max_age"])?;
    Issue::hsts_age(file.number(age)?, file.line(age))
}

pub fn in_call(file: &File, call: &Call) -> Vec<Issue> {
    let is_helmet = |module: &str| module.to_ascii_lowercase().ends_with("helmet");
    let plugin = call.arguments.first().filter(|_| call.method == "register");
    let options = if call.method == "Talisman" {
        call.keywords.clone()
    } else if plugin.is_some_and(|it| is_helmet(file.package(*it))) {
        file.options(call.arguments.get(1).copied())
    } else if is_helmet(call.package) || ["hsts", "secureHeaders"].contains(&call.method) {
        file.options(call.arguments.first().copied())
    } else {
        return Vec::new();
    };
    let mut issues = Vec::from_iter(hsts_age(file, &options));
    // It is common to switch the built-in one off, and set the header apart.
    let is_only_word =
        |phrases: &[&str]| phrases.iter().map(|it| file.count(it)).sum::<usize>() == 1;
    let is_off = |it: &NodeId| {
        file.flag(*it) == Some(false)
            || file.module.is_python && matches!(file.node(file.resolve(*it)), Node::Nothing)
    };
    if let Some(policy) = options.get("contentSecurityPolicy") {
        if is_off(&policy) && is_only_word(&["content-security-policy", "csp"]) {
            issues.push(Issue::csp_off(file.line(policy)));
        }
        let text = file.string(policy);
        issues.extend(text.iter().flat_map(|it| csp::judge_header(it, file.line(policy))));
    }
    let hsts = options.any(&["hsts", "strictTransportSecurity"]).filter(is_off);
    let hsts = hsts.filter(|_| is_only_word(&["strict-transport-security", "hsts"]));
    issues.extend(hsts.map(|it| Issue::hsts_off("HSTS is switched off", file.line(it))));
    issues
}
