//! A verdict as it arrives, for those who cannot wait for the report.

use incisor_engine::{TestRegistry, Verdict};
use incisor_model::{MutantResult, TestId};
use incisor_protocol::Target;

use crate::plan::unjudged;

/// The report has the last word, as a flaky test can undo a kill.
pub struct Decided<'a> {
    pub path: &'a str,
    /// The text of the mutant's file.
    pub source: &'a str,
    pub mutant: &'a MutantResult,
    /// Gives a test's file and name.
    pub test: &'a dyn Fn(TestId) -> (String, String),
}

pub(crate) fn tell(
    listener: &dyn Fn(Decided<'_>),
    tests: &TestRegistry,
    target: &Target<'_>,
    verdict: &Verdict,
) {
    let mut mutant = unjudged(target.mutant);
    enter(verdict.clone(), &mut mutant);
    let (path, source) = (&target.file.path, &target.file.text);
    listener(Decided { path, source, mutant: &mutant, test: &|test| tests.name(test) });
}

pub(crate) fn enter(verdict: Verdict, mutant: &mut MutantResult) {
    mutant.status = verdict.status;
    mutant.status_reason = verdict.reason;
    mutant.covered_by = verdict.covered_by;
    mutant.killed_by = verdict.killed_by.into_iter().chain(verdict.other_killers).collect();
    mutant.tests_completed = verdict.tests_completed;
    mutant.duration = Some(verdict.duration.as_millis() as u64);
    mutant.evidence = Some(verdict.evidence);
}
