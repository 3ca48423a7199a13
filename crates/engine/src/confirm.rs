//! Tries one mutant on one suite, for both engines, with more care until the result can be believed.

mod control;
mod hang;
mod kill;
mod result;

use std::path::Path;
use std::sync::atomic::Ordering;
use std::time::Duration;

use incisor_model::{Expectation, Failure, Judgement, Switch};
use incisor_protocol::{Step, Trial};

use crate::suite::{Care, Suite};
use crate::worker::{Run, Worker};
use crate::{order, warm};
pub(crate) use result::SuiteResult;

const MOST_ATTEMPTS: usize = 8;
/// A mutant can be what makes the system end its tests, each time.
const MOST_CUT_SHORT: usize = 3;
/// Messages of failures that another worker could have caused.
const CONTENTION: [&str; 5] =
    ["EADDRINUSE", "ddress already in use", "EBUSY", "SQLITE_BUSY", "database is locked"];
/// Messages of builds that the machine ended, and not the compiler.
const CUT_SHORT: [&str; 5] =
    ["SIGKILL", "SIGTERM", "terminated with signal", "No space left on device", "ENOSPC:"];

pub(crate) struct Confirmation<'r, 'a> {
    worker: &'r mut Worker<'a>,
    suite: &'r Suite,
    switch: Switch,
    care: Care,
    /// What the latest control took, but for its waits for a core.
    lately: Duration,
    /// The tests have hung or crashed with this mutant before.
    has_stalled: bool,
    /// For the first trial alone.
    patience: Option<u64>,
    /// The latest search had that shorter limit on a test, so its failure is only a hint.
    was_hurried: bool,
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
            patience: suite.patience(),
            was_hurried: false,
        }
    }

    /// Runs some of the tests; `covering` says that they are all that reach the mutant. `None` where
    /// only the whole suite can tell.
    pub fn shortcut(mut self, tests: &[u32], covering: bool) -> Step<Option<SuiteResult>> {
        if self.worker.is_broken {
            return Ok(None);
        }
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
            if self.worker.is_broken {
                return Ok(SuiteResult::Unclear("the instrumented tests stopped passing".into()));
            }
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
                    if !self.was_hurried {
                        self.care = self.care.more();
                    }
                }
            }
        }
        Ok(SuiteResult::Unclear(doubt))
    }

    fn is_named_in(&self, message: &str) -> bool {
        let file = Path::new(&self.worker.job.targets[self.switch as usize].file.path).file_name();
        file.is_some_and(|name| message.contains(&*name.to_string_lossy()))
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
            lap_limit: self.suite.lap_limit(self.switch),
            time_limit: match self.worker.is_switched() {
                true => self.suite.switched_time_limit(self.worker.job, tests),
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
        let is_as_usual = |worker: &Worker<'_>| {
            let both = worker.shared_state(self.suite).zip(run.seen.watch.as_ref());
            both.is_some_and(|(state, now)| state.is_as_usual(now, covering))
        };
        if run.judgement == Judgement::Passed && !is_as_usual(self.worker) {
            self.worker.learn_own_shared_state(self.suite)?;
        }
        run.seen.contained = is_as_usual(self.worker);
        Ok(run)
    }

    fn with_mutant(&mut self, tests: Option<&[u32]>) -> Step<Run> {
        let patience = self.patience.take().filter(|_| self.expectation().is_none());
        self.was_hurried = patience.is_some();
        self.attempt(Trial { patience, ..self.trial(tests) })
    }

    fn attempt(&mut self, trial: Trial<'_>) -> Step<Run> {
        let mut run = self.worker.run_some(self.suite, trial, self.care)?;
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_build_was_cut_short_if_a_signal_a_full_disk_or_the_shell_says_so() {
        for output in
            ["cc: (signal: 9, SIGKILL)", "No space left on device", "a\nKilled\n", "Terminated"]
        {
            assert!(was_cut_short(output), "{output}");
        }
        for output in ["", "error\n\nno variant `Killed`\n"] {
            assert!(!was_cut_short(output), "{output}");
        }
    }
}
