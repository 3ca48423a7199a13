//! The steps that put a value in one form before a guard looks at it.

use super::sanitisers::identity;
use super::{Finding, NORMALISATION};
use crate::Language;
use crate::common::tree::{Node, Shape};
use crate::security::branch;

const OF_ARGUMENT: &str =
    "normalize, normpath, realpath, realpath sync, abspath, decode uri component, unquote";
const OF_RECEIVER: &str = "to lower case, lower, casefold, resolve, normalize";

/// Whether a guard's answer rests on this value, directly or through the name that it is given.
fn is_checked(value: Node) -> bool {
    let mut around = value.ancestors().take_while(|it| !it.is(Shape::Block));
    let is_answer =
        |it: Node| it.is(Shape::Return) && it.function().is_some_and(|it| it.guard().is_some());
    let decides = |place: Node, it: Node| {
        is_answer(it)
            || branch::clause(it).is_some_and(|it| it.condition.span().contains(place.span()))
    };
    let is_used_to_decide = |binding: Node| {
        let scope = value.ancestors().find(|it| it.is(Shape::Function))?;
        let mut later = scope.subtree().filter(|it| it.span().start >= binding.span().end);
        later.find(|&it| {
            it.is(Shape::Name)
                && it.name() == binding.name()
                && it
                    .ancestors()
                    .take_while(|it| !it.is(Shape::Block))
                    .any(|outer| decides(it, outer))
        })
    };
    around.any(|it| decides(value, it)) || value.holder().and_then(is_used_to_decide).is_some()
}

pub fn call(node: Node) -> Option<Finding> {
    // In Rust these calls change the type.
    let words = node.if_is(Shape::Call).filter(|it| !it.is_in(Language::Rust))?.words();
    let change = match (node.argument(0), node.argument(1)) {
        (Some(input), None) if words.are(OF_ARGUMENT) || node.path() == "path.resolve" => {
            identity(node, input)?
        }
        (None, _) if words.are(OF_RECEIVER) => node.unchained()?,
        _ => return None,
    };
    let guarantee = format!("{} keeps another spelling from passing the check", node.title());
    is_checked(node).then(|| Finding::new(NORMALISATION, change, 180, guarantee))
}

/// The separator without which `/srv/public-old` passes for a part of `/srv/public`.
pub fn boundary(node: Node) -> Option<Finding> {
    let (left, right) = (node.if_is(Shape::Sum)?.child(0)?, node.child(1)?);
    let is_slash = right.content() == Some("/") || right.words().are("sep, separator");
    let (rest, cwe) = match left.content() {
        Some(".") => (right, 346),
        None if is_slash => (left, 22),
        _ => return None,
    };
    let guarantee = format!("{} keeps out a name that merely looks alike", node.quoted());
    (!node.parent().is(Shape::Sum) && is_checked(node))
        .then(|| Finding::new(NORMALISATION, node.replaced(rest.text()), cwe, guarantee))
}
