//! Drops one operand of `and` or `or`.

use incisor_model::Span;
use ruff_python_ast::{AnyNodeRef as K, BoolOp};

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
    if next.is_some() || chain.is_only_tested() {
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
