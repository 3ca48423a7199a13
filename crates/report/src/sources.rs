//! Finds a mutant's edit in the source that a report holds.

use std::collections::HashMap;

use incisor_model::{LineIndex, MutantResult, Report};

/// Characters that are kept of a long line on either side of the edit.
const CONTEXT: usize = 100;

#[derive(Default)]
pub struct Sources<'a>(HashMap<&'a str, (&'a str, LineIndex<'a>)>);

/// The edited text, between the rest of its first line and the rest of its last.
pub struct Excerpt<'a> {
    indent: &'a str,
    pub lead: String,
    pub original: &'a str,
    pub trail: String,
}

impl<'a> Sources<'a> {
    pub fn new(report: &'a Report) -> Self {
        let files = report.files.iter().map(|(path, file)| (&**path, &*file.source));
        let files = files.filter(|(_, text)| !text.is_empty());
        Self(files.map(|(path, text)| (path, (text, LineIndex::new(text)))).collect())
    }

    /// `None` if the report lacks the source, or places the mutant outside it.
    pub fn excerpt(&self, path: &str, mutant: &MutantResult) -> Option<Excerpt<'a>> {
        let (text, index) = self.0.get(path)?;
        let range = index.span(mutant.location)?.range();
        let line = text[..range.start].rsplit(['\n', '\r']).next()?;
        let lead = line.trim_start();
        Some(Excerpt {
            indent: &line[..line.len() - lead.len()],
            lead: match lead.char_indices().nth_back(CONTEXT) {
                Some((at, _)) => format!("…{}", &lead[at..]),
                None => lead.to_owned(),
            },
            original: &text[range.clone()],
            trail: cut(text[range.end..].split(['\n', '\r']).next()?, CONTEXT),
        })
    }
}

impl Excerpt<'_> {
    /// The original or its replacement, without the indentation of the first line.
    pub fn dedented(&self, middle: &str) -> String {
        let text = middle.replace("\r\n", "\n").replace('\r', "\n");
        text.replace(&format!("\n{}", self.indent), "\n")
    }

    /// The whole lines, with `middle` in the place of the edit.
    pub fn around(&self, middle: &str) -> String {
        format!("{}{}{}", self.lead, self.dedented(middle), self.trail)
    }
}

pub fn cut(text: &str, length: usize) -> String {
    let end = text.char_indices().nth(length);
    end.map_or_else(|| text.into(), |(at, _)| format!("{}…", &text[..at]))
}
