//! Believes a failure once the same tests have passed without the mutant, and failed with it again.

use std::sync::atomic::Ordering;

use incisor_model::{Failure, Judgement};
use incisor_protocol::{Step, Trial};

use super::{Confirmation, SuiteResult};
use crate::repeats;
use crate::suite::footprint;
use crate::verdict::Trace;
use crate::worker::Run;

/// What Vitest, Jest and Mocha say when a test passes their limit.
const TIMED_OUT: [&str; 3] = ["Test timed out in", "Exceeded timeout of", "Timeout of"];

/// The same test has failed in the same words, but for their numbers.
fn is_alike(one: &Failure, other: &Failure) -> bool {
    let words = |it: &Failure| it.message.replace(|it: char| it.is_ascii_digit(), "");
    (&one.file, &one.name, words(one)) == (&other.file, &other.name, words(other))
}

impl Confirmation<'_, '_> {
    /// Repeats a failure on the fewest tests that show it. `in_order` says that it came from a whole run.
    pub(super) fn confirm(
        &mut self,
        failure: &Failure,
        first: &Run,
        in_order: bool,
    ) -> Step<Option<SuiteResult>> {
        let slowed = || {
            let why = format!("{} failed, but perhaps only as switches are slow", failure.name);
            Ok(Some(SuiteResult::Unclear(why)))
        };
        if self.suite.is_slowed_by(first.seen.hits) {
            return slowed();
        }
        let test = self.worker.test_id(failure);
        let position = self.suite.position(test);
        let mut selections = Vec::new();
        if let Some(at) = position {
            let leading: Vec<u32> = (0..=at).collect();
            // A kill that rests on one test outlives more edits.
            let is_kept = self.worker.job.journal.is_some() && at > 0;
            if (!in_order || is_kept || self.suite.narrowing_pays(&[at], Some(&leading)))
                && self.is_independent(at)?
            {
                selections.push(Some(vec![at]));
            }
            selections.extend(in_order.then_some(Some(leading)));
        }
        // What fails before any test starts, as an import does, needs no control of every test.
        if in_order && position.is_none() && first.seen.passed == Some(0) {
            selections.extend(self.suite.quickest_test().map(|at| Some(vec![at])));
        }
        selections.extend(in_order.then_some(None));

        for selection in selections {
            let tests = selection.as_deref();
            let is_start = |tests: &[u32]| position.is_some() && tests.first() == Some(&0);
            let expected = in_order && tests.is_none_or(is_start);
            let Some(again) = self.repeat_after_a_control(tests, position, first)? else {
                continue;
            };
            if self.was_hurried && !again.seen.failures.iter().any(|it| is_alike(it, failure)) {
                return Ok(None);
            }
            if self.was_hurried && self.suite.is_slowed_by(again.seen.hits) {
                return slowed();
            }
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
            if TIMED_OUT.iter().any(|sign| message.contains(sign)) {
                self.suite.has_timed_out.store(true, Ordering::Relaxed);
            }
            let trace = tests.filter(|_| position.is_some()).map(|tests| Trace {
                is_alone: tests.len() == 1,
                ran: again.seen.ran.map(|ran| [ran, again.seen.covers].concat()),
            });
            return Ok((!self.worker.job.context.tests.is_flaky(by))
                .then_some(SuiteResult::Killed { by, message, trace }));
        }
        Ok(None)
    }

    /// `None` if the control does not pass. `killer` is the position of the test that failed.
    fn repeat_after_a_control(
        &mut self,
        tests: Option<&[u32]>,
        killer: Option<u32>,
        first: &Run,
    ) -> Step<Option<Run>> {
        let mut stalls = first.stalls_before;
        loop {
            let is_sound = self.passes_steadily(tests, killer)?;
            if !is_sound {
                return Ok(None);
            }
            let trace = self.worker.job.journal.is_some();
            let again = self.attempt(Trial { trace, ..self.trial(tests) })?;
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

    /// One control, or several the first time that a test which was never repeated kills.
    fn passes_steadily(&mut self, tests: Option<&[u32]>, killer: Option<u32>) -> Step<bool> {
        let (suite, runner) = (self.suite, self.worker.job.runner);
        let is_steady = killer.map_or(&suite.is_steady, |at| &suite.tests[at as usize].is_steady);
        let (is_steady, began) = (is_steady.load(Ordering::Relaxed), runner.now());
        // A test that is known to be independent has passed once more, to show that.
        let has_passed_alone =
            killer.is_some_and(|at| suite.tests[at as usize].independent.get() == Some(&true));
        for round in 0..=repeats::MOST_ROUNDS {
            let passes = match tests {
                Some(_) => {
                    let control = self.without_mutant(tests)?;
                    control.is_sound() && control.judgement != Judgement::Empty
                }
                None => self.is_sound_without_mutant()?,
            };
            if !passes || is_steady {
                return Ok(passes);
            }
            if (round > 0 || has_passed_alone) && runner.now() - began > repeats::BUDGET {
                break;
            }
        }
        suite.note_steady(tests);
        Ok(true)
    }

    /// A test that leans on an earlier one fails, or takes another path, when it runs on its own.
    pub fn is_independent(&mut self, at: u32) -> Step<bool> {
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
}
