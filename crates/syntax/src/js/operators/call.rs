//! CallExpression: removes a call that is made for its effect.

use oxc_ast::AstKind as K;
use oxc_ast::ast::UnaryOperator;

use super::Change;
use crate::js::tree::Node;

pub fn propose(node: Node) -> Vec<Change> {
    if matches!(node.kind(), K::ExpressionStatement(_)) && node.child(0).is_some_and(is_call) {
        // An empty statement keeps an `if` its body, and the lines around it apart.
        vec![Change { span: node.span(), replacement: ";".into() }]
    } else {
        vec![]
    }
}

fn is_call(node: Node) -> bool {
    let node = node.unwrapped();
    match node.kind() {
        K::CallExpression(it) => !it.callee.is_super() && !it.callee.is_specific_id("require"),
        K::UnaryExpression(it) if it.operator != UnaryOperator::Void => false,
        K::UnaryExpression(_) | K::AwaitExpression(_) | K::ChainExpression(_) => {
            node.child(0).is_some_and(is_call)
        }
        _ => false,
    }
}
