//! Which verdicts of an earlier run outlive the changes that were made before a later one.

use std::collections::HashMap;

use incisor_model::{Change, ChangeKind, FileResult, MutantResult, Report, Status};
use incisor_project::{Ecosystem, Files, Graph, Layout, Role};

use super::edited::EditedFile;
use crate::changed_tests::{ChangedTests, alters_inline_tests, is_of_tests};

pub struct Validity<'a> {
    earlier: &'a Report,
    part: &'a Report,
    /// Why no verdict holds.
    of_all: Option<String>,
    sources: HashMap<&'a str, Change<'a>>,
    tests: ChangedTests<'a>,
    /// The files that a new or changed test imports, and whose survivors it may kill.
    reached: HashMap<&'a str, Change<'a>>,
    /// Rust's imports are not followed.
    rust_test: Option<Change<'a>>,
}

pub struct FileValidity<'f, 'a> {
    all: &'f Validity<'a>,
    change: Option<Change<'a>>,
    /// `None` unless the later run has looked at the file's changes.
    edited: Option<EditedFile<'f>>,
    new_test: Option<Change<'a>>,
}

impl<'a> Validity<'a> {
    pub fn new(
        files: &'a Files,
        layout: &'a Layout<'a>,
        today: &Report,
        earlier: &'a Report,
        part: &'a Report,
    ) -> Self {
        let (then, now) = (&earlier.incisor, &part.incisor);
        let mut it = Self {
            earlier,
            part,
            of_all: None,
            sources: HashMap::new(),
            tests: ChangedTests::new(earlier, files, layout),
            reached: HashMap::new(),
            rust_test: None,
        };
        if then.runner_args != now.runner_args {
            it.of_all = Some("the last run had other arguments for the test runner".into());
        }
        let Some((then, now)) = then.inputs.as_ref().zip(now.inputs.as_ref()) else {
            if then.tree.before.digest != now.tree.before.digest {
                it.of_all = Some("the tree has changed since a run that recorded no inputs".into());
            }
            return it;
        };
        let graph = Graph::new(files, &[]);
        for change in then.changes(now) {
            let (path, is_code) = (change.path, Ecosystem::of(change.path).is_some());
            let old = earlier.files.get(path);
            let is_source = old.is_some() || today.files.contains_key(path);
            if is_code && is_source {
                let text = files.text(path).unwrap_or_default();
                if old.is_some_and(|old| alters_inline_tests(&old.source, text)) {
                    it.tests.add_inline(change);
                }
                it.sources.insert(path, change);
            } else if is_of_tests(layout, path) {
                it.tests.add(change);
                it.follow_imports(&graph, change);
            } else if !(is_code
                && change.kind == ChangeKind::Added
                && layout.role(path) == Role::Source)
            {
                it.of_all.get_or_insert_with(|| change.to_string());
            }
        }
        it
    }

    pub fn of_file<'f>(&'f self, path: &str, today: &'f FileResult) -> FileValidity<'f, 'a> {
        let change = self.sources.get(path).copied();
        let facts = &self.part.incisor;
        let is_seen =
            self.part.files.contains_key(path) || facts.since.is_some() && facts.scope.is_empty();
        let then = self.earlier.files.get(path).filter(|_| change.is_some() && is_seen);
        let rust_test = self.rust_test.filter(|_| Ecosystem::of(path) == Some(Ecosystem::Rust));
        FileValidity {
            all: self,
            change,
            edited: then.map(|then| EditedFile::new(then, today)),
            new_test: self.reached.get(path).copied().or(rust_test),
        }
    }

    fn follow_imports(&mut self, graph: &Graph<'a>, change: Change<'a>) {
        if change.kind == ChangeKind::Deleted {
            return;
        }
        if Ecosystem::of(change.path) == Some(Ecosystem::Rust) {
            self.rust_test.get_or_insert(change);
        }
        let mut pending = vec![change.path];
        while let Some(path) = pending.pop() {
            let imports = graph.imports(path).into_iter();
            pending.extend(imports.filter(|it| self.reached.insert(it, change).is_none()));
        }
    }
}

impl FileValidity<'_, '_> {
    /// Why the mutant has no verdict that holds. `None` if it has one, or never had.
    pub fn about(&self, today: &MutantResult, was: Option<&MutantResult>) -> Option<String> {
        let Validity { of_all, tests, .. } = self.all;
        let is_intact = |was| self.edited.as_ref().is_some_and(|it| it.is_intact(was, today));
        let edit = self.change.filter(|_| !was.is_some_and(is_intact));
        let test = was.and_then(|was| match was.status {
            Status::Killed | Status::Timeout => tests.weakening(was),
            Status::Survived | Status::NoCoverage | Status::RuntimeError => {
                tests.cause(&was.covered_by).or(self.new_test)
            }
            Status::CompileError | Status::Ignored | Status::Pending => None,
        });
        edit.or(test).map(|it| it.to_string()).or_else(|| of_all.clone())
    }
}
