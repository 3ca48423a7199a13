//! Turns the test ids of a report back into names.

use std::collections::HashMap;

use incisor_model::{Kind, MutantResult, Report, Status, TestId, counted};

use crate::terminal::{escape, escape_lines, one_line};

/// How many tests a line names, and in how many characters.
const NAMED_TESTS: usize = 3;
const WIDTH: usize = 80;

#[derive(Default)]
pub struct TestNames<'a>(HashMap<TestId, (&'a str, &'a str)>);

impl<'a> TestNames<'a> {
    pub fn new(report: &'a Report) -> Self {
        let tests = report.test_files.iter().flat_map(|(path, file)| {
            file.tests.iter().map(move |test| (test.id, (&**path, &*test.name)))
        });
        Self(tests.collect())
    }

    pub fn file_and_name(&self, id: TestId) -> Option<(&str, &str)> {
        self.0.get(&id).copied()
    }

    pub fn name(&self, id: TestId) -> &str {
        self.0.get(&id).map_or("(a test that the report does not name)", |(_, name)| name)
    }

    /// What the tests did with an unnoticed mutant, for every view. `quote` wraps the user's text.
    pub fn account(&self, mutant: &MutantResult, quote: fn(&str) -> String) -> String {
        if let (Kind::Declared, Some(reason)) = (mutant.kind, &mutant.status_reason) {
            return quote(&one_line(&escape_lines(reason), 200));
        }
        let count = mutant.covered_by.len();
        let (mut names, mut width) = (Vec::new(), 0);
        for &id in mutant.covered_by.iter().take(NAMED_TESTS) {
            let name = one_line(self.name(id), WIDTH);
            width += name.chars().count();
            if names.is_empty() || width <= WIDTH {
                names.push(quote(&name));
            }
        }
        names.extend((count > names.len()).then(|| format!("and {} more", count - names.len())));
        let verb = if count == 1 { "reaches" } else { "reach" };
        match (mutant.status, count) {
            (Status::NoCoverage, _) => "No test reaches it".into(),
            (_, 0) => "The tests passed".into(),
            _ => format!("{} {verb} it: {}", counted(count as u64, "test"), names.join("; ")),
        }
    }

    /// Escaped, with the test's file.
    pub fn in_full(&self, id: TestId) -> String {
        match self.0.get(&id) {
            Some((path, name)) if !path.is_empty() => escape(&format!("{path} › {name}")),
            _ => escape(self.name(id)),
        }
    }
}
