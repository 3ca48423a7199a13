//! The top of the page: the score, its date, and what became of the mutants.

use incisor_model::{NOTHING_CHANGED, Status, Summary, counted};

use super::Results;
use super::parts::{NOT_MEASURED, folded_list, not_measured, note, verdict};
use crate::markup::{Markup, markup};

const STATUSES: [(Status, &str); 8] = [
    (Status::Killed, "killed"),
    (Status::Timeout, "timed out"),
    (Status::Survived, "survived"),
    (Status::NoCoverage, "not reached"),
    (Status::RuntimeError, "inconclusive"),
    (Status::CompileError, "did not compile"),
    (Status::Ignored, "ignored"),
    (Status::Pending, "not tried"),
];

pub fn headline(results: &Results) -> Markup {
    let summary = results.trusted_summary();
    let figure = match summary.and_then(|it| it.overall().score()) {
        Some(score) => markup!("<b>{}<small>%</small></b>", score),
        None => markup!(r#"<b class="soft words">{}</b>"#, NOT_MEASURED),
    };
    let words: Vec<_> = results.caveats().into_iter().map(|(word, _)| word).collect();
    let qualifier = words.first().map(|it| format!(" ({})", it.to_lowercase()));
    let date = results.summary.as_ref().map(|it| it.date.as_deref().unwrap_or("date not recorded"));
    markup!(
        r#"<section id="score"><div class="figure"><h2>Mutation score{}</h2>{}<span class="soft">{}</span></div><div>{}</div></section>"#,
        qualifier.unwrap_or_default(),
        figure,
        date.unwrap_or_default(),
        summary.map_or_else(|| not_measured(results.why_no_mutants()), |it| account(results, it)),
    )
}

fn account(results: &Results, summary: &Summary) -> Markup {
    let tallies = summary.overall();
    let present = || STATUSES.into_iter().filter(|&(status, _)| tallies.of(status) > 0);
    let slice = |(status, _): (Status, &str)| {
        markup!(r#"<i class="{}" style="flex:{}"></i>"#, status.name(), tallies.of(status))
    };
    let key = |(status, word): (Status, &str)| {
        markup!(
            r#"<li><i class="{}"></i><b>{}</b> {}</li>"#,
            status.name(),
            tallies.of(status),
            word
        )
    };
    let lead = match tallies.detected() + tallies.undetected() {
        0 if summary.is_empty_diff() => NOTHING_CHANGED.into(),
        0 => "No mutant has a verdict.".into(),
        scored => format!(
            "The tests noticed {} of {} in {}.",
            tallies.detected(),
            counted(scored, "planted defect"),
            counted(summary.files.len() as u64, "file")
        ),
    };
    let is_scored = |(it, _): &(Status, &str)| it.is_detected() || it.is_undetected();
    let provenance = match &results.report {
        Some(it) if summary.is_ours => {
            let notices = folded_list("Notices", it.incisor.notices.clone());
            results.gate().iter().map(verdict).chain([notices]).collect()
        }
        Some(it) if !it.framework.name.is_empty() => {
            note(&format!("Measured by {} {}", it.framework.name, it.framework.version))
        }
        _ if results.is_published => note("From the committed mutation-score.json"),
        _ => note("Measured by another tool"),
    };
    markup!(
        r#"<p class="lead">{}</p><div class="stack">{}</div><ul class="key">{}</ul>{}"#,
        lead,
        present().filter(is_scored).map(slice).collect::<Markup>(),
        present().map(key).collect::<Markup>(),
        provenance,
    )
}
