//! Tries one mutant on one suite, for both engines, and does not believe a failure until it is shown
//! to be the mutant's doing: the same tests pass without it, and fail with it again.

use std::sync::atomic::Ordering;
use std::time::Duration;

use incisor_model::{Expectation, Failure, Judgement, Status, Switch, TestId};
use incisor_protocol::{Step, Trial};

use crate::health::{allow_for_failure, diagnose};
use crate::suite::{Care, Suite, footprint};
use crate::worker::{Run, Worker};
use crate::{Verdict, order, warm};

const MOST_ATTEMPTS: usize = 8;
const MOST_DIAGNOSES: u32 = 3;
/// Messages of failures that another worker could have caused.
const CONTENTION: [&str; 5] =
    ["EADDRINUSE", "ddress already in use", "EBUSY", "SQLITE_BUSY", "database is locked"];
/// Messages of builds that the machine ended, and not the compiler.
const CUT_SHORT: [&str; 5] =
    ["SIGKILL", "SIGTERM", "terminated with signal", "No space left on device", "ENOSPC:"];

pub(crate) enum SuiteResult {
    Passed {
        reached: Option<bool>,
        tests: Option<u32>,
    },
    Killed {
        by: TestId,
        message: String,
    },
    Timeout(String),
    /// The tests do not pass, but not in the way that the mutant's author expects.
    WrongReason(String),
    Unbuildable(String),
    Unclear(String),
}

impl From<SuiteResult> for Verdict {
    fn from(finding: SuiteResult) -> Self {
        match finding {
            SuiteResult::Passed { tests, .. } => {
                Self { tests_completed: tests, ..Self::new(Status::Survived, None) }
            }
            SuiteResult::Killed { by, message } => {
                Self { killed_by: Some(by), ..Self::new(Status::Killed, Some(message)) }
            }
            SuiteResult::Timeout(why) => Self::new(Status::Timeout, Some(why)),
            SuiteResult::WrongReason(why) => Self::new(Status::Survived, Some(why)),
            SuiteResult::Unbuildable(why) => Self::new(Status::CompileError, Some(why)),
            SuiteResult::Unclear(why) => Self::new(Status::RuntimeError, Some(why)),
        }
    }
}

pub(crate) struct Confirmation<'r, 'a> {
    worker: &'r mut Worker<'a>,
    suite: &'r Suite,
    switch: Switch,
    care: Care,
    /// What the latest control took.
    lately: Duration,
}

impl<'r, 'a> Confirmation<'r, 'a> {
    pub fn new(worker: &'r mut Worker<'a>, suite: &'r Suite, switch: Switch) -> Self {
        Self { worker, suite, switch, care: suite.care(), lately: Duration::ZERO }
    }

    /// Runs some of the tests; `covering` says that they are all that reach the mutant. `None` where
    /// only the whole suite can tell.
    pub fn shortcut(mut self, tests: &[u32], covering: bool) -> Step<Option<SuiteResult>> {
        let state = self.worker.shared_state(self.suite).filter(|_| covering && !self.care.fresh);
        let run = match state.and_then(|state| order::witnesses(tests, self.suite, state)) {
            Some(witnesses) => self.with_witnesses(tests, &witnesses)?,
            None => self.with_mutant(Some(tests))?,
        };
        Ok(match run.judgement {
            Judgement::Passed => (covering && run.seen.contained).then(|| passed(&run)),
            Judgement::Failed(ref failure) if !is_contention(failure) => {
                self.confirm(failure, &run, false)?
            }
            Judgement::Runaway => self.without_mutant(Some(tests))?.is_sound().then(runaway),
            // Waiting for the whole suite to hang as well would tell nothing new.
            Judgement::Stuck(_) => {
                self.care = Care::FULL;
                if self.without_mutant(None)?.is_sound() { Some(self.whole()?) } else { None }
            }
            _ => None,
        })
    }

    /// Runs the whole suite in its normal order, with more care after each doubtful result.
    pub fn whole(mut self) -> Step<SuiteResult> {
        Ok(match self.settle()? {
            SuiteResult::Timeout(why) if self.expectation().is_some() => {
                SuiteResult::WrongReason(format!("the expected test did not fail; instead {why}"))
            }
            finding => finding,
        })
    }

    /// One run that goes on after a failure, and reports each test.
    pub fn run_through(self, tests: Option<&[u32]>) -> Step<Run> {
        let trial = Trial { bail: false, record: true, ..self.trial(tests) };
        self.worker.run(trial, self.care)
    }

    fn settle(&mut self) -> Step<SuiteResult> {
        let mut doubt = String::new();
        for _ in 0..MOST_ATTEMPTS {
            let run = self.with_mutant(None)?;
            match &run.judgement {
                Judgement::Passed => return Ok(passed(&run)),
                // The mutant ran, and what it did was to leave the runner no tests to fail.
                Judgement::Empty if run.seen.reached == Some(true) => return Ok(passed(&run)),
                Judgement::Empty => return Ok(SuiteResult::Unclear("no test ran".into())),
                Judgement::Unbuildable(why) if was_cut_short(&run.seen.output) => {
                    doubt = format!("the build was cut short: {why}");
                    self.care = Care::FULL;
                }
                Judgement::Unbuildable(why) => return Ok(SuiteResult::Unbuildable(why.clone())),
                Judgement::Flaked => doubt = "only flaky tests failed".into(),
                Judgement::Runaway if self.without_mutant(None)?.is_sound() => return Ok(runaway()),
                Judgement::Runaway => {
                    doubt = "the tests fail without the mutant too".into();
                    self.care = self.care.more();
                }
                Judgement::Stuck(why) if self.care == Care::FULL && !self.lately.is_zero() => {
                    return Ok(SuiteResult::Timeout(format!("{why}, also when run alone")));
                }
                Judgement::Stuck(why) => {
                    doubt.clone_from(why);
                    self.care = Care::FULL;
                    if !self.without_mutant(None)?.is_sound() {
                        return Ok(SuiteResult::Unclear(format!(
                            "{why}, but they fail without the mutant too"
                        )));
                    }
                }
                Judgement::Failed(failure) if is_contention(failure) && !self.care.alone => {
                    self.care.alone = true
                }
                Judgement::Failed(failure) if !self.is_expected(failure, &run) => {
                    let Failure { name, message, .. } = failure;
                    return Ok(SuiteResult::WrongReason(format!(
                        "the expected failure did not occur; instead {name}: {message}"
                    )));
                }
                Judgement::Failed(failure) => {
                    if let Some(kill) = self.confirm(failure, &run, true)? {
                        return Ok(kill);
                    }
                    doubt =
                        format!("{} failed, but not reliably because of the mutant", failure.name);
                    self.care = self.care.more();
                }
            }
        }
        Ok(SuiteResult::Unclear(doubt))
    }

    /// Repeats a failure on the fewest tests that show it. `in_order` says that it came from a whole run.
    fn confirm(
        &mut self,
        failure: &Failure,
        first: &Run,
        in_order: bool,
    ) -> Step<Option<SuiteResult>> {
        let test = self.worker.test_id(failure);
        let position = self.suite.position(test);
        let mut selections = Vec::new();
        if let Some(at) = position {
            let leading: Vec<u32> = (0..=at).collect();
            if (!in_order || self.suite.narrowing_pays(&[at], Some(&leading)))
                && self.is_independent(at)?
            {
                selections.push(Some(vec![at]));
            }
            selections.extend(in_order.then_some(Some(leading)));
        }
        selections.extend(in_order.then_some(None));

        // A process that has run no other mutant cannot have been spoiled, so the baseline stands.
        let may_be_dirty = !first.seen.fresh || self.care != self.suite.care();
        for selection in selections {
            let tests = selection.as_deref();
            let expected = in_order && tests.is_none_or(|tests| tests.first() == Some(&0));
            if may_be_dirty && !self.without_mutant(tests)?.is_sound() {
                if tests.is_none() {
                    self.explain_failed_control()?;
                }
                continue;
            }
            let again = self.with_mutant(tests)?;
            let repeated =
                again.seen.failures.iter().any(|other| self.worker.test_id(other) == test);
            // Side by side, any of several failing tests may be the one that stops the run.
            let by = match again.judgement {
                Judgement::Failed(_) if repeated => test,
                Judgement::Failed(ref other)
                    if tests.is_none() && self.is_expected(other, &again) =>
                {
                    self.worker.test_id(other)
                }
                _ => {
                    if expected {
                        self.look_for_flakiness()?;
                    }
                    continue;
                }
            };
            self.suite.leans_on_baseline.fetch_or(!may_be_dirty, Ordering::Relaxed);
            let message = again.seen.failures.iter().find(|other| self.worker.test_id(other) == by);
            let message = message.map(|failure| failure.message.clone()).unwrap_or_default();
            return Ok((!self.worker.job.context.tests.is_flaky(by))
                .then_some(SuiteResult::Killed { by, message }));
        }
        Ok(None)
    }

    /// A test that leans on an earlier one fails, or takes another path, when it runs on its own.
    fn is_independent(&mut self, at: u32) -> Step<bool> {
        let test = &self.suite.tests[at as usize];
        if let Some(&known) = test.independent.get() {
            return Ok(known);
        }
        let only = [at];
        let trial = Trial { tests: Some(&only), record: true, ..self.worker.control(self.suite) };
        let run = self.worker.run(trial, self.care)?;
        let alone = run.seen.tests.get(at as usize);
        let same =
            alone.is_some_and(|alone| alone.passed && footprint(&alone.covers) == test.footprint);
        Ok(*test.independent.get_or_init(|| same && run.judgement == Judgement::Passed))
    }

    /// A process that a mutant has spoiled fails again when alone. Otherwise the suite is to blame.
    fn explain_failed_control(&mut self) -> Step<()> {
        if self.care.alone {
            return self.look_for_flakiness();
        }
        let alone =
            self.worker.run(self.worker.control(self.suite), Care { alone: true, ..self.care })?;
        if alone.is_sound() && self.may_diagnose() {
            allow_for_failure(self.worker, self.suite)?;
            self.care.alone = self.suite.care().alone;
        }
        Ok(())
    }

    fn look_for_flakiness(&mut self) -> Step<()> {
        if self.may_diagnose() {
            diagnose(self.worker, self.suite)?;
        }
        Ok(())
    }

    fn may_diagnose(&self) -> bool {
        self.suite.diagnoses.fetch_add(1, Ordering::Relaxed) < MOST_DIAGNOSES
    }

    fn expectation(&self) -> Option<&'a Expectation> {
        self.worker.job.targets[self.switch as usize]
            .expectation()
            .filter(|it| it.expects_a_failure())
    }

    fn is_expected(&self, failure: &Failure, run: &Run) -> bool {
        self.expectation().is_none_or(|it| it.is_expected(failure, &run.seen))
    }

    fn trial<'t>(&self, tests: Option<&'t [u32]>) -> Trial<'t>
    where
        'r: 't,
    {
        Trial {
            tests,
            mutant: Some(self.switch),
            // The failure that counts may come after one that does not.
            bail: !self.suite.has_flaky_tests.load(Ordering::Relaxed)
                && self.expectation().is_none(),
            hit_limit: Some(self.suite.hit_limit()),
            loop_limit: self.suite.loop_limit(self.switch, self.worker.job.options),
            time_limit: self.suite.time_limit(self.worker.job.options, self.lately),
            ..self.worker.control(self.suite)
        }
    }

    /// Looks for a quick kill, and then for proof that the mutant leaves the other tests alone.
    fn with_witnesses(&mut self, covering: &[u32], witnesses: &[u32]) -> Step<Run> {
        let search = self.trial(Some(covering));
        let tried = match warm::attempt(self.worker, self.suite, &search, self.care)? {
            Some((_, run)) if !run.has_no_fault() => return Ok(run),
            found => found.map_or_else(Vec::new, |(tried, _)| tried),
        };
        if let Some(leading) = order::leading(covering, &tried, witnesses) {
            let run = self.worker.run(self.trial(Some(&leading)), self.care)?;
            if !run.has_no_fault() {
                return Ok(run);
            }
        }
        let watched = Trial { watch: true, ..self.trial(Some(witnesses)) };
        let mut run = self.worker.run(watched, self.care)?;
        let both = self.worker.shared_state(self.suite).zip(run.seen.watch.as_ref());
        run.seen.contained = both.is_some_and(|(state, now)| state.is_as_usual(now, covering));
        Ok(run)
    }

    fn with_mutant(&mut self, tests: Option<&[u32]>) -> Step<Run> {
        let mut run = self.worker.run_some(self.suite, self.trial(tests), self.care)?;
        if let (Judgement::Failed(_), Some(_)) = (&run.judgement, self.expectation()) {
            let steady = |failure: &&Failure| {
                !self.worker.job.context.tests.is_flaky(self.worker.test_id(failure))
            };
            let expected = run
                .seen
                .failures
                .iter()
                .filter(steady)
                .find(|failure| self.is_expected(failure, &run));
            run.judgement = expected.cloned().map_or(run.judgement, Judgement::Failed);
        }
        Ok(run)
    }

    fn without_mutant(&mut self, tests: Option<&[u32]>) -> Step<Run> {
        let control = Trial { tests, ..self.worker.control(self.suite) };
        let run = self.worker.run_some(self.suite, control, self.care)?;
        if tests.is_none() && self.care == Care::FULL && run.is_sound() {
            self.lately = run.took;
        }
        Ok(run)
    }
}

fn passed(run: &Run) -> SuiteResult {
    SuiteResult::Passed { reached: run.seen.reached, tests: run.seen.passed }
}

fn runaway() -> SuiteResult {
    SuiteResult::Timeout("the code ran past its hit limit".into())
}

fn is_contention(failure: &Failure) -> bool {
    CONTENTION.iter().any(|sign| failure.message.contains(sign))
}

fn was_cut_short(output: &str) -> bool {
    CUT_SHORT.iter().any(|sign| output.contains(sign))
        || output.lines().any(|line| ["Killed", "Terminated"].contains(&line))
}
