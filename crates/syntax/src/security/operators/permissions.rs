//! Permission classes, and the functions that decide who may do what.

use super::validation::forced;
use super::{FAIL_OPEN, Finding, MIDDLEWARE};
use crate::Language;
use crate::common::tree::{Node, Shape};
use crate::security::branch::{self, Response};
use crate::security::checks::access::decision;
use crate::security::concern::Words;
use crate::security::vocabulary::{AUTHENTICATION, AUTHORISATION};

/// An entry of `permission_classes`, one of several `@UseGuards`, or a base such as `LoginRequiredMixin`.
pub fn listed(node: Node) -> Option<Finding> {
    let list = node.parent();
    let is_listed = match list.shape() {
        Shape::Item => {
            node.is_in(Language::Python)
                && node.label().ends_with("Mixin")
                && node.words().has("required, passes test")
        }
        Shape::Call => {
            list.label() == "UseGuards" && node.taker().is_some() && list.argument(1).is_some()
        }
        Shape::List if node.is_in(Language::Python) => {
            let holder = list.parent();
            let name =
                if holder.is(Shape::Return) { list.function()?.words() } else { holder.words() };
            name.ends_with("permission classes") || name.are("get permissions")
        }
        _ => false,
    };
    let words = Words::within(is_listed.then_some(node)?);
    let concern =
        if words.has("login, auth, authenticated") { &AUTHENTICATION } else { &AUTHORISATION };
    (!words.has("allow any"))
        .then(|| Finding::broken(MIDDLEWARE, node.unlisted(), &node.quoted(), concern))
}

/// Django's `permission_required = "notes.change_note"`.
pub fn required(node: Node) -> Option<Finding> {
    let is_setting = node.is(Shape::Binding)
        && node.name() == "permission_required"
        && node.parent().is(Shape::Item);
    let value = node.last_child().filter(|it| is_setting && !it.is(Shape::Null))?;
    Some(Finding::broken(MIDDLEWARE, value.replaced("()"), &node.quoted(), &AUTHORISATION))
}

/// Each answer of a helper such as `canEdit(user, note)`, and each condition that it rests on.
pub fn helper(node: Node) -> Vec<Finding> {
    if !matches!(node.shape(), Shape::Return | Shape::If) {
        return vec![];
    }
    let function = node.scope();
    let Some((lenient, concern)) = decision(&function.words(), function) else { return vec![] };
    let Some(first) = node.child(0) else { return vec![] };
    let given = |branch: Node| match branch::ending(branch)?.if_is(Shape::Return)?.child(0)?.shape()
    {
        Shape::Bool(answer) => Some(answer),
        _ => None,
    };
    let value = match (node.shape(), node.child(1)) {
        (Shape::If, Some(then)) => match given(then) {
            Some(answer) => answer == lenient,
            None if lenient && branch::response(then) == Response::Refuses => false,
            None => return vec![],
        },
        // An early answer belongs to its condition.
        _ if matches!(first.shape(), Shape::Bool(_)) && node.parent().parent() != function => {
            return vec![];
        }
        _ if matches!(
            first.shape(),
            Shape::Function | Shape::Record | Shape::List | Shape::Null | Shape::Text
        ) =>
        {
            return vec![];
        }
        _ if node.is_in(Language::Rust) && matches!(first.label(), "Ok" | "Err") => return vec![],
        _ => lenient,
    };
    let terms = first.terms(if value { Shape::And } else { Shape::Or });
    let parts = std::iter::once(first).chain(terms.into_iter().filter(|&term| term != first));
    let finding = |(part, value): (Node, bool)| {
        let subject = format!("the check {} in {}", part.quoted(), function.title());
        Finding::broken(FAIL_OPEN, part.fixed_to(value), &subject, concern)
    };
    parts.filter_map(|part| forced(part, value)).map(finding).collect()
}
