//! The result of `incisor mutate`.

use std::collections::HashSet;

use incisor_model::{Gate, MutantResult, Report, Status};

use super::catchers::catchers;
use super::gaps;
use super::page::{DIM, Page, escape, escape_lines, one_line};
use super::table::table;
use crate::gaps::Gaps;
use crate::sources::Sources;
use crate::test_names::TestNames;

/// Entries of a list, unless all are asked for.
const LISTED: usize = 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Length {
    /// Long lists end in a count.
    Abridged,
    Full,
}

struct View<'a> {
    report: &'a Report,
    sources: Sources<'a>,
    tests: TestNames<'a>,
    /// How many entries a list gets.
    limit: usize,
    page: Page,
}

pub fn run(report: &Report, length: Length) -> String {
    let gaps = Gaps::of(report);
    let mut page = findings(report, &gaps, length);
    if let Some(limits) = report.incisor.limits().filter(|_| report.incisor.since.is_some()) {
        page.line(format!("{DIM}This run covers only {}{DIM:#}", escape(&limits)));
    }
    if let Some(confinement) = report.incisor.confinement {
        page.line(format!("{DIM}{}{DIM:#}", confinement.describe()));
    }
    if let Some(gap) = gaps.0.first() {
        let id = escape(gap.name());
        page.line(format!("{DIM}For evidence and how to reproduce: incisor show {id}{DIM:#}"));
    }
    page.verdict(&Gate::of_run(report));
    page.0
}

/// For a run whose report is not kept, and whose verdict is shown elsewhere.
pub fn unstored_run(report: &Report, length: Length) -> String {
    findings(report, &Gaps::of(report), length).0
}

fn findings(report: &Report, gaps: &Gaps<'_>, length: Length) -> Page {
    let mut view = View {
        report,
        sources: Sources::new(report),
        tests: TestNames::new(report),
        limit: if length == Length::Full { usize::MAX } else { LISTED },
        page: Page::default(),
    };
    let facts = &report.incisor;
    if let Some(void) = &facts.void {
        view.page.line(escape_lines(void));
    } else {
        gaps::list(&mut view.page, report, gaps, length);
        view.inconclusive();
        view.set_aside("Accepted survivors", length, |it| it.accepted.as_ref());
        view.set_aside("Equivalent, and out of the score", length, |it| {
            Some(&it.equivalent.as_ref()?.reason)
        });
        view.page.invalid_mutants(report);
        view.handmade();
        let idle = facts.idle_tests.iter().flatten().map(|&id| view.tests.in_full(id)).collect();
        view.section("Tests that killed no mutant they cover, so may check nothing", idle);
        let flaky = facts.flaky_tests.iter().map(|&id| view.tests.in_full(id)).collect();
        view.section("Flaky tests, which count for no kill", flaky);
        table(&mut view.page, report, view.limit);
        catchers(&mut view.page, report, view.limit);
    }
    view.page.unmeasured_files(report, view.limit);
    let stale: HashSet<&String> = facts.tree.stale.iter().collect();
    let changed = facts.tree.changed.iter().map(|path| {
        let note =
            if stale.contains(path) { "  (the verdicts are for its earlier content)" } else { "" };
        format!("{}{note}", escape(path))
    });
    view.section("Changed during the run", changed.collect());

    view.page.blank();
    view.page
}

impl View<'_> {
    fn inconclusive(&mut self) {
        let line = |(path, mutant): (&str, &MutantResult)| {
            let brief = self.sources.brief(path, mutant);
            match &mutant.status_reason {
                Some(reason) => format!("{brief}\n    {}", one_line(&escape_lines(reason), 200)),
                None => brief,
            }
        };
        let mutants = self.report.mutants();
        let mutants = mutants.filter(|(_, it)| it.status == Status::RuntimeError && !it.invalid);
        self.section("Inconclusive", mutants.map(line).collect());
    }

    fn set_aside(
        &mut self,
        title: &str,
        length: Length,
        why: fn(&MutantResult) -> Option<&String>,
    ) {
        let line = |(path, it): (&str, &MutantResult)| {
            let reason = one_line(&escape_lines(why(it)?), 200);
            Some(format!("{}\n    {reason}", self.sources.brief(path, it)))
        };
        let lines: Vec<_> = self.report.mutants().filter_map(line).collect();
        if length == Length::Full {
            self.section(title, lines);
        } else if !lines.is_empty() {
            self.page.heading(&format!("{title} ({}); --all lists them", lines.len()));
        }
    }

    /// Those that were asked for by name get an answer by name.
    fn handmade(&mut self) {
        let settled =
            |it: &MutantResult| it.status.is_detected() || it.status == Status::CompileError;
        let line = |(_, it): (&str, &MutantResult)| {
            let killer = it.killed_by.first().map(|&id| self.tests.in_full(id));
            let how =
                killer.or_else(|| it.status_reason.as_deref().map(escape)).unwrap_or_default();
            format!("{}  {}: {}", escape(&it.id), it.status.name(), one_line(&how, 160))
        };
        let lines = self
            .report
            .mutants()
            .filter(|(_, it)| it.is_handmade() && settled(it))
            .map(line)
            .collect();
        self.section("Declared mutants and reverts", lines);
    }

    fn section(&mut self, title: &str, entries: Vec<String>) {
        if !entries.is_empty() {
            self.page.heading(&format!("{title} ({})", entries.len()));
            entries.iter().take(self.limit).for_each(|entry| self.page.line(format!("  {entry}")));
            self.page.left_over(entries.len(), self.limit);
        }
    }
}
