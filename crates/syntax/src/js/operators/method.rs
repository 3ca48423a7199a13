//! MethodExpression: calls the opposite of a well-known method, or leaves the call out.

use incisor_model::Span;
use oxc_ast::AstKind as K;

use super::Change;
use crate::js::tree::{Node, span_of};

const REMOVED: [&str; 8] =
    ["charAt", "filter", "reverse", "slice", "sort", "substr", "substring", "trim"];

/// Each is replaced by its partner. `setTime` has two, and takes the first.
const PARTNERS: [(&str, &str); 14] = [
    ("endsWith", "startsWith"),
    ("every", "some"),
    ("min", "max"),
    ("setDate", "setTime"),
    ("setFullYear", "setMonth"),
    ("setHours", "setMinutes"),
    ("setSeconds", "setMilliseconds"),
    ("setUTCDate", "setTime"),
    ("setUTCFullYear", "setUTCMonth"),
    ("setUTCHours", "setUTCMinutes"),
    ("setUTCSeconds", "setUTCMilliseconds"),
    ("toLocaleLowerCase", "toLocaleUpperCase"),
    ("toLowerCase", "toUpperCase"),
    ("trimEnd", "trimStart"),
];

pub fn propose(node: Node) -> Vec<Change> {
    let (K::CallExpression(_), Some(K::StaticMemberExpression(member))) =
        (node.kind(), node.head().map(Node::kind))
    else {
        return vec![];
    };
    let name = member.property.name.as_str();
    if REMOVED.contains(&name) && !member.object.is_super() {
        let dot = node.tree.token_from(span_of(&member.object).end);
        return vec![remove(node, dot, member.optional)];
    }
    let partner = PARTNERS.iter().find_map(|&(one, other)| {
        (name == one).then_some(other).or((name == other).then_some(one))
    });
    let rename = |new| Change::tokens(node.tree, span_of(&member.property), new);
    partner.map(rename).into_iter().collect()
}

fn remove(call: Node, dot: u32, optional: bool) -> Change {
    let (tree, next) = (call.tree, call.parent());
    let is_continued = next.head() == Some(call)
        && !next.is_optional()
        && !matches!(next.kind(), K::TSNonNullExpression(_));
    if !(optional && is_continued) {
        return Change::tokens(tree, Span::new(dot, call.span().end), "");
    }
    // The rest of the chain keeps the guard: `a?.trim().length` becomes `a?.length`.
    let link = tree.token_from(call.span().end);
    let end = if tree.code_from(link).starts_with('.') { link + 1 } else { link };
    Change::tokens(tree, Span::new(dot, end), "?.")
}
