//! What keeps a pattern from backtracking without end. Rust's engine never does.

use std::ops::Range;

use super::{BOUND, Finding};
use crate::Language;
use crate::common::tree::Node;
use crate::security::dangers::BACKTRACKING;
use crate::security::pattern::{Pattern, Piece};
use crate::security::splice::quote;

/// A bound below this is part of a format, unless a repeat beside it could take the same text.
const LOWEST_CAP: u32 = 20;

pub fn propose(node: Node) -> Vec<Finding> {
    let Some(pattern) = Pattern::at(node).filter(|_| !node.is_in(Language::Rust)) else {
        return vec![];
    };
    let source = pattern.source;
    let outside: Vec<_> = pattern.pieces.iter().filter(|piece| !piece.in_class).collect();
    let repeats = outside.iter().filter(|it| matches!(pattern.text(it), "*" | "+" | "{")).count();
    let edits = outside.iter().enumerate().filter_map(|(position, piece)| {
        let (at, end) = (piece.range.start, piece.range.end);
        match pattern.text(piece) {
            "{" => {
                let (bounds, after) = source[end..].split_once('}')?;
                let (least, most) = bounds.split_once(',')?;
                let (low, high) = (least.parse::<u32>().unwrap_or(0), most.parse::<u32>().ok()?);
                let is_contested =
                    [".+", ".*"].iter().any(|it| after.trim_start_matches(')').starts_with(it));
                // A label of a host name has at most 63 characters.
                let is_cap =
                    low <= 1 && high >= LOWEST_CAP && !(61..=63).contains(&high) && repeats > 1;
                let cut = end + least.len() + 1..end + bounds.len();
                (is_cap || (is_contested && high > low + 1)).then_some((
                    cut,
                    "",
                    at..end + bounds.len() + 1,
                ))
            }
            // In `(?<!\s)\s+$`, a run is tried only from its start.
            "(?<!" => {
                let (atom, after) = source[end..].split_once(')')?;
                let whole = at..end + atom.len() + 1;
                after.strip_prefix(atom)?.starts_with('+').then_some((whole.clone(), "", whole))
            }
            "[^" => separator(&pattern, &outside, position),
            "(?>" => Some((at..end, "(?:", at..end)),
            "+" if matches!(pattern.text(outside[position.checked_sub(1)?]), "+" | "*") => {
                Some((at..end, "", at - 1..end))
            }
            _ => None,
        }
    });
    edits
        .map(|(range, new, guard)| {
            let subject = format!("{} in {}", quote(&source[guard]), quote(source));
            Finding::broken(BOUND, pattern.edit(range, new), &subject, &BACKTRACKING)
        })
        .collect()
}

/// In `(\.[^.@]+)*$`, the class leaves the dot to the group, so a text divides in only one way.
/// Gives the range to edit, its new text, and the class.
fn separator(
    pattern: &Pattern,
    outside: &[&Piece],
    at: usize,
) -> Option<(Range<usize>, &'static str, Range<usize>)> {
    let text = |at: usize| outside.get(at).map_or("", |piece| pattern.text(piece));
    let is_repeat = |at| matches!(text(at), "*" | "+");
    let is_lazy = text(at + 3) == "?";
    let mut depth = 0;
    let closing = (at..outside.len()).find(|at| {
        depth += i32::from(text(*at).starts_with('(')) - i32::from(text(*at) == ")");
        depth < 0
    })?;
    // Otherwise the wider class would take more of a harmless text too.
    let is_bounded = is_lazy || text(outside.len() - 1) == "$";
    (is_repeat(at + 2) && is_repeat(closing + 1) && is_bounded).then_some(())?;
    let class = outside[at].range.start..outside[at + 1].range.end;
    let members = pattern.pieces.iter().filter(|it| it.in_class && class.contains(&it.range.start));
    let members = Vec::from_iter(members);
    let beside = [text(at.checked_sub(1)?), text(at + 3 + usize::from(is_lazy))];
    let is_separator = |member: &&&Piece| {
        let letter = pattern.text(member).trim_start_matches('\\');
        letter.chars().all(|it| it.is_ascii_punctuation() && it != '-')
            && beside.iter().any(|it| *it != "." && it.trim_start_matches('\\') == letter)
    };
    let member = members.iter().find(is_separator)?;
    Some(if members.len() == 1 {
        (class.clone(), ".", class)
    } else {
        (member.range.clone(), "", class)
    })
}
