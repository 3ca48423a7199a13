//! Makes sure that the fast engine has run as many tests as a plain run has.

use std::path::PathBuf;

use incisor_model::{Engine, Status};
use incisor_protocol::{Outline, Step};

use crate::reference::{self, Batch, Fallback};
use crate::{Job, Verdict};

pub(crate) struct TestCount {
    tests: u32,
    /// The runner has compared the two itself.
    is_accounted_for: bool,
}

impl TestCount {
    /// As soon as any mutant goes unnoticed.
    pub fn needs_a_plain_run(job: &Job<'_>, outline: &Outline) -> bool {
        job.runner.counted_tests().is_none()
            && !outline.is_accounted_for
            && outline.incomplete.is_none()
    }

    /// `switched` tests pass when instrumented, and the `others` get plain runs. `None` if each
    /// unnoticed mutant gets a plain run of all tests anyway.
    pub fn of(
        job: &Job<'_>,
        outline: &Outline,
        switched: u32,
        others: Option<&[PathBuf]>,
    ) -> Step<Option<Self>> {
        let plain = match others {
            Some([]) => return Ok(None),
            _ if outline.incomplete.is_some() || job.context.standby.is_some() => return Ok(None),
            Some(files) => reference::check(job, files)?.unwrap_or(0),
            None => 0,
        };
        let tests = switched + outline.only_compiled + plain;
        job.journal.inspect(|journal| journal.note_count(None, Some(tests)));
        Ok(Some(Self { tests, is_accounted_for: outline.is_accounted_for }))
    }

    /// On a difference, the reference engine judges again all that the fast one has judged.
    pub fn compare(&self, job: &Job<'_>) -> Step<()> {
        // A test that is missing cannot have undone a kill.
        let is_needed = !self.is_accounted_for
            && job.runner.counted_tests() != Some(self.tests)
            && !job.switches_with(|verdict| verdict.status.is_undetected()).is_empty();
        if !(is_needed || job.context.plain_baseline(job, &[]).is_some()) {
            return Ok(());
        }
        let Some(plain) = reference::check(job, &[])?.filter(|&it| it != self.tests) else {
            return Ok(());
        };
        let reason =
            format!("a plain run has {plain} tests, and the instrumented one has {}", self.tests);
        let rests_on_them = |verdict: &Verdict| match verdict.status {
            Status::Killed | Status::Timeout => verdict.evidence.engine == Engine::Fast,
            status => status.is_undetected(),
        };
        let switches = job.switches_with(rests_on_them);
        switches.iter().for_each(|&switch| job.record(switch, Verdict::new(Status::Pending, None)));
        let fallback = |switch| Fallback { switch, reason: Some(reason.clone()), so_far: None };
        let batch = Batch {
            fallbacks: switches.into_iter().map(fallback).collect(),
            notice: Some(format!("Judging again on the reference engine, as {reason}.")),
            ..Batch::default()
        };
        reference::run(job, &batch)
    }
}
