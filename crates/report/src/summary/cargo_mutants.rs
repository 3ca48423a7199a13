//! cargo-mutants' `outcomes.json`.

use incisor_model::{Location, Result, Status};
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
    for ScenarioResult { scenario, summary } in &report.outcomes {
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
    }
    Ok(())
}
