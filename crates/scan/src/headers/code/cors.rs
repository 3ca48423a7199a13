//! CORS middleware that lets any site send credentials.

use std::sync::LazyLock;

use regex::Regex;

use incisor_syntax::outline::{Function, Node, NodeId};

use super::file::File;
use super::options::{Call, Options};
use crate::headers::issue::{Issue, Origin};
use crate::headers::values;

static ANY_ORIGIN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^\^?(\(?https?\??\)?:\\?/\\?/)?\(?\.[*+]\)?\$?$").unwrap());

/// `{origin, credentials: true}`, as cors, Fastify, Koa, Hono, Nest and Socket.IO take it.
pub fn in_options(file: &File, options: &Options) -> Option<Issue> {
    let origin = options.get("origin").filter(|_| file.is(options.get("credentials"), true))?;
    Some(Issue::credentials(admitted(file, origin)?, file.line(origin)))
}

fn admitted(file: &File, origin: NodeId) -> Option<Origin> {
    let value = file.resolve(origin);
    let is_open_pattern = |node| matches!(file.node(node), Node::Pattern { source, .. } if &**source == "." || ANY_ORIGIN.is_match(source));
    match file.node(value) {
        Node::Bool(true) => Some(Origin::Reflected),
        Node::Pattern { .. } => is_open_pattern(value).then_some(Origin::Reflected),
        Node::List(items) if items.iter().any(|it| is_open_pattern(it.value)) => {
            Some(Origin::Reflected)
        }
        Node::List(_) => file.text(value).split(' ').find_map(values::origin),
        Node::Function(id) => {
            accepts_all(file, file.module.function(*id)).then_some(Origin::Reflected)
        }
        _ => values::origin(&file.text(origin)),
    }
}

/// Whether a function's one act is to say yes.
fn accepts_all(file: &File, function: &Function) -> bool {
    let is_yes = |node| match file.node(node) {
        Node::Bool(true) => true,
        Node::Name(name) if function.parameters.first().is_some_and(|it| it.binding == *name) => {
            true
        }
        _ => file.text(node) == values::REQUEST_ORIGIN,
    };
    let mut act = function.body;
    loop {
        act = match file.node(act) {
            Node::Block(statements) if statements.len() == 1 => statements[0],
            Node::Return(value) => *value,
            Node::Call { arguments, .. } if let [error, answer] = &arguments[..] => {
                return matches!(file.node(error.value), Node::Nothing) && is_yes(answer.value);
            }
            Node::Call { .. } => return false,
            _ => return is_yes(act),
        };
    }
}

pub fn in_call(file: &File, call: &Call) -> Option<Issue> {
    let keywords = &call.keywords;
    // Python's middleware answers a wildcard with the caller's own origin.
    let reflected = |node| Issue::credentials(Origin::Reflected, file.line(node));
    if file.is(keywords.get("allow_credentials"), true) {
        let origins = keywords
            .members
            .iter()
            .filter(|(key, _)| key.starts_with("allow_origin") || key == "origins");
        return origins.map(|(_, value)| *value).find(|it| is_everyone(file, *it)).map(reflected);
    }
    if let Some(credentials) =
        keywords.get("supports_credentials").filter(|it| file.flag(*it) == Some(true))
    {
        let resources =
            file.options(keywords.get("resources").filter(|it| file.string(*it).is_none()));
        let rules: Vec<_> =
            resources.members.iter().map(|(_, rule)| file.options(Some(*rule))).collect();
        let origins: Vec<_> =
            rules.iter().chain([keywords]).filter_map(|it| it.get("origins")).collect();
        let is_hidden = keywords.is_open || resources.is_open || rules.iter().any(|it| it.is_open);
        let is_default = origins.is_empty() && !is_hidden && !file.source.contains("CORS_ORIGINS");
        let is_flask =
            matches!(call.method, "CORS" | "cross_origin" | "init_app") && call.arguments.len() < 2;
        let open = origins.into_iter().find(|it| is_everyone(file, *it));
        return open.or((is_default && is_flask).then_some(credentials)).map(reflected);
    }
    // Without an origin, JavaScript's middleware sends `*`.
    let is_cors =
        ["cors", "@koa/cors", "hono/cors"].contains(&call.package) || call.method == "enableCors";
    let options = file.options(call.arguments.first().copied().filter(|_| is_cors));
    let credentials = options.get("credentials").filter(|it| file.flag(*it) == Some(true))?;
    (!options.is_open && options.get("origin").is_none())
        .then(|| Issue::credentials(Origin::Wildcard, file.line(credentials)))
}

pub fn is_everyone(file: &File, origins: NodeId) -> bool {
    file.text(origins).split(' ').any(|it| it == "*" || ANY_ORIGIN.is_match(it))
}
