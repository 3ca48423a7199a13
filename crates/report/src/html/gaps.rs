//! The gaps by rank, with a filter, and below them the survivors that were set aside.

use std::collections::BTreeMap;

use incisor_model::{Kind, MutantResult, Report, counted};

use super::Results;
use super::cards::{Cards, unlisted};
use super::gates::sound;
use super::parts::*;
use crate::gaps::{Gap, Gaps, Rank};
use crate::markup::{Markup, markup};

/// How many gaps of a rank are in view at first or share a fold, and how many get a card at all.
const BATCH: usize = 40;
const LISTED: usize = 1000;

const RANKS: [(Rank, &str); 6] = [
    (Rank::Security, "Security"),
    (Rank::Declared, "Declared"),
    (Rank::Logic, "Logic"),
    (Rank::Setup, "Setup"),
    (Rank::Detail, "Single arguments and literals"),
    (Rank::Wording, "Message text, class names and plain data"),
];

pub fn section(results: &Results, gaps: &Gaps<'_>) -> Section {
    let topic = Topic { id: "survivors", title: "Gaps" };
    let Some(report) = results.trusted_report() else {
        return topic.absent(results.why_no_mutants());
    };
    if !results.has_placed_verdicts() {
        return topic.absent("No mutant has a verdict.");
    }
    let cards = Cards::new(results, report);
    let of = |rank| {
        let all = &gaps.0[..gaps.0.partition_point(|it| it.rank <= rank)];
        &all[all.partition_point(|it| it.rank < rank)..]
    };
    let group = |(rank, title): (Rank, &str)| match (rank, of(rank)) {
        (Rank::Security, []) => no_security_gap(report),
        (_, []) => Markup::default(),
        (Rank::Wording, all) if gaps.wording().is_some() => {
            folded(title, all.len(), list(&cards, all))
        }
        (_, all) => markup!("<h3>{} ({})</h3>{}", title, all.len(), list(&cards, all)),
    };
    let group = |it| markup!(r#"<div class="rank">{}</div>"#, group(it));
    let those = |is_wanted: fn(&MutantResult) -> bool| {
        Vec::from_iter(report.mutants().filter(|(_, it)| is_wanted(it)))
    };
    let (accepted, equivalent) =
        (those(|it| it.accepted.is_some()), those(|it| it.equivalent.is_some()));
    let body = [
        filter(gaps),
        RANKS.into_iter().map(group).collect(),
        folded("Accepted, with a reason", accepted.len(), cards.of_mutants(&accepted)),
        folded("Equivalent, and out of the score", equivalent.len(), cards.of_mutants(&equivalent)),
    ];
    match (gaps.0.len(), of(Rank::Security).len()) {
        (0, _) if accepted.is_empty() => topic.with(sound(results), "none", body),
        (0, _) => topic.with(sound(results), format!("{} accepted", accepted.len()), body),
        (all, 0) => topic.with(BAD, counted(all as u64, "gap"), body),
        (all, security) => {
            topic.with(BAD, format!("{security} security, {} other", all - security), body)
        }
    }
}

fn no_security_gap(report: &Report) -> Markup {
    let is_tried = |it: &MutantResult| it.status.is_detected() || it.status.is_undetected();
    let tried = report.mutants().filter(|(_, it)| it.kind == Kind::Security && is_tried(it));
    let answer = match tried.count() as u64 {
        0 => not_measured("No security mutant was judged."),
        tried => markup!("<p>No new survivor among {}.</p>", counted(tried, "security mutant")),
    };
    markup!("<h3>Security</h3>{}", answer)
}

fn list(cards: &Cards<'_>, all: &[Gap<'_>]) -> Markup {
    let batch = |(at, gaps): (usize, &[Gap<'_>])| {
        let body: Markup = gaps.iter().map(|it| cards.of_gap(it)).collect();
        let (first, last) = (at * BATCH + 1, at * BATCH + gaps.len());
        match at {
            0 => body,
            _ => {
                markup!("<details><summary>Gaps {} to {}</summary>{}</details>", first, last, body)
            }
        }
    };
    let batches = all[..LISTED.min(all.len())].chunks(BATCH).enumerate().map(batch);
    batches.chain(unlisted(all.len(), LISTED)).collect()
}

/// The script shows its fields.
fn filter(gaps: &Gaps<'_>) -> Markup {
    let mut files = BTreeMap::<_, usize>::new();
    gaps.0.iter().for_each(|it| *files.entry(it.path).or_default() += 1);
    if files.is_empty() {
        return Markup::default();
    }
    let option = |(path, count)| markup!(r#"<option value="{0}">{0} ({1})</option>"#, path, count);
    markup!(
        r#"<p>{}. One test often closes a whole gap.</p><div id="filter" role="search" hidden><input id="words" type="search" aria-label="Filter the gaps by word" placeholder="Filter by word"><select id="file" aria-label="Filter the gaps by file"><option value="">All files</option>{}</select><span id="matches" class="soft" role="status"></span></div>"#,
        gaps.count(),
        files.into_iter().map(option).collect::<Markup>(),
    )
}
