//! UpdateOperator: swaps `++` and `--`.

use incisor_model::Span;
use oxc_ast::AstKind as K;

use super::Change;
use crate::js::tree::Node;

pub fn propose(node: Node) -> Vec<Change> {
    let K::UpdateExpression(it) = node.kind() else { return vec![] };
    let start = if it.prefix { it.span.start } else { it.span.end - 2 };
    let new = if it.operator.as_str() == "++" { "--" } else { "++" };
    vec![Change::tokens(node.tree, Span::new(start, start + 2), new)]
}
