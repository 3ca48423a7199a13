//! Judges one project's mutants: on the fast engine where it can, on the reference engine otherwise.

mod coverage;
mod examine;
mod fast;
mod health;
mod matrix;
mod order;
mod reference;
mod rig;
mod suite;
mod survey;
mod switched;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError, RwLock};
use std::time::Duration;

use incisor_model::{Engine, Evidence, Stage, Status, Switch, TestId};

use crate::bench::Bench;
use crate::clock::JUDGING;
use crate::journal::Chapter;
use crate::runner::{Runner, Target};
use crate::stop::Step;

#[derive(Debug, Clone)]
pub(crate) struct Verdict {
    pub status: Status,
    pub reason: Option<String>,
    pub killed_by: Option<TestId>,
    /// From a full matrix.
    pub other_killers: Vec<TestId>,
    pub covered_by: Vec<TestId>,
    pub tests_completed: Option<u32>,
    pub duration: Duration,
    pub evidence: Evidence,
    /// The suites whose trials decided it, if nothing else did.
    pub suites: Vec<String>,
}

impl Verdict {
    pub fn new(status: Status, reason: Option<String>) -> Self {
        Self {
            status,
            reason,
            killed_by: None,
            other_killers: Vec::new(),
            covered_by: Vec::new(),
            tests_completed: None,
            duration: Duration::ZERO,
            evidence: Evidence::default(),
            suites: Vec::new(),
        }
    }
}

/// One project's share of a run.
pub(crate) struct Job<'a> {
    bench: &'a Bench<'a>,
    /// The project's folder, from the root.
    folder: &'a str,
    runner: &'a dyn Runner,
    targets: &'a [Target<'a>],
    journal: Option<Chapter<'a>>,
    verdicts: Mutex<Vec<Option<Verdict>>>,
    /// Trials hold this for reading; one that must have the machine to itself, for writing.
    turn: RwLock<()>,
}

impl<'a> Job<'a> {
    pub fn new(
        bench: &'a Bench<'a>,
        folder: &'a str,
        runner: &'a dyn Runner,
        targets: &'a [Target<'a>],
    ) -> Self {
        let verdicts = Mutex::new(vec![None; targets.len()]);
        Self { bench, folder, runner, targets, journal: None, verdicts, turn: RwLock::new(()) }
    }

    pub fn with_journal(self, journal: Option<Chapter<'a>>) -> Self {
        Self { journal, ..self }
    }

    pub fn run(&self, engine: Engine) -> Step<()> {
        self.bench.confined(|| {
            let rest = match engine {
                Engine::Fast => fast::run(self)?,
                Engine::Reference => reference::Batch::of_all(self, None)?,
            };
            rest.into_iter().try_for_each(|batch| reference::run(self, &batch))
        })
    }

    /// By switch. `None` for a mutant that the run did not get to.
    pub fn into_verdicts(self) -> Vec<Option<Verdict>> {
        self.verdicts.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runners name a test's file from the project's folder, and reports from the root.
    fn test_id(&self, file: &str, name: &str) -> TestId {
        let path = format!("{}/{file}", self.folder);
        let path = path.trim_matches('/');
        self.bench.tests.id(if path.is_empty() { "." } else { path }, name)
    }

    fn record(&self, switch: Switch, mut verdict: Verdict) {
        for text in [&mut verdict.reason, &mut verdict.evidence.fallback] {
            *text = text.take().map(|it| self.bench.secrets.redact(it));
        }
        let status = verdict.status;
        if !verdict.evidence.reused {
            self.bench.clock.judged(status, verdict.duration);
        }
        self.journal.inspect(|journal| journal.record(&self.targets[switch as usize], &verdict));
        if lock(&self.verdicts)[switch as usize].replace(verdict).is_none() {
            self.bench.judged(status);
        }
    }

    /// Judges each mutant, and again if its killer turns out to be flaky.
    fn judge_all<W: Send>(
        &self,
        workers: &mut [W],
        switches: &[Switch],
        judge: impl Fn(&mut W, Switch) -> Step<()> + Sync,
    ) -> Step<()> {
        self.bench.start_judging();
        self.bench.clock.enter(JUDGING);
        let mut open = switches.to_vec();
        while !open.is_empty() {
            share(workers, &open, |worker, &switch| judge(worker, switch))?;
            let mut verdicts = lock(&self.verdicts);
            let mut revoke = |&switch: &Switch| {
                let verdict = verdicts[switch as usize].as_mut();
                let doubted = verdict
                    .filter(|v| v.killed_by.is_some_and(|test| self.bench.tests.is_flaky(test)));
                doubted.map(|verdict| *verdict = Verdict::new(Status::Pending, None)).is_some()
            };
            open = switches.iter().copied().filter(|switch| revoke(switch)).collect();
        }
        self.bench.clock.enter(Stage::Controls);
        Ok(())
    }
}

/// A panic in one worker ends the run anyway, so a poisoned lock needs no handling of its own.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs `work` on every worker at once.
pub(crate) fn each<W: Send, T: Send>(
    workers: &mut [W],
    work: impl Fn(&mut W) -> Step<T> + Sync,
) -> Step<Vec<T>> {
    std::thread::scope(|scope| {
        let threads: Vec<_> =
            workers.iter_mut().map(|worker| scope.spawn(|| work(worker))).collect();
        let results: Vec<_> = threads
            .into_iter()
            .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect();
        results.into_iter().collect()
    })
}

/// Shares items out among workers, in order, and returns the results in that order.
fn share<W: Send, I: Sync, T: Send>(
    workers: &mut [W],
    items: &[I],
    work: impl Fn(&mut W, &I) -> Step<T> + Sync,
) -> Step<Vec<T>> {
    let next = AtomicUsize::new(0);
    let shares = each(workers, |worker| {
        let mut done = Vec::new();
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else { return Ok(done) };
            let result =
                work(worker, item).inspect_err(|_| next.store(items.len(), Ordering::Relaxed));
            done.push((index, result?));
        }
    })?;
    let mut results: Vec<_> = shares.into_iter().flatten().collect();
    results.sort_unstable_by_key(|&(index, _)| index);
    Ok(results.into_iter().map(|(_, result)| result).collect())
}
