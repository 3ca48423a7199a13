//! The source view: the embedded mutation-testing-elements viewer, its data, and links into it.

use std::collections::BTreeMap;

use incisor_model::{FileResult, MutantResult, Report, TestFile, Thresholds};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;

use super::Results;
use super::parts::{code, not_measured, plain};
use crate::commands;
use crate::gaps::Gaps;
use crate::markup::{Markup, markup};
use crate::test_names::TestNames;

/// In one part of an address.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');

const VIEWER: &str = include_str!("../../assets/viewer/mutation-test-elements.js");
const NOTICE: &str = include_str!("../../assets/viewer/NOTICE");
const LICENCE: &str = include_str!("../../assets/viewer/LICENSE");
const STYLE: &str = include_str!("../../assets/source.css");

type Files<'a> = BTreeMap<&'a str, &'a FileResult>;

/// A report for the viewer, and what our own panel adds to it.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Data<'a> {
    schema_version: &'a str,
    thresholds: &'a Thresholds,
    files: Files<'a>,
    test_files: &'a BTreeMap<String, TestFile>,
    /// By the id of an unnoticed mutant.
    notes: BTreeMap<&'a str, Note>,
}

#[derive(Serialize)]
struct Note {
    sentences: Vec<String>,
    command: Option<String>,
    /// If it is part of a gap that the overview lists.
    gap: Option<String>,
}

fn viewable(results: &Results) -> Files<'_> {
    let has_sources = |it: &&Report| it.files.values().any(|file| !file.source.is_empty());
    let mutated = results.trusted_report().filter(has_sources).into_iter().flat_map(|it| &it.files);
    let mut files: Files<'_> =
        results.scanned_files.iter().map(|(path, it)| (&**path, it)).collect();
    files.extend(mutated.map(|(path, it)| (&**path, it)));
    files
}

pub fn view(results: &Results, gaps: &Gaps<'_>) -> Markup {
    let files = viewable(results);
    if files.is_empty() {
        return markup!(
            "<section><h2>Source</h2>{}</section>",
            not_measured(results.why_no_mutants())
        );
    }
    let blank = Report::new(Default::default(), BTreeMap::new(), BTreeMap::new());
    let report = results.trusted_report().unwrap_or(&blank);
    let data = Data {
        schema_version: &report.schema_version,
        thresholds: &report.thresholds,
        files,
        test_files: &report.test_files,
        notes: notes(report, gaps),
    };
    let data = serde_json::to_string(&data).expect("our formats have only text for keys");
    markup!(
        r#"<script type="application/json" id="report">{}</script>
<script type="text/plain" id="source-style">{}</script>
<script>{}</script>
<aside id="panel" tabindex="-1" aria-label="The selected mutant" hidden><div class="place"><b id="panel-title"></b><span class="id"><button type="button" id="previous">Previous</button> <button type="button" id="next">Next</button> <button type="button" id="close">Close</button></span></div><div id="panel-body"></div></aside>
<details class="soft licence"><summary>Licence of the source view</summary><pre>{}{}</pre></details>"#,
        // With no `<` in it, nothing can end the element or open a comment.
        Markup(data.replace('<', "\\u003c")),
        Markup(STYLE.into()),
        Markup(VIEWER.into()),
        NOTICE,
        LICENCE,
    )
}

fn notes<'a>(report: &'a Report, gaps: &Gaps<'a>) -> BTreeMap<&'a str, Note> {
    let tests = TestNames::new(report);
    let open = gaps.0.iter().flat_map(|gap| gap.mutants.iter().map(move |&it| (it, Some(gap))));
    let accepted = report.mutants().filter(|(_, it)| it.accepted.is_some());
    let notes = open.chain(accepted.map(|(_, it)| (it, None))).map(|(it, gap)| {
        let accepted = it.accepted.as_ref().map(|reason| format!("Accepted: {reason}"));
        let sentences = [accepted, it.explanation(), Some(tests.account(it, str::to_owned))];
        let note = Note {
            sentences: sentences.into_iter().flatten().collect(),
            command: (report.incisor.format_version > 0).then(|| commands::try_again(it)),
            gap: gap.map(|it| it.id.clone()),
        };
        (it.id.as_str(), note)
    });
    notes.collect()
}

pub fn fragment(text: &str) -> String {
    utf8_percent_encode(text, ESCAPED).to_string()
}

/// What the source view does not hold gets plain text.
pub struct Links<'a> {
    files: Files<'a>,
    /// How many folders all files share, which the viewer's routes leave out.
    shared: usize,
}

impl<'a> Links<'a> {
    pub fn new(results: &'a Results) -> Self {
        let folders = |path: &&'a str| {
            let mut parts: Vec<_> = path.split(['/', '\\']).collect();
            parts.pop();
            parts
        };
        let common = |a: Vec<&'a str>, b: Vec<&'a str>| {
            a.into_iter().zip(b).take_while(|(a, b)| a == b).map(|(a, _)| a).collect()
        };
        let files = viewable(results);
        Self { shared: files.keys().map(folders).reduce(common).map_or(0, |it| it.len()), files }
    }

    pub fn to_file(&self, path: &str) -> Markup {
        self.link(code(path), path, "")
    }

    pub fn to_line(&self, path: &str, line: u32) -> Markup {
        self.link(code(&format!("{path}:{line}")), path, &format!("?line={}", line.max(1)))
    }

    pub fn to_mutant(&self, path: &str, mutant: &MutantResult) -> Markup {
        let name = code(&format!("{path}:{}", mutant.location.start.line));
        self.link(name, path, &format!("?id={}", fragment(&mutant.id)))
    }

    pub fn to_mutant_as(&self, name: &str, path: &str, mutant: &MutantResult) -> Markup {
        self.link(plain(name), path, &format!("?id={}", fragment(&mutant.id)))
    }

    fn link(&self, name: Markup, path: &str, query: &str) -> Markup {
        if !self.files.contains_key(path) {
            return name;
        }
        let route: Vec<_> = path.split(['/', '\\']).skip(self.shared).map(fragment).collect();
        markup!(r##"<a href="#mutant/{}{}">{}</a>"##, route.join("/"), query, name)
    }
}
