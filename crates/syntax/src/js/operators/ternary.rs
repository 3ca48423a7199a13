//! TernaryCondition: fixes the test of `a ? b : c`, where ConditionalExpression does not.

use oxc_ast::AstKind as K;

use super::{Change, conditional};
use crate::js::tree::Node;

pub fn propose(node: Node) -> Vec<Change> {
    let is_test = matches!(node.parent().kind(), K::ConditionalExpression(it) if node.is(&it.test));
    let inner = conditional::ungrouped(node);
    if !is_test || conditional::is_boolean(inner) || inner.kind().is_literal() {
        return vec![];
    }
    vec![Change::expression(node, "true"), Change::expression(node, "false")]
}
