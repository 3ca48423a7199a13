//! One project's mutants: judged on the fast engine where it can, on the reference engine otherwise.

use std::sync::{Mutex, PoisonError, RwLock};

use incisor_host::lock;
use incisor_model::{Engine, Stage, Status, Switch, TestId};
use incisor_protocol::{Runner, Step, Target};

use crate::clock::JUDGING;
use crate::share::share;
use crate::{Options, ProjectCache, RunContext, Verdict, fast, reference};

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
    verdicts: Mutex<Vec<Option<Verdict>>>,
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
        let verdicts = Mutex::new(vec![None; targets.len()]);
        let (options, turn) = (context.options, RwLock::new(()));
        Self { context, options, folder, runner, targets, journal: None, verdicts, turn }
    }

    pub fn with_options(self, options: &'a Options) -> Self {
        Self { options, ..self }
    }

    pub fn with_journal(self, journal: Option<&'a ProjectCache<'a>>) -> Self {
        Self { journal, ..self }
    }

    pub fn run(&self, engine: Engine) -> Step<()> {
        self.context.confined_with(&|service| self.runner.divides(service), || {
            let rest = match engine {
                Engine::Fast if self.runner.capabilities().switches => fast::run(self)?,
                Engine::Fast | Engine::Reference => reference::Batch::of_all(self, None)?,
            };
            rest.into_iter().try_for_each(|batch| reference::run(self, &batch))
        })
    }

    /// By switch. `None` for a mutant that the run did not get to.
    pub fn into_verdicts(self) -> Vec<Option<Verdict>> {
        self.verdicts.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runners name a test's file from the project's folder, and reports from the root.
    pub(crate) fn test_id(&self, file: &str, name: &str) -> TestId {
        let path = format!("{}/{file}", self.folder);
        let path = path.trim_matches('/');
        self.context.tests.id(if path.is_empty() { "." } else { path }, name)
    }

    pub(crate) fn record(&self, switch: Switch, mut verdict: Verdict) {
        for text in [&mut verdict.reason, &mut verdict.evidence.fallback] {
            *text = text.take().map(|it| self.context.secrets.redact(it));
        }
        let status = verdict.status;
        if !verdict.evidence.reused {
            self.context.clock.judged(status, verdict.duration);
        }
        self.journal.inspect(|journal| journal.record(&self.targets[switch as usize], &verdict));
        if lock(&self.verdicts)[switch as usize].replace(verdict).is_none() {
            self.context.judged(status);
        }
    }

    /// Judges each mutant, and again if its killer turns out to be flaky.
    pub(crate) fn judge_all<W: Send>(
        &self,
        workers: &mut [W],
        switches: &[Switch],
        judge: impl Fn(&mut W, Switch) -> Step<()> + Sync,
    ) -> Step<()> {
        self.context.start_judging();
        self.context.clock.enter(JUDGING);
        let mut open = switches.to_vec();
        while !open.is_empty() {
            share(workers, &open, |worker, &switch| judge(worker, switch))?;
            let mut verdicts = lock(&self.verdicts);
            let mut revoke = |&switch: &Switch| {
                let verdict = verdicts[switch as usize].as_mut();
                let doubted = verdict
                    .filter(|v| v.killed_by.is_some_and(|test| self.context.tests.is_flaky(test)));
                doubted.map(|verdict| *verdict = Verdict::new(Status::Pending, None)).is_some()
            };
            open = switches.iter().copied().filter(|switch| revoke(switch)).collect();
        }
        self.context.clock.enter(Stage::Controls);
        Ok(())
    }
}
