//! Verifiers that always say yes, and error handlers that let the caller through.

use incisor_model::Span;

use super::{FAIL_OPEN, Finding, deny_lists};
use crate::Language;
use crate::common::tree::{Node, Shape};
use crate::security::branch::{self, Response};
use crate::security::concern::{Concern, Words};
use crate::security::vocabulary::QUESTIONS;

const FAILS_OPEN: u16 = 636;

/// The answer of a guard, and each of the conditions that it is made of.
pub fn verifier(node: Node) -> Vec<Finding> {
    let Some(answer) = node.if_is(Shape::Return).and_then(|it| it.child(0)) else { return vec![] };
    let Some(function) = node.ancestors().find(|it| it.is(Shape::Function)) else { return vec![] };
    let Some(concern) = function.guard() else { return vec![] };
    let answer = answer.argument(0).filter(|_| answer.label() == "Ok").unwrap_or(answer);
    let is_literal = |it: Node| matches!(it.shape(), Shape::Bool(_));
    let answers_yes_or_no = is_boolean(answer)
        || function.words().starts_with(QUESTIONS)
        || (!node.is_in(Language::Rust)
            && function.subtree().any(|it| is_literal(it) && it.parent().is(Shape::Return))
            && answer.is(Shape::Call));
    // An early `return false` belongs to its clause or handler.
    let is_early = is_literal(answer) && node.parent().parent() != function;
    if !answers_yes_or_no || is_early || answer.label() == "Err" {
        return vec![];
    }
    let lenient = function.lenient_answer();
    let mut found =
        vec![Finding::broken(FAIL_OPEN, answer.fixed_to(lenient), &function.title(), concern)];
    let terms = answer.terms(if lenient { Shape::And } else { Shape::Or });
    if terms.len() > 1 && !deny_lists::is_chain(answer) {
        found.extend(terms.into_iter().map(|term| {
            let subject = format!("the check {} in {}", term.quoted(), function.title());
            Finding::broken(
                FAIL_OPEN,
                term.fixed_to(lenient),
                &subject,
                Words::within(term).sure().unwrap_or(concern),
            )
        }));
    }
    found
}

fn is_boolean(node: Node) -> bool {
    match node.shape() {
        Shape::Bool(_) | Shape::Not | Shape::Equal | Shape::Unequal | Shape::Compare => true,
        Shape::And | Shape::Or => node.last_child().is_some_and(is_boolean),
        Shape::Call => {
            let words = node.words();
            words.starts_with(QUESTIONS)
                || words.has("compare, equal, equals, eq, includes, test, starts with, startswith")
        }
        _ => false,
    }
}

/// A guard that is asked where no clause refuses, as in `if (isAdmin(user)) show()`.
pub fn question(node: Node) -> Option<Finding> {
    let condition = node.if_is(Shape::If)?.child(0)?;
    let asked = |it: &Node| {
        it.is(Shape::Call)
            && matches!(it.parent().shape(), Shape::If | Shape::Not | Shape::And | Shape::Or)
    };
    let (call, concern) =
        condition.subtree().filter(asked).find_map(|it| Some((it, it.guard()?)))?;
    let change = call.fixed_to(call.lenient_answer());
    branch::clause(node)
        .is_none()
        .then(|| Finding::broken(FAIL_OPEN, change, &call.title(), concern))
}

/// A clause that reports its refusal and then carries on, for want of a `return`.
pub fn unreturned(node: Node) -> Option<Finding> {
    let clause = branch::clause(node.if_is(Shape::If)?).filter(|it| !it.lenient)?;
    let exit = branch::ending(node.child(1)?)?.if_is(Shape::Return)?;
    let report = exit.child(0)?.if_is(Shape::Call)?;
    let only_reports =
        Words::of(&report.path()).starts_with("res, reply, next, done, callback, cb, reject");
    let guarantee =
        format!("nothing more is done once the check {} has refused", clause.condition.quoted());
    let keyword = Span::new(exit.span().start, report.span().start);
    (only_reports && branch::response(exit) == Response::Refuses && !node.is_in(Language::Rust))
        .then(|| Finding::new(FAIL_OPEN, (keyword, String::new()), 698, guarantee))
}

pub fn handler(node: Node) -> Option<Finding> {
    let body = node.if_is(Shape::Catch)?.last_child()?;
    let attempt =
        || node.parent().children().take_while(|it| !it.is(Shape::Catch)).flat_map(Node::subtree);
    let tried = attempt()
        .filter(|it| it.is(Shape::Call))
        .find(|it| it.guard().is_some() && it.lenient_answer());
    let concern: Option<&Concern> = node.purpose().or_else(|| Words::within(body).sure());
    if branch::response(body) != Response::Refuses || (tried.is_none() && concern.is_none()) {
        return None;
    }
    let exit = branch::ending(body)?;
    let value = exit
        .subtree()
        .take(3)
        .find(|it| !matches!(it.shape(), Shape::Statement | Shape::Return))?;
    let change = match value.shape() {
        Shape::Bool(answer) => value.fixed_to(!answer),
        Shape::Call if value.path() == "next" => value.replaced("next()"),
        _ => {
            // Going on without what the attempt was to give would only crash.
            let end = node.parent().span().end;
            let scope =
                node.ancestors().find(|it| it.is(Shape::Function)).unwrap_or(node.tree.root());
            let is_needed = |binding: Node| {
                let is_bound = |it: Node| {
                    binding.name().split([',', ' ', '(', ')']).any(|name| name == it.name())
                };
                scope
                    .subtree()
                    .any(|it| it.is(Shape::Name) && it.span().start >= end && is_bound(it))
            };
            if node.is_in(Language::Rust)
                || attempt().filter(|it| it.is(Shape::Binding)).any(is_needed)
            {
                return None;
            }
            exit.skipped()
        }
    };
    let subject = node
        .function()
        .filter(|it| it.guard().is_some())
        .or(tried)
        .or(node.function())
        .map_or("this check".into(), Node::title);
    Some(Finding::new(
        FAIL_OPEN,
        change,
        FAILS_OPEN,
        format!("an error in {subject} ends in a refusal"),
    ))
}

/// `verify(token).unwrap_or(false)`, and `.catch(() => false)`.
pub fn fallback(node: Node) -> Option<Finding> {
    let receiver =
        node.receiver().filter(|_| node.words().are("unwrap or, map or, unwrap or else, catch"))?;
    let argument = node.argument(0)?;
    let answer = argument
        .subtree()
        .last()
        .filter(|it| it.is(Shape::Bool(false)) && argument.subtree().count() <= 6)?;
    let is_guard = |it: &Node| it.guard().is_some() && it.lenient_answer();
    let guard = receiver.awaited_call().filter(is_guard).or(node.function().filter(is_guard))?;
    let guarantee = format!("an error in {} ends in a refusal", guard.title());
    Some(Finding::new(FAIL_OPEN, answer.fixed_to(true), FAILS_OPEN, guarantee))
}
