//! A mutant is a text edit with a name that outlives edits elsewhere in its file.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::{Location, Span};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    #[default]
    Standard,
    Security,
    Declared,
}

/// The number under which instrumented code asks whether a mutant is active.
pub type Switch = u32;

/// An edit that an operator proposes for one file's text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Mutation {
    pub span: Span,
    pub replacement: String,
    pub operator: &'static str,
    /// The enclosing named items, outermost first, such as `Cart.total`. Empty at module level.
    pub item: String,
    /// Why no test is run for it: an ignore comment, logging, an excluded operator.
    pub ignored: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Mutant {
    pub id: String,
    pub kind: Kind,
    pub location: Location,
    pub mutation: Mutation,
    /// Boxed, since most mutants have none.
    pub expectation: Option<Box<Expectation>>,
}

impl Mutant {
    /// Declared mutants and reverted fixes can be any edit to any file, so they get no switch.
    pub fn is_handmade(&self) -> bool {
        self.kind == Kind::Declared || self.mutation.operator == REVERT_OPERATOR
    }

    pub fn is_invalid(&self) -> bool {
        self.expectation.as_ref().is_some_and(|it| it.invalid.is_some())
    }
}

pub const REVERT_OPERATOR: &str = "RevertedFix";

/// What there is to say of a security or declared mutant, or of a reverted fix.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Expectation {
    /// The guarantee that it breaks.
    pub description: Option<String>,
    /// Such as `CWE-862`.
    pub class: Option<String>,
    /// Why it no longer fits the code.
    pub invalid: Option<String>,
    /// The test files to run, from the root. Empty for all.
    pub tests: Vec<String>,
    pub killed_by: Option<String>,
    pub fails_with: Option<String>,
    pub other_edits: Vec<FileEdit>,
}

/// A further file that a mutant changes, by its whole text.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileEdit {
    pub path: String,
    pub before: String,
    pub after: String,
}

/// Names the mutations of one file. Give it all of them, in source order, before any filtering.
pub struct MutantIds<'a> {
    path: &'a str,
    text: &'a str,
    occurrences: HashMap<blake3::Hash, u32>,
}

impl<'a> MutantIds<'a> {
    const LENGTH: usize = 12;

    pub fn new(path: &'a str, text: &'a str) -> Self {
        Self { path, text, occurrences: HashMap::new() }
    }

    pub fn next(&mut self, mutation: &Mutation) -> String {
        let original = &self.text[mutation.span.range()];
        let mut hasher = blake3::Hasher::new();
        for part in [self.path, &mutation.item, mutation.operator, original, &mutation.replacement]
        {
            // Layout is left out, so that indentation and line endings do not rename a mutant.
            for word in part.split_whitespace() {
                hasher.update(word.as_bytes());
            }
            hasher.update(&[0]);
        }
        let occurrence = self.occurrences.entry(hasher.finalize()).or_default();
        *occurrence += 1;
        hasher.update(&occurrence.to_le_bytes());
        hasher.finalize().to_hex()[..Self::LENGTH].to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ids(path: &str, text: &str) -> Vec<String> {
        let mut ids = MutantIds::new(path, text);
        let flip = |(at, _): (usize, &str)| Mutation {
            span: Span::new(at as u32, at as u32 + 4),
            replacement: "false".into(),
            operator: "BooleanLiteral",
            item: "f".into(),
            ignored: None,
        };
        text.match_indices("true").map(flip).map(|mutation| ids.next(&mutation)).collect()
    }

    #[test]
    fn an_id_survives_lines_added_above_it() {
        assert_eq!(ids("a.js", "f(true)"), ids("a.js", "// new\r\n\r\nf(true)"));
    }

    #[test]
    fn equal_edits_get_different_ids_by_occurrence_and_path() {
        let twins = ids("a.js", "f(true, true)");
        assert_ne!(twins[0], twins[1]);
        assert_ne!(twins[0], ids("b.js", "f(true)")[0]);
    }
}
