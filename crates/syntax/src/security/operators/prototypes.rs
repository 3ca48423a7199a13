//! JavaScript's ways to keep a key from reaching a prototype, other than refusing the key.

use super::sanitisers::identity;
use super::{ENTRY, Finding, NORMALISATION, SAFE_CALL};
use crate::common::tree::{Node, Shape};
use crate::security::checks::prototypes::is_keyed_write;
use crate::security::concern::Words;
use crate::security::search::search;
use crate::security::splice::quote;
use crate::security::vocabulary::PROTOTYPE;

/// Keys that come from outside, as ids and positions do not.
const KEYS: &str =
    "key*, k, name, prop*, field, part*, segment*, path, header, param*, domain, section";

/// The object and the key of a test for an own property, and the test's value if it is one.
fn asked(test: Node) -> Option<(Node, Node, bool)> {
    let is_own = |name: &str| name.contains("asOwn") || name == "propertyIsEnumerable";
    match (test.receiver(), test.argument(0), test.argument(1)) {
        (Some(function), Some(object), Some(key))
            if test.label() == "call" && is_own(function.label()) =>
        {
            Some((object, key, true))
        }
        (_, Some(object), Some(key)) if is_own(test.label()) => Some((object, key, true)),
        (Some(object), Some(key), None) if is_own(test.label()) => Some((object, key, true)),
        _ => {
            let search = search(test)?;
            let object = search
                .subject
                .argument(0)
                .filter(|_| search.subject.label() == "getOwnPropertyNames")?;
            Some((object, search.sought, search.found))
        }
    }
}

/// An own-property test becomes `in`, where the key then leads deeper into the object or to a call.
pub fn own_property(node: Node) -> Option<Finding> {
    let (object, key, found) = asked(node).filter(|(_, key, _)| !key.is_constant())?;
    let is_read = |it: &Node| {
        it.indexed()
            .is_some_and(|(whole, part)| whole.code() == object.code() && part.code() == key.code())
    };
    let own_name = node.function().map(Node::label);
    let merges = || {
        node.surroundings().any(is_keyed_write)
            && node.surroundings().any(|it| it.is(Shape::Call) && Some(it.label()) == own_name)
    };
    let leads_on = |read: Node| {
        let is_choice = |it: &Node| matches!(it.shape(), Shape::If | Shape::And | Shape::Or);
        let user = read.ancestors().find(|it| !is_choice(it)).unwrap_or(read);
        user.callee() == Some(read)
            || (user.is(Shape::Binding) && user.name() == object.code())
            || merges()
            || (read.scope().taker().is_some_and(|call| call.label() == "reduce")
                && user.is(Shape::Return))
    };
    // A loop over an object's keys asks this for tidiness.
    let lists_keys = |it: Node| {
        it.is(Shape::Compound) && it.child(1).is_some_and(|over| over.code() == object.code())
    };
    if node.ancestors().any(lists_keys) || !node.surroundings().filter(is_read).any(leads_on) {
        return None;
    }
    let code = format!(
        "{}({} in Object({}))",
        if found { "" } else { "!" },
        key.as_operand(),
        object.text()
    );
    let leads =
        node.ancestors().any(|it| it.is(Shape::Statement) && it.span().start == node.core().start);
    let guarantee = format!("{} keeps a key from reaching what is inherited", node.quoted());
    (!leads).then(|| Finding::new(SAFE_CALL, node.replaced(&code), PROTOTYPE.cwe, guarantee))
}

/// `Object.create(null)` and `{ __proto__: null }`, where keys that are not fixed are written.
pub fn bare_object(node: Node) -> Option<Finding> {
    let user = node.if_is(Shape::Null)?.parent();
    let object = match user.shape() {
        Shape::Call if user.path() == "Object.create" => user,
        Shape::Pair if user.name() == "__proto__" => user.parent(),
        _ => return None,
    };
    let holder = object.ancestors().find(|it| !matches!(it.shape(), Shape::Or | Shape::If))?;
    let is_filled = |place: Node| {
        let is_in_reach = place.is(Shape::Member) || holder.scope().span().contains(place.span());
        let slot = place.parent();
        let is_named = |(whole, key): (Node, Node)| whole == place && Words::within(key).has(KEYS);
        is_in_reach
            && slot.indexed().is_some_and(is_named)
            && slot.parent().child(0) == Some(slot)
            && is_keyed_write(slot.parent())
    };
    let is_a_map = matches!(holder.shape(), Shape::Binding | Shape::Pair)
        && (is_keyed_write(holder) || node.tree.labelled(holder.label()).any(is_filled));
    let guarantee =
        format!("a key such as `__proto__` is an ordinary key of {}", quote(holder.name()));
    is_a_map.then(|| {
        Finding::new(SAFE_CALL, node.replaced("Object.prototype"), PROTOTYPE.cwe, guarantee)
    })
}

/// `case "__proto__":`
pub fn case(node: Node) -> Option<Finding> {
    let is_case = node.content() == Some("__proto__") && node.parent().code().starts_with("case");
    let guarantee = || format!("the entry {} is refused", node.quoted());
    (is_case && node.parent().is(Shape::Compound))
        .then(|| Finding::new(ENTRY, node.replaced(r#""__other__""#), PROTOTYPE.cwe, guarantee()))
}

/// `String(key)`, without which `["__proto__"]` is equal to no string and is still that key.
pub fn key_as_text(node: Node) -> Option<Finding> {
    let key = match node.shape() {
        Shape::Call if node.label() == "String" => node.argument(0)?,
        Shape::Call if node.label() == "toString" && node.argument(0).is_none() => {
            node.receiver()?
        }
        Shape::Sum => node
            .children()
            .find(|it| it.content() == Some(""))
            .and(node.children().find(|it| !it.is(Shape::Text)))?,
        _ => return None,
    };
    let is_compared = |place: Node| {
        let test = place.parent();
        search(test).is_some_and(|it| it.strings().contains(&"__proto__"))
    };
    let binding = node.parent().if_is(Shape::Binding);
    (is_compared(node) || binding.is_some_and(|it| it.later_uses().any(is_compared)))
        .then_some(())?;
    let guarantee =
        format!("{} keeps a key that is no string from passing the check", node.quoted());
    Some(Finding::new(NORMALISATION, identity(node, key)?, PROTOTYPE.cwe, guarantee))
}
