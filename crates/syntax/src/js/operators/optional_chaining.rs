//! OptionalChaining: `a?.b` becomes `a.b`.

use oxc_ast::AstKind as K;

use super::Change;
use crate::js::tree::Node;

pub fn propose(node: Node) -> Vec<Change> {
    let Some(head) = node.head().filter(|_| node.is_optional()) else { return vec![] };
    let new = match (node.kind(), head.kind()) {
        (K::CallExpression(_) | K::ComputedMemberExpression(_), _) => "",
        // Straight after a number, the dot would be its decimal point.
        (_, K::NumericLiteral(_)) => " .",
        _ => ".",
    };
    // Type arguments may stand on either side of the `?.` of a call.
    let before = node.children().find(|it| node.tree.code_from(it.span().end).starts_with("?."));
    let span = node.tree.token(before.unwrap_or(head).span().end, "?.");
    vec![Change::tokens(node.tree, span, new)]
}
