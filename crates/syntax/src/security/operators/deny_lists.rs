//! One entry dropped from a list of what is refused, or from a chain of comparisons.

use super::{ENTRY, Finding};
use crate::common::tree::{Node, Shape};
use crate::security::branch;
use crate::security::concern::{Concern, Words, spelled_out};
use crate::security::splice::Change;
use crate::security::vocabulary::{ALLOW_LISTS, DENY_LISTS, HAZARDS, PATHS, REQUESTS};

const INCOMPLETE_LIST: u16 = 184;
/// A longer list is data, for which nobody writes a test per entry.
pub const MOST_ENTRIES: usize = 40;

pub fn dropped(change: Change, entry: &str, concern: Option<&Concern>) -> Finding {
    let cwe = concern.map_or(INCOMPLETE_LIST, |it| it.cwe);
    Finding::new(ENTRY, change, cwe, format!("the entry {entry} is refused"))
}

/// Whether a list of this name holds what is refused. `ALLOWED_UNSAFE_TAGS` does not.
pub fn denies(name: &Words) -> bool {
    name.has(DENY_LISTS) || (name.has(HAZARDS) && !allows(name) && !name.has("case sensitive"))
}

fn allows(name: &Words) -> bool {
    name.has(ALLOW_LISTS) && !name.has("not, non, un, never")
}

/// Private addresses are listed as often to trust them, or to route to them, as to refuse them.
fn keeps_requests_out(list: Node) -> bool {
    let is_data = |it: &Node| !matches!(it.shape(), Shape::Block | Shape::Function | Shape::Item);
    let holders: Vec<_> = list.ancestors().take_while(is_data).collect();
    let names = holders.iter().fold(Words::of(""), |all, holder| all.and(&holder.words()));
    let uses = holders
        .iter()
        .filter(|it| it.is(Shape::Binding))
        .flat_map(|it| list.tree.labelled(it.label()));
    let places = uses.filter_map(|place| place.ancestors().find(|it| it.is(Shape::Call)));
    let around = places.fold(names.clone(), |all, call| all.and(&Words::within(call)));
    let is_asked = list.function().is_some_and(|it| it.guard().is_some());
    !around.has("trust*, proxy, proxies, allow*, whitelist*")
        && (is_asked
            || names.has("private, internal, reserved, local, bogon*, metadata, ssrf")
            || list.text().contains("169.254.169.254"))
}

pub fn list(node: Node) -> Vec<Finding> {
    let is_entry = |it: Node| {
        matches!(
            it.shape(),
            Shape::Text | Shape::Regex | Shape::Call | Shape::Name | Shape::Member | Shape::Number
        )
    };
    if !node.is(Shape::List)
        || node.children().len() > MOST_ENTRIES
        || !node.children().all(is_entry)
        || node.parent().is(Shape::List)
    {
        return vec![];
    }
    let is_target = node.parent().is(Shape::Binding) && node.parent().last_child() != Some(node);
    let name = node.holder().map_or(Words::of(""), Node::words);
    // A list with ".." in it is more often the parts of a path.
    let concern =
        spelled_out(node).filter(|it| it.cwe != PATHS.cwe || node.parent().is(Shape::Compare));
    let is_of_attacks = |concern: &Concern| {
        !name.has(ALLOW_LISTS) && (concern.cwe != REQUESTS.cwe || keeps_requests_out(node))
    };
    if is_target || !(denies(&name) || concern.is_some_and(is_of_attacks)) {
        return vec![];
    }
    node.children().map(|entry| dropped(entry.unlisted(), &entry.quoted(), concern)).collect()
}

/// The string that a term of a chain refuses.
fn entry(term: Node, joint: Shape) -> Option<Node> {
    let comparison = if joint == Shape::Or { Shape::Equal } else { Shape::Unequal };
    let is_search = |it: Node| {
        it.words().are("includes, contains, starts with, startswith, ends with, endswith")
    };
    let test = match (joint, term.shape()) {
        (_, shape) if shape == comparison => term,
        (Shape::Or, Shape::Call) if is_search(term) => term,
        (Shape::And, Shape::Not) => term.child(0).filter(|&it| is_search(it))?,
        _ => return None,
    };
    test.children().find(|it| it.is(Shape::Text))
}

/// Such as `key === "__proto__" || key === "constructor"`.
pub fn is_chain(node: Node) -> bool {
    let joint = node.shape();
    let is_whole = matches!(joint, Shape::And | Shape::Or) && !node.parent().is(joint);
    is_whole
        && node.terms(joint).into_iter().all(|it| entry(it, joint).is_some())
        // With `./` among them, the question is whether a path is relative.
 && (spelled_out(node).is_some() && !node.subtree().any(|it| it.content() == Some("./"))
            || branch::clause(node.parent()).is_some_and(|it| it.lenient == (joint == Shape::And)))
}

pub fn chain(node: Node) -> Vec<Finding> {
    let joint = node.shape();
    if is_chain(node) {
        let drop = |term: Node| {
            Some(dropped(
                term.fixed_to(joint == Shape::And),
                &entry(term, joint)?.quoted(),
                spelled_out(node),
            ))
        };
        return node.terms(joint).into_iter().filter_map(drop).collect();
    }
    // One such comparison is a list of one, wherever it stands, unless a clause speaks for it.
    let is_condition = |it: &Node| matches!(it.shape(), Shape::And | Shape::Or | Shape::Not);
    let value = node
        .children()
        .find(|it| it.is(Shape::Text))
        .filter(|_| matches!(joint, Shape::Equal | Shape::Unequal));
    // Any code that joins paths compares with "..".
    let attack = |it| spelled_out(it).filter(|it| it.cwe != PATHS.cwe);
    let Some((value, concern)) = value.and_then(|it| Some((it, attack(it)?))) else {
        return vec![];
    };
    let is_covered = node.ancestors().take_while(is_condition).any(is_chain)
        || branch::clause(node.parent()).is_some();
    if is_covered {
        vec![]
    } else {
        vec![dropped(node.fixed_to(joint == Shape::Unequal), &value.quoted(), Some(concern))]
    }
}
