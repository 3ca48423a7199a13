//! Reads a regular expression as it is spelled in the source.

use std::ops::Range;

use incisor_model::Span;

use super::concern::Concern;
use super::dangers::COMMANDS;
use super::splice::{Change, part};
use super::vocabulary::{PATHS, PROTOTYPE, SCRIPTS};
use crate::common::tree::{Node, Shape};

pub struct Pattern<'a> {
    pub node: Node<'a>,
    pub span: Span,
    pub source: &'a str,
    pub pieces: Vec<Piece>,
    is_raw: bool,
}

impl<'a> Pattern<'a> {
    pub fn at(node: Node<'a>) -> Option<Self> {
        let span = node.content_span().filter(|_| is_pattern(node))?;
        let source = &node.tree.text[span.range()];
        let is_raw = node.is(Shape::Regex) || node.text().starts_with(['r', 'R']);
        Some(Self { node, span, source, pieces: pieces(source, is_raw), is_raw })
    }

    /// The pattern that `value` is, names or compiles.
    pub fn behind(value: Node<'a>) -> Option<Self> {
        let value = value.resolved();
        let is_compiled = |it: &Node| it.is(Shape::Text) && value.is(Shape::Call);
        Self::at(value).or_else(|| Self::at(value.subtree().take(16).find(is_compiled)?))
    }

    /// As the pattern's engine gets it.
    pub fn text(&self, piece: &Piece) -> &'a str {
        let text = &self.source[piece.range.clone()];
        if !self.is_raw && text.starts_with(r"\\") { &text[1..] } else { text }
    }

    pub fn edit(&self, range: Range<usize>, new: &str) -> Change {
        (part(self.span, range.start, range.end), new.to_owned())
    }

    fn outline(&self) -> Vec<&'a str> {
        let outside = self.pieces.iter().filter(|piece| !piece.in_class);
        outside.map(|piece| self.text(piece)).filter(|it| !it.starts_with(['(', ')'])).collect()
    }

    /// One class, or alternatives, and no more than that.
    pub fn is_a_choice(&self) -> bool {
        let outline = self.outline();
        matches!(outline[..], ["[", "]"] | ["[", "]", "+"])
            || (outline.contains(&"|") && !self.source.contains("(^|") && !outline.contains(&"["))
    }

    /// Those of `wanted` that a class or an alternative consists of.
    pub fn count_of(&self, wanted: &str) -> usize {
        let is_single = self.outline().len() == 1;
        let members = self.pieces.iter().filter(|_| is_single || self.is_a_choice());
        let members = members.map(|piece| (piece.in_class, self.text(piece)));
        let members: Vec<_> = members
            .filter(|&(in_class, text)| in_class || !matches!(text, "|" | "$" | "(" | ")"))
            .map(|(_, text)| text.strip_prefix('\\').filter(|it| !it.is_empty()).unwrap_or(text))
            .collect();
        wanted.chars().filter(|it| members.contains(&it.to_string().as_str())).count()
    }

    /// It matches a whole input, and lists what that may consist of.
    pub fn allows_only(&self, is_whole_match: bool) -> bool {
        let outline = self.outline();
        let is_anchored = matches!(outline.last(), Some(&("$" | r"\Z" | r"\z")));
        (is_whole_match || is_anchored)
            && outline.iter().any(|it| matches!(*it, "[" | "[^" | r"\w" | r"\d"))
            && !outline.windows(2).any(|pair| matches!(pair, [".", "*" | "+"]))
    }

    /// It finds any character that it does not list, as `[^\w-]` does.
    pub fn finds_the_unlisted(&self) -> bool {
        matches!(
            self.outline()[..],
            ["[^", "]"] | ["[^", "]", "+"] | [r"\W" | r"\D"] | [r"\W" | r"\D", "+"]
        )
    }

    /// The attack that it looks for.
    pub fn attack(&self) -> Option<&'static Concern> {
        let plain = self.source.replace('\\', "").to_ascii_lowercase();
        let outline = self.outline().concat();
        let has_dots = (outline.contains(r"\.\.") || outline.contains(r"\.{2"))
            && !outline.contains(r"\.\.\.")
            && !outline.contains(r"\.\.?")
            && (plain.contains('/') || plain.len() < 6);
        if has_dots {
            Some(&PATHS)
        } else if plain.contains("__proto__") {
            Some(&PROTOTYPE)
        } else if plain.contains("<script")
            || (plain.contains("javascript")
                && outline.contains(':')
                && !plain.contains("application")
                && !plain.contains("text/j"))
        {
            Some(&SCRIPTS)
        } else {
            let is_of_a_shell = self.count_of(";&|`$") >= 3 && self.count_of(";`") > 0;
            is_of_a_shell.then_some(&COMMANDS)
        }
    }
}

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

/// A character, an escape, or the opening of a group or class.
pub struct Piece {
    pub range: Range<usize>,
    pub in_class: bool,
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
