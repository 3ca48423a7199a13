//! Drops one operand of `and` or `or`.

use incisor_model::Span;
use ruff_python_ast::{AnyNodeRef as K, BoolOp, UnaryOp};

use super::{Change, change, replace};
use crate::python::tree::{Node, span_of};

pub fn propose(node: Node) -> Vec<Change> {
    let chain = node.parent();
    let K::ExprBoolOp(it) = chain.kind() else { return Vec::new() };
    let at = it.values.partition_point(|value| span_of(value).start < node.span().start);
    let next = chain.child(at + 1);
    // What follows would only raise for want of the name, unless it is another way to bind it.
    let is_needed = binds(node) && (it.op == BoolOp::And || next.is_some_and(|it| !binds(it)));
    if is_needed || has_a_like_mutant(node, it.op) {
        return Vec::new();
    }
    if next.is_some() || is_only_tested(chain) {
        // The same program as without the operand, by an edit that stays on the operand's line.
        return replace(node, if it.op == BoolOp::And { "True" } else { "False" });
    }
    let Some(left) = at.checked_sub(1).and_then(|at| chain.child(at)) else { return Vec::new() };
    let (left_end, end) = (left.outer_span().end, chain.span().end);
    let operator = node.tree.words(left_end, end).next().map_or(left_end, |it| span_of(it).start);
    let gap = &node.tree.text[left_end as usize..operator as usize];
    let is_beside = gap.trim_matches(' ').is_empty() || gap.trim_start().starts_with('\\');
    vec![change(node.tree, Span::new(if is_beside { left_end } else { operator }, end), "")]
}

fn binds(operand: Node) -> bool {
    operand.subtree(|_| true).any(|it| matches!(it.kind(), K::ExprNamed(_)))
}

/// A literal is spoiled as a fallback, and a group of the same kind loses its own operands.
fn has_a_like_mutant(operand: Node, operator: BoolOp) -> bool {
    match operand.kind() {
        K::ExprBooleanLiteral(_) | K::ExprNumberLiteral(_) | K::ExprList(_) | K::ExprSet(_) => true,
        K::ExprStringLiteral(_) | K::ExprBytesLiteral(_) | K::ExprFString(_) => true,
        K::ExprDict(it) => !it.items.is_empty(),
        K::ExprTuple(it) => !it.elts.is_empty(),
        K::ExprBoolOp(it) => it.op == operator,
        _ => false,
    }
}

/// Whether nothing uses more of its value than its truth.
fn is_only_tested(chain: Node) -> bool {
    let top = chain.lineage().find(|it| !matches!(it.parent().kind(), K::ExprBoolOp(_)));
    let top = top.unwrap_or(chain);
    match top.parent().kind() {
        K::StmtIf(_) | K::ElifElseClause(_) | K::StmtWhile(_) | K::MatchCase(_) => true,
        K::StmtExpr(_) => true,
        K::StmtAssert(it) => top.is(&it.test),
        K::ExprIf(it) => top.is(&it.test),
        K::Comprehension(it) => !top.is(&it.iter),
        K::ExprUnaryOp(it) => it.op == UnaryOp::Not,
        _ => false,
    }
}
