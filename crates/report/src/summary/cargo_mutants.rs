//! cargo-mutants' `outcomes.json`.

use incisor_model::{Location, Result, Status, tidy_path};
use serde::Deserialize;

use super::{Placed, Sink};
use crate::document::Document;

#[derive(Deserialize)]
struct Report {
    outcomes: Vec<ScenarioResult>,
    start_time: Option<String>,
    end_time: Option<String>,
}

#[derive(Deserialize)]
struct ScenarioResult {
    scenario: Scenario,
    summary: String,
    /// From the report's folder.
    diff_path: Option<String>,
}

#[derive(Deserialize)]
enum Scenario {
    Baseline,
    Mutant(Mutant),
}

#[derive(Deserialize)]
struct Mutant {
    file: String,
    span: Option<Location>,
    /// In place of a span, from early versions.
    line: Option<u32>,
    genre: Option<String>,
    replacement: Option<String>,
}

impl Mutant {
    fn placed(&self) -> Option<Placed<'_>> {
        let spanning = |Location { start, end }| Placed { start, end, ..Placed::on_line(0) };
        Some(Placed {
            operator: self.genre.as_deref().unwrap_or_default(),
            replacement: self.replacement.as_deref().unwrap_or_default(),
            ..self.span.map(spanning).or(self.line.map(Placed::on_line))?
        })
    }
}

pub(super) fn read(document: &Document<'_>, sink: &mut Sink<'_>) -> Result<()> {
    let report: Report = document.json()?;
    if let Some(start) = &report.start_time {
        sink.date(start);
        // The file is rewritten after each mutant, and gets its end time last.
        sink.summary.unsound = report
            .end_time
            .is_none()
            .then(|| "the report is partial: its run did not finish".into());
    }
    for ScenarioResult { scenario, summary, diff_path } in &report.outcomes {
        let Scenario::Mutant(mutant) = scenario else {
            if summary != "Success" {
                sink.summary.unsound = Some("the report's baseline failed".into());
            }
            continue;
        };
        let status = match summary.as_str() {
            "CaughtMutant" => Status::Killed.name(),
            "MissedMutant" => Status::Survived.name(),
            "Unviable" => Status::CompileError.name(),
            "Failure" => Status::RuntimeError.name(),
            // It was only built, as under `--check`.
            "Success" => Status::Pending.name(),
            other => other,
        };
        sink.place(&mutant.file, status, mutant.placed());
        // The report may have been copied without its folder of diffs.
        let diff =
            diff_path.as_ref().map(|it| document.path.with_file_name("").join(tidy_path(it)));
        let diff = diff.filter(|it| it.is_file()).and_then(|it| std::fs::read_to_string(it).ok());
        let path = sink.relative(&tidy_path(&mutant.file));
        sink.summary.excerpts.entry(path).or_default().extend(old_lines(&diff.unwrap_or_default()));
    }
    Ok(())
}

/// The lines that a unified diff shows of the text before it, each with its number.
fn old_lines(diff: &str) -> Vec<(u32, String)> {
    let (mut lines, mut next) = (Vec::new(), None::<u32>);
    for line in diff.lines() {
        if let Some(header) = line.strip_prefix("@@ -") {
            next = header.split([',', ' ']).next().and_then(|it| it.parse().ok());
        } else if let Some((number, text)) = next.zip(line.strip_prefix([' ', '-'])) {
            lines.push((number, text.to_owned()));
            next = number.checked_add(1);
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_diff_gives_the_lines_that_it_keeps_or_removes() {
        let diff = "--- src/lib.rs\n+++ replace f\n@@ -4,3 +4,3 @@\n fn f() {\n-  a\n+  b\n }\n";
        let expected = [(4, "fn f() {"), (5, "  a"), (6, "}")];
        assert_eq!(super::old_lines(diff), expected.map(|(at, text)| (at, text.to_owned())));
    }
}
