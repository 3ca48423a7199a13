//! Finds values, and fragments of them, in time that grows with the text and not with their number.

use std::collections::HashSet;

use aho_corasick::AhoCorasick;
use rustc_hash::FxHashMap;

/// Bytes. So much of a secret is found wherever it stands.
const FRAGMENT: usize = 8;
/// So much of the start or the end of a value is found beside a cut.
const EDGE: usize = 3;
const PLAIN_EDGE: usize = 5;
/// What runners, and our own capture of output, put where they leave text out.
const CUTS: [&str; 4] = ["…", "...", "\n[", " left out]\n"];
/// Our runners cut a message at this length or a greater one, and leave no mark.
const SHORTEST_CUT_TEXT: usize = 300;

pub(super) struct Needle {
    pub bytes: Vec<u8>,
    pub is_secret: bool,
    /// It counts only where it is not part of a longer word or number.
    pub is_word: bool,
}

pub(super) struct Hit {
    pub start: usize,
    pub end: usize,
    pub variable: usize,
}

#[derive(Default)]
pub(super) struct Search {
    /// Each with its variable.
    needles: Vec<(usize, Needle)>,
    /// Of each needle, its first bytes and then its last.
    edges: Option<AhoCorasick>,
    fragments: FxHashMap<[u8; FRAGMENT], usize>,
}

impl Search {
    pub fn new(mut needles: Vec<(usize, Needle)>) -> Self {
        let mut seen = HashSet::new();
        needles.retain_mut(|(_, it)| {
            it.bytes = fold(&it.bytes);
            seen.insert((it.bytes.clone(), it.is_secret))
        });
        let mut fragments = FxHashMap::default();
        for (variable, needle) in needles.iter().filter(|(_, it)| it.is_secret && !it.is_word) {
            // Line breaks, indentation and rules are in any message.
            let telling = needle.bytes.array_windows().filter(|it: &&[u8; FRAGMENT]| {
                it.iter().any(|byte| *byte != it[0])
                    && !it.contains(&b'\n')
                    && !it.windows(3).any(|run| run == b"   ")
            });
            for fragment in telling {
                fragments.entry(*fragment).or_insert(*variable);
            }
        }
        let edges = needles.iter().flat_map(|(_, Needle { bytes, .. })| {
            let length = EDGE.min(bytes.len());
            [&bytes[..length], &bytes[bytes.len() - length..]]
        });
        let edges = AhoCorasick::new(edges).expect("an environment is far below its limits");
        Self { needles, edges: Some(edges), fragments }
    }

    pub fn find(&self, text: &[u8]) -> Vec<Hit> {
        let text = fold(text);
        let mut hits: Vec<Hit> = Vec::new();
        for (start, window) in text.array_windows().enumerate() {
            let Some(&variable) = self.fragments.get(window) else { continue };
            match hits.last_mut().filter(|last| last.end > start) {
                Some(last) => last.end = start + FRAGMENT,
                None => hits.push(Hit { start, end: start + FRAGMENT, variable }),
            }
        }
        for edge in self.edges.iter().flat_map(|it| it.find_overlapping_iter(&text)) {
            let number = edge.pattern().as_usize();
            let (variable, needle) = &self.needles[number / 2];
            let found = match number % 2 {
                0 => needle.end_from(&text, edge.start()).map(|end| (edge.start(), end)),
                _ => needle.start_from(&text, edge.end()).map(|start| (start, edge.end())),
            };
            hits.extend(found.map(|(start, end)| Hit { start, end, variable: *variable }));
        }
        hits
    }
}

impl Needle {
    /// Where it ends, if it is there whole or up to a cut.
    fn end_from(&self, text: &[u8], start: usize) -> Option<usize> {
        let length = shared(text[start..].iter(), self.bytes.iter());
        let end = start + length;
        if self.is_word && is_mid_word(text, start) {
            return None;
        } else if length == self.bytes.len() {
            return (!(self.is_word && is_mid_word(text, end))).then_some(end);
        }
        let is_cut = |&at: &usize| {
            CUTS.iter().any(|mark| text[at..].starts_with(mark.as_bytes()))
                || at == text.len() && at >= SHORTEST_CUT_TEXT
        };
        // The value may go on with a dot, as the mark does.
        (start + self.shortest_edge()..=end).rev().take(EDGE + 1).find(is_cut)
    }

    /// Where it starts, if it is there from a cut on.
    fn start_from(&self, text: &[u8], end: usize) -> Option<usize> {
        let start = end - shared(text[..end].iter().rev(), self.bytes.iter().rev());
        let is_cut = |&at: &usize| CUTS.iter().any(|mark| text[..at].ends_with(mark.as_bytes()));
        let found = (start..=end.checked_sub(self.shortest_edge())?).take(EDGE + 1).find(is_cut);
        found.filter(|_| !(self.is_word && is_mid_word(text, end)))
    }

    fn shortest_edge(&self) -> usize {
        if self.is_secret { EDGE } else { PLAIN_EDGE }
    }
}

fn shared<'a>(one: impl Iterator<Item = &'a u8>, other: impl Iterator<Item = &'a u8>) -> usize {
    one.zip(other).take_while(|(a, b)| a == b).count()
}

fn is_mid_word(text: &[u8], at: usize) -> bool {
    let Some(pair) = at.checked_sub(1).and_then(|before| text.get(before..=at)) else {
        return false;
    };
    pair.iter().all(u8::is_ascii_alphabetic) || pair.iter().all(u8::is_ascii_digit)
}

/// Mutants change the case of text, and forms write a space as `+`.
fn fold(text: &[u8]) -> Vec<u8> {
    text.iter().map(|&it| if it == b'+' { b' ' } else { it.to_ascii_lowercase() }).collect()
}
