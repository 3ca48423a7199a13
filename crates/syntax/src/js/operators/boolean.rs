//! BooleanLiteral: swaps `true` and `false`, and drops a `!`.

use oxc_ast::AstKind as K;

use super::Change;
use crate::js::tree::Node;

pub fn propose(node: Node) -> Vec<Change> {
    let new = match (node.kind(), node.child(0)) {
        (K::BooleanLiteral(it), _) if it.value => "false",
        (K::BooleanLiteral(_), _) => "true",
        (K::UnaryExpression(it), Some(operand)) if it.operator.is_not() => operand.text(),
        _ => return vec![],
    };
    vec![Change::expression(node, new)]
}
