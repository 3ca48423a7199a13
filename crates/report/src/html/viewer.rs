//! The source view: the embedded mutation-testing-elements viewer, its data, and links into it.

use incisor_model::{MutantResult, Report};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::Results;
use super::parts::{code, not_measured};
use crate::markup::{Markup, markup};

/// In one part of a route.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');

const VIEWER: &str = include_str!("../../assets/viewer/mutation-test-elements.js");
const NOTICE: &str = include_str!("../../assets/viewer/NOTICE");
const LICENCE: &str = include_str!("../../assets/viewer/LICENSE");

fn viewable(results: &Results) -> Option<&Report> {
    results.trusted_report().filter(|it| it.files.values().any(|file| !file.source.is_empty()))
}

pub fn view(results: &Results) -> Markup {
    let Some(report) = viewable(results) else {
        return markup!(
            "<section><h2>Source</h2>{}</section>",
            not_measured(results.why_no_mutants())
        );
    };
    let data = serde_json::json!({
        "schemaVersion": report.schema_version,
        "thresholds": report.thresholds,
        "files": report.files,
        "testFiles": report.test_files,
    });
    markup!(
        r#"<script type="application/json" id="report">{}</script>
<script>{}</script>
<details class="soft licence"><summary>Licence of the source view</summary><pre>{}{}</pre></details>"#,
        // With no `<` in it, nothing can end the element or open a comment.
        Markup(data.to_string().replace('<', "\\u003c")),
        Markup(VIEWER.into()),
        NOTICE,
        LICENCE,
    )
}

pub struct Links<'a> {
    /// The folders that all files share, which the viewer's routes leave out.
    shared: Option<Vec<&'a str>>,
}

impl<'a> Links<'a> {
    pub fn new(results: &'a Results) -> Self {
        let folders = |path: &'a String| {
            let mut parts: Vec<_> = path.split(['/', '\\']).collect();
            parts.pop();
            parts
        };
        let common = |a: Vec<&'a str>, b: Vec<&'a str>| {
            a.into_iter().zip(b).take_while(|(a, b)| a == b).map(|(a, _)| a).collect()
        };
        Self {
            shared: viewable(results).and_then(|it| it.files.keys().map(folders).reduce(common)),
        }
    }

    /// A file, or a mutant in it. Plain text if there is no source view.
    pub fn to(&self, path: &str, mutant: Option<&MutantResult>) -> Markup {
        let line = mutant.map(|it| format!(":{}", it.location.start.line)).unwrap_or_default();
        let name = code(&format!("{path}{line}"));
        let Some(shared) = &self.shared else { return name };
        let parts = path.split(['/', '\\']).skip(shared.len());
        let route: Vec<String> =
            parts.map(|part| utf8_percent_encode(part, ESCAPED).to_string()).collect();
        let id = mutant.map_or("", |it| &it.id);
        markup!(r##"<a href="#mutant/{}" data-mutant="{}">{}</a>"##, route.join("/"), id, name)
    }
}
