//! The few edits that the operators are made of, spelled for each language.

use incisor_model::Span;

use crate::Language;
use crate::common::tree::{Node, Shape};

pub type Change = (Span, String);

const LONGEST_QUOTE: usize = 60;

impl Node<'_> {
    /// Keeps the new code apart from a keyword beside it, as in `return!a`.
    pub fn replaced(self, code: &str) -> Change {
        let (text, span) = (self.tree.text, self.core());
        let is_word = |it: char| it.is_alphanumeric() || it == '_';
        let gap = |left: &str, right: &str| {
            if left.ends_with(is_word) && right.starts_with(is_word) { " " } else { "" }
        };
        let (before, after) = (&text[..span.start as usize], &text[span.end as usize..]);
        (span, [gap(before, code), code, gap(code, after)].concat())
    }

    pub fn fixed_to(self, value: bool) -> Change {
        self.replaced(match (self.is_in(Language::Python), value) {
            (true, true) => "True",
            (true, false) => "False",
            (false, true) => "true",
            (false, false) => "false",
        })
    }

    /// Puts a statement that does nothing in the place of this one.
    pub fn skipped(self) -> Change {
        let nothing = match self.tree.language {
            Language::Python => "pass",
            Language::Rust => "();",
            _ => ";",
        };
        (self.span(), nothing.into())
    }

    /// Takes an element, argument or pair out, with its comma.
    pub fn unlisted(self) -> Change {
        let (span, list) = (self.span(), self.parent());
        // A Rust array has its length in its type, and Python's `(a)` is no tuple.
        let keeps_length = list.is(Shape::List)
            && match self.tree.language {
                Language::Rust => self.tree.text[list.core().range()].starts_with('['),
                Language::Python => {
                    list.children().len() == 2 && !list.text().starts_with(['[', '{'])
                }
                _ => false,
            };
        if let Some(other) = list.children().find(|&it| keeps_length && it != self) {
            return (span, other.text().into());
        }
        let after = &self.tree.text[span.end as usize..];
        let rest =
            after.trim_start().strip_prefix(',').map_or(after, |it| it.trim_start_matches(' '));
        (Span::new(span.start, span.end + (after.len() - rest.len()) as u32), String::new())
    }

    /// Takes this call out of its chain, or else its statement out of the program.
    pub fn unchained(self) -> Option<Change> {
        let receiver = self.receiver()?;
        if self.parent().is(Shape::Statement) && !receiver.is(Shape::Call) {
            return Some(self.parent().skipped());
        }
        Some((Span::new(receiver.span().end, self.core().end), String::new()))
    }

    /// Its text, fit to stand beside any operator.
    pub fn as_operand(self) -> String {
        let text = self.text();
        let is_tight =
            matches!(self.shape(), Shape::Name | Shape::Member | Shape::Call | Shape::Text)
                && self.span() == self.core()
                && !text.contains('\n');
        if is_tight { text.to_owned() } else { format!("({text})") }
    }

    /// Its text on one short line, for a sentence.
    pub fn quoted(self) -> String {
        quote(&self.tree.text[self.core().range()])
    }
}

pub fn quote(code: &str) -> String {
    let line = code.split_whitespace().collect::<Vec<_>>().join(" ");
    let end = line.floor_char_boundary(LONGEST_QUOTE);
    format!("`{}{}`", &line[..end], if end < line.len() { "…" } else { "" })
}

/// The part of `span` from one offset within it to another.
pub fn part(span: Span, start: usize, end: usize) -> Span {
    Span::new(span.start + start as u32, span.start + end as u32)
}
