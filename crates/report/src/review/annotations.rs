//! GitHub Actions workflow commands, which put each gap and each finding beside its line.

use incisor_model::{Location, Outcome};

use super::findings::{self, Findings};
use super::{Caveat, Review, SHORT, level, line, title};
use crate::gaps::Gap;
use crate::terminal::one_line;

pub fn annotations(review: &Review<'_>) -> String {
    let count = (!review.gaps.0.is_empty()).then(|| format!("\n{}.", review.gaps.count()));
    let mut out = headline(
        review.has_fault() || review.failed_gate().is_some(),
        &format!("Mutation score {}", review.score()),
        &(review.verdict() + &count.unwrap_or_default()),
        &review.caveats,
    );
    out.extend(review.findings.iter().map(|it| of_scan(review, it)));
    out.extend(review.gaps.split().0.iter().map(|it| of_gap(review, it)));
    out.extend(review.gaps.wording().map(|it| headline(false, "Not listed", &it, &[])));
    out
}

fn headline(is_error: bool, title: &str, text: &str, caveats: &[Caveat]) -> String {
    let caveats: String = caveats.iter().map(|it| format!("\n{}: {}", it.word, it.why)).collect();
    let level = if is_error { "error" } else { "notice" };
    format!("::{level} title={}::{}{}\n", property(title), data(text), data(&caveats))
}

fn of_scan(review: &Review<'_>, scan: &Findings<'_>) -> String {
    let is_error = scan.outcome != Outcome::Pass;
    let mut out = headline(is_error, scan.headline(), &scan.reasons, &scan.caveats);
    for it in &scan.open {
        let first = it.line.max(1);
        out += &format!(
            "::{} file={},line={first},endLine={},title={}::{}\n",
            if scan.fails_on(it) { "error" } else { "warning" },
            property(&review.path_in_repository(&it.file)),
            it.end_line.unwrap_or(first).max(first),
            property(&format!("Finding of {} ({})", one_line(&it.id, SHORT), findings::grade(it))),
            data(&findings::describe(it)),
        );
    }
    out
}

fn of_gap(review: &Review<'_>, gap: &Gap<'_>) -> String {
    let lead = gap.lead();
    let Location { start, end } = lead.location;
    // GitHub takes columns only within one line, and counts the last one in.
    let extent = if start.line == end.line && start.column > 0 {
        let first = start.column;
        format!(",col={first},endColumn={}", end.column.saturating_sub(1).max(first))
    } else {
        String::new()
    };
    let others = match gap.mutants.len() - 1 {
        0 => String::new(),
        more => format!(" and {more} more"),
    };
    format!(
        "::{} file={},line={},endLine={}{extent},title={}::{}\n",
        level(gap),
        property(&review.path_in_repository(gap.path)),
        line(lead),
        end.line.max(line(lead)),
        property(&format!("Survivor of {}{others}", title(lead))),
        data(&review.describe((gap.path, lead), Some(gap))),
    )
}

fn data(text: &str) -> String {
    let text = text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    text.replace(char::is_control, "\u{fffd}")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
