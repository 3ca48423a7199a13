//! Reads names and messages as words, and weighs what they say the code protects.

use super::vocabulary::{CONCERNS, INNOCENT};
use crate::common::tree::{Node, Shape};
use crate::words::words;

pub struct Concern {
    pub cwe: u16,
    /// Completes "No test asserts that the guard ...".
    pub promise: &'static str,
    /// One of these phrases is evidence enough.
    pub sure: &'static str,
    /// Of these it takes two, from any concerns.
    pub hints: &'static str,
    /// Strings that only a defence would spell out, with spaces between them.
    pub values: &'static str,
}

impl Concern {
    pub fn pair(&self) -> (u16, &'static str) {
        (self.cwe, self.promise)
    }
}

/// Past these sizes, text is data and code is more than a condition or a message.
const LONGEST_TEXT: usize = 200;
const MOST_NODES: usize = 200;

/// Lower-case words, each with a space on both sides.
#[derive(Clone)]
pub struct Words(String);

impl Words {
    pub fn of(text: &str) -> Self {
        // Chinese and Japanese put no space around an English word.
        let text =
            text[..text.floor_char_boundary(LONGEST_TEXT)].replace(|it: char| !it.is_ascii(), " ");
        Self(words(&text).iter().fold(" ".into(), |all, word| all + word + " "))
    }

    /// Those of the names, strings and numbers in a piece of code.
    pub fn within(code: Node) -> Self {
        let texts = code.subtree().take(MOST_NODES).filter_map(|it| match it.shape() {
            Shape::Text | Shape::Regex => it.content(),
            Shape::Number => Some(it.text()),
            _ => Some(it.name()).filter(|name| !name.is_empty()),
        });
        Self(texts.map(Self::of).filter(|it| !it.has(INNOCENT)).map(|it| it.0).collect())
    }

    pub fn and(&self, other: &Self) -> Self {
        Self([self.0.as_str(), &other.0].concat())
    }

    /// The phrases of `list` that occur, each with the offsets at which it starts and ends.
    fn found<'s>(&'s self, list: &'s str) -> impl Iterator<Item = (usize, usize)> + 's {
        list.split(", ").filter(|it| !it.is_empty()).filter_map(move |phrase| {
            let stem = phrase.trim_end_matches('*');
            if !self.0.contains(stem) {
                return None;
            }
            self.0.match_indices(stem).find_map(|(start, _)| {
                let end = start + stem.len() + self.0[start + stem.len()..].find(' ')?;
                let is_whole = end == start + stem.len() || stem != phrase;
                (is_whole && self.0[..start].ends_with(' ')).then_some((start, end))
            })
        })
    }

    pub fn has(&self, list: &str) -> bool {
        self.found(list).next().is_some()
    }

    pub fn starts_with(&self, list: &str) -> bool {
        self.found(list).any(|(start, _)| start == 1)
    }

    pub fn ends_with(&self, list: &str) -> bool {
        self.found(list).any(|(_, end)| end + 1 == self.0.len())
    }

    pub fn are(&self, list: &str) -> bool {
        self.found(list).any(|found| found == (1, self.0.len() - 1))
    }

    pub fn sure(&self) -> Option<&'static Concern> {
        CONCERNS.into_iter().find(|it| self.has(it.sure))
    }

    /// What even a single hint points to.
    pub fn hinted(&self) -> Option<&'static Concern> {
        self.sure().or_else(|| CONCERNS.into_iter().find(|it| self.has(it.hints)))
    }

    pub fn concern(&self) -> Option<&'static Concern> {
        let hints = || CONCERNS.iter().flat_map(|it| self.found(it.hints)).count();
        self.sure().or_else(|| self.hinted().filter(|_| hints() >= 2))
    }
}

/// The attack that a string in `code` spells out, such as `__proto__`.
pub fn spelled_out(code: Node) -> Option<&'static Concern> {
    code.subtree().take(MOST_NODES).filter_map(Node::content).find_map(|text| {
        let names = |it: &&Concern| {
            it.values.split_whitespace().any(|value| text.eq_ignore_ascii_case(value))
        };
        CONCERNS.into_iter().find(names)
    })
}
