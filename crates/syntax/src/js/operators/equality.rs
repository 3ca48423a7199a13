//! EqualityOperator: negates a comparison, or moves its boundary.

use oxc_ast::AstKind as K;

use super::Change;
use crate::js::tree::Node;

pub fn propose(node: Node) -> Vec<Change> {
    let K::BinaryExpression(it) = node.kind() else { return vec![] };
    let old = it.operator.as_str();
    let others: &[&str] = match old {
        "<" => &["<=", ">="],
        "<=" => &["<", ">"],
        ">" => &[">=", "<="],
        ">=" => &[">", "<"],
        "==" => &["!="],
        "!=" => &["=="],
        "===" => &["!=="],
        "!==" => &["==="],
        _ => &[],
    };
    let change = |&new: &&str| match node.child(0) {
        // After a type, `<` would open its arguments.
        Some(left) if new == "<" && ends_in_type(left) => {
            let right = &node.tree.text
                [node.tree.token(left.span().end, old).end as usize..node.span().end as usize];
            Change::expression(node, &format!("({}) <{right}", left.text()))
        }
        _ => Change::infix(node, old, new),
    };
    others.iter().map(change).collect()
}

fn ends_in_type(node: Node) -> bool {
    matches!(node.kind(), K::TSAsExpression(_) | K::TSSatisfiesExpression(_))
}
