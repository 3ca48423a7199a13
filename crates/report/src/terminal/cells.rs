//! The results of `incisor cell` and `incisor harvest`.

use incisor_model::cells::{Handled, Harvest, LikelyFix};
use incisor_model::{Outcome, counted};

use super::page::{BOLD, DIM, GREEN, Page, RED, YELLOW, escape, one_line};

const EXAMPLES: usize = 5;

pub fn cells(handled: &Handled) -> String {
    let mut page = Page::default();
    for row in &handled.cells {
        let style = match row.state.outcome() {
            Outcome::Pass => GREEN,
            Outcome::GateFailed => RED,
            Outcome::BadInput | Outcome::NotMeasured => YELLOW,
        };
        let (state, id) = (row.state.name(), escape(&row.id));
        page.line(format!("{style}{state:9}{style:#}  {BOLD}{id}{BOLD:#}"));
        row.details.iter().for_each(|it| page.line(format!("{:11}{}", "", one_line(it, 400))));
    }
    page.blank();
    page.verdict(&handled.gate());
    page.0
}

pub fn harvest(harvest: &Harvest) -> String {
    let mut page = Page::default();
    if !harvest.classes.is_empty() {
        page.heading(&format!("{:9} Repositories  Fixes  {:13}  Title", "Class", "Proposed band"));
    }
    for it in &harvest.classes {
        let (class, title, band) = (escape(&it.class), escape(&it.title), it.band.name());
        let (repositories, fixes) = (it.repositories, it.fixes.len());
        page.line(format!("{class:9} {repositories:12}  {fixes:5}  {band:13}  {title}"));
    }
    for it in &harvest.classes {
        examples(&mut page, &format!("{} {}", it.class, it.title), &it.fixes);
    }
    examples(&mut page, "Likely fixes of no known class", &harvest.unclassified);

    page.blank();
    if !harvest.already_caught.is_empty() {
        let classes = escape(&harvest.already_caught.join(", "));
        page.line(format!("Left out, as the bench catches all their cells: {classes}"));
    }
    for it in &harvest.repositories {
        let path = escape(&it.path);
        if let Some(other) = &it.same_as {
            page.line(format!("{path} shares history with {}; they count once.", escape(other)));
        }
        if it.shallow {
            page.line(format!("{path} is a shallow clone, so its older fixes were not seen."));
        }
    }
    let commits = harvest.repositories.iter().map(|it| it.commits as u64).sum();
    let (all, independent) = (harvest.repositories.len(), harvest.independent);
    let commits = counted(commits, "commit");
    page.line(format!("Read {commits}. Repositories: {all}, of which independent: {independent}."));
    page.line(if harvest.classes.is_empty() && harvest.unclassified.is_empty() {
        "No fix to list. A fix whose message does not mention security is not found."
    } else {
        "Read a fix before you keep it with `incisor cell add --fix COMMIT --class CLASS`."
    });
    page.0
}

/// A fix from each repository comes before a second from any.
fn examples(page: &mut Page, title: &str, fixes: &[LikelyFix]) {
    if fixes.is_empty() {
        return;
    }
    page.heading(&escape(title));
    let earlier =
        |at: usize| fixes[..at].iter().filter(move |it| it.repository == fixes[at].repository);
    let mut order: Vec<usize> = (0..fixes.len()).collect();
    order.sort_by_cached_key(|&at| earlier(at).count());
    for fix in order.iter().take(EXAMPLES).map(|&at| &fixes[at]) {
        let (subject, place) = (one_line(&fix.subject, 72), escape(&fix.repository));
        page.line(format!("  {:.10}  {subject}  {DIM}{place}{DIM:#}", fix.commit));
    }
    if fixes.len() > EXAMPLES {
        page.line(format!("  and {} more, which --json lists", fixes.len() - EXAMPLES));
    }
}
