//! Verdicts kept between runs, each for as long as nothing that it rests on has changed.
//!
//! Lines are appended as verdicts arrive, so a run that is killed loses none. Each run begins by
//! writing the file anew, with what still holds.

mod basis;
mod format;
mod key;
mod moved;
mod review;
mod shape;
#[cfg(test)]
mod tests;
mod variables;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt::Debug;
use std::fs::{File, OpenOptions};
use std::io::Write;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use incisor_host::{Policy, Read, Snapshot, Tree, is_installed, lock};
use incisor_model::{Evidence, Mutation, Result, Status, Switch, TestId};
use incisor_protocol::{ANY_FILE, Dependencies, Runner, SourceFile, Target};

use crate::{RunContext, TestRegistry, Verdict};
use basis::Probes;
use format::{Contents, Entry, Line, Standing};
pub use shape::Division;
use shape::Source;

/// Stands for a suite where a run reads for the reference engine's verdicts alone.
pub(crate) const PLAIN_RUNS: &str = "";
const FILE: &str = "journal.jsonl";
const LOCK: &str = "journal.lock";

pub struct Journal {
    path: PathBuf,
    tree: Tree,
    policy: Arc<Policy>,
    opened: SystemTime,
    /// By the path from the project's root.
    sources: HashMap<String, Source>,
    state: Mutex<State>,
    held: File,
}

struct State {
    /// `None` once a write has failed.
    file: Option<File>,
    contents: Contents,
    /// The journal's numbers for this run's tests.
    numbers: HashMap<TestId, u32>,
}

/// One project's part of the journal.
pub struct ProjectCache<'a> {
    journal: &'a Journal,
    /// Its name in the journal.
    group: String,
    tests: &'a TestRegistry,
    /// Of the copies that the fast engine has now.
    probes: Mutex<Option<Probes>>,
}

impl Journal {
    /// `None` where none can be kept, with a notice that says why. `settings` holds whatever else
    /// every verdict depends on. With `is_fresh`, no earlier verdict is taken over.
    pub fn open(
        context: &RunContext<'_>,
        snapshot: &Snapshot,
        files: &[SourceFile],
        division: &Division<'_>,
        settings: &dyn Debug,
        is_fresh: bool,
    ) -> Option<Self> {
        Self::try_open(context, snapshot, files, division, settings, is_fresh).unwrap_or_else(
            |error| {
                context.notice(format!("No verdict is kept for the next run: {}.", error.message));
                None
            },
        )
    }

    fn try_open(
        context: &RunContext<'_>,
        snapshot: &Snapshot,
        files: &[SourceFile],
        division: &Division<'_>,
        settings: &dyn Debug,
        is_fresh: bool,
    ) -> Result<Option<Self>> {
        let (tree, notice) = (context.tree, |text| context.notice(text));
        let dir = incisor_host::output_dir(context.root)?;
        let held = OpenOptions::new().append(true).create(true).open(dir.join(LOCK));
        let held = held.ok().filter(|file| file.try_lock().is_ok());
        let Some(held) = held else {
            notice("The journal is read-only or in another run's use; going on without it.".into());
            return Ok(None);
        };
        let (path, opened) = (dir.join(FILE), SystemTime::now());
        let header = key::header(tree, snapshot.inputs(tree), settings);
        let stored = format::read(&path).unwrap_or_else(|why| {
            let aside = path.with_extension("jsonl.corrupt");
            // If it cannot be moved it is overwritten, which loses nothing of use.
            let _ = std::fs::rename(&path, &aside);
            notice(format!("The journal {why}. It is set aside as {}.", aside.display()));
            None
        });
        let stored = stored.filter(|_| !is_fresh).map(|it| moved::to(tree.root(), it));
        let is_comparable = |it: &&Contents| it.header.key == header.key;
        let known = stored.as_ref().filter(is_comparable).map(|it| &it.shapes);
        let (shapes, sources) = shape::survey(
            tree.root(),
            &header,
            known.unwrap_or(&BTreeMap::new()),
            files,
            division,
            &context.secrets,
        );
        let contents = review::what_holds(stored, header, shapes);
        incisor_host::write_atomically(&path, &format::write(&contents))?;
        let file = OpenOptions::new().append(true).open(&path).ok();
        Ok(Some(Self {
            path,
            tree: tree.clone(),
            policy: context.policy.clone(),
            opened,
            sources,
            state: Mutex::new(State { file, contents, numbers: HashMap::new() }),
            held,
        }))
    }

    /// The part for the project in `folder`.
    pub fn project<'a>(
        &'a self,
        folder: &str,
        runner: &dyn Runner,
        tests: &'a TestRegistry,
    ) -> ProjectCache<'a> {
        let Dependencies { tools, always_read } = runner.dependencies();
        let group = key::group(&self.tree, folder, &runner.test_command(), tools);
        let cache =
            ProjectCache { journal: self, group: group.clone(), tests, probes: Mutex::default() };
        cache.append(|contents| {
            let is_known = contents.groups.contains_key(&group);
            (!is_known).then_some(Line::Group { group, always: always_read })
        });
        cache
    }

    /// For files that the owner changed during the run: a copy may have had either content.
    pub fn distrust(&self, paths: &[String]) {
        let state = &mut *lock(&self.state);
        let mut header = state.contents.header.clone();
        for path in paths {
            header.files.entry(path.clone()).and_modify(String::clear);
        }
        if paths.iter().any(|path| is_installed(path.as_ref())) {
            header.key.clear();
        }
        state.enter(Line::Header(header));
    }

    /// For a run whose evidence is void.
    pub fn discard(&self) {
        lock(&self.state).file = None;
        // A journal that stays is checked against the tree like any other.
        let _ = incisor_host::remove(&self.path);
    }
}

impl Drop for Journal {
    /// Closing the file would not do while a child that another thread has just forked holds it too.
    fn drop(&mut self) {
        let _ = self.held.unlock();
        incisor_host::keep_digests();
    }
}

impl ProjectCache<'_> {
    /// A verdict from a run on inputs that are all as they were.
    pub fn recall(&self, target: &Target<'_>) -> Option<Verdict> {
        let entry = self.entry(target).filter(|entry| entry.standing == Standing::Settled)?;
        let test = |&number: &u32| {
            let (file, name) = &lock(&self.journal.state).contents.tests[number as usize];
            self.tests.id(file, name)
        };
        let killed_by = entry.killed_by.as_ref().map(test);
        let covered_by = entry.covered_by.iter().map(test).collect();
        Some(Verdict { covered_by, ..self.verdict(entry, killed_by)? })
    }

    /// A verdict that holds if the tests pass as they are now, and just `suites` reach the mutant.
    /// With it comes whether its suite has changed, so that the killer has to be looked at again.
    pub(crate) fn recall_for(
        &self,
        target: &Target<'_>,
        suites: &[&str],
    ) -> Option<(Verdict, bool)> {
        let entry = self.entry(target)?;
        let mut tried = entry.suites.iter().map(String::as_str);
        let killed_by = match entry.status {
            Status::Killed if tried.any(|it| suites.contains(&it)) => {
                Some(self.find(entry.killed_by?)?)
            }
            status if status != Status::Killed && tried.eq(suites.iter().copied()) => None,
            _ => return None,
        };
        let has_changed = entry.standing == Standing::OnItsBasis;
        Some((self.verdict(entry, killed_by)?, has_changed))
    }

    /// The test that killed it when it was last judged, if this run has that test too.
    pub(crate) fn last_killer(&self, target: &Target<'_>) -> Option<TestId> {
        let killer = *lock(&self.journal.state).contents.killers.get(&target.mutant.id)?;
        self.find(killer.test)
    }

    /// Notes which of the `targets` have a switch that tells whenever it is passed.
    pub(crate) fn note_probes(&self, targets: &[Target<'_>], placed: &[Switch]) {
        let probes = Probes::new(targets, placed, &self.journal.sources);
        self.append(|contents| {
            let line = || Line::Probed { name: probes.name.clone(), bodies: probes.bodies.clone() };
            (!contents.probed.contains_key(&probes.name)).then(line)
        });
        *lock(&self.probes) = Some(probes);
    }

    pub fn record(&self, target: &Target<'_>, verdict: &Verdict) {
        if verdict.status == Status::RuntimeError || verdict.gap.is_some() {
            return;
        }
        self.note_outside(self.journal.policy.take_reads());
        let basis = match &verdict.trace {
            _ if verdict.evidence.reused => self.entry(target).and_then(|entry| entry.basis),
            Some(trace) => lock(&self.probes).as_ref().map(|probes| probes.basis(trace)),
            None => None,
        };
        let entry = Entry {
            key: self.key(target),
            id: target.mutant.id.clone(),
            basis,
            group: self.group.clone(),
            file: target.file.path.clone(),
            standing: Standing::Settled,
            status: verdict.status,
            reason: verdict.reason.clone(),
            killed_by: verdict.killed_by.map(|test| self.number(test)),
            covered_by: verdict.covered_by.iter().map(|&test| self.number(test)).collect(),
            tests_completed: verdict.tests_completed,
            ms: verdict.duration.as_millis() as u64,
            evidence: verdict.evidence.clone(),
            suites: verdict.suites.clone(),
        };
        // This run has no more use for it, so only the file gets it.
        lock(&self.journal.state).write(&Line::Verdict(entry));
    }

    /// Notes what the tests have looked at outside the tree.
    pub fn note_outside(&self, reads: Vec<Read>) {
        let stamped = |Read { path, is_listed }| {
            let name = format!("{}{}", path.display(), if is_listed { "/" } else { "" });
            let stamp = path.to_str().and_then(|_| incisor_host::stamp(&name, self.journal.opened));
            (name, stamp)
        };
        self.append_outside(reads.into_iter().map(stamped).collect());
    }

    /// For when a job has judged all its mutants. No later run can tell whether a service is as it was.
    pub fn close(&self, context: &RunContext<'_>, runner: &dyn Runner) {
        self.note_outside(self.journal.policy.take_reads());
        let mut services = self.journal.policy.outside_services().into_iter();
        if let Some(service) = services.find(|service| !runner.divides(service)) {
            context.notice(format!(
                "No verdict is kept for the next run, as the tests use {service}, whose data may change."
            ));
            self.append_outside([(service, None)].into());
        }
    }

    fn append_outside(&self, mut stamps: BTreeMap<String, Option<String>>) {
        self.append(|contents| {
            let known = &contents.groups.get(&self.group)?.outside;
            stamps.retain(|path, stamp| known.get(path) != Some(stamp));
            (!stamps.is_empty()).then(|| Line::Outside { group: self.group.clone(), stamps })
        });
    }

    /// Notes how many tests a suite has, or with `None` the whole project.
    pub(crate) fn note_count(&self, suite: Option<&str>, count: Option<u32>) {
        let (group, suite) = (self.group.clone(), suite.map(String::from));
        self.append(|contents| {
            let known = contents.groups.get(&group)?.counts.get(&suite);
            let tests = count.filter(|count| known != Some(count))?;
            Some(Line::Count { group, suite, tests })
        });
    }

    pub fn record_flaky(&self, test: TestId) {
        let test = self.number(test);
        self.append(|_| Some(Line::Flaky { group: self.group.clone(), test }));
    }

    /// Marks the tests that earlier runs found flaky, for the verdicts that were reached without them.
    pub fn recall_flaky(&self) {
        let contents = &lock(&self.journal.state).contents;
        for number in contents.groups.get(&self.group).iter().flat_map(|group| &group.flaky) {
            let (file, name) = &contents.tests[*number as usize];
            self.tests.mark_flaky(self.tests.id(file, name));
        }
    }

    /// Notes what a trial read: the `modules` that are its suite's alone, and all else that was
    /// `opened`, which is `None` if unknown. Paths start at the tree's root.
    pub fn note_reads(&self, suite: &str, modules: Vec<String>, opened: Option<Vec<String>>) {
        let modules = BTreeSet::from_iter(modules);
        let others = opened.map_or(vec![ANY_FILE.into()], |opened| {
            opened.into_iter().filter(|file| !modules.contains(file)).collect()
        });
        for (suite, mut files) in [(None, others), (Some(suite), Vec::from_iter(modules))] {
            self.append(|contents| {
                let known = contents.groups.get(&self.group)?.reads_of(suite);
                files.retain(|file| !known.is_some_and(|known| known.contains(file)));
                let (group, suite) = (self.group.clone(), suite.map(String::from));
                (!files.is_empty()).then_some(Line::Reads { group, suite, files })
            });
        }
    }

    fn entry(&self, target: &Target<'_>) -> Option<Entry> {
        let key = self.key(target);
        lock(&self.journal.state).contents.entries.get(&key).cloned()
    }

    fn find(&self, number: u32) -> Option<TestId> {
        self.tests.find(&lock(&self.journal.state).contents.tests[number as usize])
    }

    fn verdict(&self, entry: Entry, killed_by: Option<TestId>) -> Option<Verdict> {
        let verdict = Verdict {
            killed_by,
            tests_completed: entry.tests_completed,
            duration: std::time::Duration::from_millis(entry.ms),
            evidence: Evidence { reused: true, ..entry.evidence },
            suites: entry.suites,
            ..Verdict::new(entry.status, entry.reason)
        };
        (!killed_by.is_some_and(|test| self.tests.is_flaky(test))).then_some(verdict)
    }

    fn key(&self, Target { file, mutant }: &Target<'_>) -> String {
        let Mutation { span, replacement, operator, .. } = &mutant.mutation;
        let place = self.journal.sources.get(&file.path).map(|source| source.place_of(*span));
        key::digest(&(&self.group, &mutant.id, place, replacement, operator, &mutant.expectation))
    }

    fn number(&self, test: TestId) -> u32 {
        let state = &mut *lock(&self.journal.state);
        if let Some(&known) = state.numbers.get(&test) {
            return known;
        }
        let (file, name) = self.tests.name(test);
        let number = state.contents.tests.len() as u32;
        state.enter(Line::Test { file, name });
        state.numbers.insert(test, number);
        number
    }

    fn append(&self, line: impl FnOnce(&Contents) -> Option<Line>) {
        let state = &mut *lock(&self.journal.state);
        if let Some(line) = line(&state.contents) {
            state.enter(line);
        }
    }
}

impl State {
    fn enter(&mut self, line: Line) {
        self.write(&line);
        self.contents.take_in(line);
    }

    /// After a failed write nothing more is added, since later lines rest on earlier ones.
    fn write(&mut self, line: &Line) {
        let bytes = format::line(line);
        self.file.take_if(|file| file.write_all(&bytes).is_err());
    }
}
