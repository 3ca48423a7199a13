//! Guard clauses and guard calls: removed, or no longer waited for.

use super::{AWAIT, CALL, CLAUSE, Finding, deny_lists};
use crate::Language;
use crate::common::tree::{Node, Shape};
use crate::security::branch::{self, Clause};
use crate::security::concern::Words;
use crate::security::vocabulary::{QUESTIONS, REPLAY, TICKETS, USES};

/// The whole clause, and each of several reasons that it has to refuse.
pub fn clause(node: Node) -> Vec<Finding> {
    let Some(Clause { condition, lenient, concern }) = branch::clause(node) else { return vec![] };
    let subject = |it: Node| format!("the check {}", it.quoted());
    if condition.subtree().any(|it| it.is(Shape::Let) || it.is(Shape::Binding)) {
        // Later code may need the names that the condition binds, so the refusal goes instead.
        let exit =
            node.child(1).filter(|_| node.is(Shape::If) && !lenient).and_then(branch::ending);
        let exit =
            exit.filter(|it| matches!(it.shape(), Shape::Statement | Shape::Return | Shape::Throw));
        let removed =
            |it: Node| Finding::broken(CLAUSE, it.skipped(), &subject(condition), concern);
        return exit.map(removed).into_iter().collect();
    }
    let mut terms = condition.terms(if lenient { Shape::And } else { Shape::Or });
    if terms.len() == 1 || deny_lists::is_chain(condition) {
        terms.clear();
    }
    let remove = |it: Node| {
        let concern = Words::within(it).sure().filter(|_| it != condition).unwrap_or(concern);
        Finding::broken(CLAUSE, it.fixed_to(lenient), &subject(it), concern)
    };
    std::iter::once(condition).chain(terms).map(remove).collect()
}

pub fn call(node: Node) -> Option<Finding> {
    let call = node.if_is(Shape::Statement)?.child(0)?.awaited_call()?;
    // Builders have setters with such names, as in `verify_hostname(true)`.
    let is_setter =
        call.arguments().count() == 1 && matches!(call.argument(0)?.shape(), Shape::Bool(_));
    let is_step = || call.words().starts_with("check, validate, verify, ensure, enforce");
    let concern =
        call.guard().or_else(|| node.purpose().filter(|_| is_step())).filter(|_| !is_setter)?;
    Some(Finding::broken(CALL, node.skipped(), &call.title(), concern))
}

/// The statement that uses up a token, or ends a session.
pub fn spending(node: Node) -> Option<Finding> {
    let action = node
        .child(0)
        .filter(|_| node.is(Shape::Statement))
        .or(node.if_is(Shape::Binding).filter(|it| it.is_in(Language::Python)))?;
    let spends = if action.is(Shape::Binding) {
        let value = action.last_child()?;
        let is_mark = value.is(Shape::Bool(true)) || value.is(Shape::Call);
        is_mark
            && action.name().contains('.')
            && action.words().starts_with(USES)
            && Words::of(action.name()).has(TICKETS)
    } else {
        let call = action.awaited_call()?;
        let (verb, path) = (call.words(), Words::of(&call.path()));
        (verb.starts_with("revoke, invalidate, burn, redeem, regenerate")
            && Words::within(call).has(TICKETS))
            || (verb.starts_with("mark") && verb.has(USES))
            || (verb.are("add, insert, push, append, set")
                && path.has("nonce*, used tokens, used codes, revoked, jti*"))
            || (verb.starts_with("delete, remove, consume, pop")
                && path.has("nonce*, otp*, reset token*, refresh token*, challenge*"))
            || (verb.are("destroy") && path.has("session"))
    };
    spends.then(|| Finding::broken(CALL, node.skipped(), &action.quoted(), &REPLAY))
}

/// A promise is truthy, and its rejection stops nobody.
pub fn missing_await(node: Node) -> Option<Finding> {
    let call = node.if_is(Shape::Await)?.child(0)?.if_is(Shape::Call)?;
    let is_noticed = match node.parent().shape() {
        Shape::Statement => true,
        _ if node.is_in(Language::Rust) => false,
        Shape::If | Shape::Not | Shape::And | Shape::Or => call.lenient_answer(),
        // What other guards give is more than an answer, and its use would only crash.
        Shape::Binding => {
            call.lenient_answer()
                && (call.words().starts_with(QUESTIONS)
                    || node
                        .parent()
                        .words()
                        .has("ok, valid, allowed, match*, is, authorized, verified"))
        }
        _ => false,
    };
    call.guard().filter(|_| is_noticed)?;
    let guarantee = format!("the answer of {} is waited for", call.title());
    Some(Finding::new(AWAIT, node.replaced(call.text()), 696, guarantee))
}
