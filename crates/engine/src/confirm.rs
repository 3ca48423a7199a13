//! Tries one mutant on one suite, for both engines, and does not believe a failure until it is shown
//! to be the mutant's doing: the same tests pass without it, and fail with it again.

use std::path::Path;
use std::sync::atomic::Ordering;
use std::time::Duration;

use incisor_model::{Expectation, Failure, Judgement, Status, Switch, TestId};
use incisor_protocol::{Step, Trial};

use crate::health::{Health, allow_for_failure, broken, diagnose};
use crate::suite::{Care, Suite, footprint};
use crate::worker::{Run, Worker};
use crate::{Verdict, order, warm};

const MOST_ATTEMPTS: usize = 8;
/// A mutant can be what makes the system end its tests, each time.
const MOST_CUT_SHORT: usize = 3;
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
    /// Instrumented code is slower, so it may hang where the plain edit would pass.
    Stalled(String),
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
            SuiteResult::Stalled(why) => {
                Self { has_stalled: true, ..Self::new(Status::RuntimeError, Some(why)) }
            }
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
    /// The tests have hung or crashed with this mutant before.
    has_stalled: bool,
}

impl<'r, 'a> Confirmation<'r, 'a> {
    pub fn new(worker: &'r mut Worker<'a>, suite: &'r Suite, switch: Switch) -> Self {
        Self {
            worker,
            suite,
            switch,
            care: suite.care(),
            lately: Duration::ZERO,
            has_stalled: false,
        }
    }

    /// For a mutant that has hung or crashed the instrumented tests, which counts as the first time.
    pub fn after_a_stall(mut self) -> Self {
        self.has_stalled = true;
        self.care.alone |= !self.is_undisturbed();
        self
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
            Judgement::Runaway | Judgement::Stuck(_) => Some(self.stalled(&run, Some(tests))?),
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
        let (mut doubt, mut cut_short, mut has_been_refused) = (String::new(), 0, false);
        for _ in 0..MOST_ATTEMPTS {
            let run = self.with_mutant(None)?;
            match &run.judgement {
                Judgement::Passed | Judgement::Empty if self.skips_tests_anyway(&run)? => {
                    doubt = "some tests no longer run, also without the mutant".into();
                    self.care = self.care.more();
                }
                Judgement::Passed => return Ok(passed(&run)),
                // The mutant ran, and what it did was to leave the runner no tests to fail.
                Judgement::Empty if run.seen.reached == Some(true) => return Ok(passed(&run)),
                Judgement::Empty => return Ok(SuiteResult::Unclear("no test ran".into())),
                Judgement::CutShort(why) => {
                    doubt = format!("something outside the run ended it: {why}");
                    (self.care, cut_short) = (Care::FULL, cut_short + 1);
                    if cut_short == MOST_CUT_SHORT {
                        break;
                    }
                }
                Judgement::Unbuildable(why) if was_cut_short(&run.seen.output) => {
                    doubt = format!("the build was cut short: {why}");
                    self.care = Care::FULL;
                }
                Judgement::Unbuildable(why) if has_been_refused || self.is_named_in(why) => {
                    return Ok(SuiteResult::Unbuildable(why.clone()));
                }
                // A build can fail for reasons of its own, as a test can.
                Judgement::Unbuildable(why) => {
                    doubt = format!("the build fails without the mutant too: {why}");
                    has_been_refused = self.is_sound_without_mutant()?;
                }
                Judgement::Flaked => doubt = "only flaky tests failed".into(),
                Judgement::Runaway => return self.stalled(&run, None),
                Judgement::Stuck(_) if self.worker.is_switched() => {
                    return self.stalled(&run, None);
                }
                Judgement::Stuck(why) => {
                    if self.is_stuck_for_good()? {
                        return Ok(SuiteResult::Timeout(why.clone()));
                    }
                    doubt = format!("{why}, but not reliably because of the mutant");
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

    /// Only a proof makes a timeout of what instrumented code does.
    fn stalled(&mut self, run: &Run, tests: Option<&[u32]>) -> Step<SuiteResult> {
        let Judgement::Stuck(why) = &run.judgement else {
            let job = self.worker.job;
            let proof = job.runner.endless_loop(&job.targets[self.switch as usize]);
            return Ok(match proof.filter(|_| run.seen.reached == Some(true)) {
                Some(proof) if self.without_mutant(tests)?.is_sound() => {
                    SuiteResult::Timeout(proof.into())
                }
                _ => SuiteResult::Stalled("the code took far more steps than usual".into()),
            });
        };
        Ok(SuiteResult::Stalled(format!("when instrumented, {why}")))
    }

    /// It is once it has hung twice, the second time undisturbed, and next to a control that passed.
    fn is_stuck_for_good(&mut self) -> Step<bool> {
        let is_confirmed = std::mem::replace(&mut self.has_stalled, true) && self.is_undisturbed();
        if is_confirmed && !self.lately.is_zero() {
            return Ok(true);
        }
        self.care.alone |= !self.is_undisturbed();
        let limit = self.trial(None).time_limit;
        // A control that has slowed down a great deal shows that the limit was too short.
        Ok(self.is_sound_without_mutant()? && is_confirmed && self.lately * 2 < limit)
    }

    /// No other worker can be holding what the tests wait for.
    fn is_undisturbed(&self) -> bool {
        self.care.alone || self.worker.job.context.policy.keeps_workers_apart()
    }

    /// Tests may skip themselves while a service is down.
    fn skips_tests_anyway(&mut self, run: &Run) -> Step<bool> {
        let usual = self.suite.count;
        let is_short = |run: &Run| run.count().zip(usual).is_some_and(|(ran, usual)| ran < usual);
        Ok(is_short(run) && is_short(&self.without_mutant(None)?))
    }

    fn is_named_in(&self, message: &str) -> bool {
        let file = Path::new(&self.worker.job.targets[self.switch as usize].file.path).file_name();
        file.is_some_and(|name| message.contains(&*name.to_string_lossy()))
    }

    /// Repeats a failure on the fewest tests that show it. `in_order` says that it came from a whole run.
    fn confirm(
        &mut self,
        failure: &Failure,
        first: &Run,
        in_order: bool,
    ) -> Step<Option<SuiteResult>> {
        if self.suite.is_slowed_by(first.seen.hits) {
            let why = format!("{} failed, but perhaps only as switches are slow", failure.name);
            return Ok(Some(SuiteResult::Unclear(why)));
        }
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

        for selection in selections {
            let tests = selection.as_deref();
            let expected = in_order && tests.is_none_or(|tests| tests.first() == Some(&0));
            let Some(again) = self.repeat_after_a_control(tests, first)? else { continue };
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
                    if expected && !matches!(again.judgement, Judgement::CutShort(_)) {
                        self.look_for_flakiness()?;
                    }
                    continue;
                }
            };
            let message = again.seen.failures.iter().find(|other| self.worker.test_id(other) == by);
            let message = message.map(|failure| failure.message.clone()).unwrap_or_default();
            return Ok((!self.worker.job.context.tests.is_flaky(by))
                .then_some(SuiteResult::Killed { by, message }));
        }
        Ok(None)
    }

    /// `None` if the control does not pass.
    fn repeat_after_a_control(&mut self, tests: Option<&[u32]>, first: &Run) -> Step<Option<Run>> {
        let mut stalls = first.stalls_before;
        loop {
            let is_sound = match tests {
                Some(_) => {
                    let control = self.without_mutant(tests)?;
                    control.is_sound() && control.judgement != Judgement::Empty
                }
                None => self.is_sound_without_mutant()?,
            };
            if !is_sound {
                return Ok(None);
            }
            let again = self.with_mutant(tests)?;
            // Two hangs of a neighbour's could each have held a lock, with the control between them.
            let is_steady = self.worker.job.stalls.load(Ordering::Relaxed) == stalls;
            if is_steady
                || self.is_undisturbed()
                || !matches!(again.judgement, Judgement::Failed(_))
            {
                return Ok(Some(again));
            }
            stalls = again.stalls_before;
        }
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

    /// Runs a control of the whole suite, and looks for the cause if that fails.
    fn is_sound_without_mutant(&mut self) -> Step<bool> {
        let control = self.without_mutant(None)?;
        self.lately = if control.is_sound() { control.took } else { Duration::ZERO };
        if control.is_sound() {
            return Ok(true);
        }
        let alone = Care { alone: true, ..self.care };
        if self.care.alone {
            self.look_for_flakiness()?;
        // A process that a mutant has spoiled fails again when alone. Otherwise the suite is to blame.
        } else if self.worker.run(self.worker.control(self.suite), alone)?.is_sound()
            && self.may_diagnose()
        {
            allow_for_failure(self.worker, self.suite)?;
            self.care.alone = self.suite.care().alone;
        } else {
            self.care = self.care.more();
        }
        Ok(false)
    }

    fn look_for_flakiness(&mut self) -> Step<()> {
        match self.may_diagnose().then(|| diagnose(self.worker, self.suite)).transpose()? {
            Some(Health::Broken(run)) => Err(broken(&run)),
            _ => Ok(()),
        }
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
        let options = self.worker.job.options;
        Trial {
            tests,
            mutant: Some(self.switch),
            // The failure that counts may come after one that does not.
            bail: !self.suite.has_flaky_tests.load(Ordering::Relaxed)
                && self.expectation().is_none(),
            hit_limit: Some(self.suite.hit_limit()),
            loop_limit: self.suite.loop_limit(self.switch, options),
            time_limit: match self.worker.is_switched() {
                true => self.suite.switched_time_limit(options),
                false => self.suite.time_limit(options, self.lately),
            },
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
        self.worker.run_some(self.suite, control, self.care)
    }
}

fn passed(run: &Run) -> SuiteResult {
    SuiteResult::Passed { reached: run.seen.reached, tests: run.seen.passed }
}

fn is_contention(failure: &Failure) -> bool {
    CONTENTION.iter().any(|sign| failure.message.contains(sign))
}

fn was_cut_short(output: &str) -> bool {
    CUT_SHORT.iter().any(|sign| output.contains(sign))
        || output.lines().any(|line| ["Killed", "Terminated"].contains(&line))
}
