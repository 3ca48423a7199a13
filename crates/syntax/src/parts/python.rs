//! The parts of a Python file.

use incisor_model::{Body, Parts, Span, TestText};
use ruff_python_ast::{Expr, Stmt, StmtFunctionDef};

use super::{ends_of_group, mentions};
use crate::ParseError;
use crate::python::tree::{parse, span_of};

pub(super) fn parts(text: &str, is_of_tests: bool) -> Result<Parts, ParseError> {
    let (parsed, mut parts) = (parse(text)?, Parts::default());
    if is_of_tests {
        find_tests(&parsed.syntax().body, text, &mut parts.tests);
        parts.mentions = mentions(text, &["class", "def"], has_test_in_it);
    } else {
        find_bodies(&parsed.syntax().body, text, &mut parts.bodies);
    }
    Ok(parts)
}

fn has_test_in_it(name: &str) -> bool {
    name.contains("test") || name.contains("Test")
}

/// Returns whether the statements are all tests, or classes of nothing else.
fn find_tests(statements: &[Stmt], text: &str, found: &mut Vec<TestText>) -> bool {
    let mut is_test = |statement: &Stmt| match statement {
        Stmt::FunctionDef(it) if it.name.starts_with("test") && !is_fixture(it, text) => {
            found.push(TestText { span: span_of(it), title: Some(it.name.to_string()) });
            true
        }
        Stmt::ClassDef(it) => {
            let members = without_docstring(&it.body);
            let is_pure = find_tests(members, text, found) && has_test_in_it(&it.name);
            let members = extent(members).filter(|_| is_pure);
            members
                .map(|members| found.extend(ends_of_group(span_of(it), members, &it.name)))
                .is_some()
        }
        _ => false,
    };
    statements.iter().filter(|it| !is_test(it)).count() == 0
}

fn is_fixture(function: &StmtFunctionDef, text: &str) -> bool {
    let decorators = function.decorator_list.iter().map(|it| &text[span_of(it).range()]);
    decorators.flat_map(|it| it.split('(').next()).any(|it| it.trim_end().ends_with("fixture"))
}

fn find_bodies(statements: &[Stmt], text: &str, found: &mut Vec<Body>) {
    for statement in statements {
        match statement {
            Stmt::ClassDef(it) => find_bodies(&it.body, text, found),
            Stmt::FunctionDef(it) => {
                let body = without_docstring(&it.body);
                // Whether it has a `yield` decides what a call does, before any of it has run.
                let span = extent(body).filter(|it| !text[it.range()].contains("yield"));
                found.extend(span.map(|span| Body { span, openings: openings(body) }));
            }
            _ => {}
        }
    }
}

fn openings(body: &[Stmt]) -> Vec<Span> {
    let Some(first) = body.first() else { return Vec::new() };
    let value = match first {
        Stmt::Try(it) => return openings(&it.body),
        Stmt::AnnAssign(it) => it.value.as_deref(),
        Stmt::Assign(it) => Some(&*it.value),
        Stmt::Expr(it) => Some(&*it.value),
        Stmt::If(it) => Some(&*it.test),
        Stmt::Return(it) => it.value.as_deref(),
        Stmt::While(it) => Some(&*it.test),
        _ => None,
    };
    [span_of(first)].into_iter().chain(value.map(span_of)).collect()
}

fn without_docstring(body: &[Stmt]) -> &[Stmt] {
    match body {
        [Stmt::Expr(first), rest @ ..] if matches!(*first.value, Expr::StringLiteral(_)) => rest,
        _ => body,
    }
}

fn extent(statements: &[Stmt]) -> Option<Span> {
    Some(Span::new(span_of(statements.first()?).start, span_of(statements.last()?).end))
}
