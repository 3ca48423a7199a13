//! Places in source text: byte spans inside incisor, lines and UTF-16 columns in reports.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// Byte offsets into a file's text, byte order mark included. The end is exclusive.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(start: u32, end: u32) -> Self {
        Self { start, end }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn contains(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    /// `text` with this span replaced.
    pub fn splice(self, text: &str, replacement: &str) -> String {
        [&text[..self.start as usize], replacement, &text[self.end as usize..]].concat()
    }
}

/// Both count from 1; columns are in UTF-16 units.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Location {
    pub start: Position,
    pub end: Position,
}

/// Converts between offsets and positions. Lines end at LF, CRLF or a lone CR.
pub struct LineIndex<'a> {
    text: &'a str,
    starts: Vec<usize>,
}

impl<'a> LineIndex<'a> {
    pub fn new(text: &'a str) -> Self {
        let bytes = text.as_bytes();
        let ends_line = |at: usize| match bytes[at] {
            b'\n' => true,
            b'\r' => bytes.get(at + 1) != Some(&b'\n'),
            _ => false,
        };
        let after_breaks = (0..bytes.len()).filter(|&at| ends_line(at)).map(|at| at + 1);
        Self { text, starts: std::iter::once(0).chain(after_breaks).collect() }
    }

    pub fn line_of(&self, offset: u32) -> u32 {
        self.starts.partition_point(|&start| start <= offset as usize) as u32
    }

    pub fn position(&self, offset: u32) -> Position {
        let line = self.line_of(offset);
        let before = &self.text[self.starts[line as usize - 1]..offset as usize];
        let units = if before.is_ascii() { before.len() } else { before.encode_utf16().count() };
        Position { line, column: units as u32 + 1 }
    }

    pub fn location(&self, span: Span) -> Location {
        Location { start: self.position(span.start), end: self.position(span.end) }
    }

    /// `None` for a location that is not in the text, as in a damaged report.
    pub fn span(&self, location: Location) -> Option<Span> {
        let span = Span::new(self.offset(location.start)?, self.offset(location.end)?);
        (span.start <= span.end).then_some(span)
    }

    /// The text of a line, without its line break.
    pub fn line(&self, line: u32) -> Option<&'a str> {
        let start = *self.starts.get((line as usize).checked_sub(1)?)?;
        let end = self.starts.get(line as usize).copied().unwrap_or(self.text.len());
        Some(self.text[start..end].trim_end_matches(['\r', '\n']))
    }

    fn offset(&self, position: Position) -> Option<u32> {
        let mut offset = *self.starts.get((position.line as usize).checked_sub(1)?)?;
        let mut units = (position.column as usize).checked_sub(1)?;
        while units > 0 {
            let character = self.text[offset..].chars().next()?;
            units = units.checked_sub(character.len_utf16())?;
            offset += character.len_utf8();
        }
        Some(offset as u32)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_utf16_units_and_every_kind_of_break_ends_a_line() {
        let text = "a\r\nb\rc\n😀é!";
        let lines = LineIndex::new(text);
        let at = |needle| lines.position(text.find(needle).unwrap() as u32);
        assert_eq!(at('b'), Position { line: 2, column: 1 });
        assert_eq!(at('c'), Position { line: 3, column: 1 });
        assert_eq!(at('!'), Position { line: 4, column: 4 });
        assert_eq!(lines.line(1), Some("a"));
        assert_eq!(lines.line(5), None);
    }

    #[test]
    fn every_span_survives_the_trip_through_a_location() {
        let text = "\u{feff}let é = '😀';\r\n\nx\r";
        let lines = LineIndex::new(text);
        for (start, _) in text.char_indices() {
            let span = Span::new(start as u32, text.len() as u32);
            assert_eq!(lines.span(lines.location(span)), Some(span));
        }
    }

    #[test]
    fn a_location_outside_the_text_has_no_span() {
        let lines = LineIndex::new("😀");
        for (line, column) in [(0, 1), (2, 1), (1, 0), (1, 2), (1, 4)] {
            let position = Position { line, column };
            assert_eq!(lines.span(Location { start: position, end: position }), None);
        }
    }
}
