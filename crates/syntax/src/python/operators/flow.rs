//! Changes which way the code goes, and the values that it hands on.

use ruff_python_ast::AnyNodeRef as K;

use super::{Change, replace, to_none};
use crate::python::tree::{Node, span_of};

pub fn condition(node: Node) -> Vec<Change> {
    let both = || [replace(node, "True"), replace(node, "False")].concat();
    match node.parent().kind() {
        K::StmtIf(it) if node.is(&it.test) => both(),
        K::ElifElseClause(it) if it.test.as_ref().is_some_and(|it| node.is(it)) => both(),
        K::ExprIf(it) if node.is(&it.test) => both(),
        K::Comprehension(it) if it.ifs.iter().any(|it| node.is(it)) => both(),
        K::MatchCase(it) if it.guard.as_ref().is_some_and(|it| node.is(it)) => both(),
        K::StmtWhile(it) if node.is(&it.test) => replace(node, "False"),
        K::MatchCase(it) if it.guard.is_none() && node.kind().is_statement() => {
            never_matching(node)
        }
        _ => Vec::new(),
    }
}

/// Given the first statement of a `case`, gives that case a guard that never holds.
fn never_matching(statement: Node) -> Vec<Change> {
    let case = statement.parent();
    if case.children().nth(1).is_none_or(|first| first.at != statement.at) {
        return Vec::new();
    }
    let header = case.tree.words(case.span().start, statement.span().start);
    let colon = header.last().map(span_of);
    colon.map(|span| (span, " if False:".to_owned())).into_iter().collect()
}

pub fn loop_control(node: Node) -> Vec<Change> {
    match node.kind() {
        K::StmtBreak(_) => replace(node, "continue"),
        K::StmtContinue(_) => replace(node, "break"),
        _ => Vec::new(),
    }
}

pub fn raise(node: Node) -> Vec<Change> {
    let raises = matches!(node.kind(), K::StmtRaise(_) | K::StmtAssert(_));
    if raises { replace(node, "pass") } else { Vec::new() }
}

pub fn delete(node: Node) -> Vec<Change> {
    match node.kind() {
        K::StmtDelete(it) if !it.targets.iter().all(|it| it.is_name_expr()) => {
            replace(node, "pass")
        }
        _ => Vec::new(),
    }
}

pub fn return_value(node: Node) -> Vec<Change> {
    let hands_on = matches!(node.parent().kind(), K::StmtReturn(_) | K::ExprYield(_));
    if hands_on { to_none(node) } else { Vec::new() }
}

pub fn assigned_value(node: Node) -> Vec<Change> {
    let is_value = match node.parent().kind() {
        K::StmtAssign(it) => node.is(&it.value),
        K::StmtAnnAssign(it) => it.value.as_ref().is_some_and(|it| node.is(it)),
        _ => false,
    };
    if is_value { other_value(node, "\"\"") } else { Vec::new() }
}

pub fn lambda(node: Node) -> Vec<Change> {
    match node.parent().kind() {
        K::ExprLambda(it) if node.is(&it.body) => other_value(node, "0"),
        _ => Vec::new(),
    }
}

fn other_value(value: Node, instead_of_none: &str) -> Vec<Change> {
    match value.kind() {
        K::ExprNoneLiteral(_) => replace(value, instead_of_none),
        _ => to_none(value),
    }
}
