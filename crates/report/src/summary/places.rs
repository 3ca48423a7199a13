//! The mutants of a format that gives their places, but not their sources.

use incisor_model::{FileResult, Kind, Location, MutantResult, Position};

use super::Sink;

/// What the format does not give is empty, or 0.
pub(super) struct Placed<'a> {
    pub start: Position,
    pub end: Position,
    pub operator: &'a str,
    pub replacement: &'a str,
    pub description: Option<&'a str>,
}

impl Placed<'_> {
    pub fn on_line(line: u32) -> Self {
        let start = Position { line, column: 0 };
        Self { start, end: start, operator: "", replacement: "", description: None }
    }
}

impl Sink<'_> {
    pub(super) fn place(&mut self, path: &str, status: &str, placed: Option<Placed<'_>>) {
        let path = self.count(path, status);
        let Some((files, it)) = self.placed.as_mut().zip(placed) else { return };
        let empty =
            || FileResult { language: String::new(), source: String::new(), mutants: vec![] };
        self.numbered += 1;
        files.entry(path).or_insert_with(empty).mutants.push(MutantResult {
            id: self.numbered.to_string(),
            mutator_name: if it.operator.is_empty() { "Mutant" } else { it.operator }.into(),
            replacement: it.replacement.into(),
            location: Location { start: it.start, end: it.end },
            status: super::nearest_status(status),
            status_reason: None,
            covered_by: Vec::new(),
            killed_by: Vec::new(),
            tests_completed: None,
            duration: None,
            kind: Kind::Standard,
            description: it.description.map(Into::into),
            class: None,
            invalid: false,
            other_edits: Vec::new(),
            item: String::new(),
            evidence: None,
            accepted: None,
            equivalent: None,
            gap: None,
        });
    }
}
