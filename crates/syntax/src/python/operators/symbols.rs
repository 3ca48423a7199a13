//! Swaps one operator for another.

use incisor_model::Span;
use ruff_python_ast::token::TokenKind;
use ruff_python_ast::{AnyNodeRef as K, BoolOp, CmpOp, Operator, UnaryOp};

use super::{Change, change};
use crate::python::tree::{Node, span_of};

/// The operator that follows each operand but the last. `not in` and `is not` are two tokens.
fn infixes(node: Node) -> impl Iterator<Item = Span> {
    node.children().zip(node.children().skip(1)).filter_map(move |(left, right)| {
        let between = node.tree.words(left.span().end, right.span().start);
        let symbols = between.filter(|it| !matches!(it.kind(), TokenKind::Lpar | TokenKind::Rpar));
        symbols.map(span_of).reduce(|first, last| Span::new(first.start, last.end))
    })
}

fn swap(node: Node, symbol: &str) -> Vec<Change> {
    infixes(node).map(|span| change(node.tree, span, symbol)).collect()
}

fn counterpart(operator: Operator) -> &'static str {
    match operator {
        Operator::Add => "-",
        Operator::Sub => "+",
        Operator::Mult | Operator::FloorDiv => "/",
        Operator::Div | Operator::Mod | Operator::Pow | Operator::MatMult => "*",
        Operator::LShift => ">>",
        Operator::RShift => "<<",
        Operator::BitAnd => "|",
        Operator::BitOr | Operator::BitXor => "&",
    }
}

pub fn arithmetic(node: Node) -> Vec<Change> {
    let K::ExprBinOp(it) = node.kind() else { return Vec::new() };
    // Text has no other arithmetic, so such a mutant could only raise.
    let is_text = |it: Node| {
        matches!(it.kind(), K::ExprStringLiteral(_) | K::ExprBytesLiteral(_) | K::ExprFString(_))
    };
    if node.children().any(is_text) { Vec::new() } else { swap(node, counterpart(it.op)) }
}

pub fn assignment(node: Node) -> Vec<Change> {
    let K::StmtAugAssign(it) = node.kind() else { return Vec::new() };
    [swap(node, &format!("{}=", counterpart(it.op))), swap(node, "=")].concat()
}

pub fn comparison(node: Node) -> Vec<Change> {
    let K::ExprCompare(it) = node.kind() else { return Vec::new() };
    let others = |operator| -> &[&str] {
        match operator {
            CmpOp::Eq => &["!="],
            CmpOp::NotEq => &["=="],
            CmpOp::Lt => &["<=", ">="],
            CmpOp::LtE => &["<", ">"],
            CmpOp::Gt => &[">=", "<="],
            CmpOp::GtE => &[">", "<"],
            CmpOp::Is => &["is not"],
            CmpOp::IsNot => &["is"],
            CmpOp::In => &["not in"],
            CmpOp::NotIn => &["in"],
        }
    };
    let changes =
        |(span, &operator)| others(operator).iter().map(move |new| change(node.tree, span, new));
    infixes(node).zip(&it.ops).flat_map(changes).collect()
}

pub fn logical(node: Node) -> Vec<Change> {
    let K::ExprBoolOp(it) = node.kind() else { return Vec::new() };
    swap(node, if it.op == BoolOp::And { "or" } else { "and" })
}

pub fn unary(node: Node) -> Vec<Change> {
    let K::ExprUnaryOp(it) = node.kind() else { return Vec::new() };
    let sign = Span::new(node.span().start, node.span().start + 1);
    match it.op {
        UnaryOp::USub => vec![(sign, "+".into())],
        UnaryOp::UAdd => vec![(sign, "-".into())],
        UnaryOp::Invert => without_prefix(node),
        UnaryOp::Not => Vec::new(),
    }
}

pub fn without_prefix(node: Node) -> Vec<Change> {
    let keep = |operand: Node| {
        let code = &node.tree.text[operand.outer_span().range()];
        // In an f-string, two braces would be read as one.
        let gap = if code.starts_with('{') && node.is_in_interpolation() { " " } else { "" };
        change(node.tree, node.span(), &format!("{gap}{code}"))
    };
    node.children().map(keep).collect()
}
