//! The mutants that a change asks for: those of its lines, and those that its tests used to kill.

mod lines;

use std::collections::{HashMap, HashSet};

use incisor_host::history::MergeBase;
use incisor_host::{ChangedLines, Changes};
use incisor_model::{Change, ChangeKind, Mutant, Report, Result, counted, source_text};
use incisor_project::{Ecosystem, Files, Layout};
use incisor_protocol::SourceFile;

use crate::Settings;
use crate::changed_tests::{ChangedTests, alters_inline_tests, is_of_tests, may_have_inline_tests};

pub struct Diff<'a> {
    changes: &'a Changes,
    /// By file, the ids of the mutants that a changed test used to kill.
    again: HashMap<&'a str, HashSet<&'a str>>,
}

impl<'a> Diff<'a> {
    pub fn new(
        changes: &'a Changes,
        files: &'a Files,
        layout: &'a Layout<'a>,
        settings: &'a Settings,
        notice: &mut dyn FnMut(String),
    ) -> Result<Self> {
        let mut diff = Self { changes, again: HashMap::new() };
        let Some(report) = settings.earlier.as_deref() else {
            let mut altered = diff.all().filter(|it| it.kind != ChangeKind::Added);
            if let Some(change) = altered.find(|it| is_of_tests(layout, it.path)) {
                notice(format!("{change}, and no stored report says which mutants it killed"));
            }
            return Ok(diff);
        };
        let tests = diff.changed_tests(report, files, layout)?;
        let former = report.incisor.update.as_ref().map(|it| &it.former_killers);
        for (path, mutant) in report.mutants() {
            let former = former.and_then(|it| it.get(&mutant.id));
            if tests.weakening(mutant).or_else(|| tests.cause(former?)).is_some() {
                diff.again.entry(path).or_default().insert(&mutant.id);
            }
        }
        if let count @ 1.. = diff.again.values().map(HashSet::len).sum::<usize>() {
            notice(format!(
                "also taking {} that a changed test used to kill",
                counted(count as u64, "mutant")
            ));
        }
        Ok(diff)
    }

    pub fn concerns(&self, path: &str) -> bool {
        let is_edited = |it: &ChangedLines| it.touch(0, u32::MAX);
        self.again.contains_key(path) || self.changes.files.get(path).is_some_and(is_edited)
    }

    /// For a file that holds one mutant. An invalid one is always news.
    pub fn takes_handmade(&self, file: &SourceFile) -> bool {
        let (mutant, place) = (&file.mutants[0], file.mutants[0].location);
        let lines = self.changes.files.get(&file.path);
        mutant.is_invalid()
            || self.takes_again(&file.path, mutant)
            || lines.is_some_and(|lines| lines.touch(place.start.line, place.end.line))
    }

    pub fn narrow(&self, path: &str, text: &str, mutants: &mut Vec<Mutant>) {
        let changed = self.changes.files.get(path);
        let taken = changed.map(|it| lines::taken(path, text, mutants, it));
        let mut taken = taken.into_iter().flatten();
        mutants.retain(|it| taken.next().unwrap_or(false) || self.takes_again(path, it));
    }

    fn takes_again(&self, path: &str, mutant: &Mutant) -> bool {
        self.again.get(path).is_some_and(|ids| ids.contains(mutant.id.as_str()))
    }

    fn all(&self) -> impl Iterator<Item = Change<'a>> + use<'a> {
        let present = self.changes.files.iter().map(|(path, lines)| Change {
            kind: if lines.is_new { ChangeKind::Added } else { ChangeKind::Edited },
            path,
        });
        let deleted = self.changes.deleted.iter();
        present.chain(deleted.map(|path| Change { kind: ChangeKind::Deleted, path }))
    }

    fn changed_tests(
        &self,
        report: &'a Report,
        files: &'a Files,
        layout: &'a Layout<'a>,
    ) -> Result<ChangedTests<'a>> {
        let mut tests = ChangedTests::new(report, files, layout);
        let base = MergeBase::at(files.root(), &self.changes.base);
        // A test that was moved shows in the diff under its new name alone.
        let code = report.test_files.keys().filter(|it| Ecosystem::of(it).is_some());
        let gone = code.filter(|path| !files.root().join(path).exists());
        for change in self.all().chain(gone.map(|path| Change { kind: ChangeKind::Deleted, path }))
        {
            // The runner knows tests that their names do not give away, such as the payload cases.
            let holds_only_tests = report.test_files.contains_key(change.path)
                && !report.files.contains_key(change.path)
                && !change.path.ends_with(".rs");
            if holds_only_tests || is_of_tests(layout, change.path) {
                tests.add(change);
            } else if tests.add_page(change) {
                continue;
            } else if change.kind != ChangeKind::Added && may_have_inline_tests(report, change.path)
            {
                let then = base.read(change.path)?.map(|bytes| source_text(&bytes));
                let now = files.text(change.path).unwrap_or_default();
                if then.is_none_or(|then| alters_inline_tests(&then, now)) {
                    tests.add_inline(change);
                }
            }
        }
        Ok(tests)
    }
}
