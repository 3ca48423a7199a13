//! UnaryOperator: swaps the signs `+` and `-`, and drops a `~`.

use oxc_ast::AstKind as K;

use super::Change;
use crate::js::tree::Node;

pub fn propose(node: Node) -> Vec<Change> {
    let (K::UnaryExpression(it), Some(operand)) = (node.kind(), node.child(0)) else {
        return vec![];
    };
    let sign = |new| Change::tokens(node.tree, node.tree.token(it.span.start, new), new);
    match it.operator.as_str() {
        "+" => vec![sign("-")],
        "-" => vec![sign("+")],
        "~" => vec![Change::expression(node, operand.text())],
        _ => vec![],
    }
}
