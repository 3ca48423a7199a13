//! ArithmeticOperator: `a + b` becomes `a - b`.

use oxc_ast::AstKind as K;
use oxc_ast::ast::Expression;

use super::Change;
use crate::js::tree::Node;

pub fn propose(node: Node) -> Vec<Change> {
    let K::BinaryExpression(it) = node.kind() else { return vec![] };
    let new = match it.operator.as_str() {
        "+" => "-",
        "-" => "+",
        "*" => "/",
        "/" | "%" => "*",
        _ => return vec![],
    };
    let nearest_left = match it.left.without_parentheses() {
        Expression::BinaryExpression(left) => &left.right,
        left => left,
    };
    let joins_text =
        [nearest_left, &it.right].iter().any(|it| it.without_parentheses().is_string_literal());
    if joins_text { vec![] } else { vec![Change::infix(node, it.operator.as_str(), new)] }
}
