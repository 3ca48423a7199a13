//! The result of `incisor payloads`.

use incisor_model::{Answered, Gate, PayloadRun};

use super::page::{BOLD, DIM, GREEN, Page, RED, YELLOW, clip, escape, one_line};

pub fn payloads(run: &PayloadRun, gate: &Gate) -> String {
    let mut page = Page::default();
    list(&mut page, "Wrong verdicts", run, Answered::is_wrong);
    list(&mut page, "Errors", run, |it| it.answer.is_err());
    removals(&mut page, run);
    if !run.tree.changed.is_empty() {
        page.heading("Changed during the run");
        run.tree.changed.iter().for_each(|path| page.line(format!("  {}", escape(path))));
    }
    table(&mut page, run);
    page.blank();
    page.verdict(gate);
    page.0
}

fn list(page: &mut Page, title: &str, run: &PayloadRun, wanted: fn(&Answered) -> bool) {
    let found: Vec<_> = run.answers.iter().filter(|it| wanted(it)).collect();
    if !found.is_empty() {
        page.heading(&format!("{title} ({})", found.len()));
    }
    for answered in found {
        let (case, why) = (&answered.case, answered.complaint().unwrap_or_default());
        let (target, why) = (escape(&case.target), one_line(&why, 300));
        page.line(format!("  {BOLD}{}{BOLD:#} ({target}): {why}", case.id));
        page.line(format!("    {}", clip(&case.payload, 200)));
        page.line(format!("    {DIM}{}{DIM:#}", one_line(&case.note, 300)));
    }
}

fn removals(page: &mut Page, run: &PayloadRun) {
    if !run.removals.is_empty() {
        page.heading(&format!("Deleted or weakened ({})", run.removals.len()));
    }
    for removal in &run.removals {
        let change = if removal.deleted { "was deleted" } else { "went from reject to accept" };
        let reason = match &removal.reason {
            Some(reason) => format!("acknowledged: {}", one_line(reason, 300)),
            None => format!("{RED}not acknowledged{RED:#}"),
        };
        page.line(format!("  {BOLD}{}{BOLD:#} {change}; {reason}", escape(&removal.id)));
    }
    if run.removals.iter().any(|it| it.reason.is_none()) {
        page.line(
            "  Restore each, or add ID = \"reason\" under [payloads.removed] in incisor.toml.",
        );
    }
}

fn table(page: &mut Page, run: &PayloadRun) {
    let names = run.targets.iter().map(|name| escape(name).chars().count());
    let width = names.fold("Target".len(), usize::max);
    page.heading(&format!("{:width$}  Cases  Reject  Accept  Wrong  Errors", "Target"));
    for row in run.rows() {
        let (word, style) = match row.lacks() {
            Some(lack) => (format!("FAIL, {lack}"), RED),
            None if row.wrong > 0 => ("FAIL".into(), RED),
            None if row.errors > 0 => ("error".into(), YELLOW),
            None => ("ok".into(), GREEN),
        };
        page.line(format!(
            "{:width$}  {:>5}  {:>6}  {:>6}  {:>5}  {:>6}  {style}{word}{style:#}",
            escape(row.target),
            row.reject + row.accept,
            row.reject,
            row.accept,
            row.wrong,
            row.errors
        ));
    }
}
