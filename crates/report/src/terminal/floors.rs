//! The result of `incisor floors`.

use incisor_model::{Area, Gate, Tallies};

use super::page::{DIM, GREEN, Page, RED, YELLOW, escape};

const WEAKEST_FILES: usize = 10;

pub fn floors(areas: &[Area<'_>], is_decided: bool, gate: &Gate) -> String {
    let mut page = Page::default();
    let names = areas.iter().flat_map(|area| {
        let files = weakest(area).into_iter().map(|(path, _)| format!("  {path}"));
        files.chain([area.name.to_owned()])
    });
    let width = names.map(|name| escape(&name).chars().count()).fold("Area".len(), usize::max);
    let row = |name: &str, floor: &str, tallies: &Tallies| {
        let score = tallies.score().map_or("-".to_owned(), |score| score.to_string());
        format!(
            "{:width$}  {floor:>5}  {score:>5}  {:>6}  {:>8}",
            escape(name),
            tallies.detected(),
            tallies.undetected()
        )
    };
    page.heading(&format!("{:width$}  Floor  Score  Killed  Survived", "Area"));
    for area in areas {
        let (word, style) = match area.holds() {
            _ if !is_decided => ("not measured", YELLOW),
            Some(true) => ("ok", GREEN),
            Some(false)
                if area.tallies().score().is_some_and(|score| score.rounded() >= area.floor) =>
            {
                ("FAIL, before rounding", RED)
            }
            Some(false) => ("FAIL", RED),
            None => ("no-data", YELLOW),
        };
        page.line(format!(
            "{}  {style}{word}{style:#}",
            row(area.name, &area.floor.to_string(), &area.tallies())
        ));
        for (path, tallies) in weakest(area).into_iter().filter(|_| is_decided) {
            page.line(format!("{DIM}{}{DIM:#}", row(&format!("  {path}"), "", tallies)));
        }
    }
    page.blank();
    page.verdict(gate);
    page.0
}

/// Where to start on an area that fails: the files with most survivors.
fn weakest<'a>(area: &Area<'a>) -> Vec<(&'a str, &'a Tallies)> {
    let (mut files, fails) = (area.files.clone(), area.holds() == Some(false));
    files.retain(|(_, tallies)| fails && tallies.undetected() > 0);
    files.sort_by_key(|(_, tallies)| std::cmp::Reverse(tallies.undetected()));
    files.truncate(WEAKEST_FILES);
    files
}
