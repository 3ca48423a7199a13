//! What all the projects of one run share: the copies' folder, the known tests, the user's ear.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, Once, OnceLock};

use incisor_host::{
    Policy, Repointer, Scratch, Secrets, Tree, WORKER_VARIABLE, Workspace, each, lock,
};
use incisor_model::{Confinement, Result, Stage, Status, source_text};
use incisor_protocol::{SourceFile, Step, Stop, Target};

use crate::TestRegistry;
use crate::clock::Clock;
use crate::reference::PlainBaseline;
use crate::unrelated::UnrelatedTests;
use crate::{Job, Options, Progress, Standby, sharing};

/// A project's folder and command, with some of its test files, or with none for all.
type TestFiles = (String, Vec<String>, Vec<PathBuf>);

pub struct RunContext<'a> {
    pub root: &'a Path,
    pub options: &'a Options,
    pub tests: TestRegistry,
    pub unrelated: UnrelatedTests,
    pub secrets: Arc<Secrets>,
    pub clock: &'a Clock,
    /// The files that the tests were seen to open, from the tree's root.
    pub opened: Mutex<HashSet<String>>,
    pub tree: &'a Tree,
    /// For a run that starts ahead of a save.
    pub standby: Option<&'a Standby<'a>>,
    /// The files that are mutated, as they were planned.
    sources: Vec<&'a SourceFile>,
    pub policy: Arc<Policy>,
    /// Whether no worker's tests can meet another's. Scripted runs, which have no namespaces, set it.
    pub keeps_workers_apart: fn(&Policy) -> bool,
    workers: AtomicUsize,
    /// Made for the first copy, as a run that reuses every verdict needs none.
    original: OnceLock<Result<(Scratch, Option<Repointer>)>>,
    progress: &'a (dyn Fn(Progress) + Sync),
    notices: Mutex<Vec<String>>,
    plain_baselines: Mutex<HashMap<TestFiles, PlainBaseline>>,
    mutants: usize,
    judging: Once,
}

impl<'a> RunContext<'a> {
    pub fn new(
        root: &'a Path,
        options: &'a Options,
        tree: &'a Tree,
        clock: &'a Clock,
        targets: &[Target<'a>],
        progress: &'a (dyn Fn(Progress) + Sync),
    ) -> Result<Self> {
        let writable: Vec<_> = options.writable.iter().map(|path| root.join(path)).collect();
        let policy =
            if options.confine { Policy::new(tree, &writable)? } else { Policy::unconfined() };
        let mut sources: Vec<_> = targets.iter().map(|target| target.file).collect();
        sources.dedup_by_key(|file| &file.path);
        let secrets = Arc::new(Secrets::of(tree));
        Ok(Self {
            root,
            options,
            tests: TestRegistry::new(secrets.clone()),
            unrelated: UnrelatedTests::default(),
            secrets,
            clock,
            opened: Mutex::default(),
            tree,
            standby: None,
            sources,
            policy: Arc::new(policy),
            keeps_workers_apart: Policy::keeps_workers_apart,
            workers: AtomicUsize::new(options.jobs),
            original: OnceLock::new(),
            progress,
            notices: Mutex::default(),
            plain_baselines: Mutex::default(),
            mutants: targets.len(),
            judging: Once::new(),
        })
    }

    pub fn confinement(&self) -> Confinement {
        self.policy.confinement()
    }

    pub(crate) fn are_workers_apart(&self) -> bool {
        (self.keeps_workers_apart)(&self.policy)
    }

    /// Runs `work`, and again on other terms if its unmutated tests turn out to need the outside.
    pub fn confined<T>(&self, work: impl FnMut() -> Step<T>) -> Step<T> {
        self.confined_with(&|_| false, work)
    }

    /// `is_divided` tells whether each worker has a part of its own of some service.
    pub(crate) fn confined_with<T>(
        &self,
        is_divided: &dyn Fn(&str) -> bool,
        mut work: impl FnMut() -> Step<T>,
    ) -> Step<T> {
        self.workers.store(self.options.jobs, Ordering::Relaxed);
        self.policy.begin(self.options.jobs == 1);
        loop {
            let outcome = work().map_err(|stop| stop.without(&self.secrets));
            if incisor_host::interrupt::requested() {
                return outcome;
            }
            let has_failed = matches!(outcome, Err(Stop::Void(_) | Stop::NoTests(_)));
            let Some(need) = self.policy.widen(has_failed) else {
                if has_failed && self.leave_out_unrelated_tests() {
                    continue;
                }
                return outcome.map_err(|stop| stop.explained(|why| self.policy.explain(why)));
            };
            need.shared.map(|service| self.allow_for(service, is_divided)).transpose()?;
        }
    }

    /// Workers share no service, unless the runner or the project gives each a part of its own.
    fn allow_for(&self, service: String, is_divided: &dyn Fn(&str) -> bool) -> Result<()> {
        if is_divided(&service) {
            self.policy.allow_only(service);
        } else if !sharing::tells_workers_apart(self.root)? {
            self.workers.store(1, Ordering::Relaxed);
            self.notice(format!(
                "Using one worker, as the tests use {service}, which all would share. To use more, give each its own through {WORKER_VARIABLE}."
            ));
        }
        Ok(())
    }

    /// Returns whether there are any that made the last attempt fail.
    fn leave_out_unrelated_tests(&self) -> bool {
        let files = self.unrelated.leave_out_the_red();
        if !files.is_empty() {
            self.notice(format!(
                "Leaving out tests that fail as they are, and load none of the mutated code: {}.",
                files.join(", ")
            ));
        }
        !files.is_empty()
    }

    /// How many workers the tests allow.
    pub(crate) fn workers(&self) -> usize {
        self.workers.load(Ordering::Relaxed)
    }

    /// One copy per worker, but no more than there is work for.
    pub fn copies(&self, work: usize) -> Step<Vec<Workspace>> {
        let stage = self.clock.enter(Stage::Copy);
        let copies = self.copies_numbered(0..self.workers().min(work).max(1));
        self.clock.enter(stage);
        copies
    }

    pub(crate) fn copies_numbered(&self, numbers: Range<usize>) -> Step<Vec<Workspace>> {
        let capture = || {
            if self.policy.is_blind() {
                self.notice("This system does not let incisor see what the tests connect to, so it cannot hold a mutant to the same services.".into());
            }
            let is_moved = self.confinement() != Confinement::Namespaces;
            let scratch = Scratch::create(self.tree, &self.policy)?;
            Ok((scratch, is_moved.then(|| Repointer::survey(self.root)).transpose()?))
        };
        let (scratch, repointer) =
            self.original.get_or_init(capture).as_ref().map_err(Clone::clone)?;
        each::<_, _, Stop>(&mut Vec::from_iter(numbers), |&mut worker| {
            let mut copy = scratch.copy(worker)?;
            self.keep_to_the_plan(&mut copy)?;
            self.standby.map(|it| it.bring_in(self.root, &mut copy)).transpose()?;
            for file in self.unrelated.left_out() {
                copy.delete(&self.root.join(file))?;
                copy.settle()?;
            }
            repointer.as_ref().map(|repointer| repointer.apply(&mut copy)).transpose()?;
            Ok(copy)
        })
    }

    /// The owner may have saved a file between its mutants being listed and the tree being read.
    fn keep_to_the_plan(&self, copy: &mut Workspace) -> Result<()> {
        for file in &self.sources {
            let path = self.root.join(&file.path);
            if !std::fs::read(copy.on_disk(&path)).is_ok_and(|it| source_text(&it) == file.text) {
                copy.write_text(&path, &file.text)?;
                copy.settle()?;
            }
        }
        Ok(())
    }

    /// `None` until those tests have passed in a plain run.
    pub(crate) fn plain_baseline(&self, job: &Job<'_>, files: &[PathBuf]) -> Option<PlainBaseline> {
        lock(&self.plain_baselines).get(&Self::tests_of(job, files)).copied()
    }

    pub(crate) fn note_plain_baseline(
        &self,
        job: &Job<'_>,
        files: &[PathBuf],
        seen: PlainBaseline,
    ) {
        lock(&self.plain_baselines).insert(Self::tests_of(job, files), seen);
    }

    fn tests_of(job: &Job<'_>, files: &[PathBuf]) -> TestFiles {
        (job.folder.into(), job.runner.test_command(), files.into())
    }

    pub fn phase(&self, name: &str) {
        (self.progress)(Progress::Phase(name.into()));
    }

    pub fn trace(&self, text: impl FnOnce() -> String) {
        if self.options.trace {
            (self.progress)(Progress::Trace(self.secrets.redact(text())));
        }
    }

    /// Says it once, however often it comes up.
    pub fn notice(&self, text: String) {
        let text = self.secrets.redact(text);
        let mut notices = lock(&self.notices);
        if !notices.contains(&text) {
            notices.push(text.clone());
            (self.progress)(Progress::Notice(text));
        }
    }

    pub fn notices(&self) -> Vec<String> {
        lock(&self.notices).clone()
    }

    pub fn start_judging(&self) {
        self.judging.call_once(|| (self.progress)(Progress::Started { mutants: self.mutants }));
    }

    pub fn judged(&self, status: Status) {
        self.start_judging();
        (self.progress)(Progress::Judged { status });
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn tests_that_use_a_service_get_one_worker_unless_each_has_a_part_of_it() {
        let options = Options {
            jobs: 3,
            timeout: Duration::ZERO,
            timeout_factor: 1.0,
            baseline_timeout: Duration::ZERO,
            matrix: false,
            has_build: false,
            confine: false,
            writable: Vec::new(),
            trace: false,
            timings: false,
        };
        for (is_divided, env, workers) in
            [(false, "", 1), (true, "", 3), (false, "DB=app$INCISOR_WORKER", 3)]
        {
            let (root, clock) = (tempfile::tempdir().unwrap(), Clock::start());
            std::fs::write(root.path().join(".env"), env).unwrap();
            let tree = Tree::of_folder(root.path()).unwrap();
            let context =
                RunContext::new(tree.root(), &options, &tree, &clock, &[], &|_| {}).unwrap();
            context.allow_for("the database".into(), &|_| is_divided).unwrap();
            let is_told = context.notices().concat().contains("as the tests use the database");
            assert_eq!((context.workers(), is_told), (workers, workers == 1));
            // The next project has all of them again.
            assert_eq!(context.confined(|| context.copies(9)).unwrap().len(), 3);
        }
    }
}
