//! Which tests of a stored report may act differently after some files have changed.

mod inline;

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use incisor_model::{Change, ChangeKind, MutantResult, Report, TestId};
use incisor_project::path::{below, split};
use incisor_project::{Ecosystem, Files, Graph, Layout, Role};

pub use inline::{alters_inline_tests, may_have_inline_tests};

pub struct ChangedTests<'a> {
    report: &'a Report,
    files: &'a Files,
    layout: &'a Layout<'a>,
    /// For each file, those of the tests' files that import it.
    importers: OnceCell<HashMap<&'a str, Vec<&'a str>>>,
    causes: HashMap<TestId, Change<'a>>,
    /// The tests that the report places in a file.
    placed: HashSet<TestId>,
    first: Option<Change<'a>>,
    /// A change that could alter any test.
    of_all: Option<Change<'a>>,
}

pub fn is_of_tests(layout: &Layout<'_>, path: &str) -> bool {
    let is_note = split(path).1.to_lowercase().starts_with("readme");
    !is_note && matches!(layout.role(path), Role::Test | Role::AmongTests | Role::TestSupport)
}

impl<'a> ChangedTests<'a> {
    pub fn new(report: &'a Report, files: &'a Files, layout: &'a Layout<'a>) -> Self {
        let in_files = report.test_files.iter().filter(|(path, _)| Ecosystem::of(path).is_some());
        let placed = in_files.flat_map(|(_, file)| &file.tests).map(|it| it.id).collect();
        let (importers, causes) = (OnceCell::new(), HashMap::new());
        Self { report, files, layout, importers, causes, placed, first: None, of_all: None }
    }

    /// For a test file, a helper or the tests' data.
    pub fn add(&mut self, change: Change<'a>) {
        let (path, (folder, name)) = (change.path, split(change.path));
        if name == "conftest.py" {
            self.blame(change, |file, _| below(file, folder).is_some());
        } else if change.kind == ChangeKind::Added {
            // Only a test that has changed too can use it.
        } else if let Some(owner) =
            name.strip_suffix(".snap").filter(|it| Ecosystem::of(it).is_some())
        {
            self.blame(change, |file, _| split(file).1 == owner);
        } else {
            let users = self.users_of(path);
            let is_known = self
                .blame(change, |file, test| users.contains(file) || is_in_module(path, file, test));
            let is_lone_test =
                Ecosystem::of(path).is_some() && self.layout.role(path) == Role::Test;
            if !is_known && !is_lone_test {
                self.of_all.get_or_insert(change);
            }
        }
    }

    /// For a source file that holds tests too.
    pub fn add_inline(&mut self, change: Change<'a>) {
        self.blame(change, |file, test| {
            file == change.path || is_in_module(change.path, file, test)
        });
    }

    /// Whether it is a page that the run read, as for its doctests.
    pub fn add_page(&mut self, change: Change<'a>) -> bool {
        let inputs = self.report.incisor.inputs.as_ref();
        change.path.ends_with(".md")
            && inputs.is_some_and(|it| it.read.contains_key(change.path))
            && self.blame(change, |file, test| {
                file == change.path || file.ends_with(".rs") && test.contains("(line ")
            })
    }

    /// The change that may have altered one of these tests.
    pub fn cause(&self, tests: &[TestId]) -> Option<Change<'a>> {
        let of_one = |test| match self.placed.contains(test) {
            true => self.causes.get(test).copied().or(self.of_all),
            false => self.first,
        };
        tests.iter().find_map(of_one)
    }

    /// The change after which the tests may no longer notice this mutant.
    pub fn weakening(&self, mutant: &MutantResult) -> Option<Change<'a>> {
        match mutant.killers() {
            [] => self.first.filter(|_| mutant.status.is_detected()),
            killers => self.cause(killers),
        }
    }

    /// Returns whether it concerns any test. `concerns` gets a test's file and name.
    fn blame(&mut self, change: Change<'a>, concerns: impl Fn(&str, &str) -> bool) -> bool {
        self.first.get_or_insert(change);
        let mut found = false;
        for (path, file) in &self.report.test_files {
            for test in file.tests.iter().filter(|test| concerns(path, &test.name)) {
                self.causes.entry(test.id).or_insert(change);
                found = true;
            }
        }
        found
    }

    /// The file itself, and the tests' files that import it, directly or not.
    fn users_of(&self, path: &'a str) -> HashSet<&'a str> {
        let importers = self.importers.get_or_init(|| {
            let (graph, mut importers) = (Graph::new(self.files, &[]), HashMap::<_, Vec<_>>::new());
            let code = self.files.all().filter(|it| Ecosystem::of(it).is_some());
            for file in code.filter(|it| is_of_tests(self.layout, it)) {
                for imported in graph.imports(file) {
                    importers.entry(imported).or_default().push(file);
                }
            }
            importers
        });
        let (mut users, mut pending) = (HashSet::from([path]), vec![path]);
        while let Some(next) = pending.pop() {
            pending.extend(importers.get(next).into_iter().flatten().filter(|it| users.insert(it)));
        }
        users
    }
}

/// A Rust test is filed under the root of its crate, and has its modules in its name.
fn is_in_module(module: &str, file: &str, test: &str) -> bool {
    let Some(path) = module.strip_suffix(".rs") else { return false };
    let name = split(path.trim_end_matches("/mod")).1;
    file.ends_with(".rs")
        && below(module, split(file).0).is_some()
        && test.split("::").any(|it| it == name)
}
