//! ObjectLiteral: empties an object.

use oxc_ast::AstKind as K;

use super::Change;
use crate::js::tree::Node;

pub fn propose(node: Node) -> Vec<Change> {
    match node.kind() {
        K::ObjectExpression(it) if !it.properties.is_empty() => {
            vec![Change::expression(node, "{}")]
        }
        _ => vec![],
    }
}
