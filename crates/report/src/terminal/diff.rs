//! Shows a mutant's edit, as a small diff or within one line.

use anstyle::Style;
use incisor_model::MutantResult;

use super::page::{DIM, GREEN, Page, RED, clip, one_line, place};
use crate::sources::Sources;

const LINE_WIDTH: usize = 160;
const SNIPPET_WIDTH: usize = 40;

impl Sources<'_> {
    /// `place  id  original → replacement`
    pub fn brief(&self, path: &str, mutant: &MutantResult) -> String {
        self.brief_as(&mutant.id, path, mutant)
    }

    pub fn brief_as(&self, id: &str, path: &str, mutant: &MutantResult) -> String {
        let original = self.excerpt(path, mutant).map_or("?", |it| it.original);
        let (from, to) =
            (one_line(original, SNIPPET_WIDTH), one_line(&mutant.replacement, SNIPPET_WIDTH));
        let to = if to.is_empty() { "(nothing)" } else { &to };
        let (place, id) = (place(path, mutant), clip(id, LINE_WIDTH));
        format!("{place}  {DIM}{id}{DIM:#}  {RED}{from}{RED:#} → {GREEN}{to}{GREEN:#}")
    }

    /// At most `height` lines of each side.
    pub fn diff(&self, page: &mut Page, path: &str, mutant: &MutantResult, height: usize) {
        let Some(excerpt) = self.excerpt(path, mutant) else {
            return page.line("    (the report does not hold the code of this mutant)");
        };
        let mut side = |sign: char, style: Style, middle: &str| {
            let text = excerpt.around(middle);
            let lines: Vec<&str> = text.split('\n').collect();
            let shown = if lines.len() > height { height - 1 } else { lines.len() };
            for line in &lines[..shown] {
                let line = clip(line, LINE_WIDTH);
                page.line(format!("    {style}{}{style:#}", format!("{sign} {line}").trim_end()));
            }
            if shown < lines.len() {
                page.line(format!("    {DIM}{sign} … {} more lines{DIM:#}", lines.len() - shown));
            }
        };
        side('-', RED, excerpt.original);
        side('+', GREEN, &mutant.replacement);
    }
}
