//! Recognises the files that incisor writes, by what every release has put into them.

use std::collections::BTreeMap;

use incisor_model::Published;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OutputKind {
    Report,
    Score,
    Page,
    Chart,
    Markdown,
    Annotations,
    MutationSarif,
    ScanSarif,
    Junit,
    Badge,
    ScanBaseline,
    BenchBaseline,
    /// What `scan`, `bench` and `payloads` keep in `.incisor/`.
    StoredResult,
}

impl OutputKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Report => "report",
            Self::Score => "score file",
            Self::Page => "page",
            Self::Chart => "features chart",
            Self::Markdown => "Markdown summary",
            Self::Annotations => "list of annotations",
            Self::MutationSarif => "SARIF log of survivors",
            Self::ScanSarif => "SARIF log of a scan",
            Self::Junit => "JUnit report",
            Self::Badge => "badge",
            Self::ScanBaseline => "scan baseline",
            Self::BenchBaseline => "bench baseline",
            Self::StoredResult => "stored result",
        }
    }

    /// Whether `text` is anything that a command of incisor writes or keeps up.
    pub fn is_any(text: &str) -> bool {
        const SIGNS: [&str; 8] = [
            "incisor",
            "utation score",
            r#"class="chart""#,
            r#""floors""#,
            r#""survivors""#,
            r#""findings""#,
            r#""catches""#,
            r#""generatedAt""#,
        ];
        // Few files have one of these near their start, which spares the rest being parsed.
        let start = &text[..text.floor_char_boundary(4096)];
        if !SIGNS.iter().any(|sign| start.contains(sign)) {
            return false;
        }
        let drawn =
            [Self::Page, Self::Chart, Self::Markdown, Self::Annotations, Self::Junit, Self::Badge];
        let stored = [Self::Report, Self::Score, Self::ScanBaseline, Self::BenchBaseline];
        let has = |names: [&str; 2]| names.iter().all(|it| keys(text).contains_key(*it));
        drawn.iter().chain(&stored).any(|kind| kind.recognises(text))
            || sarif_kind(text).is_some()
            || has(["default", "floors"])
            || has(["version", "survivors"])
    }

    /// Whether `text` is an output of this kind. Line endings and the layout of JSON do not count.
    pub fn recognises(self, text: &str) -> bool {
        let line = |at: usize| text.lines().nth(at).unwrap_or_default();
        let svg = line(0).strip_prefix(r#"<svg xmlns="http://www.w3.org/2000/svg" "#);
        match self {
            Self::Report => is_report(text),
            Self::Score => json::<Published>(text).is_some(),
            Self::Page => {
                line(0) == "<!doctype html>"
                    && line(4)
                        .ends_with(r#" incisor report</title><link rel="icon" href="data:,">"#)
            }
            Self::Chart => svg.is_some_and(|it| {
                it.starts_with(r#"class="chart" viewBox="0 0 880 "#)
                    && text.contains(r#"<text class="soft" x="20" y="50">Scores"#)
            }),
            Self::Markdown => is_summary(text),
            Self::Annotations => {
                line(0).contains(" title=Mutation score ")
                    && text.lines().all(|it| it.starts_with("::"))
            }
            Self::MutationSarif | Self::ScanSarif => sarif_kind(text) == Some(self),
            Self::Junit => {
                line(1).starts_with(r#"<testsuites name="Mutation score "#)
                    && line(2).starts_with(r#"<testsuite name="incisor" "#)
            }
            Self::Badge => {
                svg.is_some()
                    && line(1).starts_with("<title>mutation score: ")
                    && line(2).starts_with(r#"<clipPath id="round">"#)
            }
            Self::ScanBaseline => is_baseline(text, "findings"),
            Self::BenchBaseline => is_baseline(text, "catches"),
            Self::StoredResult => keys(text).contains_key("formatVersion"),
        }
    }
}

fn json<T: DeserializeOwned>(text: &str) -> Option<T> {
    serde_json::from_str(text).ok()
}

fn keys(text: &str) -> BTreeMap<String, IgnoredAny> {
    json(text).unwrap_or_default()
}

#[derive(Deserialize)]
struct Named {
    name: String,
}

fn is_report(text: &str) -> bool {
    // This spares the parsing of a large report, and holds for one that was cut short.
    const OPENING: &str =
        r#"{"schemaVersion":"2","thresholds":{"high":80,"low":60},"framework":{"name":"incisor","#;
    #[derive(Deserialize)]
    struct Report {
        framework: Named,
    }
    text.starts_with(OPENING)
        || json::<Report>(text).is_some_and(|it| it.framework.name == "incisor")
}

/// Other tools' files have a `version` and `findings` too, but more besides.
fn is_baseline(text: &str, list: &str) -> bool {
    let is_remark = |key: &&String| key.starts_with(['$', '_', '/']) || *key == "comment";
    keys(text).keys().filter(|key| !is_remark(key)).eq([list, "version"])
}

/// `None` for a log that holds another tool's run.
fn sarif_kind(text: &str) -> Option<OutputKind> {
    #[derive(Deserialize)]
    struct Log {
        runs: [Run; 1],
    }
    #[derive(Deserialize)]
    struct Run {
        tool: serde_json::Value,
        invocations: [serde_json::Value; 1],
    }
    let [Run { tool, invocations: [invocation] }] = json::<Log>(text)?.runs;
    let notes = invocation["toolExecutionNotifications"].as_array()?;
    let mut notes = notes.iter().filter_map(|it| it["message"]["text"].as_str());
    let has_score = notes.any(|it| it.starts_with("Mutation score "));
    let kind = if has_score { OutputKind::MutationSarif } else { OutputKind::ScanSarif };
    (tool["driver"]["name"] == "incisor").then_some(kind)
}

/// Every line has to be ours, since a page that opens with a summary may go on in someone's words.
fn is_summary(text: &str) -> bool {
    const OPENINGS: [&str; 6] = [
        "> **",
        "### Survivors on ",
        "### Findings: ",
        "<details><summary>More<",
        "</details>",
        "Not listed: ",
    ];
    let mut lines = text.lines().filter(|it| !it.is_empty()).peekable();
    let mut opens =
        |any: &[&str]| lines.next().is_some_and(|it| any.iter().any(|a| it.starts_with(a)));
    if !(opens(&["## Mutation score: "]) && opens(&["The tests noticed ", "Nothing was measured."]))
    {
        return false;
    }
    let is_entry = |line: &str| {
        (line.contains(" mutant `") || line.contains(" finding of `")) && line.ends_with("<br>")
    };
    while let Some(line) = lines.next() {
        let is_ours = if is_entry(line) {
            // A line of evidence, then a fenced diff if there is an edit to show.
            lines.next();
            let opening = lines.next_if(|it| it.starts_with("```") && it.ends_with("diff"));
            let fence = opening.and_then(|it| it.strip_suffix("diff"));
            fence.is_none_or(|fence| lines.any(|it| it == fence))
        } else {
            OPENINGS.iter().any(|it| line.starts_with(it))
                || line.starts_with("### ") && line.contains(" unnoticed mutant")
        };
        if !is_ours {
            return false;
        }
    }
    true
}
