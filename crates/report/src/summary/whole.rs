//! Reads the mutants of a report, whichever tool wrote it.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use incisor_model::{
    FileResult, Framework, Kind, Report, Result, RunFacts, Test, TestFile, TestId, tidy_path,
};
use serde_json::{Value, json};

use super::schema::locate;
use super::{REMEDY, Shape, Sink, WHAT, is_xml, nearest_status, read_into};
use crate::document::Document;

/// `None` for a report that gives no places. Paths are those of `read_summary`.
pub fn read_any_report(path: &Path, root: &Path) -> Result<Option<Report>> {
    let document = Document::read(path, WHAT, REMEDY)?;
    let shape = (!is_xml(&document)).then(|| document.json::<Shape>()).transpose()?;
    match shape {
        Some(Shape { incisor: Some(_), .. }) => crate::stored::parse_report(&document).map(Some),
        Some(Shape { outcomes: None, mutations: None, .. }) => read_schema(&document, root),
        _ => {
            let mut sink = Sink { placed: Some(BTreeMap::new()), ..Sink::new(root) };
            read_into(&document, &mut sink)?;
            let framework = Framework { name: String::new(), version: String::new() };
            let report = |files| Report::new(RunFacts::default(), files, BTreeMap::new());
            let files = sink.placed.filter(|it| !it.is_empty());
            Ok(files.map(|files| Report { framework, ..report(files) }))
        }
    }
}

fn read_schema(document: &Document<'_>, root: &Path) -> Result<Option<Report>> {
    let theirs: Value = document.json()?;
    let Some(their_files) = theirs["files"].as_object() else { return Ok(None) };
    let sink = Sink::new(root);
    let their_root =
        theirs["projectRoot"].as_str().map(|root| tidy_path(root.trim_start_matches("file://")));
    let place = |path: &str| locate(&tidy_path(path), their_root.as_deref(), &sink);

    let mut ids = HashMap::new();
    let mut test_files = BTreeMap::new();
    for (path, file) in theirs["testFiles"].as_object().into_iter().flatten() {
        let test = |test: &Value| {
            let next = TestId(ids.len() as u32);
            Test { id: *ids.entry(text(&test["id"])).or_insert(next), name: text(&test["name"]) }
        };
        test_files
            .insert(place(path), TestFile { tests: list(&file["tests"]).map(test).collect() });
    }
    let mut files = BTreeMap::new();
    for (path, file) in their_files {
        let mutants = list(&file["mutants"]).map(|it| serde_json::from_value(mutant(it, &ids)));
        let mutants = mutants
            .collect::<serde_json::Result<_>>()
            .map_err(|why| document.malformed(&format!("a mutant of {path}: {why}")))?;
        let (language, source) = (text(&file["language"]), text(&file["source"]));
        files.insert(place(path), FileResult { language, source, mutants });
    }

    let facts = RunFacts {
        kinds: vec![Kind::Standard],
        break_threshold: theirs["thresholds"]["break"].as_f64(),
        ..RunFacts::default()
    };
    let mut report = Report::new(facts, files, test_files);
    let tool = &theirs["framework"];
    report.framework = Framework { name: text(&tool["name"]), version: text(&tool["version"]) };
    if let Ok(thresholds) = serde_json::from_value(theirs["thresholds"].clone()) {
        report.thresholds = thresholds;
    }
    Ok(Some(report))
}

/// In our form. Tools leave fields out, and write ids as numbers.
fn mutant(theirs: &Value, ids: &HashMap<String, TestId>) -> Value {
    let tests = |key: &str| -> Vec<TestId> {
        list(&theirs[key]).filter_map(|id| ids.get(&text(id)).copied()).collect()
    };
    let position = |end: &str| {
        let number = |key: &str| theirs["location"][end][key].as_u64().unwrap_or(0);
        json!({ "line": number("line"), "column": number("column") })
    };
    json!({
        "id": text(&theirs["id"]),
        "mutatorName": text(&theirs["mutatorName"]),
        "replacement": text(&theirs["replacement"]),
        "location": { "start": position("start"), "end": position("end") },
        "status": nearest_status(&text(&theirs["status"])),
        "statusReason": theirs["statusReason"].as_str(),
        "description": theirs["description"].as_str(),
        "testsCompleted": theirs["testsCompleted"].as_u64(),
        "coveredBy": tests("coveredBy"),
        "killedBy": tests("killedBy"),
    })
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Null => String::new(),
        other => other.to_string(),
    }
}
