//! EventHandler: in a template, replaces what an event is bound to with a function that does nothing.

use oxc_ast::AstKind as K;

use super::Change;
use crate::js::template;
use crate::js::tree::Node;

pub const IDLE: &str = "() => {}";

pub fn propose(node: Node) -> Vec<Change> {
    // A function, `count++` and `open = !open` have mutants that say the same.
    let acts = || match node.unwrapped().kind() {
        K::CallExpression(_) | K::ChainExpression(_) => true,
        K::AssignmentExpression(it) => {
            it.operator.is_assign()
                && node
                    .unwrapped()
                    .child(1)
                    .is_some_and(|it| super::boolean::propose(it).is_empty())
        }
        _ => node.path().is_some_and(|path| path != "undefined"),
    };
    if template::whole(node.tree) == Some(node) && acts() {
        vec![Change { span: node.span(), replacement: IDLE.into() }]
    } else {
        vec![]
    }
}
