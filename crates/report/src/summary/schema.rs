//! mutation-testing-report-schema, as tools really write it: only `files` and `status` are relied on.

use std::borrow::Cow;
use std::collections::BTreeMap;

use incisor_model::{
    FORMAT_VERSION, Fingerprint, Result, RunFacts, Status, is_too_inconclusive, tidy_path,
};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::{Sink, below};
use crate::document::Document;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Report<'a> {
    #[serde(borrow)]
    files: BTreeMap<String, File<'a>>,
    test_files: Option<BTreeMap<String, TestFile>>,
    project_root: Option<String>,
    #[serde(default)]
    thresholds: Value,
    incisor: Option<RunFacts>,
}

#[derive(Deserialize)]
struct File<'a> {
    #[serde(default, deserialize_with = "fingerprint")]
    source: Option<Fingerprint>,
    #[serde(borrow)]
    mutants: Vec<Mutant<'a>>,
}

#[derive(Deserialize)]
struct TestFile {
    #[serde(default, deserialize_with = "fingerprint")]
    source: Option<Fingerprint>,
}

#[derive(Deserialize)]
struct Mutant<'a> {
    #[serde(borrow)]
    status: Cow<'a, str>,
    #[serde(default)]
    invalid: bool,
    equivalent: Option<IgnoredAny>,
}

fn fingerprint<'de, D: serde::Deserializer<'de>>(
    from: D,
) -> std::result::Result<Option<Fingerprint>, D::Error> {
    let source = Option::<String>::deserialize(from)?;
    Ok(source.filter(|source| !source.trim().is_empty()).as_deref().map(Fingerprint::of))
}

pub(super) fn read(document: &Document<'_>, sink: &mut Sink<'_>) -> Result<()> {
    let report: Report<'_> = document.json()?;
    let their_root =
        report.project_root.as_deref().map(|root| tidy_path(root.trim_start_matches("file://")));
    for (path, file) in &report.files {
        let path = locate(&tidy_path(path), their_root.as_deref(), sink);
        for mutant in &file.mutants {
            sink.count(
                &path,
                Status::named(&mutant.status).map_or(&mutant.status, |status| status.name()),
            );
        }
        sink.summary.fingerprints.extend(file.source.map(|source| (path, source)));
    }
    for (path, file) in report.test_files.iter().flatten().filter(|(path, _)| !path.is_empty()) {
        let path = locate(&tidy_path(path), their_root.as_deref(), sink);
        sink.summary.fingerprints.extend(file.source.map(|source| (path.clone(), source)));
        sink.summary.test_files.push(path);
    }
    sink.summary.break_threshold = report.thresholds["break"].as_f64();

    let Some(facts) = report.incisor else { return Ok(()) };
    if facts.format_version > FORMAT_VERSION {
        return Err(document.malformed("a newer incisor wrote it"));
    }
    sink.date(&facts.started_at);
    let summary = &mut sink.summary;
    summary.is_ours = true;
    summary.has_equivalents =
        report.files.values().flat_map(|it| &it.mutants).any(|it| it.equivalent.is_some());
    summary.break_threshold = facts.break_threshold;
    let changed = facts.tree.stale.first().map(|path| format!("{path} changed during its run"));
    summary.stale = changed.or_else(|| facts.update.as_ref()?.outdated.clone());
    summary.unsound = if let Some(why) = facts.why_void() {
        Some(format!("the last run is void: {why}"))
    } else if facts.is_one_of_several() {
        Some("the report is one shard of a run, and has yet to be merged with the others".into())
    } else {
        facts.interrupted.then(|| "the report is partial: its run was interrupted".into())
    };
    let invalid = report
        .files
        .values()
        .flat_map(|file| &file.mutants)
        .filter(|mutant| mutant.invalid)
        .count();
    summary.gap = match facts.unmeasured.first() {
        Some(file) => Some(format!("the report has no verdicts for {}", file.path)),
        None => is_too_inconclusive(&summary.overall(), invalid as u64),
    };
    (summary.scope, summary.is_diff) = (facts.limits(), facts.since.is_some());
    summary.inputs = facts.inputs;
    Ok(())
}

/// From our root, if the file is under it; or else from the report's own.
pub(super) fn locate(path: &str, their_root: Option<&str>, sink: &Sink<'_>) -> String {
    let is_absolute = |path: &str| path.starts_with('/') || path.get(1..3) == Some(":/");
    let ours = sink.relative(path);
    let Some(their_root) = their_root.filter(|root| is_absolute(root)) else { return ours };
    if is_absolute(path) {
        return below(&ours, their_root).unwrap_or(&ours).to_owned();
    }
    // The tool may have run in one package of this project.
    let in_package = sink.relative(&format!("{their_root}/{path}"));
    if !is_absolute(&in_package) && sink.root.join(&in_package).is_file() {
        in_package
    } else {
        ours
    }
}
