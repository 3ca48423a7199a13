//! The HTML report: one file that needs nothing else, with an overview and a source view.

mod cards;
mod files;
mod gaps;
mod gates;
mod parts;
mod score;
mod security;
mod viewer;

use std::collections::BTreeMap;

use incisor_model::bench::Bench;
use incisor_model::{FileResult, Floors, Gate, Outcome, Report, Scan, Summary};

use crate::features::Features;
use crate::gaps::Gaps;
use crate::markup::{Markup, markup};
use parts::{Section, caveat};
pub use security::Payloads;

const STYLE: &str = include_str!("../assets/page.css");
/// Each after those that it imports.
const SCRIPTS: [&str; 8] = [
    include_str!("../assets/page/dom.js"),
    include_str!("../assets/page/theme.js"),
    include_str!("../assets/page/copy.js"),
    include_str!("../assets/page/filter.js"),
    include_str!("../assets/page/places.js"),
    include_str!("../assets/page/panel.js"),
    include_str!("../assets/page/source.js"),
    include_str!("../assets/page/main.js"),
];

/// All that is known of a project. What is `None` is shown as not measured.
#[derive(Default)]
pub struct Results {
    pub project: String,
    pub summary: Option<Summary>,
    /// The summary is the committed score, as there is no report.
    pub is_published: bool,
    /// Absent beside a summary if the format gives no places.
    pub report: Option<Report>,
    pub floors: Option<Floors>,
    /// The areas whose paths the project no longer has.
    pub missing_areas: Vec<String>,
    pub features: Option<Features>,
    pub payloads: Option<Payloads>,
    pub scan: Option<Scan>,
    /// The source files that its findings are in, with no mutants.
    pub scanned_files: BTreeMap<String, FileResult>,
    pub bench: Option<Bench>,
    pub doubts: Doubts,
}

/// What a reader must know before trusting a figure: a word, and what it stands for.
pub type Caveat = (&'static str, String);

/// The caveats on the results other than the mutation report.
#[derive(Default)]
pub struct Doubts {
    pub payloads: Vec<Caveat>,
    pub scan: Vec<Caveat>,
    pub bench: Vec<Caveat>,
}

impl Doubts {
    pub fn all(&self) -> impl Iterator<Item = &Caveat> {
        self.payloads.iter().chain(&self.scan).chain(&self.bench)
    }
}

impl Results {
    /// Why no verdict can be trusted.
    fn void(&self) -> Option<&str> {
        let facts = &self.report.as_ref()?.incisor;
        let changed =
            facts.tree.voids_the_run().then_some("The working tree changed during the run.");
        facts.void.as_deref().or(changed)
    }

    pub fn trusted_summary(&self) -> Option<&Summary> {
        self.summary.as_ref().filter(|_| self.void().is_none())
    }

    pub fn trusted_report(&self) -> Option<&Report> {
        self.report.as_ref().filter(|_| self.void().is_none())
    }

    /// Without any, a list of gaps is empty because nothing is known.
    pub fn has_placed_verdicts(&self) -> bool {
        self.trusted_report().is_some_and(|it| it.tallies().score().is_some())
    }

    /// Only our own runs record their gate.
    pub(crate) fn gate(&self) -> Option<Gate> {
        let report = self.trusted_report().filter(|it| it.incisor.format_version > 0)?;
        let stale = self.summary.as_ref().and_then(|it| it.stale.as_ref());
        // The cause is the user's text, and has a caveat of its own.
        let reasons = vec!["the report is stale".into()];
        Some(stale.map_or_else(
            || Gate::of_run(report),
            |_| Gate { outcome: Outcome::NotMeasured, reasons },
        ))
    }

    /// Why there are no mutants to show.
    fn why_no_mutants(&self) -> &'static str {
        match (self.void(), &self.summary) {
            (Some(_), _) => "The run is void.",
            (None, Some(_)) if self.report.is_some() => {
                "This report does not hold the sources of its mutants."
            }
            (None, Some(_)) if !self.is_published => {
                "This report does not say where its mutants are."
            }
            (None, _) => "Run `incisor mutate`.",
        }
    }

    /// Those on the mutation report.
    pub fn caveats(&self) -> Vec<Caveat> {
        let Some(summary) = &self.summary else { return Vec::new() };
        if let Some(why) = self.void() {
            return vec![("Void", format!("no verdict of this run can be trusted.\n{why}"))];
        }
        let is_explained = summary.is_empty_diff() || summary.stale.is_some();
        let partial = summary.unsound.clone().or(summary.unfinished().filter(|_| !is_explained));
        let all = [
            ("Stale", summary.stale.clone()),
            ("Scoped", summary.scope.as_ref().map(|it| format!("this run covers only {it}"))),
            ("Partial", partial),
            ("Partial", summary.gap.clone()),
        ];
        all.into_iter().filter_map(|(word, why)| Some((word, why?))).collect()
    }
}

pub fn page(results: &Results) -> String {
    let gaps = results.trusted_report().map(Gaps::of).unwrap_or_default();
    let sections = [
        gates::floors(results),
        gaps::section(results, &gaps),
        gates::features(results.features.as_ref()),
        security::catchers(results),
        security::payloads(results.payloads.as_ref()).under(&results.doubts.payloads),
        security::findings(results).under(&results.doubts.scan),
        security::blind_spots(results).under(&results.doubts.scan).under(&results.doubts.bench),
    ];
    let (absent, measured): (Vec<_>, Vec<_>) = sections.iter().partition(|it| it.is_absent());
    let page = markup!(
        r##"<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:">
<title>{0} · incisor report</title><link rel="icon" href="data:,">
<style>{1}</style></head><body>
<header><h1>{0} <span>incisor report</span></h1>
<nav aria-label="Views"><a href="#overview" id="to-overview">Overview</a><a href="#mutant" id="to-source">Source</a></nav>
<button id="theme" type="button" hidden>Dark theme</button></header>
<main>{2}<p id="unknown" class="caveat" role="alert" hidden></p><div id="overview" tabindex="-1">{3}<nav class="tiles" aria-label="Sections">{4}</nav>
{5}</div>
<div id="source" tabindex="-1" hidden>{6}</div></main>
<script type="module">{7}</script></body></html>
"##,
        results.project,
        Markup(STYLE.into()),
        results.caveats().iter().chain(results.doubts.all()).map(caveat).collect::<Markup>(),
        score::headline(results),
        sections.iter().map(Section::tile).collect::<Markup>(),
        [files::section(results, &gaps)]
            .into_iter()
            .chain(measured.into_iter().chain(absent).map(Section::whole))
            .collect::<Markup>(),
        viewer::view(results, &gaps),
        script(),
    );
    page.0
}

/// The modules as one, since a page of one file has nothing to import from.
fn script() -> Markup {
    let lines = SCRIPTS.iter().flat_map(|it| it.split_inclusive('\n'));
    Markup(lines.filter(|it| !it.starts_with("import ")).collect())
}
