//! A summary that fits a pull-request comment.

use incisor_model::counted;

use super::findings::{self, Findings};
use super::{Caveat, GUARANTEES, LONG, Review, SHORT, line, title};
use crate::gaps::{Gap, Rank};
use crate::terminal::{clip, one_line};

/// Bytes. GitHub refuses a comment of over 65,536 characters.
const LIMIT: usize = 60_000;
const LIMIT_OF_FINDINGS: usize = 20_000;
/// Room for what follows the last entry.
const ENDING: usize = 400;
/// How many entries are in view at first, and how many are listed at all.
const SHOWN: usize = 10;
const LISTED: usize = 50;
const DIFF_LINES: usize = 4;
const LINE_WIDTH: usize = 160;

pub fn markdown(review: &Review<'_>) -> String {
    let mut out = format!("## Mutation score: {}\n\n{}\n", review.score(), review.verdict());
    out.extend(review.caveats.iter().map(caveat));
    let scan = review.findings.as_ref().map(|it| of_scan(review, it)).unwrap_or_default();
    if !review.gaps.0.is_empty() {
        out += &format!("\n### {}\n", review.gaps.count());
        let entries = review.gaps.split().0.iter().map(|it| entry(review, it));
        list(&mut out, entries, "more gap", LIMIT - scan.len());
        out.extend(review.gaps.wording().map(|it| format!("\nNot listed: {it}.\n")));
    }
    out + &scan
}

fn caveat(it: &Caveat) -> String {
    format!("\n> **{}:** {}\n", it.word, code(&it.why))
}

/// Adds as many entries as `limit` bytes hold, and counts the rest.
fn list(
    out: &mut String,
    entries: impl ExactSizeIterator<Item = String>,
    noun: &str,
    limit: usize,
) {
    let (all, mut listed) = (entries.len(), 0);
    for entry in entries.take(LISTED) {
        if out.len() + entry.len() + ENDING > limit {
            break;
        }
        *out += if listed == SHOWN { "\n<details><summary>More</summary>\n" } else { "" };
        *out += &entry;
        listed += 1;
    }
    if listed > SHOWN {
        *out += "\n</details>\n";
    }
    if let more @ 1.. = all - listed {
        *out += &format!(
            "\nNot listed: {}. `incisor report` shows them.\n",
            counted(more as u64, noun)
        );
    }
}

fn place(review: &Review<'_>, path: &str, line: u32) -> String {
    code(&format!("{}:{line}", clip(&review.path_in_repository(path), LONG)))
}

fn of_scan(review: &Review<'_>, scan: &Findings<'_>) -> String {
    let mut out = format!("\n### Findings: {}\n", scan.open.len());
    out += &format!("\n> **{}:** {}\n", scan.headline(), code(&scan.reasons));
    out.extend(scan.caveats.iter().map(caveat));
    let entries = scan.open.iter().map(|it| {
        format!(
            "\n**{}** {} · finding of {}<br>\n{}\n",
            findings::grade(it),
            place(review, &it.file, it.line.max(1)),
            code(&one_line(&it.id, SHORT)),
            Vec::from_iter(findings::describe(it).lines().map(code)).join("<br>"),
        )
    });
    list(&mut out, entries, "more finding", LIMIT_OF_FINDINGS);
    out
}

fn entry(review: &Review<'_>, gap: &Gap<'_>) -> String {
    let lead = gap.lead();
    let kind = match gap.rank {
        Rank::Security => "**Security** ",
        Rank::Declared => "**Declared** ",
        Rank::Logic | Rank::Setup | Rank::Detail | Rank::Wording => "",
    };
    let others = match gap.mutants.len() {
        1 => String::new(),
        all => format!(" · one of {all} in {}", code(&one_line(&gap.id, SHORT))),
    };
    let guarantees = gap.guarantees().take(GUARANTEES).filter_map(|it| it.description.clone());
    let remarks =
        guarantees.chain(lead.explanation()).map(|it| code(&one_line(&it, LONG)) + "<br>");
    let diff = match review.sources.excerpt(gap.path, lead) {
        Some(it) => side('-', &it.around(it.original)) + &side('+', &it.around(&lead.replacement)),
        None => side('+', &lead.replacement),
    };
    let fence = ticks(&diff, 3);
    format!(
        "\n{kind}{} · {} · mutant {}{others}<br>\n{}{}.\n{}",
        place(review, gap.path, line(lead)),
        code(&title(lead)),
        code(&one_line(&lead.id, SHORT)),
        remarks.collect::<String>(),
        review.tests.account(lead, code),
        if diff.is_empty() { diff } else { format!("\n{fence}diff\n{diff}{fence}\n") },
    )
}

fn side(sign: char, text: &str) -> String {
    let lines = text.lines().take(DIFF_LINES + 1).enumerate();
    let shown = |(at, line)| if at == DIFF_LINES { "…".into() } else { clip(line, LINE_WIDTH) };
    lines.map(shown).map(|line| format!("{sign} {line}\n")).collect()
}

/// Only in a code span does GitHub leave mentions, references and addresses alone.
fn code(line: &str) -> String {
    let ticks = ticks(line, 1);
    let pad = if line.is_empty() || line.contains('`') { " " } else { "" };
    format!("{ticks}{pad}{line}{pad}{ticks}")
}

/// A run of backticks that nothing in `text` can close.
fn ticks(text: &str, least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}
