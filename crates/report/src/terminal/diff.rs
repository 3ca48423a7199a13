//! Shows a mutant's edit, as a small diff or within one line.

use std::collections::HashMap;

use anstyle::Style;
use incisor_model::{LineIndex, MutantResult, Report};

use super::page::{DIM, GREEN, Page, RED, clip, one_line, place};

const LINE_WIDTH: usize = 160;
/// How much of a long line is kept before the edit.
const LEAD_WIDTH: usize = 100;
const SNIPPET_WIDTH: usize = 40;

pub struct Sources<'a>(HashMap<&'a str, (&'a str, LineIndex<'a>)>);

impl<'a> Sources<'a> {
    pub fn new(report: &'a Report) -> Self {
        let files = report.files.iter().map(|(path, file)| (&**path, &*file.source));
        Self(files.map(|(path, text)| (path, (text, LineIndex::new(text)))).collect())
    }

    /// The edited text between the rest of its first line and the rest of its last.
    fn split(&self, path: &str, mutant: &MutantResult) -> Option<[&'a str; 3]> {
        let (text, index) = self.0.get(path)?;
        let range = index.span(mutant.location)?.range();
        let lead = text[..range.start].rsplit(['\n', '\r']).next()?;
        let trail = text[range.end..].split(['\n', '\r']).next()?;
        Some([lead, &text[range], trail])
    }

    /// `place  id  original → replacement`
    pub fn brief(&self, path: &str, mutant: &MutantResult) -> String {
        let original = self.split(path, mutant).map_or("?", |[_, original, _]| original);
        let (from, to) =
            (one_line(original, SNIPPET_WIDTH), one_line(&mutant.replacement, SNIPPET_WIDTH));
        let to = if to.is_empty() { "(nothing)" } else { &to };
        let (place, id) = (place(path, mutant), clip(&mutant.id, LINE_WIDTH));
        format!("{place}  {DIM}{id}{DIM:#}  {RED}{from}{RED:#} → {GREEN}{to}{GREEN:#}")
    }

    /// At most `height` lines of each side.
    pub fn diff(&self, page: &mut Page, path: &str, mutant: &MutantResult, height: usize) {
        let Some([lead, original, trail]) = self.split(path, mutant) else {
            return page.line("    (the report places this mutant outside its file)");
        };
        let indent = &lead[..lead.len() - lead.trim_start().len()];
        let lead = match lead.trim_start().char_indices().nth_back(LEAD_WIDTH) {
            Some((cut, _)) => format!("…{}", &lead.trim_start()[cut..]),
            None => lead.to_owned(),
        };
        let mut side = |sign: char, style: Style, middle: &str| {
            let text = [&lead, middle, trail].concat().replace("\r\n", "\n");
            let lines: Vec<&str> = text.split(['\n', '\r']).collect();
            let shown = if lines.len() > height { height - 1 } else { lines.len() };
            for line in &lines[..shown] {
                let line = clip(line.strip_prefix(indent).unwrap_or(line), LINE_WIDTH);
                page.line(format!("    {style}{}{style:#}", format!("{sign} {line}").trim_end()));
            }
            if shown < lines.len() {
                page.line(format!("    {DIM}{sign} … {} more lines{DIM:#}", lines.len() - shown));
            }
        };
        side('-', RED, original);
        side('+', GREEN, &mutant.replacement);
    }
}
