//! The result of a dry run: one line per mutant.

use incisor_model::{Gate, Outcome, Report, Status, counted};

use super::page::{DIM, Page, escape, one_line};
use crate::sources::Sources;

pub fn listing(report: &Report) -> String {
    let (sources, mut page) = (Sources::new(report), Page::default());
    for (path, mutant) in report.mutants() {
        let (brief, operator) = (sources.brief(path, mutant), escape(&mutant.mutator_name));
        let reason = mutant.status_reason.as_deref();
        let ignored = reason.map(|why| format!(", Ignored: {}", one_line(why, 80)));
        page.line(format!("{brief}  {DIM}{operator}{}{DIM:#}", ignored.unwrap_or_default()));
    }
    page.invalid_mutants(report);
    page.unmeasured_files(report, usize::MAX);

    let tallies = report.tallies();
    page.blank();
    page.line(format!(
        "{} in {}, {} ignored. No test was run.",
        counted(tallies.total(), "mutant"),
        counted(report.files.len() as u64, "file"),
        tallies.of(Status::Ignored),
    ));
    let gate = Gate::of_listing(report);
    if gate.outcome != Outcome::Pass {
        page.verdict(&gate);
    }
    page.0
}
