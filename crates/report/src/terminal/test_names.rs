//! Turns the test ids of a report back into names.

use std::collections::HashMap;

use incisor_model::{Report, TestId};

use super::page::escape;

pub struct TestNames<'a>(HashMap<TestId, (&'a str, &'a str)>);

impl<'a> TestNames<'a> {
    pub fn new(report: &'a Report) -> Self {
        let tests = report.test_files.iter().flat_map(|(path, file)| {
            file.tests.iter().map(move |test| (test.id, (&**path, &*test.name)))
        });
        Self(tests.collect())
    }

    pub fn name(&self, id: TestId) -> &str {
        self.0.get(&id).map_or("(a test that the report does not name)", |(_, name)| name)
    }

    /// Escaped, with the test's file.
    pub fn in_full(&self, id: TestId) -> String {
        match self.0.get(&id) {
            Some((path, name)) if !path.is_empty() => escape(&format!("{path} › {name}")),
            _ => escape(self.name(id)),
        }
    }
}
