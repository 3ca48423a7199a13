//! Checks that are known by their shape, fixed to the value that harmless input gives them.

use incisor_model::among;

use super::sanitisers::identity;
use super::{CALL, CLAUSE, Finding, SANITISER};
use crate::common::tree::{Node, Shape};
use crate::security::checks::input::{is_limit, is_matched_later};
use crate::security::checks::{self, Check};
use crate::security::dangers::BACKTRACKING;
use crate::security::search::Place;
use crate::security::vocabulary::{INTERNALS, PATHS};
use crate::security::{search, sinks};

const VERBS: &str =
    "check, validate, assert, ensure, verify, throw, raise, reject, disallow, forbid, prevent";

pub fn check(node: Node) -> Option<Finding> {
    let Check { harmless, concern } = checks::of(node)?;
    forced(node, harmless).map(|(whole, value)| {
        let subject = format!("the check {}", whole.quoted());
        Finding {
            guard: node.core(),
            ..Finding::broken(CLAUSE, whole.fixed_to(value), &subject, concern)
        }
    })
}

/// The widest condition that is settled once `test` has this value, with its own value. So the
/// terms of `a && b` give one mutant, and not two that do the same.
pub fn forced(test: Node, value: bool) -> Option<(Node, bool)> {
    // Later code may need what a condition binds.
    let binds = |code: Node| {
        code.subtree().any(|it| matches!(it.shape(), Shape::Binding | Shape::Let | Shape::Effect))
    };
    let (mut whole, mut value) = (test, value);
    for outer in test.ancestors() {
        value = match (outer.shape(), value) {
            (Shape::Not | Shape::And | Shape::Or, _) if binds(outer) => break,
            (Shape::Not, _) => !value,
            (Shape::Await, _) | (Shape::And, false) | (Shape::Or, true) => value,
            _ => break,
        };
        whole = outer;
    }
    (!binds(test)).then_some((whole, value))
}

/// A call that is made only for the error that it may raise.
pub fn call(node: Node) -> Option<Finding> {
    let call = node.if_is(Shape::Statement)?.child(0)?.awaited_call()?;
    let (words, subject) = (call.words(), call.argument(0)?);
    let concern = if call.label() == "relative_to" {
        &PATHS
    } else if words.starts_with(VERBS) {
        let refusal = |(test, check): (Node, Check)| test.refusing_value().map(|_| check.concern);
        let own = call.called().and_then(|helper| checks::within(helper).find_map(refusal));
        // A helper that never looks into the text checks no more than its type.
        let looks_inside = |helper: Node| {
            helper.subtree().any(|it| {
                search::pattern_and_subject(it).is_some()
                    || search::search(it).is_some_and(|it| it.place != Place::Whole)
            })
        };
        let is_validation = words.has("valid*, safe, unsafe")
            && !subject.is_constant()
            && call.called().is_none_or(looks_inside);
        own.or_else(|| {
            sinks::of_subject(subject).filter(|it| is_validation && it.cwe != INTERNALS.cwe)
        })?
    } else {
        return None;
    };
    Some(Finding::broken(CALL, node.skipped(), &call.title(), concern))
}

/// `text = text.slice(0, 500)`, before a pattern meets `text`.
pub fn truncation(node: Node) -> Option<Finding> {
    let text = search::head(node)?;
    let limit = node.argument(1).or_else(|| node.indexed()?.1.last_child())?;
    let is_matched = || match node.parent().if_is(Shape::Binding) {
        Some(binding) => binding.child(0).is_some_and(is_matched_later),
        None => node.taker().is_some_and(|call| among("test exec match search", call.label())),
    };
    (is_limit(limit) && is_matched()).then_some(())?;
    Some(Finding::broken(SANITISER, identity(node, text)?, &node.quoted(), &BACKTRACKING))
}
