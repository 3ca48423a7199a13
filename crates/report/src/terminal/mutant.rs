//! Everything that a report knows of one mutant.

use incisor_model::{Engine, Kind, MutantResult, Report, Status, TestId, counted};

use super::gaps::rest_of;
use super::page::{BOLD, DIM, Page, escape, place};
use crate::commands::{command, reverted_commit, try_again};
use crate::gaps::Gap;
use crate::sources::Sources;
use crate::test_names::TestNames;

const NAMED_TESTS: usize = 30;

/// `from` is the path of the report, unless it is the usual one. `gap` is the one that was asked for.
pub fn mutant(
    report: &Report,
    path: &str,
    mutant: &MutantResult,
    gap: Option<&Gap<'_>>,
    from: Option<&str>,
) -> String {
    let mut page = Page::default();
    let (place, status) = (place(path, mutant), mutant.status.name());
    let (operator, id) = (escape(&mutant.mutator_name), escape(&mutant.id));
    let item = if mutant.item.is_empty() { String::new() } else { format!(" in {}", mutant.item) };
    let item = escape(&item);
    page.line(format!("{BOLD}{status}  {place}{BOLD:#}  {operator}{item}  {DIM}{id}{DIM:#}"));
    page.guarantee(mutant);
    page.blank();
    Sources::new(report).diff(&mut page, path, mutant, usize::MAX);
    evidence(&mut page, report, mutant);
    let names = TestNames::new(report);
    tests(&mut page, "Killed by", &mutant.killed_by, &names);
    tests(&mut page, "Covered by", &mutant.covered_by, &names);
    match (gap, &mutant.gap) {
        (Some(gap), _) => rest_of(&mut page, report, gap),
        (None, Some(id)) => {
            let all = report.files[path].mutants.iter().filter(|it| it.gap == mutant.gap);
            if let count @ 2.. = all.count() {
                page.heading(&format!("It is one of {count} mutants in a gap"));
                page.line(format!("  {}", command(["incisor", "show", id])));
            }
        }
        (None, None) => {}
    }
    if mutant.status.is_undetected() {
        page.heading("After you have added a test");
        page.line(format!("  {}", try_again(mutant)));
    }
    reproduction(&mut page, report, path, mutant, from);
    page.0
}

fn evidence(page: &mut Page, report: &Report, mutant: &MutantResult) {
    page.heading("Evidence");
    if report.incisor.is_void() {
        page.quote("The run is void, so this verdict cannot be trusted.");
    }
    page.quote(match mutant.status {
        Status::Killed => "The tests fail with this edit.",
        Status::Timeout => "The tests do not finish with this edit.",
        Status::Survived if mutant.kind == Kind::Declared && mutant.status_reason.is_some() => {
            "The intended test does not notice this edit."
        }
        Status::RuntimeError if mutant.invalid => "The mutant is invalid.",
        Status::Survived => "The tests pass with this edit.",
        Status::NoCoverage => "No test reaches this code.",
        Status::CompileError => "The edit does not compile.",
        Status::RuntimeError => "The result is inconclusive.",
        Status::Ignored if mutant.equivalent.is_some() => {
            "No test notices it, and it is out of the score."
        }
        Status::Ignored => "The mutant is ignored.",
        Status::Pending if mutant.status_reason.is_some() => "It has yet to be judged again:",
        Status::Pending => "The run ended before this mutant was tried.",
    });
    page.quote(mutant.status_reason.as_deref().unwrap_or_default());
    page.quote(&mutant.explanation().unwrap_or_default());
    page.quote(&mutant.accepted.as_ref().map(|why| format!("Accepted: {why}")).unwrap_or_default());
    let Some(evidence) = &mutant.evidence else { return };
    let engine = match evidence.engine {
        Engine::Fast => "fast engine",
        Engine::Reference => "reference engine",
    };
    let reach = |reached| if reached { "code reached" } else { "code not reached" };
    let facts = [
        Some(engine.to_owned()),
        evidence.reached.map(reach).map(str::to_owned),
        mutant.tests_completed.map(|count| format!("{} run in all", counted(count.into(), "test"))),
        mutant.duration.map(|duration| format!("{duration} ms")),
    ];
    page.quote(&facts.into_iter().flatten().collect::<Vec<_>>().join(", "));
    if let Some(fallback) = &evidence.fallback {
        page.quote(&format!("The fast engine handed it over: {fallback}"));
    }
}

fn tests(page: &mut Page, title: &str, ids: &[TestId], names: &TestNames) {
    if !ids.is_empty() {
        page.heading(&format!("{title} {}", counted(ids.len() as u64, "test")));
    }
    ids.iter().take(NAMED_TESTS).for_each(|&id| page.quote(&names.in_full(id)));
    if ids.len() > NAMED_TESTS {
        page.quote(&format!("… and {} more, listed with --json", ids.len() - NAMED_TESTS));
    }
}

fn reproduction(
    page: &mut Page,
    report: &Report,
    path: &str,
    mutant: &MutantResult,
    from: Option<&str>,
) {
    let (first, last) = (mutant.location.start.line, mutant.location.end.line);
    let lines = if first == last { first.to_string() } else { format!("{first}-{last}") };
    let target = format!("{}{path}:{lines}", if path.starts_with('-') { "./" } else { "" });
    page.heading("Reproduce it in a copy, from the project's root");
    let which = match reverted_commit(mutant) {
        Some(commit) => vec!["--revert", commit],
        None => vec![&target, "--engine", "reference"],
    };
    page.line(format!(
        "  {}",
        command([&["incisor", "mutate"], &which[..], &["--no-report"]].concat())
    ));

    let source = from.into_iter().flat_map(|report| ["--report", report]);
    let show = command(["incisor", "show", &mutant.id, "--patch"].into_iter().chain(source));
    page.heading("Or by hand, in your own tree");
    page.line(format!("  {show} | git apply"));
    for (folder, words) in test_commands(report, path) {
        let test = command(words.iter().map(String::as_str));
        match folder.as_str() {
            "." => page.line(format!("  {test}")),
            _ => page.line(format!("  (cd {} && {test})", command([&*format!("./{folder}")]))),
        }
    }
    page.line(format!("  {show} | git apply --reverse"));
}

/// The command of the nearest folder above `path`, or all of them if there is none.
fn test_commands<'a>(report: &'a Report, path: &str) -> Vec<(&'a String, &'a Vec<String>)> {
    let commands = &report.incisor.test_commands;
    let mut upwards = path.rmatch_indices('/').map(|(at, _)| &path[..at]).chain(["."]);
    let nearest = upwards.find_map(|folder| commands.get_key_value(folder));
    nearest.map_or_else(|| commands.iter().collect(), |nearest| vec![nearest])
}
