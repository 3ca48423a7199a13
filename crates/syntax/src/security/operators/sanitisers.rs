//! Sanitisers and escapes that give back their input.

use incisor_model::Span;

use super::{Finding, SANITISER};
use crate::Language;
use crate::common::tree::{Node, Shape};
use crate::security::concern::{Words, spelled_out};
use crate::security::splice::{Change, quote};

const ENCODING: (u16, &str) = (116, "neutralises hostile input");

fn finding(change: Change, subject: &str, (cwe, promise): (u16, &str)) -> Finding {
    Finding::new(SANITISER, change, cwe, format!("{subject} {promise}"))
}

pub fn identity(call: Node, input: Node) -> Option<Change> {
    if call.parent().is(Shape::Statement) {
        return Some(call.parent().skipped());
    }
    let is_spread = input.text().starts_with(['*', '.']);
    // A sanitiser in Rust borrows its input and owns its result.
    let owned = if call.is_in(Language::Rust) { ".to_owned()" } else { "" };
    let code = input.as_operand() + owned;
    // A bracket at the start of a statement could continue the line above.
    let leads =
        call.ancestors().any(|it| it.is(Shape::Statement) && it.span().start == call.core().start);
    let is_misread = is_spread || input.is(Shape::Pair) || (leads && code.starts_with(['(', '`']));
    (!is_misread).then(|| call.replaced(&code))
}

pub fn call(node: Node) -> Option<Finding> {
    let sanitiser = node.if_is(Shape::Call)?.sanitiser()?;
    let input =
        node.argument(0).or(node.receiver().filter(|it| !matches!(it.name(), "this" | "self")))?;
    let is_constant = input.is(Shape::Text) && !input.subtree().any(|it| it.is(Shape::Name));
    (!is_constant).then_some(finding(identity(node, input)?, &node.title(), sanitiser))
}

/// As in `names.map(escapeHtml)`.
pub fn callback(node: Node) -> Option<Finding> {
    node.taker()
        .filter(|it| it.label() == "map" && (node.is(Shape::Name) || node.is(Shape::Member)))?;
    let same = match node.tree.language {
        Language::Python => "lambda it: it",
        Language::Rust => "|it| it.to_owned()",
        _ => "(it) => it",
    };
    Some(finding(node.replaced(same), &node.title(), node.sanitiser()?))
}

/// One `replace` of those that a hand-written sanitiser consists of.
pub fn replacement(node: Node) -> Option<Finding> {
    let receiver = node.receiver().filter(|_| node.words().are("replace, replace all, sub"))?;
    let arguments: Vec<_> = node.arguments().collect();
    let (pattern, new, input) = match (node.label(), arguments.as_slice()) {
        ("sub", &[pattern, new, input, ..]) if receiver.name() == "re" => (pattern, new, input),
        ("sub", &[new, input, ..]) => (receiver, new, input),
        ("replace_all", &[input, new]) => (receiver, new, input),
        (_, &[pattern, new]) => (pattern, new, receiver),
        _ => return None,
    };
    let concern = || spelled_out(pattern).or_else(|| Words::within(pattern).sure());
    let sanitiser = (node.function().and_then(Node::sanitiser))
        .or_else(|| new.sanitiser())
        .or_else(|| new.content().filter(|it| is_entity(it)).map(|_| ENCODING))
        .or_else(|| concern().map(|it| (it.cwe, it.promise)))?;
    let change = if input == receiver {
        let rest = if node.is_in(Language::Rust) { ".to_owned()" } else { "" };
        (Span::new(receiver.span().end, node.core().end), rest.to_owned())
    } else {
        identity(node, input)?
    };
    Some(finding(change, &format!("replacing {}", pattern.quoted()), sanitiser))
}

fn is_entity(text: &str) -> bool {
    ["&lt;", "&gt;", "&amp;", "&quot;", "&apos;"].contains(&text)
        || (text.starts_with("&#") && text.ends_with(';'))
        || text.to_ascii_lowercase().starts_with(r"\\u00")
}

/// An entry of a table of escapes, such as `"<": "&lt;"`.
pub fn table_entry(node: Node) -> Option<Finding> {
    let value =
        node.if_is(Shape::Pair)?.child(0).filter(|it| it.content().is_some_and(is_entity))?;
    let key = node.tree.text[node.span().start as usize..value.span().start as usize].trim_end();
    let key = key.strip_suffix(':').filter(|it| it.starts_with(['"', '\'']))?.trim_end();
    Some(Finding::new(
        SANITISER,
        value.replaced(key),
        ENCODING.0,
        format!("{} is escaped", quote(key)),
    ))
}
