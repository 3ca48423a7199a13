//! Checks that keep a key from reaching a prototype.

use super::{Check, check, condition};
use crate::Language;
use crate::common::tree::{Node, Shape};
use crate::security::search::{Place, Search};
use crate::security::vocabulary::PROTOTYPE;

/// `a[key] = b`, with a key that is not fixed.
pub fn is_keyed_write(node: Node) -> bool {
    let target = node.if_is(Shape::Binding).and_then(|it| it.child(0)?.indexed());
    target.is_some_and(|(_, key)| !key.is_constant())
}

/// `key === "__proto__"`, `BANNED.has(key)`, and `"constructor"` where the key is then used.
pub fn key(test: Node, search: &Search) -> Option<Check> {
    if test.is_in(Language::Python) || test.is_in(Language::Rust) {
        return None;
    }
    let strings = search.strings();
    let names_a_link = strings.iter().any(|it| matches!(*it, "constructor" | "prototype"));
    let is_a_key = || {
        let is_subject =
            |it: Node| it.indexed().is_some_and(|(_, key)| key.code() == search.subject.code());
        test.stops_at(search.found)
            && (condition(test).text().contains("__proto__")
                || (test.surroundings().any(is_subject) && test.surroundings().any(is_keyed_write)))
    };
    let is_check =
        strings.iter().any(|it| it.contains("__proto__")) || (names_a_link && is_a_key());
    check(!search.found, &PROTOTYPE).filter(|_| is_check)
}

/// `target === Object.prototype`, before a write.
pub fn built_in(test: Node, search: &Search) -> Option<Check> {
    let (_, other) =
        search.either_way().into_iter().find(|(side, _)| side.label() == "prototype")?;
    // The same comparison of an object's prototype asks whether the object is plain.
    let asks_for_plain =
        || other.sources().iter().any(|it| it.name().to_ascii_lowercase().contains("proto"));
    let is_check = search.place == Place::Whole
        && test.surroundings().any(is_keyed_write)
        && !asks_for_plain();
    check(!search.found, &PROTOTYPE).filter(|_| is_check)
}
