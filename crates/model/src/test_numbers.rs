//! Gives the tests of several reports one set of ids.

use std::collections::{BTreeMap, HashMap};

use crate::{Test, TestFile, TestId};

#[derive(Default)]
pub struct TestNumbers {
    pub files: BTreeMap<String, TestFile>,
    known: HashMap<(String, String), TestId>,
}

/// The new id of each test of one report.
pub struct Renumbering(HashMap<TestId, TestId>);

impl TestNumbers {
    pub fn take(&mut self, files: &BTreeMap<String, TestFile>) -> Renumbering {
        let mut ids = HashMap::new();
        for (path, file) in files {
            for Test { id, name } in &file.tests {
                let next = TestId(self.known.len() as u32);
                let new = *self.known.entry((path.clone(), name.clone())).or_insert_with(|| {
                    let test = Test { id: next, name: name.clone() };
                    self.files.entry(path.clone()).or_default().tests.push(test);
                    next
                });
                ids.insert(*id, new);
            }
        }
        Renumbering(ids)
    }
}

impl Renumbering {
    pub fn apply(&self, tests: &mut Vec<TestId>) {
        *tests = tests.iter().filter_map(|test| self.0.get(test).copied()).collect();
    }
}
