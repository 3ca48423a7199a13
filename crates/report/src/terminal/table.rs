//! The table of verdicts per file.

use std::cmp::Reverse;

use incisor_model::{Report, Status, Tallies};

use super::page::{BOLD, Page, escape};

const COLUMNS: [(&str, Status); 8] = [
    ("Killed", Status::Killed),
    ("Timeout", Status::Timeout),
    ("Survived", Status::Survived),
    ("Uncovered", Status::NoCoverage),
    ("Inconclusive", Status::RuntimeError),
    ("Unviable", Status::CompileError),
    ("Ignored", Status::Ignored),
    ("Pending", Status::Pending),
];

/// Of more than `limit` files, it shows those with the most unnoticed mutants.
pub fn table(page: &mut Page, report: &Report, limit: usize) {
    let total = report.tallies();
    if total.total() == 0 {
        return;
    }
    let in_use =
        |status| matches!(status, Status::Killed | Status::Survived) || total.of(status) > 0;
    let columns: Vec<_> = COLUMNS.into_iter().filter(|&(_, status)| in_use(status)).collect();
    let mut rows: Vec<_> =
        report.files.iter().map(|(path, file)| (escape(path), file.tallies())).collect();
    rows.retain(|(_, tallies)| tallies.total() > 0);
    let files = rows.len();
    if files > limit {
        rows.sort_by_key(|(_, tallies)| Reverse(tallies.undetected()));
        rows.truncate(limit);
    }
    const TOTAL: &str = "All files";
    let width = rows.iter().map(|(path, _)| path.chars().count()).fold(TOTAL.len(), usize::max);

    let row = |name: &str, tallies: &Tallies| {
        let score = tallies.score().map_or("-".to_owned(), |score| score.to_string());
        let cell =
            |&(title, status): &(&str, _)| format!("  {:>1$}", tallies.of(status), title.len());
        format!("{name:width$}  {score:>5}{}", columns.iter().map(cell).collect::<String>())
    };
    let titles: Vec<_> = columns.iter().map(|&(title, _)| title).collect();
    page.heading(&format!("{:width$}  Score  {}", "File", titles.join("  ")));
    for (path, tallies) in &rows {
        page.line(row(path, tallies));
    }
    page.left_over(files, limit);
    page.line(format!("{BOLD}{}{BOLD:#}", row(TOTAL, &total)));
}
