//! Credentials that are taken off a request before it goes to another host.

use super::{CALL, Finding};
use crate::Language;
use crate::common::tree::{Node, Shape};
use crate::security::concern::Words;
use crate::security::dangers::CREDENTIALS;

const HEADERS: &str = "authorization, cookie, cookie2";

/// `delete headers.authorization`, `headers.pop("Cookie", None)`, and a loop over such names.
pub fn removal(node: Node) -> Option<Finding> {
    let action = match node.shape() {
        Shape::Statement => node.child(0)?,
        Shape::Effect if node.is_in(Language::Python) => node,
        _ => return None,
    };
    let removes = match action.shape() {
        Shape::Effect => action.code().starts_with("del"),
        Shape::Call => {
            action.words().starts_with("delete, del, remove, pop, discard, strip, unset, drop")
        }
        _ => false,
    };
    if !removes || !Words::within(action).has("header*") {
        return None;
    }
    let repeats = |it: &Node| it.is(Shape::Compound) && it.code().starts_with("for");
    let names = node.ancestors().take(3).find(repeats).and_then(|it| it.child(1));
    let mut parts =
        action.subtree().chain(names.into_iter().flat_map(|it| it.resolved().subtree()));
    let is_credential = |part: Node| {
        let words = Words::of(part.content().unwrap_or(part.name()));
        words.has(HEADERS) && !words.has("set cookie")
    };
    parts
        .any(is_credential)
        .then(|| Finding::broken(CALL, node.skipped(), &action.quoted(), &CREDENTIALS))
}
