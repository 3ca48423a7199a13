//! Takes the values of the environment and of `.env` files out of text that is to be stored.

mod choice;
mod env_file;
mod search;
mod spelling;
#[cfg(test)]
mod tests;

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use crate::Tree;
use search::{Hit, Search};
use spelling::Unescaped;

/// As in a URL, in JSON, in a string that a runner quotes.
const MOST_ESCAPINGS: usize = 3;

#[derive(Default)]
pub struct Secrets {
    /// By the number that a hit has.
    labels: Vec<String>,
    known_labels: HashSet<String>,
    search: Search,
}

impl Secrets {
    /// Those that a process in this tree, or in a copy of it, is given.
    pub fn of(tree: &Tree) -> Self {
        let text = |it: std::ffi::OsString| it.to_string_lossy().into_owned();
        let environment = std::env::vars_os().map(|(name, value)| (text(name), text(value)));
        Self::new(environment.chain(env_file::variables(tree)))
    }

    pub fn new(variables: impl IntoIterator<Item = (String, String)>) -> Self {
        // In order, so that every run gives a value the same label.
        let variables = BTreeSet::from_iter(variables);
        let (mut labels, mut needles) = (Vec::new(), Vec::new());
        for (name, value) in &variables {
            let parts = choice::parts_to_hide(name, value);
            needles.extend(parts.iter().flat_map(spelling::all).map(|it| (labels.len(), it)));
            labels.push(format!("[${name}]"));
        }
        Self {
            known_labels: labels.iter().cloned().collect(),
            labels,
            search: Search::new(needles),
        }
    }

    /// Puts `[$NAME]` in the place of each value, and of what is left of one.
    pub fn redact(&self, text: String) -> String {
        let mut hits = self.hits(&text);
        if hits.is_empty() {
            return text;
        }
        // A recalled text has labels already, and must stay as it is.
        let labels = self.labels_in(&text);
        hits.retain(|hit| !labels.iter().any(|it| it.start <= hit.start && hit.end <= it.end));
        hits.sort_by_key(|hit| (hit.start, usize::MAX - hit.end, hit.variable));
        let (mut redacted, mut done) = (String::new(), 0);
        for hit in hits {
            let start = text.floor_char_boundary(hit.start);
            if start >= done {
                redacted += &text[done..start];
                redacted += &self.labels[hit.variable];
            }
            done = done.max(text.ceil_char_boundary(hit.end));
        }
        redacted + &text[done..]
    }

    fn hits(&self, text: &str) -> Vec<Hit> {
        let mut hits = self.search.find(text.as_bytes());
        let first = Unescaped::of(text.as_bytes());
        for layer in std::iter::successors(first, Unescaped::again).take(MOST_ESCAPINGS) {
            let in_text = |hit: Hit| Hit {
                start: layer.origins[hit.start],
                end: layer.origins[hit.end],
                ..hit
            };
            hits.extend(self.search.find(&layer.bytes).into_iter().map(in_text));
        }
        hits
    }

    fn labels_in(&self, text: &str) -> Vec<Range<usize>> {
        let closed = |(at, _)| Some(at..at + text[at..].find(']')? + 1);
        let candidates = text.match_indices("[$").filter_map(closed);
        candidates.filter(|it| self.known_labels.contains(&text[it.clone()])).collect()
    }
}
