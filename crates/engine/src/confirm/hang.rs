//! Tells a mutant that hangs from one that is slow, or that waits for another worker.

use incisor_model::{Ending, Judgement};
use incisor_protocol::Step;

use super::{Confirmation, SuiteResult};
use crate::verdict::Stall;
use crate::worker::Run;

impl Confirmation<'_, '_> {
    /// For a mutant that has hung or crashed the instrumented tests, which counts as the first time.
    pub fn after_a_stall(mut self) -> Self {
        self.has_stalled = true;
        self.care.alone |= !self.is_undisturbed();
        self
    }

    /// Only a proof makes a timeout of what instrumented code does.
    pub(super) fn stalled(&mut self, run: &Run, tests: Option<&[u32]>) -> Step<SuiteResult> {
        let Judgement::Stuck(why) = &run.judgement else {
            let job = self.worker.job;
            let proof =
                job.runner.endless_loop(&job.targets[self.switch as usize], &run.seen.loops);
            return Ok(match proof.filter(|_| run.seen.reached == Some(true)) {
                Some(proof) if self.without_mutant(tests)?.is_sound() => {
                    SuiteResult::Timeout(proof.into())
                }
                _ => SuiteResult::Stalled(
                    Stall::Busy,
                    "the code took far more steps than usual".into(),
                ),
            });
        };
        // Code that is at work passes switches or counts laps, and is stopped by those.
        let stall = if run.seen.ending == Ending::TimeLimit { Stall::Waiting } else { Stall::Busy };
        Ok(SuiteResult::Stalled(stall, format!("when instrumented, {why}")))
    }

    /// It is once it has hung twice, the second time undisturbed, and next to a control that passed.
    pub(super) fn is_stuck_for_good(&mut self) -> Step<bool> {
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
    pub(super) fn is_undisturbed(&self) -> bool {
        self.care.alone || self.worker.job.context.are_workers_apart()
    }
}
