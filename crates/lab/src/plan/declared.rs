//! Mutants that the config spells out: an exact find and replace, in any file.

use std::path::Path;

use incisor_model::{Expectation, Kind, LineIndex, Mutant, Mutation, Span};

use super::SourceFile;

const OPERATOR: &str = "Declared";

#[derive(Debug, Clone, Default)]
pub struct Declaration {
    pub id: String,
    /// From the root, with `/`, as are the tests.
    pub file: String,
    pub description: Option<String>,
    pub find: String,
    pub replace: String,
    pub tests: Vec<String>,
    pub killed_by: Option<String>,
    pub fails_with: Option<String>,
}

impl Declaration {
    /// Its file, holding just this mutant, which is invalid if it no longer fits the project.
    pub(super) fn resolve(&self, root: &Path) -> SourceFile {
        let read = super::read_source(root, &self.file);
        let text = read.as_deref().unwrap_or_default();
        let found = match (&read, self.tests.iter().find(|test| !root.join(test).exists())) {
            (Err(error), _) => Err(format!("{} {error}", self.file)),
            (_, Some(test)) => Err(format!("its test file {test} does not exist")),
            _ => self.locate(text),
        };
        let (span, replacement) = found.clone().unwrap_or((Span::new(0, 0), String::new()));
        let expectation = Expectation {
            description: self.description.clone(),
            invalid: found.err(),
            tests: self.tests.clone(),
            killed_by: self.killed_by.clone(),
            fails_with: self.fails_with.clone(),
            ..Expectation::default()
        };
        let mutant = Mutant {
            id: self.id.clone(),
            kind: Kind::Declared,
            location: LineIndex::new(text).location(span),
            mutation: Mutation {
                span,
                replacement,
                operator: OPERATOR,
                item: String::new(),
                ignored: None,
            },
            expectation: Some(Box::new(expectation)),
        };
        super::source_file(&self.file, text.to_owned(), vec![mutant])
    }

    /// A line break in `find` matches LF and CRLF alike, and those in `replace` follow the file's.
    fn locate(&self, text: &str) -> Result<(Span, String), String> {
        let (flat, find) = (text.replace("\r\n", "\n"), self.find.replace("\r\n", "\n"));
        let step = |&at: &usize| {
            let from = flat.ceil_char_boundary(at + 1);
            flat[from..].find(&find).map(|further| from + further)
        };
        let starts: Vec<usize> = std::iter::successors(flat.find(&find), step).collect();
        let lines = LineIndex::new(&flat);
        match starts[..] {
            [] => Err(format!("`find` does not occur in {}{}", self.file, nearest(&flat, &find))),
            [start] => {
                let span = Span::new(unflatten(text, start), unflatten(text, start + find.len()));
                let rest_of_line = text[span.start as usize..].split_inclusive('\n').next();
                let ending = if rest_of_line.is_some_and(|line| line.ends_with("\r\n")) {
                    "\r\n"
                } else {
                    "\n"
                };
                Ok((span, self.replace.replace("\r\n", "\n").replace('\n', ending)))
            }
            _ => {
                let places: Vec<String> = starts
                    .iter()
                    .take(10)
                    .map(|&at| lines.line_of(at as u32).to_string())
                    .collect();
                let (count, places) = (starts.len(), places.join(", "));
                Err(format!(
                    "`find` occurs {count} times in {}, on lines {places}; make it longer",
                    self.file
                ))
            }
        }
    }
}

/// The offset in `text` of an offset in its form without carriage returns.
fn unflatten(text: &str, flat_offset: usize) -> u32 {
    let breaks = text.match_indices("\r\n").enumerate();
    let dropped = breaks.take_while(|&(earlier, (at, _))| at - earlier < flat_offset).count();
    (flat_offset + dropped) as u32
}

/// The lines that are most like `find`, worded to follow a sentence.
fn nearest(text: &str, find: &str) -> String {
    const LONGEST_SHOWN: usize = 600;
    let lines: Vec<&str> = text.lines().collect();
    let height = find.trim().lines().count().clamp(1, lines.len().max(1));
    let candidates = lines.windows(height).map(|window| window.join("\n")).enumerate();
    let scored = candidates.map(|(at, lines)| (strsim::sorensen_dice(find, &lines), at, lines));
    match scored.reduce(|best, next| if next.0 > best.0 { next } else { best }) {
        Some((likeness, at, lines)) if likeness > 0.0 => {
            format!(". The nearest match is on line {}:\n{:.LONGEST_SHOWN$}", at + 1, lines.trim())
        }
        _ => String::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn apply(text: &str, find: &str, replace: &str) -> Result<String, String> {
        let declaration = Declaration {
            file: "f".into(),
            find: find.into(),
            replace: replace.into(),
            ..Declaration::default()
        };
        declaration.locate(text).map(|(span, replacement)| span.splice(text, &replacement))
    }

    #[test]
    fn line_breaks_match_in_either_form_and_the_files_own_are_kept() {
        for find in ["b\nc", "b\r\nc"] {
            assert_eq!(apply("a\r\nb\r\nc\r\n", find, "x\ny").unwrap(), "a\r\nx\r\ny\r\n");
            assert_eq!(apply("a\nb\nc\n", find, "x\r\ny").unwrap(), "a\nx\ny\n");
        }
        assert_eq!(apply("\u{feff}é\r\nb\r\nc", "\nb\n", "$&").unwrap(), "\u{feff}é$&c");
    }

    #[test]
    fn several_matches_are_refused_even_where_they_overlap() {
        assert!(apply("x\ny\nx", "x", "").unwrap_err().contains("2 times in f, on lines 1, 3"));
        assert!(apply("aaa", "aa", "").is_err());
    }

    #[test]
    fn no_match_shows_the_nearest_one() {
        let why =
            apply("let a = 1\n  if (!secret) { return false }\n", "if (!secret) return false", "")
                .unwrap_err();
        assert!(why.ends_with("on line 2:\nif (!secret) { return false }"), "{why}");
    }
}
