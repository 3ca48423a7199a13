//! AssignmentOperator: `a += b` becomes `a -= b`.

use oxc_ast::AstKind as K;

use super::Change;
use crate::js::tree::Node;

pub fn propose(node: Node) -> Vec<Change> {
    let K::AssignmentExpression(it) = node.kind() else { return vec![] };
    let new = match it.operator.as_str() {
        "&&=" => "||=",
        "||=" | "??=" => "&&=",
        _ if it.right.without_parentheses().is_string_literal() => return vec![],
        "+=" => "-=",
        "-=" => "+=",
        "*=" => "/=",
        "/=" | "%=" => "*=",
        "<<=" => ">>=",
        ">>=" => "<<=",
        "&=" => "|=",
        "|=" => "&=",
        _ => return vec![],
    };
    // The span of a target leaves out parentheses around it, as in `(a) += 1`.
    let mut left_end = node.child(0).unwrap_or(node).span().end;
    while node.tree.code_from(left_end).starts_with(')') {
        left_end = node.tree.token(left_end, ")").end;
    }
    vec![Change::tokens(node.tree, node.tree.token(left_end, it.operator.as_str()), new)]
}
