//! Regular expressions that guard something: an anchor dropped, or one of the things they catch.

use std::ops::Range;

use super::deny_lists::{self, MOST_ENTRIES, dropped};
use super::{ANCHOR, ENTRY, Finding};
use crate::Language;
use crate::common::tree::{Node, Shape};
use crate::security::concern::{Concern, Words};
use crate::security::pattern::{Pattern, Piece};
use crate::security::splice::{part, quote};
use crate::security::vocabulary::ALLOW_LISTS;
use crate::security::{branch, checks, search};

const NO_ANCHOR: u16 = 777;

/// The pattern, and the uses of the name that it is kept under.
fn uses(node: Node) -> Vec<Node> {
    let name = node.holder().filter(|it| it.is(Shape::Binding)).map(Node::name);
    let named = name.into_iter().flat_map(|name| {
        node.tree.labelled(name).filter(move |it| it.is(Shape::Name) && it.name() == name)
    });
    std::iter::once(node).chain(named).collect()
}

fn decides(place: Node) -> bool {
    let around = place.ancestors().take_while(|it| !it.is(Shape::Block));
    place.function().is_some_and(|it| it.guard().is_some())
        || around.filter_map(branch::clause).any(|it| it.condition.span().contains(place.span()))
}

pub fn propose(node: Node) -> Vec<Finding> {
    let Some(pattern) = Pattern::at(node) else { return vec![] };
    let source = pattern.source;
    let name = node.holder().map_or(Words::of(""), Node::words);
    let uses = uses(node);
    let is_replaced = |it: &Node| {
        it.ancestors()
            .take(2)
            .any(|it| it.is(Shape::Call) && it.words().are("replace, replace all, sub"))
    };
    let cleans = uses
        .iter()
        .any(|it| is_replaced(it) && it.function().is_some_and(|it| it.sanitiser().is_some()));
    let refuses = cleans
        || deny_lists::denies(&name)
        || Words::of(source).has("javascript, vbscript, proto")
            && source.contains(['|', ':'])
            && name.hinted().is_some();
    if refuses {
        let mut found = without_entries(&pattern, None);
        let flags = &node.tree.text[pattern.span.end as usize..node.core().end as usize];
        if let Some(at) =
            flags.find('i').filter(|_| source.contains(char::is_alphabetic) && !cleans)
        {
            let change = pattern.edit(source.len() + at..source.len() + at + 1, "");
            let guarantee = format!("{} refuses its entries in any letter case", quote(source));
            found.push(Finding::new(ENTRY, change, 178, guarantee));
        }
        found
    } else if name.concern().is_some() || name.has(ALLOW_LISTS) || uses.into_iter().any(decides) {
        without_anchors(&pattern)
    } else {
        vec![]
    }
}

/// The pattern of a check that is known by its shape.
pub fn of_a_check(node: Node) -> Vec<Finding> {
    let Some(pattern) = Pattern::at(node) else { return vec![] };
    let tests = uses(node).into_iter().flat_map(|place| place.ancestors().take(4));
    let mut own = tests.filter_map(|test| {
        let matching = search::matching(test).filter(|it| it.pattern.node == node)?;
        let check = checks::of(test)?;
        Some((check.harmless == matching.found, check.concern))
    });
    match own.next() {
        Some((true, _)) => without_anchors(&pattern),
        Some((false, concern)) if pattern.is_a_choice() => without_entries(&pattern, Some(concern)),
        _ => vec![],
    }
}

fn without_entries(pattern: &Pattern, concern: Option<&Concern>) -> Vec<Finding> {
    let all = entries(pattern.source, &pattern.pieces).into_iter().take(MOST_ENTRIES);
    all.map(|(cut, entry)| dropped(pattern.edit(cut, ""), &quote(&pattern.source[entry]), concern))
        .collect()
}

/// Without an anchor, a pattern of what is allowed allows more.
fn without_anchors(pattern: &Pattern) -> Vec<Finding> {
    let node = pattern.node;
    let anchors = pattern.pieces.iter().filter(|it| !it.in_class).filter_map(|piece| {
        let (side, new) = match pattern.text(piece) {
            // Python's `match` starts at the start even without the anchor.
            "^" | r"\A" => ("start", if node.is_in(Language::Python) { ".*" } else { "" }),
            "$" | r"\Z" | r"\z" => ("end", ""),
            _ => return None,
        };
        let guarantee =
            format!("{} matches only at the {side} of its input", quote(pattern.source));
        Some(Finding::new(ANCHOR, pattern.edit(piece.range.clone(), new), NO_ANCHOR, guarantee))
    });
    anchors.filter(|_| node.taker().is_none_or(|it| it.label() != "fullmatch")).collect()
}

/// Python's `fullmatch` is an anchor too.
pub fn whole_match(node: Node) -> Option<Finding> {
    let end =
        node.if_is(Shape::Member).filter(|it| it.name() == "fullmatch" && decides(*it))?.core();
    let length = end.range().len();
    let change = (part(end, length - "fullmatch".len(), length), "match".to_owned());
    let guarantee = format!("{} matches only the whole of its input", node.parent().quoted());
    Some(Finding::new(ANCHOR, change, NO_ANCHOR, guarantee))
}

/// Each alternative and each member of a class: what to cut, and what it says.
fn entries(source: &str, pieces: &[Piece]) -> Vec<(Range<usize>, Range<usize>)> {
    let text = |piece: &Piece| &source[piece.range.clone()];
    let mut found = Vec::new();
    // For each open group, where its current alternative starts, and whether a bar is before it.
    let mut groups = vec![(0, false)];
    for (at, piece) in pieces.iter().enumerate().filter(|(_, it)| !it.in_class) {
        let Range { start: here, end } = piece.range;
        match text(piece) {
            "|" => {
                let Some((start, _)) = groups.pop() else { break };
                found.push((start..end, start..here));
                groups.push((end, true));
            }
            ")" => found.extend(
                groups.pop().filter(|it| it.1).map(|(start, _)| (start - 1..here, start..here)),
            ),
            // Later in a sequence, a class describes the rest of one entry.
            "[" if pieces[..at]
                .iter()
                .rfind(|it| !text(it).starts_with('('))
                .is_none_or(|it| text(it) == "|") =>
            {
                let mut members = &pieces[at + 1..]
                    [..pieces[at + 1..].iter().take_while(|it| it.in_class).count()];
                let whole = members.len();
                while !members.is_empty() {
                    let length = if members.len() > 2 && text(&members[1]) == "-" { 3 } else { 1 };
                    let range = members[0].range.start..members[length - 1].range.end;
                    if length < whole {
                        found.push((range.clone(), range));
                    }
                    members = &members[length..];
                }
            }
            opening if opening.starts_with('(') => groups.push((end, false)),
            _ => {}
        }
    }
    found.extend(
        groups
            .pop()
            .filter(|it| it.1)
            .map(|(start, _)| (start - 1..source.len(), start..source.len())),
    );
    found
}
