//! Whether the orchestrated band's requests hold all that a model needs to see a cell's defect.

use std::collections::BTreeSet;

use incisor_model::{Band, Result};
use incisor_scan::taxonomy::Taxonomy;
use incisor_scan::{Detector, lines_shown};
use serde_json::Value;

use super::blind::{Disguise, Side};
use super::judge::Judge;
use crate::cells::Lines;

/// The lines that one request shows, by the cell's own paths.
type Shown = BTreeSet<(String, u32)>;

/// What is missing, in words. `None` if no detector of that band reviews such a file.
pub fn gaps(
    disguise: &Disguise,
    detectors: &[Box<dyn Detector>],
    taxonomy: &Taxonomy,
) -> Result<Option<Vec<String>>> {
    let judge = Judge::new(disguise.cell, taxonomy);
    let reviewers: Vec<_> = (detectors.iter())
        .filter(|it| it.about().band == Band::Orchestrated && it.category().is_none())
        .filter(|it| judge.file.is_none_or(|file| it.about().files.is_match(file)))
        .collect();
    if reviewers.is_empty() {
        return Ok(None);
    }
    let side = disguise.lay_out(Side::Vulnerable)?;
    let shown = |request: Value| -> Shown {
        let lines = lines_shown(request["user"].as_str().unwrap_or_default());
        lines.into_iter().map(|(file, line)| (disguise.reveal(&file).into(), line)).collect()
    };
    let requests = reviewers.iter().flat_map(|it| it.requests(&side.sources)).map(shown);
    Ok(Some(missing(disguise, &judge, requests.collect())))
}

fn missing(disguise: &Disguise, judge: &Judge, mut requests: Vec<Shown>) -> Vec<String> {
    let label = &disguise.cell.canonical;
    let Some(file) = judge.file else {
        return vec![format!("the cell has no file `{}`", label.file)];
    };
    // No ranges stand for the whole file. Blank lines need not be shown.
    let code = |file: &str, ranges: &[Lines]| -> Vec<(String, u32)> {
        let is_meant =
            |line| ranges.is_empty() || ranges.iter().any(|it| (it.0..=it.1).contains(&line));
        let lines = (1..).zip(judge.text(Side::Vulnerable, file).lines());
        let lines = lines.filter(|&(line, text)| is_meant(line) && !text.trim().is_empty());
        lines.map(|(line, _)| (file.to_owned(), line)).collect()
    };
    // Where a fix only adds lines, the place can be a blank line; then its neighbours stand for it.
    let around: Vec<_> =
        judge.faulty.iter().map(|it| (it.0.saturating_sub(2), it.1.saturating_add(2))).collect();
    let faulty = Some(code(file, &judge.faulty)).filter(|it| !it.is_empty());
    let faulty = faulty.unwrap_or_else(|| code(file, &around));
    // Every file gets a request of its own, so a definition counts only beside the faulty code.
    requests.retain(|it| faulty.iter().any(|line| it.contains(line)));
    let first_absent = |lines: &[(String, u32)]| {
        let absent = lines.iter().find(|line| requests.iter().all(|it| !it.contains(line)));
        absent.map(|(file, line)| format!("{file}:{line}"))
    };
    if let Some(place) = first_absent(&faulty) {
        return vec![format!("no request shows {place}")];
    }
    let gap = |it: &crate::cells::Dependency| match code(&it.file, &it.lines) {
        lines if lines.is_empty() => Some(format!("the cell lacks the definition in {}", it.file)),
        lines => first_absent(&lines).map(|it| format!("{it} is not shown with the faulty lines")),
    };
    let mut gaps: Vec<_> = label.depends_on.iter().filter_map(gap).collect();
    let is_alone = requests.iter().flatten().all(|(it, _)| it == file);
    if label.depends_on.is_empty() && label.requires_resolution && is_alone {
        gaps.push("no other file is shown with the faulty lines".into());
    }
    gaps
}
