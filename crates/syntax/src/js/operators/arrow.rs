//! ArrowFunction: `(a) => a.b` becomes `(a) => undefined`.

use oxc_ast::AstKind as K;

use super::Change;
use crate::js::tree::Node;

pub fn propose(node: Node) -> Vec<Change> {
    let K::ArrowFunctionExpression(_) = node.kind() else { return vec![] };
    let body = node.children().next_back().filter(|body| body.precedence().is_some());
    let body = body.filter(|body| body.unwrapped().text() != "undefined");
    body.map(|body| Change::expression(body, "undefined")).into_iter().collect()
}
