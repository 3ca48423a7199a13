//! Regular expressions that guard something: an anchor dropped, or one of the things they catch.

use std::ops::Range;

use super::deny_lists::{MOST_ENTRIES, dropped};
use super::{ANCHOR, ENTRY, Finding};
use crate::Language;
use crate::common::tree::{Node, Shape};
use crate::security::branch;
use crate::security::concern::Words;
use crate::security::splice::{part, quote};
use crate::security::vocabulary::{ALLOW_LISTS, DENY_LISTS};

const NO_ANCHOR: u16 = 777;

fn is_pattern(node: Node) -> bool {
    let compiles = |call: Node| {
        let path = call.path();
        path == "RegExp" || path.starts_with("re.") || path.ends_with("Regex.new")
    };
    let is_plain = || !node.subtree().any(|it| it.is(Shape::Name));
    node.is(Shape::Regex)
        || (node.is(Shape::Text)
            && node.taker().is_some_and(|it| it.argument(0) == Some(node) && compiles(it))
            && is_plain())
}

/// The pattern, and the uses of the name that it is kept under.
fn uses(node: Node) -> Vec<Node> {
    let name = node.holder().filter(|it| it.is(Shape::Binding)).map(Node::name);
    let named = name.into_iter().flat_map(|name| {
        node.tree.root().subtree().filter(move |it| it.is(Shape::Name) && it.name() == name)
    });
    std::iter::once(node).chain(named).collect()
}

fn decides(place: Node) -> bool {
    let around = place.ancestors().take_while(|it| !it.is(Shape::Block));
    place.function().is_some_and(|it| it.guard().is_some())
        || around.filter_map(branch::clause).any(|it| it.condition.span().contains(place.span()))
}

pub fn propose(node: Node) -> Vec<Finding> {
    let Some(span) = node.content_span().filter(|_| is_pattern(node)) else { return vec![] };
    let source = &node.tree.text[span.range()];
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
        || name.has(DENY_LISTS)
        || Words::of(source).has("javascript, vbscript, proto")
            && source.contains(['|', ':'])
            && name.hinted().is_some();
    let is_raw = node.is(Shape::Regex) || node.text().starts_with(['r', 'R']);
    let pieces = pieces(source, is_raw);
    let mut found = Vec::new();
    if refuses {
        let entries = entries(source, &pieces).into_iter().take(MOST_ENTRIES);
        found.extend(entries.map(|(cut, entry)| {
            dropped((part(span, cut.start, cut.end), String::new()), &quote(&source[entry]), None)
        }));
        let flags = &node.tree.text[span.end as usize..node.core().end as usize];
        if let Some(at) =
            flags.find('i').filter(|_| source.contains(char::is_alphabetic) && !cleans)
        {
            let change = (part(span, source.len() + at, source.len() + at + 1), String::new());
            let guarantee = format!("{} refuses its entries in any letter case", quote(source));
            found.push(Finding::new(ENTRY, change, 178, guarantee));
        }
    } else if name.concern().is_some() || name.has(ALLOW_LISTS) || uses.into_iter().any(decides) {
        // Without an anchor, a pattern of what is allowed allows more.
        let anchors = pieces.iter().filter(|it| !it.in_class).filter_map(|piece| {
            let (side, new) = match source[piece.range.clone()]
                .replace(r"\\", if is_raw { "" } else { r"\" })
                .as_str()
            {
                // Python's `match` starts at the start even without the anchor.
                "^" | r"\A" => ("start", if node.is_in(Language::Python) { ".*" } else { "" }),
                "$" | r"\Z" | r"\z" => ("end", ""),
                _ => return None,
            };
            let change = (part(span, piece.range.start, piece.range.end), new.to_owned());
            let guarantee = format!("{} matches only at the {side} of its input", quote(source));
            Some(Finding::new(ANCHOR, change, NO_ANCHOR, guarantee))
        });
        found.extend(anchors.filter(|_| node.taker().is_none_or(|it| it.label() != "fullmatch")));
    }
    found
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

/// A character, an escape, or the opening of a group or class.
struct Piece {
    range: Range<usize>,
    in_class: bool,
}

fn pieces(source: &str, is_raw: bool) -> Vec<Piece> {
    let (mut all, mut at, mut in_class) = (Vec::new(), 0, false);
    while at < source.len() {
        let rest = &source[at..];
        let slashes = if !is_raw && rest.starts_with(r"\\") {
            2
        } else {
            usize::from(rest.starts_with('\\'))
        };
        let body = &rest[slashes..];
        let length = match body.chars().next() {
            Some('u' | 'x' | 'p' | 'P') if slashes > 0 && body[1..].starts_with('{') => {
                body.find('}').map_or(1, |end| end + 1)
            }
            Some('u') if slashes > 0 => 5,
            Some('x') if slashes > 0 => 3,
            Some('\\') if slashes == 2 => 2,
            Some('(') if slashes == 0 && !in_class && body.starts_with("(?") => body
                .find([':', '=', '!', '>', ')'])
                .map_or(1, |end| end + usize::from(!body[end..].starts_with(')'))),
            Some('[') if slashes == 0 && !in_class && body.starts_with("[^") => 2,
            first => first.map_or(0, char::len_utf8),
        };
        let end = source.ceil_char_boundary((at + slashes + length).min(source.len()));
        let text = &source[at..end];
        in_class &= text != "]";
        all.push(Piece { range: at..end, in_class });
        in_class |= text.starts_with('[');
        at = end;
    }
    all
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
