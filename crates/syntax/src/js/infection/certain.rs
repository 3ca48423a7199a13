//! Mutants that act differently whenever they are reached.

use incisor_model::Act;
use oxc_ast::AstKind as K;

use super::contrast::is_unused;
use super::tap::is_pattern_source;
use crate::js::parse;
use crate::js::placers::{Form, Placement};
use crate::js::tree::Node;

pub fn act(placement: &Placement) -> Option<Act> {
    let Placement { form, host, span, edited } = placement;
    match form {
        Form::Expression => parse::expression(host.tree, edited, |new| of_expression(*host, new))?,
        Form::Property => None,
        Form::EarlyReturn | Form::Statements => {
            let is_removed = edited.trim_matches(|it: char| "{;} \n".contains(it)).is_empty();
            let removed: Vec<Node> = match host.span() == *span && !host.is_statement_list() {
                true => vec![*host],
                false => host.children().filter(|it| span.contains(it.span())).collect(),
            };
            (is_removed && have_an_effect(&removed)).then_some(Act::Skips)
        }
    }
}

fn of_expression(old: Node, new: Node) -> Option<Act> {
    let is_spelled_out = |it: Node| !matches!(it.kind(), K::SpreadElement(_));
    let differs = match (old.kind(), new.kind()) {
        (K::StringLiteral(_), K::StringLiteral(_)) => !is_pattern_source(old),
        (K::BooleanLiteral(_), K::BooleanLiteral(_)) => true,
        (K::NumericLiteral(_), K::NumericLiteral(_)) => true,
        (K::UpdateExpression(_), K::UpdateExpression(_)) => true,
        (K::TemplateLiteral(it), K::TemplateLiteral(_)) => {
            old.text() == "``"
                || new.text() == "``" && it.quasis.iter().any(|it| !it.value.raw.is_empty())
        }
        (K::ArrayExpression(_), K::ArrayExpression(_))
        | (K::ObjectExpression(_), K::ObjectExpression(_)) => {
            [(old, new), (new, old)].iter().any(|(full, empty)| {
                empty.children().len() == 0 && full.children().any(is_spelled_out)
            })
        }
        (K::UnaryExpression(it), _) if it.operator.is_not() => {
            old.child(0).is_some_and(|it| it.text() == new.text())
        }
        _ => {
            let is_dropped =
                new.text() == "undefined" || (new.kind().is_literal() && is_unused(old));
            return (is_dropped && acts(old)).then_some(Act::Skips);
        }
    };
    differs.then_some(Act::ChangesValue)
}

/// Whether every way through them does something.
fn have_an_effect(statements: &[Node]) -> bool {
    let is_bare_return =
        |it: Node| matches!(it.kind(), K::ReturnStatement(it) if it.argument.is_none());
    let in_body = |it: &Node| matches!(it.parent().kind(), K::FunctionBody(_));
    let leaves_idly = |it: &&Node| in_body(it) && it.subtree().any(is_bare_return);
    statements.iter().take_while(|it| !leaves_idly(it)).any(|&it| has_an_effect(it))
}

fn has_an_effect(statement: Node) -> bool {
    let part = |at: usize| statement.child(at);
    match statement.kind() {
        K::ReturnStatement(_) | K::ThrowStatement(_) => true,
        K::BreakStatement(_) | K::ContinueStatement(_) => true,
        K::ExpressionStatement(_) => part(0).is_some_and(acts),
        K::VariableDeclaration(_) => {
            statement.children().filter_map(|it| it.children().next_back()).any(acts)
        }
        K::BlockStatement(_) => have_an_effect(&Vec::from_iter(statement.children())),
        K::TryStatement(_) => part(0).is_some_and(has_an_effect),
        K::IfStatement(_) => [1, 2].into_iter().all(|at| part(at).is_some_and(has_an_effect)),
        _ => false,
    }
}

fn acts(expression: Node) -> bool {
    let node = expression.unwrapped();
    match node.kind() {
        K::CallExpression(_) | K::NewExpression(_) | K::AwaitExpression(_) => true,
        K::AssignmentExpression(it) => !it.operator.is_logical(),
        K::UpdateExpression(_) | K::YieldExpression(_) => true,
        K::UnaryExpression(it) => it.operator.is_delete() || node.children().any(acts),
        _ => false,
    }
}
