//! CSP and HSTS as the options of middleware: helmet, SvelteKit, nuxt-security, Talisman, django-csp.

use incisor_syntax::words;

use super::program::{Call, Node, Options, Program, line};
use crate::headers::csp::{self, Directive};
use crate::headers::issue::Issue;

const KEYWORDS: [&str; 3] = ["unsafe-inline", "unsafe-eval", "strict-dynamic"];

pub fn in_options<'r>(program: &Program<'r>, node: &Node<'r>, options: &Options<'r>) -> Vec<Issue> {
    let mut issues = Vec::new();
    if let Some(hsts) = options.any(&["hsts", "strictTransportSecurity"]) {
        issues.extend(hsts_age(program, &program.options(Some(hsts))));
    }
    if let Some(policy) = options.any(&["contentSecurityPolicy", "csp"]) {
        issues.extend(
            program
                .string(policy)
                .iter()
                .flat_map(|it| csp::judge_header(it, line(policy)))
                .filter(|_| options.get("sandbox").is_none()),
        );
    }
    if options.any(&["scriptSrc", "scriptSrcElem", "defaultSrc"]).is_some()
        && is_enforced(program, node)
    {
        let members = options.members.iter().map(|it| (it.key.as_str(), &it.value));
        let mut policy = directives(program, members);
        // helmet adds a script-src of its own, unless it is told not to.
        let has_defaults =
            program.source.contains("helmet") && !program.source.contains("useDefaults: false");
        policy.retain(|it| it.name != "default-src" || !(has_defaults || options.is_open));
        issues.extend(csp::judge(&policy));
    }
    issues
}

pub fn directives<'a, 'r: 'a>(
    program: &Program<'r>,
    members: impl Iterator<Item = (&'a str, &'a Node<'r>)>,
) -> Vec<Directive> {
    // Talisman and django-csp add the nonce themselves.
    let adds_nonce = program.source.to_ascii_lowercase().contains("nonce_in");
    let directive = |(name, value): (&str, &Node<'r>)| {
        let mut directive =
            Directive::new(&words(name).join("-"), &program.text(value), line(value));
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
fn is_enforced<'r>(program: &Program<'r>, policy: &Node<'r>) -> bool {
    !policy.ancestors().any(|outer| {
        let name = ["key", "left", "name"].iter().find_map(|field| outer.field(field));
        let options = program.literal_options(&outer).unwrap_or_default();
        name.is_some_and(|name| words(&name.text()).join("-").contains("report-only"))
            || program.is(options.get("reportOnly"), true)
    })
}

fn hsts_age<'r>(program: &Program<'r>, options: &Options<'r>) -> Option<Issue> {
    let age = options.any(&["maxAge", "strict_transport_security_max_age"])?;
    Issue::hsts_age(program.number(age)?, line(age))
}

pub fn in_call<'r>(program: &Program<'r>, call: &Call<'r>) -> Vec<Issue> {
    let is_helmet = |module: &str| module.to_ascii_lowercase().ends_with("helmet");
    let plugin = call.arguments.first().filter(|_| call.method == "register");
    let options = if call.method == "Talisman" {
        call.keywords.clone()
    } else if plugin.is_some_and(|it| is_helmet(&program.module(it))) {
        program.options(call.arguments.get(1))
    } else if is_helmet(&call.module) || ["hsts", "secureHeaders"].contains(&&*call.method) {
        program.options(call.arguments.first())
    } else {
        return Vec::new();
    };
    let mut issues = Vec::from_iter(hsts_age(program, &options));
    // It is common to switch the built-in one off, and set the header apart.
    let is_only_word =
        |phrases: &[&str]| phrases.iter().map(|it| program.count(it)).sum::<usize>() == 1;
    let is_off =
        |it: &&Node<'r>| program.flag(it) == Some(false) || program.resolve(it).kind() == "none";
    if let Some(policy) = options.get("contentSecurityPolicy") {
        if is_off(&policy) && is_only_word(&["content-security-policy", "csp"]) {
            issues.push(Issue::csp_off(line(policy)));
        }
        let text = program.string(policy);
        issues.extend(text.iter().flat_map(|it| csp::judge_header(it, line(policy))));
    }
    let hsts = options.any(&["hsts", "strictTransportSecurity"]).filter(is_off);
    let hsts = hsts.filter(|_| is_only_word(&["strict-transport-security", "hsts"]));
    issues.extend(hsts.map(|it| Issue::hsts_off("HSTS is switched off", line(it))));
    issues
}
