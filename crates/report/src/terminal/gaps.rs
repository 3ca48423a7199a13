//! The list of gaps: the first in full, the next in a line each, and the rest as a count.

use incisor_model::{MutantResult, Report, counted};

use super::page::{BOLD, DIM, Page, YELLOW, escape, one_line, place};
use super::run::Length;
use crate::gaps::{Gap, Gaps, Rank};
use crate::html::Results;
use crate::sources::Sources;
use crate::test_names::TestNames;

/// Gaps are shown in full until they have taken this many lines.
const ROOM: usize = 40;
const LISTED: usize = 20;
const GUARANTEES: usize = 3;
const SENTENCE: usize = 400;

/// What `incisor show` prints without an id.
pub fn stored_gaps(results: &Results, gaps: &Gaps<'_>, length: Length) -> String {
    let mut page = Page::default();
    if let Some(report) = results.trusted_report() {
        list(&mut page, report, gaps, length);
    }
    page.blank();
    if !results.has_placed_verdicts() {
        page.line("Gaps are not measured, as this report places no mutant with a verdict.");
    } else if gaps.0.is_empty() {
        page.line("No gap among the mutants that were judged, but for accepted ones.");
    }
    for (word, why) in results.caveats() {
        page.line(format!("{YELLOW}{word}{YELLOW:#}: {}", one_line(&why, SENTENCE)));
    }
    page.0.trim_end().to_owned() + "\n"
}

pub fn list(page: &mut Page, report: &Report, gaps: &Gaps<'_>, length: Length) {
    if gaps.0.is_empty() {
        return;
    }
    let view = View::new(report);
    page.heading(&gaps.count());
    if length == Length::Full {
        for gap in &gaps.0 {
            view.in_full(page, gap, 5);
            view.others(page, gap, "      ");
        }
        return;
    }
    let (listed, start) = (gaps.split().0, page.0.len());
    let (first, rest) = listed.split_at(LISTED.min(listed.len()));
    let mut first = first.iter();
    while page.0[start..].lines().count() < ROOM
        && let Some(gap) = first.next()
    {
        view.in_full(page, gap, 3);
    }
    page.blank();
    for gap in first {
        let class = gap.lead().class.iter().map(|it| format!("  {}", escape(it)));
        let size = gap.size().into_iter().map(|it| format!("  {DIM}{}{DIM:#}", one_line(&it, 60)));
        let brief = view.sources.brief_as(gap.name(), gap.path, gap.lead());
        page.line(format!("  {brief}{}", class.chain(size).collect::<String>()));
    }
    if !rest.is_empty() {
        let security = match rest.iter().filter(|it| it.rank == Rank::Security).count() {
            0 => String::new(),
            count => format!(", {count} of them in security"),
        };
        page.line(format!("  … and {}{security}", counted(rest.len() as u64, "more gap")));
    }
    if let Some(wording) = gaps.wording() {
        page.line(format!("  … and {wording}"));
    }
    if !rest.is_empty() || gaps.wording().is_some() {
        page.line(format!("  {DIM}To list every gap and mutant: incisor show --all{DIM:#}"));
    }
}

/// The other mutants of a gap, below the one that stands for them.
pub fn rest_of(page: &mut Page, report: &Report, gap: &Gap<'_>) {
    if let others @ 1.. = gap.mutants.len() as u64 - 1 {
        page.heading(&format!("{} in {}", counted(others, "more mutant"), escape(&gap.id)));
        View::new(report).others(page, gap, "  ");
    }
}

struct View<'a> {
    sources: Sources<'a>,
    tests: TestNames<'a>,
}

impl<'a> View<'a> {
    fn new(report: &'a Report) -> Self {
        Self { sources: Sources::new(report), tests: TestNames::new(report) }
    }

    fn in_full(&self, page: &mut Page, gap: &Gap<'_>, height: usize) {
        let lead = gap.lead();
        let (place, operator) = (place(gap.path, lead), escape(&lead.mutator_name));
        let size = gap.size().map(|it| format!("  {}", one_line(&it, 80))).unwrap_or_default();
        page.blank();
        page.line(format!(
            "  {BOLD}{place}{BOLD:#}  {operator}  {DIM}{}{DIM:#}{size}",
            escape(gap.name())
        ));
        page.guarantee(lead);
        gap.guarantees()
            .filter(|it| it.id != lead.id)
            .take(GUARANTEES - 1)
            .for_each(|it| page.guarantee(it));
        self.sources.diff(page, gap.path, lead, height);
        explanation(page, lead, "    ");
        page.line(format!("    {DIM}{}{DIM:#}", self.tests.account(lead, str::to_owned)));
    }

    fn others(&self, page: &mut Page, gap: &Gap<'_>, indent: &str) {
        for mutant in &gap.mutants[1..] {
            page.line(format!("{indent}{}", self.sources.brief(gap.path, mutant)));
            explanation(page, mutant, &format!("{indent}  "));
        }
    }
}

fn explanation(page: &mut Page, mutant: &MutantResult, indent: &str) {
    if let Some(why) = mutant.explanation() {
        page.line(format!("{indent}{}", one_line(&why, SENTENCE)));
    }
}
