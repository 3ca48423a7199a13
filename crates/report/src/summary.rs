//! Reads any tool's mutation report into tallies per file.

mod cargo_mutants;
mod pit;
mod places;
mod schema;
mod whole;

use std::collections::BTreeMap;
use std::path::Path;

use incisor_model::{FileResult, Result, Status, Summary, Tallies, is_too_inconclusive, tidy_path};
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::document::Document;
use places::Placed;
pub use whole::read_any_report;

const WHAT: &str = "a mutation report";
const REMEDY: &str = "Run `incisor mutate`, or name a report from it, Stryker, PIT (mutations.xml) or cargo-mutants (outcomes.json).";

/// The key that tells each JSON format from the others.
#[derive(Deserialize)]
struct Shape {
    files: Option<IgnoredAny>,
    incisor: Option<IgnoredAny>,
    outcomes: Option<IgnoredAny>,
    mutations: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Simple {
    version: Option<f64>,
    mutations: Vec<SimpleMutation>,
}

#[derive(Deserialize)]
struct SimpleMutation {
    file: String,
    status: String,
    #[serde(default)]
    line: serde_json::Value,
}

/// Paths come out relative to `root`, where the report allows.
pub fn read_summary(path: &Path, root: &Path) -> Result<Summary> {
    let document = Document::read(path, WHAT, REMEDY)?;
    let mut sink = Sink::new(root);
    read_into(&document, &mut sink)?;
    let mut summary = sink.summary;
    if !summary.is_ours {
        let mut tallies = Tallies::default();
        for (status, count) in summary.overall().iter() {
            tallies.add(nearest_status(status).name(), count);
        }
        summary.gap = is_too_inconclusive(&tallies, 0);
    }
    Ok(summary)
}

fn read_into(document: &Document<'_>, sink: &mut Sink<'_>) -> Result<()> {
    if is_xml(document) {
        return pit::read(document, sink);
    }
    match document.json()? {
        Shape { outcomes: Some(_), .. } => cargo_mutants::read(document, sink),
        Shape { mutations: Some(_), .. } => read_simple(document, sink),
        Shape { files: Some(_), .. } => schema::read(document, sink),
        _ => Err(document.malformed("it has no `files`, `outcomes` or `mutations`")),
    }
}

fn is_xml(document: &Document<'_>) -> bool {
    document.text.trim_start().starts_with('<')
}

/// A status that we do not know is no verdict, so it is inconclusive.
fn nearest_status(name: &str) -> Status {
    Status::named(name).unwrap_or_else(|| match name.to_lowercase().as_str() {
        "builderror" => Status::CompileError,
        "skipped" => Status::Ignored,
        _ => Status::RuntimeError,
    })
}

fn read_simple(document: &Document<'_>, sink: &mut Sink<'_>) -> Result<()> {
    let report: Simple = document.json()?;
    if report.version.is_some_and(|version| version != 1.0) {
        return Err(document.malformed("only version 1 of the `mutations` form is known"));
    }
    for (at, SimpleMutation { file, status, line }) in report.mutations.iter().enumerate() {
        // A misspelt "survived" must not drop out of the score.
        let status = match status.trim().to_lowercase().as_str() {
            "invalid" | "aborted" => Status::RuntimeError,
            _ => Status::named(status).ok_or_else(|| {
                document.malformed(&format!("mutations[{at}] has the status `{status}`, not killed, survived, invalid or aborted"))
            })?,
        };
        let line = line.as_u64().and_then(|it| it.try_into().ok());
        sink.place(file, status.name(), line.map(Placed::on_line));
    }
    Ok(())
}

struct Sink<'a> {
    root: &'a Path,
    summary: Summary,
    /// `None` where only the tallies are wanted.
    placed: Option<BTreeMap<String, FileResult>>,
    numbered: usize,
}

impl<'a> Sink<'a> {
    fn new(root: &'a Path) -> Self {
        Self { root, summary: Summary::default(), placed: None, numbered: 0 }
    }

    /// Returns the path under which it is counted.
    fn count(&mut self, path: &str, status: &str) -> String {
        let path = self.relative(&tidy_path(path));
        self.summary.files.entry(path.clone()).or_default().add(status, 1);
        path
    }

    fn relative(&self, path: &str) -> String {
        below(path, &self.root.to_string_lossy()).unwrap_or(path).to_owned()
    }

    fn date(&mut self, timestamp: &str) {
        let is_date = |text: &&str| text.parse::<jiff::civil::Date>().is_ok();
        self.summary.date = timestamp.get(..10).filter(is_date).map(String::from);
    }
}

/// What follows `folder` in `path`. Windows paths come in any letter case.
fn below<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    let (head, tail) = path.split_at_checked(folder.len())?;
    tail.strip_prefix('/').filter(|_| head.eq_ignore_ascii_case(folder))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::OutputKind;
    use crate::html::{Results, page};
    use crate::review::{Review, annotations, junit, markdown, sarif};

    fn results(report: &str) -> Results {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, report).unwrap();
        let (path, root) = (file.path(), Path::new("/project"));
        let (summary, report) =
            (read_summary(path, root).ok(), read_any_report(path, root).unwrap());
        Results { summary, report, ..Results::default() }
    }

    #[test]
    fn survivors_are_listed_in_every_view_from_every_format_that_places_them() {
        let place = json!({"start": {"line": 7, "column": 5}, "end": {"line": 7, "column": 9}});
        let mutant = json!({"file": "x/a.b", "span": place, "replacement": "true"});
        for report in [
            json!({"outcomes": [{"scenario": {"Mutant": mutant}, "summary": "MissedMutant"}]}).to_string(),
            json!({"mutations": [{"file": "x/a.b", "status": "survived", "line": 7}]}).to_string(),
            json!({"files": {"x/a.b": {"mutants": [{"status": "Survived", "location": place}]}}}).to_string(),
            "<mutations><mutation status='SURVIVED'><sourceFile>a.b</sourceFile><lineNumber>7</lineNumber>\
             <mutatedClass>x.A</mutatedClass></mutation></mutations>".into(),
        ] {
            let results = results(&report);
            let review = Review::new(&results, "");
            for (view, place) in [
                (markdown(&review), "x/a.b:7"),
                (annotations(&review), "file=x/a.b,line=7"),
                (junit(&review), r#"file="x/a.b" line="7""#),
                (sarif(&review).to_string(), r#""startLine":7"#),
                (page(&results), "x/a.b:7"),
            ] {
                assert!(view.contains(place) && !view.contains("Unlisted"), "{report}\n{view}");
                assert!(OutputKind::is_any(&view), "{view}");
            }
        }
    }

    #[test]
    fn over_five_percent_without_a_verdict_is_a_gap_whatever_the_status_is_called() {
        for (status, kills, is_gap) in [
            ("RuntimeError", 18, true),
            ("RuntimeError", 19, false),
            ("Crashed", 18, true),
            ("Skipped", 1, false),
        ] {
            let mut mutants = vec![json!({"status": "Killed"}); kills];
            mutants.push(json!({"status": status}));
            let summary =
                results(&json!({"files": {"a": {"mutants": mutants}}}).to_string()).summary;
            assert_eq!(summary.unwrap().gap.is_some(), is_gap, "{status} {kills}");
        }
    }
}
