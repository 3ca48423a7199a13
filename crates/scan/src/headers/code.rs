//! Settings that JavaScript, TypeScript and Python spell out in code.

mod cookies;
mod cors;
mod file;
mod options;
mod policies;
mod settings;
mod stage;
mod text;

use std::sync::LazyLock;

use incisor_syntax::outline::{Module, Node, NodeId};
use regex::Regex;

use super::issue::Issue;
use super::values::{self, Header, Name};
use crate::Sources;
use crate::located::Lines;
use file::File;
use options::{Call, Options};

/// A JSX tag's attributes, which the outline does not keep.
static META: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?i-u)httpEquiv=\{?["']content-security-policy["']"#).unwrap());
static CONTENT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"\scontent=(?:"([^"]*)"|\{\s*)"#).unwrap());

pub fn issues(sources: &Sources, path: &str, text: &str) -> Result<Vec<Issue>, String> {
    let module = Module::parse(path, text).map_err(|error| {
        let line = Lines::new(text).at(error.offset as usize);
        format!("{path}:{line}: does not parse: {}", error.message)
    })?;
    let file = &File::new(&module, text);
    let mut issues = Vec::new();
    let mut headers: Vec<_> =
        META.find_iter(text).filter_map(|it| header_in_tag(file, it.start())).collect();
    for node in file.nodes() {
        let mut found = Vec::new();
        let mut set = Vec::new();
        if let Some(call) = file.call(node) {
            found.extend(cookies::in_call(file, &call));
            found.extend(cors::in_call(file, &call));
            found.extend(policies::in_call(file, &call));
            set.extend(header_in_call(file, &call));
        } else if let Some(options) = file.literal_options(node) {
            found.extend(cors::in_options(file, &options));
            found.extend(cookies::in_options(file, &options));
            found.extend(policies::in_options(file, node, &options));
            set.extend(headers_in_options(file, node, &options));
        } else {
            set.extend(header_in_pair(file, node));
        }
        if !(found.is_empty() && set.is_empty()) && file.reaches_production(node) {
            issues.append(&mut found);
            headers.append(&mut set);
        }
    }
    issues.extend(values::judge(&headers));
    if module.is_python {
        issues.extend(settings::issues(file, sources, path));
    }
    Ok(issues)
}

/// `response` is a node that the headers of one response share.
fn header(file: &File, name: &str, value: NodeId, response: NodeId) -> Option<Header> {
    let name = Name::parse(name)?;
    // A list is that many headers. Policies apply together; of other headers, the first is judged.
    let items = file.items(file.resolve(value)).unwrap_or(vec![value]);
    let mut values: Vec<_> = items.into_iter().map(|item| file.text(item)).collect();
    values.truncate(if name == Name::Csp { values.len() } else { 1 });
    Some(Header {
        name,
        value: values.join(","),
        line: file.line(value),
        response: response as usize,
    })
}

/// `setHeader(name, value)` under any name that is not a test or a removal.
fn header_in_call(file: &File, call: &Call) -> Option<Header> {
    // h3 takes the event first.
    let [.., name, value] = call.arguments[..] else { return None };
    let method = call.method.to_ascii_lowercase();
    let sets = ["set", "add", "append", "put", "insert", "header", "send_header", "with"];
    if !sets.iter().any(|start| method.starts_with(start)) {
        return None;
    }
    header(file, &file.string(name)?, value, file.function_around(call.node).end)
}

/// `{name: value}`, or one of a list of `{key: name, value}`.
fn headers_in_options(file: &File, node: NodeId, options: &Options) -> Vec<Header> {
    let keyed = options.members.iter().filter_map(|(key, value)| header(file, key, *value, node));
    let listed = || {
        let name = file.string(options.any(&["key", "name", "httpEquiv"])?)?;
        header(file, &name, options.any(&["value", "content"])?, file.parent(node)?)
    };
    keyed.chain(listed()).collect()
}

/// `headers[name] = value`, or one of a list of `(name, value)`.
fn header_in_pair(file: &File, node: NodeId) -> Option<Header> {
    match file.node(node) {
        Node::Store { target, value } => {
            let name = file.subscript(*target).filter(|name| Name::parse(name).is_some())?;
            header(file, &name, *value, file.function_around(node).end)
        }
        Node::List(pair) if let [name, value] = &pair[..] => {
            let list = file.parent(node).filter(|it| matches!(file.node(*it), Node::List(_)))?;
            header(file, &file.string(name.value)?, value.value, list)
        }
        _ => None,
    }
}

/// `<meta httpEquiv="Content-Security-Policy" content={policy} />`, around this offset.
fn header_in_tag(file: &File, offset: usize) -> Option<Header> {
    let span = |node| file.module.span(node).map(|span| span.range()).unwrap_or_default();
    let element = file.nodes().find(|node| span(*node).contains(&offset))?;
    let (start, end) =
        (file.source[..offset].rfind('<')?, offset + file.source[offset..].find("/>")?);
    let content =
        CONTENT.captures(&file.source[start..end]).filter(|_| file.reaches_production(element))?;
    let Some(text) = content.get(1) else {
        let value =
            file.nodes().rfind(|node| span(*node).start == start + content.get_match().end())?;
        return header(file, "Content-Security-Policy", value, element);
    };
    let (value, line) = (text.as_str().into(), file.line_at(start + text.start()));
    Some(Header { name: Name::Csp, value, line, response: element as usize })
}
