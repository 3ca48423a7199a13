//! One worker: a copy of the project, and a way to run a trial in it. The copy is restored after each.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::sync::{Arc, PoisonError};
use std::time::Duration;

use incisor_host::{Refusal, Workspace, lock};
use incisor_model::{Ending, Failure, Judgement, Observation, TestId, judge};
use incisor_protocol::{Attempt, Outline, PlainRun, Session, Step, Stop, Trial, telling_line};

use crate::journal::PLAIN_RUNS;
use crate::shared_state::SharedState;
use crate::suite::{Care, Suite};
use crate::{Job, Verdict, warm};

/// A compiler can take this long to give up on an endless constant, and refuse the edit.
const LEAST_BUILD_SLACK: Duration = Duration::from_secs(30);

pub(crate) struct Worker<'a> {
    pub job: &'a Job<'a>,
    pub number: usize,
    /// Its instrumented tests no longer pass. The fault may be in its copy, so a new one decides.
    pub is_broken: bool,
    // Before the copy, so that its process ends first.
    mode: Mode<'a>,
    copy: Workspace,
    /// What the mutant that is being judged was kept from doing.
    refusals: Vec<Refusal>,
    /// By suite, with whether this worker saw it itself. A copy's paths may be part of the state.
    shared_state: HashMap<String, (Arc<SharedState>, bool)>,
    /// Of the unmutated code.
    longest_build: Duration,
}

enum Mode<'a> {
    /// Edits the copy, and runs these test files, or all, in a fresh process.
    Plain(&'a [PathBuf]),
    /// The copy is instrumented.
    Switched(Option<Box<dyn Session>>),
}

/// A trial's facts, and what they mean.
pub(crate) struct Run {
    pub seen: Observation,
    pub judgement: Judgement,
    pub took: Duration,
    /// The number of the worker that made it.
    pub worker: usize,
    /// How many of the job's trials had hung or crashed when it began.
    pub stalls_before: u32,
}

impl Run {
    pub fn has_no_fault(&self) -> bool {
        matches!(self.judgement, Judgement::Passed | Judgement::Empty)
    }

    /// Without a mutant, a failure that is known to come by chance says nothing new.
    pub fn is_sound(&self) -> bool {
        matches!(self.judgement, Judgement::Passed | Judgement::Flaked | Judgement::Empty)
    }

    /// What it would have taken on an idle machine. It is not known how much of a wait was the build's.
    pub fn took_when_idle(&self) -> Duration {
        let waited = self.seen.waited.saturating_sub(self.seen.building);
        self.took.saturating_sub(waited).max(Duration::from_nanos(1))
    }

    /// The tests that ran, if the runner counts them.
    pub fn count(&self) -> Option<u32> {
        Some(self.seen.passed? + self.seen.failures.len() as u32)
    }
}

impl<'a> Worker<'a> {
    fn new(job: &'a Job<'a>, number: usize, mode: Mode<'a>, copy: Workspace) -> Self {
        let (refusals, shared_state, longest_build) = Default::default();
        Self { job, number, is_broken: false, mode, copy, refusals, shared_state, longest_build }
    }

    pub fn plain(job: &'a Job<'a>, copies: Vec<Workspace>, files: &'a [PathBuf]) -> Vec<Self> {
        let worker = |(number, copy)| Self::new(job, number, Mode::Plain(files), copy);
        copies.into_iter().enumerate().map(worker).collect()
    }

    pub fn switched(job: &'a Job<'a>, copies: Vec<Workspace>) -> Vec<Self> {
        let worker = |(number, mut copy): (_, Workspace)| {
            copy.forget_opened();
            Self::new(job, number, Mode::Switched(None), copy)
        };
        copies.into_iter().enumerate().map(worker).collect()
    }

    pub fn copy(&self) -> &Workspace {
        &self.copy
    }

    pub fn copy_mut(&mut self) -> &mut Workspace {
        &mut self.copy
    }

    pub fn warm_up(&mut self, suite: &str) {
        if let Mode::Switched(Some(session)) = &mut self.mode {
            session.warm_up(suite, self.job.options.baseline_timeout);
        }
    }

    pub fn is_switched(&self) -> bool {
        matches!(self.mode, Mode::Switched(_))
    }

    pub fn start(&mut self) -> Step<Attempt<Outline>> {
        self.rest();
        self.copy.set_mutated(false);
        let (session, outline) = match self.job.runner.start(&self.copy)? {
            Ok(started) => started,
            Err(reason) => return Ok(Err(reason)),
        };
        self.mode = Mode::Switched(Some(session));
        // What the runner's global set-up wrote is there for every trial.
        self.note_reads("", &[]);
        self.copy.settle()?;
        self.copy.forget_opened();
        Ok(Ok(outline))
    }

    /// Ends the session. The next trial starts another.
    pub fn rest(&mut self) {
        if let Mode::Switched(session) = &mut self.mode {
            *session = None;
        }
    }

    /// A trial of the whole suite with no mutant, to be adjusted.
    pub fn control<'s>(&self, suite: &'s Suite) -> Trial<'s> {
        // Generous, since the time limit is there for mutants: a control only has to end.
        let options = self.job.options;
        let time_limit =
            (suite.time_limit(options, Duration::ZERO) * 10).min(options.baseline_timeout);
        Trial { time_limit, ..self.first_trial(&suite.name) }
    }

    pub fn first_trial<'s>(&self, suite: &'s str) -> Trial<'s> {
        Trial { suite, time_limit: self.job.options.baseline_timeout, ..Trial::default() }
    }

    /// `None` unless the runner can watch it.
    pub fn shared_state(&self, suite: &Suite) -> Option<&SharedState> {
        self.shared_state.get(&suite.name).map(|(state, _)| &**state)
    }

    /// Gives each worker what the others have seen, until it finds that its own differs.
    pub fn pool_shared_state(workers: &mut [Self]) {
        let all: Vec<_> = workers.iter().flat_map(|it| it.shared_state.clone()).collect();
        for (suite, (state, _)) in all {
            for worker in &mut *workers {
                worker.shared_state.entry(suite.clone()).or_insert((Arc::clone(&state), false));
            }
        }
    }

    pub fn learn_own_shared_state(&mut self, suite: &Suite) -> Step<()> {
        if !self.has_watched(&suite.name) {
            self.shared_state.remove(&suite.name);
            self.run(Trial { record: true, ..self.control(suite) }, suite.care())?;
        }
        Ok(())
    }

    fn has_watched(&self, suite: &str) -> bool {
        self.shared_state.get(suite).is_some_and(|&(_, is_own)| is_own)
    }

    /// Like `run`, but a warm process gets the first try.
    pub fn run_some(&mut self, suite: &Suite, trial: Trial<'_>, care: Care) -> Step<Run> {
        match warm::attempt(self, suite, &trial, care)? {
            Some((tried, run)) if !run.has_no_fault() || trial.tests == Some(&tried) => Ok(run),
            _ => self.run(trial, care),
        }
    }

    pub fn run(&mut self, trial: Trial<'_>, care: Care) -> Step<Run> {
        if incisor_host::interrupt::requested() {
            return Err(Stop::Interrupted);
        }
        let turn = &self.job.turn;
        let _alone = care.alone.then(|| turn.write().unwrap_or_else(PoisonError::into_inner));
        let _beside = (!care.alone).then(|| turn.read().unwrap_or_else(PoisonError::into_inner));
        let is_baseline = trial.record && trial.tests.is_none() && trial.mutant.is_none();
        let watch = trial.watch || (is_baseline && !self.has_watched(trial.suite));
        let trial = Trial { fresh: care.fresh, watch, ..trial };
        let stalls_before = self.job.stalls.load(Ordering::Relaxed);
        self.copy.take_waited();
        let (mut seen, took) = self.observe(&trial)?;
        seen.waited += self.copy.take_waited();
        if seen.ending != Ending::Finished || !seen.failures.is_empty() {
            self.copy.check_room()?;
        }
        self.note_reads(trial.suite, &seen.modules);
        seen.slow_path.iter().for_each(|why| self.job.context.notice(why.clone()));
        let refusals = self.copy.take_refusals();
        if trial.mutant.is_some() {
            let said = seen.failures.iter().map(|failure| &failure.message);
            let suspected = said.filter_map(|it| self.job.context.policy.suspect(it)).take(1);
            self.refusals.extend(refusals.into_iter().chain(suspected));
        }
        if self.copy.restore()?.needs_restart {
            self.rest();
        }
        self.copy.forget_opened();
        if let Some(file) = seen.escaped.first() {
            return Err(Stop::Void(format!(
                "the tests load {file} from your working tree, not from the copy, so no mutant in it would run.\n\
                 Make the alias or import that leads there relative to the project."
            )));
        }
        let judgement =
            judge(&seen, |failure| self.job.context.tests.is_flaky(self.test_id(failure)));
        if let Some(watch) = &seen.watch
            && is_baseline
            && judgement == Judgement::Passed
        {
            self.shared_state.insert(trial.suite.into(), (Arc::new(SharedState::new(watch)), true));
        }
        if matches!(judgement, Judgement::Stuck(_) | Judgement::Runaway) {
            self.job.stalls.fetch_add(1, Ordering::Relaxed);
        }
        let run = Run { seen, judgement, took, worker: self.number, stalls_before };
        self.job.context.trace(|| self.describe(&trial, care, &run));
        Ok(run)
    }

    /// Takes into account what confinement kept the mutant from doing, since the last call.
    pub fn qualify(&mut self, verdict: Verdict) -> Verdict {
        verdict.in_view_of(&std::mem::take(&mut self.refusals))
    }

    fn note_reads(&mut self, suite: &str, modules: &[String]) {
        let opened = self.copy.take_opened();
        lock(&self.job.context.opened).extend(opened.iter().flatten().cloned());
        let Some(journal) = self.job.journal else { return };
        let modules = modules.iter().filter_map(|it| self.copy.name_of(it.as_ref())).collect();
        // What a build reads may be hidden by its caches.
        let prepared = self.job.runner.prepared_from().filter(|_| !self.job.options.has_build);
        let opened = opened.zip(prepared).map(|(opened, more)| [opened, more].concat());
        match (&self.mode, opened) {
            (Mode::Plain(_), Some(opened)) => journal.note_reads(PLAIN_RUNS, opened, Some(vec![])),
            (_, opened) => journal.note_reads(suite, modules, opened),
        }
    }

    fn describe(&self, trial: &Trial<'_>, care: Care, run: &Run) -> String {
        let mutant =
            trial.mutant.map_or("no mutant", |switch| &self.job.targets[switch as usize].mutant.id);
        let tests = trial.tests.map_or("all".into(), |tests| tests.len().to_string());
        let fresh = if run.seen.fresh { ", fresh" } else { "" };
        let warm = if run.seen.warm.is_some() { ", warm" } else { "" };
        let watched = if run.seen.watch.is_some() { ", watched" } else { "" };
        let alone = if care.alone { ", alone" } else { "" };
        let result = match &run.judgement {
            Judgement::Failed(Failure { name, message, .. }) => {
                format!("Failed: {name}: {message:.120}")
            }
            Judgement::Stuck(why) => format!("Stuck: {why}: {}", telling_line(&run.seen.output)),
            other => format!("{other:?}"),
        };
        let (worker, suite, took) = (self.number, trial.suite, run.took);
        format!(
            "worker {worker}, {mutant}, {tests} of {suite:?}{fresh}{warm}{watched}{alone}, {took:.1?}: {result}"
        )
    }

    pub fn test_id(&self, failure: &Failure) -> TestId {
        self.job.test_id(&failure.file, &failure.name)
    }

    fn observe(&mut self, trial: &Trial<'_>) -> Step<(Observation, Duration)> {
        let began = self.job.runner.now();
        let seen = match &mut self.mode {
            Mode::Plain(files) => {
                self.copy.set_mutated(trial.mutant.is_some());
                if let Some(switch) = trial.mutant {
                    let target = self.job.targets[switch as usize];
                    let path = self.job.context.root.join(&target.file.path);
                    self.copy.write_text(&path, &target.mutated_text())?;
                    for edit in target.expectation().iter().flat_map(|it| &it.other_edits) {
                        self.copy
                            .write_text(&self.job.context.root.join(&edit.path), &edit.after)?;
                    }
                }
                let are_named = self.job.targets.first().is_some_and(|it| it.mutant.is_handmade());
                let options = self.job.options;
                let build_limit = trial.mutant.map_or(options.baseline_timeout, |_| {
                    self.longest_build.mul_f64(options.timeout_factor)
                        + options.timeout.max(LEAST_BUILD_SLACK)
                });
                let Trial { bail, time_limit, .. } = *trial;
                let run = PlainRun { files, are_named, bail, time_limit, build_limit };
                let seen = self.job.runner.run_plain(&self.copy, &run)?;
                if trial.mutant.is_none() {
                    self.longest_build = self.longest_build.max(seen.building);
                }
                seen
            }
            Mode::Switched(Some(session))
                if session.is_usable() && (!trial.fresh || session.can_be_fresh()) =>
            {
                // What a mutant has begun in a warm process can go on in any later trial.
                trial.mutant.inspect(|_| self.copy.set_mutated(true));
                session.run(trial)?
            }
            Mode::Switched(_) => match self.start()? {
                Ok(_) => return self.observe(trial),
                Err(why) => Observation { ending: Ending::Crashed(why), ..Observation::default() },
            },
        };
        let took = (self.job.runner.now() - began).saturating_sub(seen.building);
        Ok((seen, took))
    }
}
