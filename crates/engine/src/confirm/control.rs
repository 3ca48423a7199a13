//! The runs without the mutant that a trial is held against, and what follows when one fails.

use std::sync::atomic::Ordering;
use std::time::Duration;

use incisor_protocol::{Step, Trial};

use super::Confirmation;
use crate::health::{Health, allow_for_failure, broken, diagnose};
use crate::suite::Care;
use crate::worker::Run;

const MOST_DIAGNOSES: u32 = 3;

impl Confirmation<'_, '_> {
    pub(super) fn without_mutant(&mut self, tests: Option<&[u32]>) -> Step<Run> {
        let control = Trial { tests, ..self.worker.control(self.suite) };
        self.worker.run_some(self.suite, control, self.care)
    }

    /// Runs a control of the whole suite, and looks for the cause if that fails.
    pub(super) fn is_sound_without_mutant(&mut self) -> Step<bool> {
        let control = self.without_mutant(None)?;
        self.lately = if control.is_sound() { control.took_when_idle() } else { Duration::ZERO };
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

    /// Tests may skip themselves while a service is down.
    pub(super) fn skips_tests_anyway(&mut self, run: &Run) -> Step<bool> {
        let usual = self.suite.count;
        let is_short = |run: &Run| run.count().zip(usual).is_some_and(|(ran, usual)| ran < usual);
        Ok(is_short(run) && is_short(&self.without_mutant(None)?))
    }

    pub(super) fn look_for_flakiness(&mut self) -> Step<()> {
        match self.may_diagnose().then(|| diagnose(self.worker, self.suite)).transpose()? {
            Some(Health::Broken(_)) if self.worker.is_switched() => self.worker.is_broken = true,
            Some(Health::Broken(run)) => return Err(broken(&run)),
            _ => {}
        }
        Ok(())
    }

    fn may_diagnose(&self) -> bool {
        self.suite.diagnoses.fetch_add(1, Ordering::Relaxed) < MOST_DIAGNOSES
    }
}
