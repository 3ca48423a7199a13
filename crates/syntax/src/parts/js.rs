//! The parts of a JavaScript or TypeScript file.

use incisor_model::{Body, Parts, Span, TestText};
use oxc_allocator::Allocator;
use oxc_ast::AstKind;
use oxc_ast::ast::{Argument, CallExpression, Expression, FunctionBody, Statement};

use super::ends_of_group;
use crate::ParseError;
use crate::js::tree::span_of;
use crate::js::{Script, parse};

const TESTS: [&str; 3] = ["it", "specify", "test"];
const GROUPS: [&str; 3] = ["context", "describe", "suite"];
/// Properties of `it` that still declare one test, with the title as it is written.
const MODIFIERS: [&str; 7] =
    ["concurrent", "failing", "fails", "only", "sequential", "skip", "todo"];

pub(super) fn parts(path: &str, text: &str, is_of_tests: bool) -> Result<Parts, ParseError> {
    let allocator = Allocator::default();
    let tree = parse::script(&allocator, Script::of_file(path, text))?;
    let mut parts = Parts::default();
    if is_of_tests {
        find_tests(&tree.program.body, &mut parts.tests);
        return Ok(parts);
    }
    let mut pending = vec![tree.root()];
    while let Some(node) = pending.pop() {
        let span = match node.kind() {
            AstKind::Function(it) => it.body.as_deref().map(span_of),
            AstKind::ArrowFunctionExpression(it) => Some(span_of(&it.body)),
            _ => None,
        };
        match span {
            Some(span) => parts.bodies.push(Body { span, openings: vec![span] }),
            None => pending.extend(node.children()),
        }
    }
    Ok(parts)
}

/// Returns whether the statements are all tests, or groups of nothing else.
fn find_tests(statements: &[Statement], found: &mut Vec<TestText>) -> bool {
    statements.iter().filter(|it| find_in(it, found).is_none()).count() == 0
}

fn find_in(statement: &Statement, found: &mut Vec<TestText>) -> Option<()> {
    let Statement::ExpressionStatement(it) = statement else { return None };
    let Expression::CallExpression(call) = &it.expression else { return None };
    let (name, is_table) = declarer(&call.callee)?;
    let (span, title) = (span_of(statement), title(call).filter(|_| !is_table));
    let body = call.arguments.iter().find_map(|it| match it {
        Argument::ArrowFunctionExpression(it) => Some(it.get_function_body()),
        Argument::FunctionExpression(it) => Some(it.body.as_deref()),
        _ => None,
    })?;
    if TESTS.contains(&name) {
        found.push(TestText { span, title });
        return Some(());
    }
    let FunctionBody { statements, .. } = body.filter(|_| GROUPS.contains(&name))?;
    let title = title.filter({
        let is_pure = find_tests(statements, found);
        move |_| is_pure
    })?;
    let members = Span::new(span_of(statements.first()?).start, span_of(statements.last()?).end);
    found.extend(ends_of_group(span, members, &title));
    Some(())
}

/// The name that a call such as `it.skip.each(rows)(...)` starts with, and whether it has a table.
fn declarer<'a>(callee: &'a Expression) -> Option<(&'a str, bool)> {
    let table = |maker: &'a Expression| match maker {
        Expression::StaticMemberExpression(it) if ["each", "for"].contains(&&*it.property.name) => {
            Some((declarer(&it.object)?.0, true))
        }
        _ => None,
    };
    match callee {
        Expression::Identifier(it) => Some((&it.name, false)),
        Expression::StaticMemberExpression(it) if MODIFIERS.contains(&&*it.property.name) => {
            declarer(&it.object)
        }
        Expression::CallExpression(it) => table(&it.callee),
        Expression::TaggedTemplateExpression(it) => table(&it.tag),
        _ => None,
    }
}

fn title(call: &CallExpression) -> Option<String> {
    match call.arguments.first()? {
        Argument::StringLiteral(it) => Some(it.value.to_string()),
        Argument::TemplateLiteral(it) => it.single_quasi().map(|it| it.to_string()),
        _ => None,
    }
}
