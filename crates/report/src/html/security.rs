//! Who would catch a security defect, the payloads, the findings, and what nothing looks at.

use std::cmp::Reverse;
use std::collections::HashSet;

use incisor_model::{Chase, ClassRow, DetectorState, Finding, Outcome, Severity, counted};
use serde::Deserialize;

use super::Results;
use super::cards::Cards;
use super::gates::sound;
use super::parts::*;
use super::viewer::Links;
use crate::markup::{Markup, markup};

/// What the page needs of the stored result of `incisor payloads`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Payloads {
    exit_code: u8,
    reasons: Vec<String>,
    targets: Vec<GuardRow>,
    cases: Vec<Case>,
}

#[derive(Deserialize)]
struct GuardRow {
    target: String,
    reject: usize,
    accept: usize,
    wrong: usize,
    errors: usize,
}

#[derive(Deserialize)]
struct Case {
    id: String,
    target: String,
    expected: String,
    actual: Option<String>,
    ok: bool,
    error: Option<String>,
}

pub fn catchers(results: &Results) -> Section {
    let topic = Topic { id: "catchers", title: "Who would catch it?" };
    let found = results.trusted_report().and_then(|it| Some((it, it.incisor.catchers.as_ref()?)));
    let Some((report, catchers)) = found else {
        return topic.absent("Run `incisor mutate --with-detectors`.");
    };
    if catchers.mutants.is_empty() {
        return topic.absent("The run had no security mutant or reverted fix.");
    }
    let total = ClassRow::of("", "All classes", catchers.mutants.iter());
    let count =
        |count, is_measured| if is_measured { plain(count) } else { pill(ABSENT, NOT_MEASURED) };
    let row = |it: &ClassRow| {
        [
            markup!("<b>{}</b> {}", it.class, it.title),
            plain(it.mutants),
            plain(it.test),
            count(it.payload, catchers.has_payloads),
            count(it.detector, !catchers.detectors.is_empty()),
            plain(it.not_measured),
            if it.nobody > 0 { pill(BAD, &it.nobody.to_string()) } else { plain(0) },
        ]
    };
    let titles =
        ["Class", "#Mutants", "#Test", "#Payload", "#Detector", "#Not measured", "#Nobody"];
    let uncaught = catchers.mutants.iter().filter(|it| it.is_caught_by_nobody());
    let ids: HashSet<_> = uncaught.map(|it| &it.id).collect();
    let uncaught: Vec<_> = report.mutants().filter(|(_, it)| ids.contains(&it.id)).collect();
    let unknown = |it: &Chase| Some(format!("{}: {}", it.id, it.why_not_measured()?));
    let body = [
        table(titles, catchers.classes.iter().chain([&total]).map(row)),
        note("Detectors read every mutant. Payloads are tried only on what the tests missed."),
        folded(
            "Caught by nobody",
            uncaught.len(),
            Cards::new(results, report).of_mutants(&uncaught),
        ),
        folded_list("Not measured", catchers.mutants.iter().filter_map(unknown)),
        folded_list("Detectors that are not configured", catchers.not_configured.clone()),
    ];
    match (total.nobody, total.not_measured) {
        (0, 0) => topic.with(sound(results), format!("all {} caught", total.mutants), body),
        (0, unknown) => topic.with(UNSURE, format!("{unknown} not measured"), body),
        (nobody, _) => topic.with(BAD, format!("{nobody} by nobody"), body),
    }
}

pub fn payloads(payloads: Option<&Payloads>) -> Section {
    let topic = Topic { id: "payloads", title: "Payloads" };
    let Some(payloads) = payloads else { return topic.absent("Run `incisor payloads`.") };
    let gated = [Outcome::Pass, Outcome::GateFailed];
    let outcome = gated.into_iter().find(|it| it.exit_code() == payloads.exit_code);
    let (tone, word) = judged(outcome.unwrap_or(Outcome::NotMeasured));
    let target = |it: &GuardRow| {
        [code(&it.target), plain(it.reject), plain(it.accept), plain(it.wrong), plain(it.errors)]
    };
    let case = |it: &Case| {
        let answer = it.actual.as_deref().or(it.error.as_deref()).unwrap_or_default();
        [code(&it.id), code(&it.target), plain(&it.expected), plain(answer)]
    };
    let failed = payloads.cases.iter().filter(|it| !it.ok);
    let titles = ["Guard", "#To reject", "#To accept", "#Wrong", "#Errors"];
    let body = [
        markup!("<p>{} {}</p>", pill(tone, word), payloads.reasons.join("; ")),
        table(["Failing case", "Guard", "Expected", "Answer"], failed.clone().map(case)),
        table(titles, payloads.targets.iter().map(target)),
    ];
    let gist = match (outcome, failed.count()) {
        (Some(Outcome::GateFailed), failed @ 1..) => {
            format!("{failed} of {} fail", payloads.cases.len())
        }
        (Some(Outcome::Pass), _) => format!("all {} pass", payloads.cases.len()),
        _ => word.into(),
    };
    topic.with(tone, gist, body)
}

pub fn findings(results: &Results) -> Section {
    let topic = Topic { id: "findings", title: "Findings" };
    let Some(scan) = &results.scan else { return topic.absent("Run `incisor scan`.") };
    let links = Links::new(results);
    let gate = scan.gate();
    let since = scan.since.as_ref().map(|it| format!(" Scoped: only what changed since {it}."));
    let read = counted(scan.files_scanned as u64, "file");
    let suppressed = scan.suppressed.iter().map(|it| {
        format!("{}:{} {}: {}", it.finding.file, it.finding.line, it.finding.id, it.reason)
    });
    let body = [
        verdict(&gate),
        note(&format!("The last scan read {read}.{}", since.unwrap_or_default())),
        finding_cards(&scan.findings, &links),
        folded("In the baseline", scan.baselined.len(), finding_cards(&scan.baselined, &links)),
        folded_list("Suppressed", suppressed),
    ];
    match (scan.findings.len(), judged(gate.outcome)) {
        (0, (GOOD, _)) if scan.since.is_some() => topic.with(UNSURE, "none in the change", body),
        (0, (GOOD, _)) => topic.with(GOOD, "none where covered", body),
        (0, (tone, word)) => topic.with(tone, word, body),
        (all, (tone, _)) => {
            topic.with(if tone == BAD { BAD } else { UNSURE }, counted(all as u64, "finding"), body)
        }
    }
}

fn finding_cards(findings: &[Finding], links: &Links<'_>) -> Markup {
    let mut findings: Vec<_> = findings.iter().collect();
    findings.sort_by_key(|it| Reverse(it.severity));
    let card = |it: &Finding| {
        let tone = if it.severity >= Severity::High { BAD } else { UNSURE };
        let steps = it
            .steps()
            .iter()
            .map(|step| markup!("<li>{} {}</li>", links.to_line(&step.file, step.line), step.text));
        markup!(
            r#"<article><div class="place">{} {} <span class="soft">{}{}</span></div><p>{}</p>{}{}</article>"#,
            links.to_line(&it.file, it.line),
            pill(tone, it.severity.name()),
            it.id,
            if it.unverified { ", unverified" } else { "" },
            prose(&it.text),
            note(&it.resolution),
            folded(
                "Steps to it",
                it.steps().len(),
                markup!("<ul>{}</ul>", steps.collect::<Markup>())
            ),
        )
    };
    findings.into_iter().map(card).collect()
}

pub fn blind_spots(results: &Results) -> Section {
    let topic = Topic { id: "blind-spots", title: "Blind spots" };
    let mut lists: Vec<(&str, Vec<String>)> = Vec::new();
    if let Some(report) = &results.report {
        let files =
            report.incisor.unmeasured.iter().map(|it| format!("{}: {}", it.path, it.reason));
        lists.push(("Files with no verdicts", files.collect()));
    }
    if let Some(scan) = &results.scan {
        let gaps = &scan.not_covered;
        let files = gaps.files.iter().map(|(extension, count)| format!("{count} .{extension}"));
        let idle = scan.detectors.iter().filter(|it| {
            matches!(it.state, DetectorState::NotConfigured | DetectorState::Unreliable)
        });
        let idle =
            idle.map(|it| format!("{}: {}", it.id, it.reason.as_deref().unwrap_or_default()));
        lists.extend([
            (
                "Classes that the scan did not cover",
                gaps.classes.iter().map(|it| it.name.clone()).collect(),
            ),
            ("Bands that did not run", gaps.bands.iter().map(|it| it.name().into()).collect()),
            ("Kinds of file that no detector read", files.collect()),
            ("Detectors that gave no answer", idle.collect()),
        ]);
    }
    if let Some(bench) = &results.bench {
        lists.push(("Blind spots of the detectors' bench", bench.blind_spots.clone()));
    }
    let known: usize = lists.iter().map(|(_, list)| list.len()).sum();
    let remedy = match (&results.scan, &results.bench) {
        (None, None) => Some("Run `incisor scan` and `incisor bench`."),
        (None, Some(_)) => Some("Run `incisor scan` to learn what it leaves uncovered."),
        (Some(_), None) => Some("Run `incisor bench` to learn which known defects are missed."),
        (Some(_), Some(_)) => None,
    };
    let lists = lists.into_iter().map(|(title, list)| folded_list(title, list));
    match (known, remedy) {
        (0, Some(remedy)) => topic.absent(remedy),
        (0, None) => topic.with(GOOD, "none known", [note("None is known.")]),
        (_, remedy) => {
            let rest = remedy.map(|it| markup!("<h3>Further blind spots</h3>{}", not_measured(it)));
            topic.with(UNSURE, format!("{known} known"), lists.chain(rest))
        }
    }
}
