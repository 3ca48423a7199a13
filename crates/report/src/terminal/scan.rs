//! The result of `incisor scan`, and of its dry run.

use std::collections::BTreeMap;

use incisor_model::{DetectorState, Finding, Scan, Severity, counted};
use serde_json::Value;

use super::page::{BOLD, DIM, Page, RED, YELLOW, escape, one_line};

const WIDTH: usize = 100;

pub fn scan(scan: &Scan) -> String {
    let mut page = Page::default();
    findings(&mut page, scan);
    reasons(&mut page, scan, "Unreliable", |state| state == DetectorState::Unreliable);
    not_covered(&mut page, scan);
    let own = scan
        .detectors
        .iter()
        .flat_map(|row| row.notes.iter().map(|it| format!("{}: {it}", row.id)));
    let notes: Vec<_> = scan.notes.iter().cloned().chain(own).collect();
    if !notes.is_empty() {
        page.heading("Notes");
    }
    notes.iter().for_each(|note| wrapped(&mut page, note));
    page.blank();
    page.line(totals(scan));
    page.verdict(&scan.gate());
    page.0
}

/// Each request's fields, long texts in full.
pub fn requests(requests: &[Value]) -> String {
    let mut page = Page::default();
    for (at, request) in requests.iter().enumerate() {
        page.heading(&format!("Request {} of {}", at + 1, requests.len()));
        for (key, value) in request.as_object().into_iter().flatten() {
            let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            if text.contains('\n') {
                page.line(format!("{DIM}{}:{DIM:#}", escape(key)));
                page.quote(&text);
            } else {
                page.line(format!("{DIM}{}:{DIM:#} {}", escape(key), escape(&text)));
            }
        }
    }
    page.blank();
    page.line(format!(
        "{} would go to a model. Nothing was sent or scanned.",
        counted(requests.len() as u64, "request")
    ));
    page.0
}

/// The gravest first, and those with one remedy together, so that it is said once.
fn findings(page: &mut Page, scan: &Scan) {
    let mut groups: BTreeMap<_, Vec<&Finding>> = BTreeMap::new();
    for it in &scan.findings {
        groups
            .entry((std::cmp::Reverse(it.severity), &it.id, &it.resolution))
            .or_default()
            .push(it);
    }
    for ((severity, id, resolution), group) in groups {
        let style = if severity.0 >= Severity::High { RED.bold() } else { YELLOW.bold() };
        page.blank();
        page.line(format!("{style}{}{style:#} {BOLD}{}{BOLD:#}", severity.0.name(), escape(id)));
        for finding in group {
            let rolls =
                finding.rolls_found.map(|it| format!(" (in {})", counted(it.into(), "roll")));
            let doubt = if finding.unverified { " (unverified)" } else { "" };
            let (file, text) = (escape(&finding.file), one_line(&finding.text, 600));
            page.line(format!(
                "  {file}:{}  {text}{}{doubt}",
                finding.line,
                rolls.unwrap_or_default()
            ));
            for step in finding.steps() {
                let (file, text) = (escape(&step.file), one_line(&step.text, 200));
                page.line(format!("    {DIM}-> {file}:{}  {text}{DIM:#}", step.line));
            }
        }
        wrapped(page, &format!("Fix: {resolution}"));
    }
}

fn not_covered(page: &mut Page, scan: &Scan) {
    let gaps = &scan.not_covered;
    let files = |(extension, &count): (&String, &usize)| format!("{count} .{extension}");
    let lists: [(&str, Vec<String>); 3] = [
        ("Bands", gaps.bands.iter().map(|it| it.name().into()).collect()),
        ("Classes", gaps.classes.iter().map(|it| it.name.clone()).collect()),
        ("Files", gaps.files.iter().map(files).collect()),
    ];
    let is_absent = |it| matches!(it, DetectorState::NotApplicable | DetectorState::NotConfigured);
    if lists.iter().any(|(_, it)| !it.is_empty())
        || scan.detectors.iter().any(|it| is_absent(it.state))
    {
        page.heading("Not covered");
    }
    for (title, list) in lists.iter().filter(|(_, it)| !it.is_empty()) {
        let text = escape(&format!("{title}: {}", list.join("; ")));
        flowed(page, text.split_inclusive(';').map(str::trim));
    }
    reasons(page, scan, "", is_absent);
}

/// Detectors that share a reason share a line.
fn reasons(page: &mut Page, scan: &Scan, title: &str, wanted: impl Fn(DetectorState) -> bool) {
    let mut ids: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for row in scan.detectors.iter().filter(|it| wanted(it.state)) {
        ids.entry(row.reason.as_deref().unwrap_or_default()).or_default().push(&row.id);
    }
    if !ids.is_empty() && !title.is_empty() {
        page.heading(title);
    }
    for (reason, ids) in ids {
        wrapped(page, &format!("{}: {reason}", ids.join(", ")));
    }
}

pub(super) fn wrapped(page: &mut Page, text: &str) {
    flowed(page, one_line(text, 2000).split(' '));
}

fn flowed<'a>(page: &mut Page, words: impl Iterator<Item = &'a str>) {
    let mut line = String::from(" ");
    for word in words {
        if line.len() > 4 && line.len() + word.len() >= WIDTH {
            page.line(std::mem::replace(&mut line, "   ".into()));
        }
        line.extend([" ", word]);
    }
    page.line(line);
}

fn totals(scan: &Scan) -> String {
    let ran = scan.detectors.iter().filter(|it| it.state == DetectorState::Ran).count();
    let all = counted(scan.detectors.len() as u64, "detector");
    let mut parts =
        vec![format!("{ran} of {all} ran on {}", counted(scan.files_scanned as u64, "file"))];
    for (count, noun, what) in [
        (scan.files_skipped, "file", "skipped as tests, examples, docs or built output"),
        (scan.suppressed.len(), "finding", "suppressed"),
        (scan.baselined.len(), "finding", "in the baseline"),
    ] {
        if count > 0 {
            parts.push(format!("{} {what}", counted(count as u64, noun)));
        }
    }
    parts.join("; ")
}
