//! The result of `incisor mutate`.

use std::collections::HashSet;

use incisor_model::{Gate, Kind, MutantResult, REVERT_OPERATOR, Report, Status, counted};

use super::catchers::catchers;
use super::diff::Sources;
use super::page::{BOLD, DIM, Page, escape, escape_lines, one_line, place};
use super::table::table;
use super::test_names::TestNames;

const DIFF_HEIGHT: usize = 5;
const NAMED_TESTS: usize = 3;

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
    /// How many survivors get a diff, and how many lines any other list gets.
    limit: usize,
    page: Page,
}

pub fn run(report: &Report, length: Length) -> String {
    let mut page = findings(report, length);
    if let Some(limits) = report.incisor.limits().filter(|_| report.incisor.since.is_some()) {
        page.line(format!("{DIM}This run covers only {}{DIM:#}", escape(&limits)));
    }
    if let Some(confinement) = report.incisor.confinement {
        page.line(format!("{DIM}{}{DIM:#}", confinement.describe()));
    }
    let is_new = |it: &MutantResult| it.status.is_undetected() && it.accepted.is_none();
    if let Some((_, mutant)) = report.mutants().find(|(_, mutant)| is_new(mutant)) {
        let id = escape(&mutant.id);
        page.line(format!("{DIM}For evidence and how to reproduce: incisor show {id}{DIM:#}"));
    }
    page.verdict(&Gate::of_run(report));
    page.0
}

/// For a run whose report is not kept, and whose verdict is shown elsewhere.
pub fn unstored_run(report: &Report, length: Length) -> String {
    findings(report, length).0
}

fn findings(report: &Report, length: Length) -> Page {
    let mut view = View {
        report,
        sources: Sources::new(report),
        tests: TestNames::new(report),
        limit: if length == Length::Full { usize::MAX } else { 100 },
        page: Page::default(),
    };
    let facts = &report.incisor;
    if let Some(void) = &facts.void {
        view.page.line(escape_lines(void));
    } else {
        view.survivors();
        view.briefly(Status::NoCoverage, "Not reached by any test");
        view.briefly(Status::RuntimeError, "Inconclusive");
        view.accepted(length);
        view.page.invalid_mutants(report);
        view.handmade();
        let idle = facts.idle_tests.iter().flatten().map(|&id| view.tests.in_full(id)).collect();
        view.section("Tests that killed no mutant they cover, so may check nothing", idle);
        let flaky = facts.flaky_tests.iter().map(|&id| view.tests.in_full(id)).collect();
        view.section("Flaky tests, which count for no kill", flaky);
        table(&mut view.page, report);
        catchers(&mut view.page, report, view.limit);
    }
    view.page.unmeasured_files(report);
    let stale: HashSet<&String> = facts.tree.stale.iter().collect();
    let changed = facts.tree.changed.iter().map(|path| {
        let note =
            if stale.contains(path) { "  (the verdicts are for its earlier content)" } else { "" };
        format!("{}{note}", escape(path))
    });
    view.section("Changed during the run", changed.collect());

    view.page.gap();
    view.page
}

impl<'a> View<'a> {
    fn with(&self, status: Status) -> Vec<(&'a str, &'a MutantResult)> {
        let is_wanted = |it: &MutantResult| it.status == status && it.accepted.is_none();
        self.report.mutants().filter(|(_, mutant)| is_wanted(mutant)).collect()
    }

    fn survivors(&mut self) {
        let mut survivors = self.with(Status::Survived);
        // A broken guarantee matters more than any other survivor, even if no test reaches it.
        survivors.extend(
            self.with(Status::NoCoverage).into_iter().filter(|(_, it)| it.kind != Kind::Standard),
        );
        survivors.sort_by_key(|(_, mutant)| mutant.kind == Kind::Standard);
        if survivors.is_empty() {
            return;
        }
        self.page.heading(&format!("Survived ({})", survivors.len()));
        let (first, rest) = survivors.split_at(self.limit.min(survivors.len()));
        for &(path, mutant) in first {
            let (place, id) = (place(path, mutant), escape(&mutant.id));
            let operator = escape(&mutant.mutator_name);
            self.page.gap();
            self.page.line(format!("  {BOLD}{place}{BOLD:#}  {operator}  {DIM}{id}{DIM:#}"));
            self.page.guarantee(mutant);
            self.sources.diff(&mut self.page, path, mutant, DIFF_HEIGHT);
            self.page.line(format!("    {DIM}{}{DIM:#}", self.tests_that_ran(mutant)));
        }
        self.page.gap();
        self.list(rest.iter().map(|&(path, mutant)| self.sources.brief(path, mutant)).collect());
    }

    fn tests_that_ran(&self, mutant: &MutantResult) -> String {
        if let (Kind::Declared, Some(reason)) = (mutant.kind, &mutant.status_reason) {
            return one_line(&escape_lines(reason), 200);
        }
        if mutant.status == Status::NoCoverage {
            return "no test reaches it".to_owned();
        }
        let named = mutant.covered_by.iter().take(NAMED_TESTS);
        let names: Vec<_> = named.map(|&id| one_line(self.tests.name(id), 60)).collect();
        let ran =
            u64::from(mutant.tests_completed.unwrap_or(0)).max(mutant.covered_by.len() as u64);
        let (tests, list) = (counted(ran, "test"), names.join("; "));
        match (names.len(), ran - names.len() as u64) {
            (0, 0) => "the whole suite passed".to_owned(),
            (0, _) => format!("{tests} passed"),
            (_, 0) => format!("{tests} passed: {list}"),
            (_, more) => format!("{tests} passed: {list}; and {more} more"),
        }
    }

    fn briefly(&mut self, status: Status, title: &str) {
        let line = |(path, mutant): (&str, &MutantResult)| {
            let brief = self.sources.brief(path, mutant);
            match &mutant.status_reason {
                Some(reason) if status == Status::RuntimeError => {
                    format!("{brief}\n    {}", one_line(&escape_lines(reason), 200))
                }
                _ => brief,
            }
        };
        let mut mutants = self.with(status);
        mutants.retain(|(_, it)| {
            !it.invalid && (status != Status::NoCoverage || it.kind == Kind::Standard)
        });
        self.section(title, mutants.into_iter().map(line).collect());
    }

    fn accepted(&mut self, length: Length) {
        let line = |(path, it): (&str, &MutantResult)| {
            let reason = one_line(&escape_lines(it.accepted.as_ref()?), 200);
            Some(format!("{}\n    {reason}", self.sources.brief(path, it)))
        };
        let lines: Vec<_> = self.report.mutants().filter_map(line).collect();
        if length == Length::Full {
            self.section("Accepted survivors", lines);
        } else if !lines.is_empty() {
            self.page.heading(&format!("Accepted survivors ({}); --all lists them", lines.len()));
        }
    }

    /// Those that were asked for by name get an answer by name.
    fn handmade(&mut self) {
        let asked =
            |it: &MutantResult| it.kind == Kind::Declared || it.mutator_name == REVERT_OPERATOR;
        let settled =
            |it: &MutantResult| it.status.is_detected() || it.status == Status::CompileError;
        let line = |(_, it): (&str, &MutantResult)| {
            let killer = it.killed_by.first().map(|&id| self.tests.in_full(id));
            let how =
                killer.or_else(|| it.status_reason.as_deref().map(escape)).unwrap_or_default();
            format!("{}  {}: {}", escape(&it.id), it.status.name(), one_line(&how, 160))
        };
        let lines =
            self.report.mutants().filter(|(_, it)| asked(it) && settled(it)).map(line).collect();
        self.section("Declared mutants and reverts", lines);
    }

    fn section(&mut self, title: &str, entries: Vec<String>) {
        if !entries.is_empty() {
            self.page.heading(&format!("{title} ({})", entries.len()));
            self.list(entries);
        }
    }

    fn list(&mut self, entries: Vec<String>) {
        entries.iter().take(self.limit).for_each(|entry| self.page.line(format!("  {entry}")));
        if entries.len() > self.limit {
            let more = entries.len() - self.limit;
            self.page.line(format!("  … and {more} more, in the report or with --all"));
        }
    }
}
