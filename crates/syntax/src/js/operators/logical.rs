//! LogicalOperator: swaps `&&` and `||`, and turns `??` into `&&`.

use oxc_ast::AstKind as K;
use oxc_ast::ast::LogicalOperator;
use oxc_syntax::precedence::GetPrecedence;

use super::Change;
use crate::js::tree::Node;

pub fn propose(node: Node) -> Vec<Change> {
    let (K::LogicalExpression(it), Some(left)) = (node.kind(), node.child(0)) else {
        return vec![];
    };
    let new = if it.operator.is_and() { LogicalOperator::Or } else { LogicalOperator::And };
    let swap = Change::infix(node, it.operator.as_str(), new.as_str());
    let group_left = left.precedence().is_some_and(|left| left < new.precedence());
    let group_all = !node.has_room_for(new.precedence());
    if !group_left && !group_all {
        return vec![swap];
    }
    let text = node.tree.text;
    let gap = &text[left.span().end as usize..swap.span.start as usize];
    let right = &text[swap.span.end as usize..node.span().end as usize];
    let code = [&grouped(left.text(), group_left), gap, new.as_str(), right].concat();
    vec![Change::expression(node, &grouped(&code, group_all))]
}

fn grouped(code: &str, needed: bool) -> String {
    if needed { format!("({code})") } else { code.to_owned() }
}
