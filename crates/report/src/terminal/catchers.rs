//! The matrix of `incisor mutate --with-detectors`, and the mutants that nobody catches.

use std::collections::HashMap;

use incisor_model::{Catcher, Catchers, Chase, ClassRow, Report, counted};

use super::page::{BOLD, DIM, Page, escape, escape_lines, one_line};
use crate::sources::Sources;

/// Each list has at most `limit` entries.
pub fn catchers(page: &mut Page, report: &Report, limit: usize) {
    let Some(catchers) = &report.incisor.catchers else { return };
    page.heading("Who would catch it?");
    if catchers.mutants.is_empty() {
        return page.line("  Not measured: the selection has no security mutant or reverted fix.");
    }
    matrix(page, catchers);

    let sources = Sources::new(report);
    let by_id: HashMap<_, _> = report.mutants().map(|it| (&it.1.id, it)).collect();
    let mut list = |title: &str, detail: &dyn Fn(&Chase) -> Option<String>| {
        let entry = |it: &Chase| Some((by_id.get(&it.id)?, escape(&it.class), detail(it)?));
        let entries: Vec<_> = catchers.mutants.iter().filter_map(entry).collect();
        if !entries.is_empty() {
            page.heading(&format!("{title} ({})", entries.len()));
        }
        for &(&(path, mutant), ref class, ref detail) in entries.iter().take(limit) {
            page.line(format!("  {}", sources.brief(path, mutant)));
            page.line(format!("    {class}: {}", one_line(&escape_lines(detail), 200)));
        }
        page.left_over(entries.len(), limit);
    };
    list("Caught by a detector alone", &|it| {
        let first = it.findings.first().filter(|_| it.caught_by == [Catcher::Detector])?;
        Some(format!("{}: {}", first.id, first.text))
    });
    list("Not known who would catch it", &|it| it.why_not_measured().map(str::to_owned));
    list("Caught by nobody", &|it| {
        let guarantee = by_id.get(&it.id).and_then(|(_, mutant)| mutant.description.clone());
        it.is_caught_by_nobody().then(|| guarantee.unwrap_or_default())
    });
}

fn matrix(page: &mut Page, catchers: &Catchers) {
    let total = ClassRow::of("", "All classes", catchers.mutants.iter());
    let name = |row: &ClassRow| escape(format!("{} {}", row.class, row.title).trim());
    let rows = || catchers.classes.iter().chain([&total]);
    let width = rows().map(|it| name(it).chars().count()).max().unwrap_or(0);
    let titles = ["Mutants", "Test", "Payload", "Detector", "Not measured", "Nobody"];
    page.line(format!("  {BOLD}{:width$}  {}{BOLD:#}", "Class", titles.join("  ")));
    for row in rows() {
        let counts = [
            Some(row.mutants),
            Some(row.test),
            catchers.has_payloads.then_some(row.payload),
            (!catchers.detectors.is_empty()).then_some(row.detector),
            Some(row.not_measured),
            Some(row.nobody),
        ];
        let cell = |(count, title): (Option<usize>, &str)| {
            format!("  {:>1$}", count.map_or("-".into(), |it| it.to_string()), title.len())
        };
        let cells: String = counts.into_iter().zip(titles).map(cell).collect();
        page.line(format!("  {:width$}{cells}", name(row)));
    }

    let mut note = |text: String| page.line(format!("  {DIM}{text}{DIM:#}"));
    let ran = counted(catchers.detectors.len() as u64, "detector");
    note(format!("{ran} read the mutated text, also where a test caught the mutant."));
    if !catchers.not_configured.is_empty() {
        note(format!("Not configured: {}.", escape(&catchers.not_configured.join(", "))));
    }
    note(match catchers.has_payloads {
        true => "Payloads were tried only on what the tests missed.".into(),
        false => "No payload cases are configured.".into(),
    });
}
