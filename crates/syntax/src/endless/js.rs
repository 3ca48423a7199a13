//! The facts about loops, from JavaScript and TypeScript.

use incisor_model::Span;
use oxc_allocator::Allocator;
use oxc_ast::AstKind as K;
use oxc_ast::ast::Expression;

use super::{Fact, Step, is_harmless, step_of};
use crate::ParseError;
use crate::js::tree::{Node, span_of};
use crate::js::{Script, parse};

pub(super) fn facts(path: &str, text: &str) -> Result<Vec<(Span, Fact)>, ParseError> {
    let allocator = Allocator::default();
    let tree = parse::script(&allocator, Script::of_file(path, text))?;
    let mut facts = Vec::new();
    for node in tree.root().subtree() {
        let whole = node.span();
        let repeat = |start: u32, test: Option<&Expression>, is_tested_first| {
            let always = test.filter(|it| literal(it) == Some(true)).map(span_of);
            let test = test.map(span_of).filter(|_| always.is_none());
            // From just inside, so that the loop does not hold its own mark as breakable.
            let repeated = Span::new(start + 1, whole.end);
            let start = whole.start;
            [(whole, Fact::Breakable), (repeated, Fact::Loop { start, test, is_tested_first })]
                .into_iter()
                .chain(always.map(|test| (test, Fact::Always(start))))
        };
        match node.kind() {
            K::WhileStatement(it) => facts.extend(repeat(whole.start, Some(&it.test), true)),
            K::DoWhileStatement(it) => facts.extend(repeat(whole.start, Some(&it.test), false)),
            K::ForStatement(it) => {
                let start = it.init.as_ref().map_or(whole.start, |init| span_of(init).end);
                facts.extend(repeat(start, it.test.as_ref(), true));
            }
            K::IfStatement(it) => {
                let dead = match literal(&it.test) {
                    Some(false) => Some(&it.consequent),
                    taken => taken.and(it.alternate.as_ref()),
                };
                facts.extend(dead.map(|branch| (span_of(branch), Fact::Dead)));
            }
            K::BindingIdentifier(it) => facts.extend([
                (whole, Fact::Declare(it.name.to_string())),
                (whole, Fact::Change(it.name.to_string(), Step::Any)),
            ]),
            K::IdentifierReference(_) => facts.extend(use_of(node).map(|fact| (whole, fact))),
            _ => {
                let both = fact_of(node).into_iter().chain(fact_of_an_object(node));
                facts.extend(both.map(|fact| (whole, fact)));
            }
        }
    }
    Ok(facts)
}

fn literal(test: &Expression) -> Option<bool> {
    match test.without_parentheses() {
        Expression::BooleanLiteral(it) => Some(it.value),
        _ => None,
    }
}

fn fact_of(node: Node) -> Option<Fact> {
    Some(match node.kind() {
        K::Function(_) | K::ArrowFunctionExpression(_) | K::Class(_) => Fact::Function,
        K::TryStatement(_) => Fact::Guarded,
        K::ForOfStatement(it) if it.r#await => Fact::Leave,
        K::SwitchStatement(_) | K::ForInStatement(_) | K::ForOfStatement(_) => Fact::Breakable,
        K::BreakStatement(it) if it.label.is_none() => Fact::Break,
        K::ContinueStatement(it) if it.label.is_none() => return None,
        K::BreakStatement(_)
        | K::ContinueStatement(_)
        | K::ReturnStatement(_)
        | K::ThrowStatement(_)
        | K::AwaitExpression(_)
        | K::YieldExpression(_) => Fact::Leave,
        K::CallExpression(_) | K::NewExpression(_) | K::TaggedTemplateExpression(_) => Fact::Call,
        K::BinaryExpression(it) => match it.operator.as_str() {
            "<" | "<=" => Fact::Less(span_of(&it.left), span_of(&it.right)),
            ">" | ">=" => Fact::Less(span_of(&it.right), span_of(&it.left)),
            "!=" | "!==" => Fact::Differs(span_of(&it.left), span_of(&it.right)),
            "in" => Fact::Unknown,
            _ => return None,
        },
        K::StaticMemberExpression(it) if it.property.name == "length" => Fact::Length,
        K::NumericLiteral(_)
        | K::StringLiteral(_)
        | K::NullLiteral(_)
        | K::IdentifierName(_)
        | K::LogicalExpression(_)
        | K::UnaryExpression(_)
        | K::ParenthesizedExpression(_) => return None,
        _ => Fact::Unknown,
    })
}

fn fact_of_an_object(node: Node) -> Option<Fact> {
    let name = |it: &Expression| Some(it.get_identifier_reference()?.name.to_string());
    let is_changed = || {
        let node = outermost(node);
        is_written(node)
            || matches!(node.parent().kind(), K::UnaryExpression(it) if it.operator.is_delete())
    };
    match node.kind() {
        K::StaticMemberExpression(_) | K::PrivateFieldExpression(_) if is_changed() => {
            Some(Fact::Store)
        }
        K::ComputedMemberExpression(it) if is_changed() && name(&it.object).is_none() => {
            Some(Fact::Store)
        }
        K::ComputedMemberExpression(it) if is_changed() => {
            let (assignment, statement) = (node.parent(), node.parent().parent());
            let is_plain = matches!(assignment.kind(), K::AssignmentExpression(it) if !it.operator.is_logical());
            let mut owner = statement.parent();
            if matches!(owner.kind(), K::BlockStatement(_)) {
                owner = owner.parent();
            }
            let (array, index) = (name(&it.object)?, name(&it.expression)?);
            (is_plain && matches!(statement.kind(), K::ExpressionStatement(_)))
                .then(|| Fact::Fill { start: owner.span().start, array, index })
        }
        K::StaticMemberExpression(it) => {
            let mut root = &it.object;
            while let Expression::StaticMemberExpression(inner) = root {
                root = &inner.object;
            }
            let this = matches!(root, Expression::ThisExpression(_)).then(|| "this".into());
            name(root).or(this).map(Fact::Path)
        }
        K::CallExpression(it) => match &it.callee {
            Expression::StaticMemberExpression(method) if method.property.name == "push" => {
                name(&method.object).map(Fact::Push)
            }
            _ => None,
        },
        _ => None,
    }
}

/// The expression with any brackets and type assertions round it.
fn outermost(mut node: Node) -> Node {
    while matches!(
        node.parent().kind(),
        K::ParenthesizedExpression(_)
            | K::TSAsExpression(_)
            | K::TSNonNullExpression(_)
            | K::TSSatisfiesExpression(_)
            | K::TSTypeAssertion(_)
    ) {
        node = node.parent();
    }
    node
}

fn use_of(name: Node) -> Option<Fact> {
    let (node, name) = (outermost(name), name.text().to_owned());
    let parent = node.parent();
    let is_first = parent.child(0).is_some_and(|first| first.span() == node.span());
    let change = |step: Option<Step>| step.map(|step| Fact::Change(name.clone(), step));
    match parent.kind() {
        K::UpdateExpression(it) => change(step_of(&name, &it.operator.as_str()[1..], "1")),
        K::AssignmentExpression(it) if is_first => {
            change(step_of(&name, it.operator.as_str(), parent.children().next_back()?.text()))
        }
        K::StaticMemberExpression(it) => {
            let is_used = !is_written(outermost(parent));
            match &*it.property.name {
                "length" if is_used => Some(Fact::ReadInside(name)),
                method if is_used && is_harmless(method) => None,
                _ => change(Some(Step::Any)),
            }
        }
        K::ComputedMemberExpression(_) if is_first && is_written(outermost(parent)) => {
            change(Some(Step::Any))
        }
        _ if is_written(node) => change(Some(Step::Any)),
        K::BinaryExpression(_)
        | K::LogicalExpression(_)
        | K::UnaryExpression(_)
        | K::ComputedMemberExpression(_)
        | K::WhileStatement(_)
        | K::DoWhileStatement(_)
        | K::ForStatement(_) => Some(Fact::Read(name)),
        _ => Some(Fact::Pass(name)),
    }
}

fn is_written(node: Node) -> bool {
    let is_first = node.parent().child(0).is_some_and(|first| first.span() == node.span());
    match node.parent().kind() {
        K::AssignmentExpression(_) | K::ForInStatement(_) | K::ForOfStatement(_) => is_first,
        K::UpdateExpression(_)
        | K::ArrayAssignmentTarget(_)
        | K::AssignmentTargetRest(_)
        | K::AssignmentTargetWithDefault(_)
        | K::AssignmentTargetPropertyIdentifier(_)
        | K::AssignmentTargetPropertyProperty(_) => true,
        _ => false,
    }
}
