//! Every test that a run has met, and which of them are flaky.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::{Arc, Mutex};

use incisor_host::{Secrets, lock};
use incisor_model::{Test, TestFile, TestId};

#[derive(Default)]
pub struct TestRegistry {
    secrets: Arc<Secrets>,
    /// By the name that a runner gives, and by the one that is stored.
    ids: Mutex<HashMap<(String, String), TestId>>,
    /// The tests that have a secret in the name that their runner gives.
    renamed: Mutex<HashSet<TestId>>,
    /// As they are stored.
    names: Mutex<Vec<(String, String)>>,
    flaky: Mutex<BTreeSet<TestId>>,
    idle: Mutex<Option<Vec<TestId>>>,
}

impl TestRegistry {
    pub fn new(secrets: Arc<Secrets>) -> Self {
        Self { secrets, ..Self::default() }
    }

    pub fn id(&self, file: &str, name: &str) -> TestId {
        let mut ids = lock(&self.ids);
        let key = (file.to_owned(), name.to_owned());
        if let Some(&known) = ids.get(&key) {
            return known;
        }
        let mut enter = |name: String| {
            *ids.entry((file.into(), name)).or_insert_with_key(|key| {
                let mut names = lock(&self.names);
                names.push(key.clone());
                TestId(names.len() as u32 - 1)
            })
        };
        let redacted = self.secrets.redact(name.into());
        let mut id = enter(redacted.clone());
        // Tests whose names differ only in a secret stay apart, by a number that tells nothing of it.
        let mut count = 1;
        while redacted != name && !lock(&self.renamed).insert(id) {
            count += 1;
            id = enter(format!("{redacted} ({count})"));
        }
        ids.insert(key, id);
        id
    }

    /// By the name that is stored. `None` if this run has not met it.
    pub fn find(&self, test: &(String, String)) -> Option<TestId> {
        lock(&self.ids).get(test).copied()
    }

    /// Its file and its name.
    pub fn name(&self, test: TestId) -> (String, String) {
        lock(&self.names)[test.0 as usize].clone()
    }

    pub fn mark_flaky(&self, test: TestId) {
        lock(&self.flaky).insert(test);
    }

    pub fn is_flaky(&self, test: TestId) -> bool {
        lock(&self.flaky).contains(&test)
    }

    pub fn flaky(&self) -> Vec<TestId> {
        lock(&self.flaky).iter().copied().collect()
    }

    pub fn add_idle(&self, tests: Vec<TestId>) {
        lock(&self.idle).get_or_insert_default().extend(tests);
    }

    /// `None` unless a full matrix was run.
    pub fn idle(&self) -> Option<Vec<TestId>> {
        lock(&self.idle).clone()
    }

    pub fn test_files(&self) -> BTreeMap<String, TestFile> {
        let mut files = BTreeMap::<String, TestFile>::new();
        for ((file, name), id) in lock(&self.names).iter().zip((0..).map(TestId)) {
            files.entry(file.clone()).or_default().tests.push(Test { id, name: name.clone() });
        }
        files
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tests_that_differ_only_in_a_secret_stay_apart_and_are_found_by_their_stored_names() {
        let secrets = Arc::new(Secrets::new([("PASSWORD".into(), "hunter2".into())]));
        let registry = TestRegistry::new(secrets);
        let recalled = registry.id("a.js", "takes [$PASSWORD] (2)");
        let [lower, upper] = ["takes hunter2", "takes HUNTER2"].map(|it| registry.id("a.js", it));
        assert_ne!(lower, upper);
        assert_eq!((upper, lower), (recalled, registry.id("a.js", "takes hunter2")));
        let stored = registry.test_files().remove("a.js").unwrap().tests;
        let names: Vec<_> = stored.iter().map(|it| &it.name).collect();
        assert_eq!(names, ["takes [$PASSWORD] (2)", "takes [$PASSWORD]"]);
    }

    #[test]
    fn a_plain_name_keeps_its_number_and_a_third_with_a_secret_gets_the_next() {
        let registry =
            TestRegistry::new(Arc::new(Secrets::new([("PASSWORD".into(), "hunter2".into())])));
        let ids = ["plain", "hunter2", "HUNTER2", "Hunter2"].map(|name| registry.id("a.js", name));
        assert_eq!(ids, [0, 1, 2, 3].map(TestId));
        assert_eq!(registry.name(ids[3]).1, "[$PASSWORD] (3)");
        let stored = registry.test_files().remove("a.js").unwrap().tests;
        assert!(stored.iter().map(|test| test.id).eq(ids));
    }
}
