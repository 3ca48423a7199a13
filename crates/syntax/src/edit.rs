//! A replacement cut down to the characters that it changes.

use incisor_model::{Mutation, Span};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Edit<'m> {
    pub span: Span,
    pub replacement: &'m str,
}

impl<'m> Edit<'m> {
    /// `None` if the mutation changes nothing, or its span is not part of `text`.
    pub fn of(mutation: &'m Mutation, text: &str) -> Option<Self> {
        let (old, new) = (text.get(mutation.span.range())?, mutation.replacement.as_str());
        if old == new {
            return None;
        }
        let head = shared_length(old.chars(), new.chars());
        let tail = shared_length(old[head..].chars().rev(), new[head..].chars().rev());
        Some(Self {
            span: Span::new(mutation.span.start + head as u32, mutation.span.end - tail as u32),
            replacement: &new[head..new.len() - tail],
        })
    }

    /// The text of `region`, which contains the edit, with the edit made.
    pub fn within(self, region: Span, text: &str) -> String {
        let before = &text[region.start as usize..self.span.start as usize];
        let after = &text[self.span.end as usize..region.end as usize];
        [before, self.replacement, after].concat()
    }
}

fn shared_length(one: impl Iterator<Item = char>, other: impl Iterator<Item = char>) -> usize {
    one.zip(other).take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum()
}
