//! The result of `incisor admit`.

use incisor_model::{
    Admission, Applicant, Check, CheckResult, Decision, DeleteTest, Rewrite, Seeding, Worth,
    counted,
};

use super::Length;
use super::page::{BOLD, DIM, GREEN, Page, RED, YELLOW, clip, escape, escape_lines, one_line};

const SHOWN_FAILURES: usize = 3;
const SHOWN_LINES: usize = 20;
const SHOWN_CELLS: usize = 3;

pub fn admission(admission: &Admission, length: Length) -> String {
    let mut page = Page::default();
    let (categories, detectors): (Vec<_>, Vec<_>) =
        admission.detectors.iter().partition(|it| it.examples.is_some());
    let width = admission.detectors.iter().map(|it| it.id.chars().count()).max().unwrap_or(0);
    for (title, applicants) in [("Detectors", detectors), ("Categories", categories)] {
        if !applicants.is_empty() {
            page.heading(&format!("{title} ({})", applicants.len()));
        }
        for it in applicants {
            applicant(&mut page, it, width, length);
        }
    }
    delete_test(&mut page, &admission.delete_test, length);
    page.blank();
    page.verdict(&admission.gate());
    page.0
}

fn applicant(page: &mut Page, it: &Applicant, width: usize, length: Length) {
    let (word, style) = match it.decision {
        Decision::Admitted => ("admitted", GREEN),
        Decision::Rejected => ("REJECTED", RED.bold()),
        Decision::NotChecked => ("not checked", YELLOW),
        Decision::Unreliable => ("UNRELIABLE", YELLOW.bold()),
    };
    let id = escape(&it.id);
    page.line(format!("  {id:width$}  {style}{word:11}{style:#}  {}", summary(it)).trim_end());
    for problem in &it.problems {
        page.line(format!("    {RED}{}{RED:#}", escape(problem)));
    }
    for example in it.examples.iter().flatten() {
        let label = format!("{} {DIM}(line {}){DIM:#}", clip(&example.label, 100), example.line);
        page.line(match example.status {
            Seeding::Own => format!("    ok   {label}"),
            Seeding::Sibling => format!("    via  {label}: {}", escape(&example.via.join(", "))),
            Seeding::Gap => format!("    {RED}GAP{RED:#}  {label}: no seed matches it"),
        });
    }
    let failures: Vec<_> = it.checks.iter().filter(|it| it.result != CheckResult::Passed).collect();
    let shown = if length == Length::Full { usize::MAX } else { SHOWN_FAILURES };
    failures.iter().take(shown).for_each(|check| failure(page, check, length));
    if failures.len() > shown {
        page.line(format!("    … and {} more, with --all", failures.len() - shown));
    }
    for line in not_generated(it, length).iter().chain(&it.notes) {
        page.line(format!("    {DIM}{}{DIM:#}", escape(line)));
    }
}

fn summary(applicant: &Applicant) -> String {
    if let Some(why) = &applicant.not_checked {
        let why = one_line(why.split(';').next().unwrap_or(why), 100);
        return match applicant.examples {
            Some(_) => format!("files and seeds only; verdicts not checked: {why}"),
            None => why,
        };
    }
    let share = |name: &str, wanted: fn(&Check) -> bool| {
        let checks = || applicant.checks.iter().filter(|it| wanted(it));
        let passed = checks().filter(|it| it.result == CheckResult::Passed).count();
        format!("{name} {passed}/{}", checks().count())
    };
    let shares = [
        share("canaries", |it| it.discriminator.is_none() && it.must_flag),
        share("anti-canaries", |it| it.discriminator.is_none() && !it.must_flag),
        share("discriminators", |it| it.discriminator.is_some()),
    ];
    match applicant.examples {
        _ if applicant.checks.is_empty() => String::new(),
        Some(_) => shares[..2].join(", "),
        None => shares.join(", "),
    }
}

fn failure(page: &mut Page, check: &Check, length: Length) {
    let variant = check.discriminator.map_or(String::new(), |it| format!(" with {}", it.title()));
    let reason = one_line(&escape_lines(check.reason.as_deref().unwrap_or_default()), 300);
    page.line(format!("    {BOLD}{}{variant}{BOLD:#}: {reason}", check.sample));
    let shown = if length == Length::Full { usize::MAX } else { SHOWN_LINES };
    for (path, text) in &check.files {
        page.line(format!("      {DIM}{}{DIM:#}", escape(path)));
        for line in text.lines().take(shown) {
            page.line(format!("      {DIM}|{DIM:#} {}", clip(line, 160)).trim_end());
        }
        if text.lines().count() > shown {
            page.line(format!("      {DIM}| …{DIM:#}"));
        }
    }
}

fn not_generated(applicant: &Applicant, length: Length) -> Vec<String> {
    let all = &applicant.not_generated;
    if length == Length::Full {
        let line = |it: &incisor_model::NotGenerated| {
            format!("not generated: {} with {}: {}", it.sample, it.discriminator.title(), it.reason)
        };
        return all.iter().map(line).collect();
    }
    let part = |rewrite: Rewrite| {
        let count = all.iter().filter(|it| it.discriminator == rewrite).count() as u64;
        (count > 0).then(|| format!("{} for {}", rewrite.title(), counted(count, "sample")))
    };
    let parts: Vec<_> = Rewrite::ALL.into_iter().filter_map(part).collect();
    Vec::from_iter((!parts.is_empty()).then(|| format!("not generated: {}", parts.join(", "))))
}

fn delete_test(page: &mut Page, test: &DeleteTest, length: Length) {
    page.heading("Delete-test: what the bench loses without each detector");
    if let Some(why) = &test.not_run {
        return page.line(format!("  Not run: {}", escape(why)));
    }
    let width = test.rows.iter().map(|it| it.id.chars().count()).max().unwrap_or(0);
    for row in &test.rows {
        let mark = match row.adds_nothing {
            Some(true) => format!("; {YELLOW}adds nothing over the model bands{YELLOW:#}"),
            _ => String::new(),
        };
        page.line(format!("  {:width$}  {}{mark}", escape(&row.id), loss(row, length)));
    }
    if !test.not_measured.is_empty() {
        let ids = escape(&test.not_measured.join(", "));
        page.line(format!("  Not measured, or changed since the bench ran: {ids}"));
    }
    if !test.model_bands_measured {
        page.line(format!("  {DIM}No model band was measured, so none is compared.{DIM:#}"));
    }
}

fn loss(row: &Worth, length: Length) -> String {
    let shown = if length == Length::Full { usize::MAX } else { SHOWN_CELLS };
    let part = |(cells, noun): (&Vec<String>, &str)| {
        let ids: Vec<_> = cells.iter().take(shown).map(|it| escape(it)).collect();
        let more = if cells.len() > shown { ", …" } else { "" };
        format!("{} ({}{more})", counted(cells.len() as u64, noun), ids.join(", "))
    };
    let kinds = [(&row.lost_real, "real cell"), (&row.lost_synthetic, "synthetic cell")];
    let parts: Vec<_> = kinds.into_iter().filter(|it| !it.0.is_empty()).map(part).collect();
    match (&parts[..], row.catches.len() as u64) {
        ([], 0) => "nothing: it catches no cell".into(),
        ([], all) => format!("nothing: others catch its {} too", counted(all, "cell")),
        _ => parts.join(" and "),
    }
}
