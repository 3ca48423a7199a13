//! One project's mutants: judged on the fast engine where it can, on the reference engine otherwise.

use std::collections::BTreeSet;
use std::sync::atomic::AtomicU32;
use std::sync::{Mutex, PoisonError, RwLock};

use incisor_host::lock;
use incisor_model::{Engine, Stage, Status, Switch, TestId, Why};
use incisor_protocol::{Runner, Step, Target};

use crate::clock::JUDGING;
use crate::share::share;
use crate::verdicts::Verdicts;
use crate::{Options, ProjectCache, RunContext, Verdict, fast, reference};

/// Hears of each new verdict as it arrives. A later one may take it back.
pub type Listener<'a> = dyn Fn(&Target<'_>, &Verdict) + Sync + 'a;

/// One project's share of a run.
pub struct Job<'a> {
    pub(crate) context: &'a RunContext<'a>,
    /// The run's, but for the limits that this project sets itself.
    pub(crate) options: &'a Options,
    /// The project's folder, from the root.
    pub(crate) folder: &'a str,
    pub(crate) runner: &'a dyn Runner,
    pub(crate) targets: &'a [Target<'a>],
    pub(crate) journal: Option<&'a ProjectCache<'a>>,
    listener: &'a Listener<'a>,
    verdicts: Mutex<Verdicts>,
    /// How many trials have hung or crashed.
    pub(crate) stalls: AtomicU32,
    /// Trials hold this for reading; one that must have the machine to itself, for writing.
    pub(crate) turn: RwLock<()>,
}

impl<'a> Job<'a> {
    pub fn new(
        context: &'a RunContext<'a>,
        folder: &'a str,
        runner: &'a dyn Runner,
        targets: &'a [Target<'a>],
    ) -> Self {
        let verdicts = Mutex::new(Verdicts::new(targets.len()));
        let (options, stalls, turn) = (context.options, AtomicU32::new(0), RwLock::new(()));
        Self {
            context,
            options,
            folder,
            runner,
            targets,
            journal: None,
            listener: &|_, _| {},
            verdicts,
            stalls,
            turn,
        }
    }

    pub fn with_options(self, options: &'a Options) -> Self {
        Self { options, ..self }
    }

    pub fn with_journal(self, journal: Option<&'a ProjectCache<'a>>) -> Self {
        Self { journal, ..self }
    }

    pub fn with_listener(self, listener: &'a Listener<'a>) -> Self {
        Self { listener, ..self }
    }

    /// Takes over the journal's verdicts, once the tests are seen to pass as they did.
    pub fn recall(&self) -> Step<()> {
        let Some(journal) = self.journal else { return Ok(()) };
        let kept = self.targets.iter().filter(|target| journal.recall(target).is_some());
        for tests in BTreeSet::from_iter(kept.map(Target::tests)) {
            self.confined(|| reference::check(self, &reference::from_folder(self, tests)))?;
        }
        for (target, verdict) in self.targets.iter().zip(&mut lock(&self.verdicts).all) {
            *verdict = journal.recall(target).inspect(|it| self.context.judged(it.status));
        }
        Ok(())
    }

    pub fn run(&self, engine: Engine) -> Step<()> {
        self.confined(|| match engine {
            Engine::Fast if self.runner.capabilities().switches => fast::run(self),
            Engine::Fast | Engine::Reference => {
                let batches = reference::Batch::of_all(self, None)?;
                batches.iter().try_for_each(|batch| reference::run(self, batch))
            }
        })
    }

    fn confined<T>(&self, work: impl FnMut() -> Step<T>) -> Step<T> {
        self.context.confined_with(&|service| self.runner.divides(service), work)
    }

    /// By switch. `None` for a mutant that the run did not get to.
    pub fn into_verdicts(self) -> Vec<Option<Verdict>> {
        self.verdicts.into_inner().unwrap_or_else(PoisonError::into_inner).all
    }

    pub(crate) fn switches_with(&self, wanted: impl Fn(&Verdict) -> bool) -> Vec<Switch> {
        let verdicts = &lock(&self.verdicts).all;
        let found = (0..).zip(verdicts).filter(|(_, it)| it.as_ref().is_some_and(&wanted));
        found.map(|(switch, _)| switch).collect()
    }

    pub(crate) fn note_fight(&self, suite: &str) {
        lock(&self.verdicts).fights.push(suite.into());
    }

    /// Runners name a test's file from the project's folder, and reports from the root.
    pub(crate) fn path_of(&self, file: &str) -> String {
        let path = format!("{}/{file}", self.folder);
        let path = path.trim_matches('/');
        if path.is_empty() { "." } else { path }.into()
    }

    pub(crate) fn test_id(&self, file: &str, name: &str) -> TestId {
        self.context.tests.id(&self.path_of(file), name)
    }

    /// Whether what one worker's tests do could reach another's.
    pub(crate) fn may_fight(&self, workers: usize) -> bool {
        workers > 1 && !self.context.are_workers_apart()
    }

    pub(crate) fn record(&self, switch: Switch, mut verdict: Verdict) {
        for text in [&mut verdict.reason, &mut verdict.evidence.fallback] {
            *text = text.take().map(|it| self.context.secrets.redact(it));
        }
        let status = verdict.status;
        if status == Status::Survived {
            verdict.evidence.why.get_or_insert(Why::Unknown);
        }
        if !verdict.evidence.reused && status != Status::Pending {
            self.context.clock.judged(status, verdict.duration);
        }
        self.journal.inspect(|journal| journal.record(&self.targets[switch as usize], &verdict));
        if !verdict.evidence.reused {
            (self.listener)(&self.targets[switch as usize], &verdict);
        }
        if lock(&self.verdicts).all[switch as usize].replace(verdict).is_none() {
            self.context.judged(status);
        }
    }

    /// Judges each mutant, and again if its killer turns out to be flaky, or its workers to fight.
    pub(crate) fn judge_all<W: Send>(
        &self,
        workers: &mut [W],
        switches: &[Switch],
        judge: impl Fn(&mut W, Switch) -> Step<()> + Sync,
    ) -> Step<()> {
        self.context.start_judging();
        self.context.clock.enter(JUDGING);
        let (mut open, is_alone) = (switches.to_vec(), workers.len() == 1);
        lock(&self.verdicts).standing.clear();
        while !open.is_empty() {
            share(workers, &open, |worker, &switch| {
                let known = lock(&self.verdicts).fights.len();
                judge(worker, switch)?;
                let verdicts = &mut *lock(&self.verdicts);
                if is_alone {
                    verdicts.fights.truncate(known);
                }
                verdicts.standing.push((switch, known));
                // At once, so that a run which is then interrupted keeps none of them.
                if verdicts.fights.len() > known {
                    self.revoke(verdicts);
                }
                Ok(())
            })?;
            let verdicts = &mut *lock(&self.verdicts);
            self.revoke(verdicts);
            open = std::mem::take(&mut verdicts.revoked);
        }
        self.context.clock.enter(Stage::Controls);
        Ok(())
    }

    fn revoke(&self, verdicts: &mut Verdicts) {
        let pending = Verdict::new(Status::Pending, None);
        for switch in verdicts.revoke(|test| self.context.tests.is_flaky(test)) {
            self.journal.inspect(|it| it.record(&self.targets[switch as usize], &pending));
        }
    }
}
