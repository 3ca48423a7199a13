//! The table of verdicts per file.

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

pub fn table(page: &mut Page, report: &Report) {
    let total = report.tallies();
    if total.total() == 0 {
        return;
    }
    let in_use =
        |status| matches!(status, Status::Killed | Status::Survived) || total.of(status) > 0;
    let columns: Vec<_> = COLUMNS.into_iter().filter(|&(_, status)| in_use(status)).collect();
    let rows: Vec<_> =
        report.files.iter().map(|(path, file)| (escape(path), file.tallies())).collect();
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
    for (path, tallies) in rows.iter().filter(|(_, tallies)| tallies.total() > 0) {
        page.line(row(path, tallies));
    }
    page.line(format!("{BOLD}{}{BOLD:#}", row(TOTAL, &total)));
}
