//! ConditionalExpression: fixes a condition to `true` or `false`, and empties a `case`.

use std::iter::successors;

use oxc_ast::AstKind as K;
use oxc_ast::ast::ForStatement;

use super::Change;
use crate::js::tree::{Node, span_of};

pub fn propose(node: Node) -> Vec<Change> {
    match node.kind() {
        K::ForStatement(it) if it.test.is_none() => vec![end_endless_loop(node, it)],
        K::SwitchCase(it) if !it.consequent.is_empty() => {
            let label = &node.tree.text[node.span().start as usize..node.case_label_end() as usize];
            vec![Change { span: node.span(), replacement: label.to_owned() }]
        }
        K::ParenthesizedExpression(_) => vec![],
        _ => constants(node).iter().map(|constant| Change::expression(node, constant)).collect(),
    }
}

fn constants(node: Node) -> &'static [&'static str] {
    let outer = node.lineage().find(|it| !is_group(it.parent())).unwrap_or(node);
    match outer.parent().kind() {
        K::WhileStatement(it) if outer.is(&it.test) => &["false"],
        K::DoWhileStatement(it) if outer.is(&it.test) => &["false"],
        K::ForStatement(it) if it.test.as_ref().is_some_and(|test| outer.is(test)) => &["false"],
        K::IfStatement(it) if outer.is(&it.test) => &["true", "false"],
        _ if !is_boolean(node) => &[],
        // The other constant decides the whole condition, which has that mutant already.
        K::LogicalExpression(it) if it.operator.is_or() => &["false"],
        K::LogicalExpression(it) if it.operator.is_and() => &["true"],
        _ => &["true", "false"],
    }
}

/// Whether it gets constants wherever it stands.
pub fn is_boolean(node: Node) -> bool {
    match node.kind() {
        K::BinaryExpression(it) => it.operator.is_equality() || it.operator.is_compare(),
        K::LogicalExpression(it) => !it.operator.is_coalesce(),
        _ => false,
    }
}

fn is_group(node: Node) -> bool {
    matches!(node.kind(), K::ParenthesizedExpression(_))
}

pub fn ungrouped(node: Node) -> Node {
    successors(Some(node), |&it| it.child(0).filter(|_| is_group(it))).last().unwrap_or(node)
}

fn end_endless_loop(node: Node, it: &ForStatement) -> Change {
    let tree = node.tree;
    let init_end = match &it.init {
        Some(init) => span_of(init).end,
        None => tree.token(tree.token(it.span.start, "for").end, "(").end,
    };
    Change { span: tree.token(init_end, ";"), replacement: "; false".into() }
}
