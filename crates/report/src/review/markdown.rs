//! A summary that fits a pull-request comment.

use incisor_model::{Kind, counted};

use super::{LONG, Review, Reviewed, SHORT};
use crate::terminal::{clip, one_line};

/// Bytes. GitHub refuses a comment of over 65,536 characters.
const LIMIT: usize = 60_000;
/// Room for what follows the last survivor.
const ENDING: usize = 300;
/// How many survivors are in view at first, and how many are listed at all.
const SHOWN: usize = 10;
const LISTED: usize = 50;
const DIFF_LINES: usize = 4;

pub fn markdown(review: &Review<'_>) -> String {
    let mut out = format!("## Mutation score: {}\n\n{}\n", review.score(), review.verdict());
    for caveat in &review.caveats {
        out += &format!("\n> **{}:** {}\n", caveat.word, code(&caveat.why));
    }
    let survivors = review.one_per_line();
    if survivors.is_empty() {
        return out;
    }
    out += &format!("\n### Survivors on {}\n", counted(survivors.len() as u64, "line"));
    let mut listed = 0;
    for it in survivors.iter().take(LISTED) {
        let fold = if listed == SHOWN { "\n<details><summary>More</summary>\n" } else { "" };
        let entry = format!("{fold}{}", entry(review, it));
        if out.len() + entry.len() + ENDING > LIMIT {
            break;
        }
        out += &entry;
        listed += 1;
    }
    if listed > SHOWN {
        out += "\n</details>\n";
    }
    if let more @ 1.. = survivors.len() - listed {
        let lines = counted(more as u64, "more line");
        out += &format!("\nNot listed: {lines}. `incisor report` shows every survivor.\n");
    }
    out
}

fn entry(review: &Review<'_>, it: &Reviewed<'_>) -> String {
    let place = format!("{}:{}", clip(&review.path_in_repository(it), LONG), it.line());
    let kind = match it.mutant.kind {
        Kind::Security => "**Security** ",
        Kind::Declared => "**Declared** ",
        Kind::Standard => "",
    };
    let guarantee = it.mutant.description.iter().map(|text| code(&one_line(text, LONG)) + " ");
    let diff = side('-', it.original.unwrap_or("…")) + &side('+', &it.mutant.replacement);
    let fence = ticks(&diff, 3);
    let diff =
        if it.has_edit() { format!("\n{fence}diff\n{diff}{fence}\n") } else { String::new() };
    format!(
        "\n{kind}{} · {} · mutant {}<br>\n{}\n{diff}",
        code(&place),
        code(&it.title()),
        code(&one_line(&it.mutant.id, SHORT)),
        guarantee.collect::<String>() + &review.evidence(it, code),
    )
}

fn side(sign: char, text: &str) -> String {
    let lines = text.lines().take(DIFF_LINES + 1).enumerate();
    let shown = |(at, line)| if at == DIFF_LINES { "…".into() } else { clip(line, SHORT) };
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
