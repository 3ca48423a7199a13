//! Files as a model sees them: scrubbed, numbered, and divisible at any size.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use crate::Sources;
use crate::client::Client;

/// A longer line, such as one of a minified file, becomes several rows with the same number.
pub const LONGEST_ROW: usize = 800;
/// What a row's number and line break add to a prompt.
const ROW_OVERHEAD: usize = 8;
/// How many rows a part repeats of the one before it.
const OVERLAP: usize = 20;

pub struct Listing {
    pub file: String,
    pub rows: Vec<Row>,
    secrets: usize,
}

pub struct Row {
    pub line: u32,
    pub text: String,
}

/// Some rows of one file.
#[derive(Clone)]
pub struct Excerpt {
    pub listing: Arc<Listing>,
    pub rows: Range<usize>,
}

/// Scrubs each file once. All source text reaches a prompt through here.
pub struct Listings<'a> {
    sources: &'a Sources,
    client: &'a Client,
    known: Mutex<BTreeMap<String, Arc<Listing>>>,
}

impl<'a> Listings<'a> {
    pub fn new(sources: &'a Sources, client: &'a Client) -> Self {
        Self { sources, client, known: Mutex::default() }
    }

    /// The whole file, or why it cannot be shown.
    pub fn get(&self, file: &str) -> Result<Excerpt, String> {
        if self.sources.is_withheld(file) {
            return Err(format!("{file}: it is excluded, so no model may see it"));
        }
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        if !known.contains_key(file) {
            let (text, secrets) = self.client.scrub(self.sources.text(file)?);
            let listing = Listing { file: file.into(), rows: rows(&text), secrets };
            known.insert(file.into(), Arc::new(listing));
        }
        let listing = Arc::clone(&known[file]);
        Ok(Excerpt { rows: 0..listing.rows.len(), listing })
    }

    pub fn secrets_scrubbed(&self) -> usize {
        let known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        known.values().map(|listing| listing.secrets).sum()
    }
}

fn rows(text: &str) -> Vec<Row> {
    let mut rows = Vec::new();
    for (line, mut rest) in (1..).zip(text.lines()) {
        while rest.len() > LONGEST_ROW {
            let most = rest.floor_char_boundary(LONGEST_ROW);
            let pause = rest[..most].rfind([';', ',', ' ']).filter(|&at| at > most / 2);
            let (text, after) = rest.split_at(pause.map_or(most, |at| at + 1));
            rows.push(Row { line, text: text.into() });
            rest = after;
        }
        rows.push(Row { line, text: rest.into() });
    }
    rows
}

impl Row {
    pub fn size(&self) -> usize {
        self.text.len() + ROW_OVERHEAD
    }
}

impl Excerpt {
    pub fn rows(&self) -> &[Row] {
        &self.listing.rows[self.rows.clone()]
    }

    pub fn size(&self) -> usize {
        self.rows().iter().map(Row::size).sum()
    }

    /// The first and the last.
    pub fn lines(&self) -> (u32, u32) {
        let number = |row: Option<&Row>| row.map_or(1, |row| row.line);
        (number(self.rows().first()), number(self.rows().last()))
    }

    /// Other rows of the same file.
    pub fn with_rows(&self, rows: Range<usize>) -> Self {
        Self { listing: Arc::clone(&self.listing), rows }
    }

    pub fn with_lines(&self, first: u32, last: u32) -> Self {
        let before = |line| self.listing.rows.partition_point(|row| row.line < line);
        self.with_rows(before(first)..before(last.max(first).saturating_add(1)))
    }

    /// The rows that both have, if any.
    pub fn shared_with(&self, other: &Self) -> Option<Self> {
        let rows = self.rows.start.max(other.rows.start)..self.rows.end.min(other.rows.end);
        (self.listing.file == other.listing.file && !rows.is_empty()).then(|| self.with_rows(rows))
    }

    /// With up to `rows` more on either side.
    pub fn widened(&self, rows: usize) -> Self {
        let end = (self.rows.end + rows).min(self.listing.rows.len());
        self.with_rows(self.rows.start.saturating_sub(rows)..end)
    }

    /// Each row that passes the test.
    pub fn rows_where(self, test: impl Fn(&str) -> bool) -> impl Iterator<Item = Self> {
        let each = self.rows.clone().map(move |at| self.with_rows(at..at + 1));
        each.filter(move |row| test(&row.rows()[0].text))
    }

    /// Parts of at most `room` bytes that overlap a little and together hold every row. Where it
    /// can, a part ends before a top-level item.
    pub fn split(&self, room: usize) -> Vec<Self> {
        let rows = &self.listing.rows;
        let starts_item = |&at: &usize| {
            rows[at - 1].text.trim().is_empty()
                && rows[at].text.starts_with(|it: char| !it.is_whitespace())
        };
        let (mut parts, mut start) = (Vec::new(), self.rows.start);
        while start < self.rows.end {
            let mut size = 0;
            let fitting = rows[start..self.rows.end].iter().take_while(|row| {
                size += row.size();
                size <= room
            });
            let length = fitting.count().max(1);
            if start + length == self.rows.end {
                parts.push(self.with_rows(start..self.rows.end));
                break;
            }
            let ends = start + length - length / 4..=start + length;
            let end = ends.rev().find(starts_item).unwrap_or(start + length);
            parts.push(self.with_rows(start..end));
            start = end - OVERLAP.min(length / 8);
        }
        parts
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splitting_loses_no_text_and_keeps_within_the_room() {
        let text = format!("{}{}\nend", "fn a() {\n  b();\n}\n\n".repeat(200), "é,x".repeat(3000));
        let listing = Arc::new(Listing { file: "a".into(), rows: rows(&text), secrets: 0 });
        let whole = Excerpt { rows: 0..listing.rows.len(), listing };
        for room in [LONGEST_ROW + ROW_OVERHEAD, 2000, 5000] {
            let (mut joined, mut next) = (String::new(), 0);
            for part in whole.split(room) {
                assert!(part.size() <= room && part.rows.start <= next);
                let new = whole.with_rows(next..part.rows.end);
                joined.extend(new.rows().iter().map(|it| &*it.text));
                next = part.rows.end;
            }
            assert_eq!(joined, text.replace('\n', ""));
        }
        assert_eq!(whole.lines(), (1, 802));
    }
}
