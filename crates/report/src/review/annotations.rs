//! GitHub Actions workflow commands, which put each survivor beside its line.

use incisor_model::Location;

use super::Review;

pub fn annotations(review: &Review<'_>) -> String {
    let level =
        if review.has_fault() || review.failed_gate().is_some() { "error" } else { "notice" };
    let caveats = review.caveats.iter().map(|it| format!("\n{}: {}", it.word, it.why));
    let mut out = format!(
        "::{level} title={}::{}\n",
        property(&format!("Mutation score {}", review.score())),
        data(&(review.verdict() + &caveats.collect::<String>())),
    );
    for it in review.one_per_line() {
        let Location { start, end } = it.mutant.location;
        // GitHub takes columns only within one line, and counts the last one in.
        let extent = if start.line == end.line && start.column > 0 {
            let first = start.column;
            format!(",col={first},endColumn={}", end.column.saturating_sub(1).max(first))
        } else {
            String::new()
        };
        out += &format!(
            "::{} file={},line={},endLine={}{extent},title={}::{}\n",
            it.level(),
            property(&review.path_in_repository(it)),
            it.line(),
            end.line.max(it.line()),
            property(&format!("Survivor of {}", it.title())),
            data(&review.describe(it)),
        );
    }
    out
}

fn data(text: &str) -> String {
    let text = text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    text.replace(char::is_control, "\u{fffd}")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
