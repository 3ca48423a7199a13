//! A run as CI systems and reviewers see it: the verdict, its caveats, and the survivors by use.

mod annotations;
mod badge;
mod junit;
mod markdown;
mod sarif;

use std::collections::{HashMap, HashSet};

use incisor_model::{
    Gate, Kind, LineIndex, MutantResult, NOTHING_CHANGED, Outcome, REVERT_OPERATOR, Report, Status,
    Tallies, TestId, counted,
};

use crate::html::Results;
use crate::terminal::one_line;
pub use annotations::annotations;
pub use badge::badge;
pub use junit::junit;
pub use markdown::markdown;
pub use sarif::sarif;

/// Characters of a piece of code or a name, and of a sentence.
const SHORT: usize = 120;
const LONG: usize = 400;

pub struct Review<'a> {
    /// The project's folder within its repository: empty, or ending in `/`.
    prefix: &'a str,
    /// Empty for a void run, as are the mutants.
    tallies: Tallies,
    /// The most useful first.
    mutants: Vec<Reviewed<'a>>,
    /// Only our own runs record their gate.
    gate: Option<Gate>,
    caveats: Vec<Caveat>,
    tests: HashMap<TestId, &'a str>,
}

struct Caveat {
    word: &'static str,
    why: String,
    /// Something that was asked for is missing.
    is_fault: bool,
}

struct Reviewed<'a> {
    path: &'a str,
    mutant: &'a MutantResult,
    /// `None` if the report lacks the source, or places the mutant outside it.
    original: Option<&'a str>,
}

impl<'a> Review<'a> {
    pub fn new(results: &'a Results, prefix: &'a str) -> Self {
        let report = results.trusted_report();
        let summary = results.trusted_summary();
        let tallies: Tallies = summary.iter().flat_map(|it| it.files.values()).sum();
        let gate = results.gate();

        let mut caveats = Vec::new();
        let mut note = |word, why: &str, is_fault| {
            caveats.push(Caveat { word, why: one_line(why, LONG), is_fault });
        };
        for (word, why) in results.caveats() {
            note(word, &why, word != "Scoped");
        }
        match summary {
            Some(it) if it.is_empty_diff() => note("Empty", NOTHING_CHANGED, false),
            Some(_) if tallies.score().is_none() => note("Empty", "no mutant has a verdict", true),
            Some(_) if tallies.undetected() > report.map_or(0, |it| it.tallies().undetected()) => {
                note("Unlisted", "this report does not say where its survivors are", true);
            }
            _ => {}
        }
        if let Some(gate) = gate.as_ref().filter(|it| it.outcome == Outcome::NotMeasured)
            && !caveats.iter().any(|it| it.is_fault)
        {
            caveats.push(Caveat { word: "Partial", why: gate.reasons.join("; "), is_fault: true });
        }

        let tests = report.iter().flat_map(|it| it.test_files.values()).flat_map(|it| &it.tests);
        let tests = tests.map(|test| (test.id, &*test.name)).collect();
        let mutants = report.map(ranked).unwrap_or_default();
        Self { prefix, tallies, mutants, gate, caveats, tests }
    }

    fn survivors(&self) -> impl Iterator<Item = &Reviewed<'a>> {
        self.mutants.iter().filter(|it| it.mutant.status.is_undetected())
    }

    /// The most useful survivor of each source line, of those that nobody has accepted.
    fn one_per_line(&self) -> Vec<&Reviewed<'a>> {
        let mut seen = HashSet::new();
        let new = self.survivors().filter(|it| it.mutant.accepted.is_none());
        new.filter(|it| seen.insert((it.path, it.line()))).collect()
    }

    fn has_fault(&self) -> bool {
        self.caveats.iter().any(|it| it.is_fault)
    }

    fn failed_gate(&self) -> Option<&Gate> {
        self.gate.as_ref().filter(|it| it.outcome == Outcome::GateFailed)
    }

    fn path_in_repository(&self, it: &Reviewed<'_>) -> String {
        let prefix = if it.path.starts_with('/') { "" } else { self.prefix };
        format!("{prefix}{}", it.path)
    }

    /// Such as `61.5% (partial)`.
    fn score(&self) -> String {
        let score = self.tallies.score().map_or("not measured".into(), |it| format!("{it}%"));
        let mut words: Vec<_> = self.caveats.iter().map(|it| it.word.to_lowercase()).collect();
        words.dedup();
        if words.is_empty() { score } else { format!("{score} ({})", words.join(", ")) }
    }

    /// Sentences that hold none of the user's text.
    fn verdict(&self) -> String {
        let counts = self.tallies.score().map(|_| {
            let detected = self.tallies.detected();
            let all = counted(detected + self.tallies.undetected(), "mutant");
            match self.survivors().filter(|it| it.mutant.accepted.is_some()).count() {
                0 => format!("The tests noticed {detected} of {all}."),
                accepted => format!(
                    "The tests noticed {detected} of {all}; {accepted} of the rest accepted."
                ),
            }
        });
        let gate = self.gate.as_ref().and_then(|gate| match gate.outcome {
            Outcome::GateFailed => Some(format!("The gate fails: {}.", gate.reasons.join("; "))),
            Outcome::Pass if !self.has_fault() => {
                Some(format!("The gate holds: {}.", gate.reasons.join("; ")))
            }
            _ => None,
        });
        let counts = counts.unwrap_or_else(|| "Nothing was measured.".into());
        gate.into_iter().fold(counts, |counts, gate| format!("{counts} {gate}"))
    }

    /// What the tests did with a survivor; `quote` wraps the name of one.
    fn evidence(&self, it: &Reviewed<'_>, quote: fn(&str) -> String) -> String {
        let covering = &it.mutant.covered_by;
        match (it.mutant.status, covering.iter().find_map(|id| self.tests.get(id))) {
            (Status::NoCoverage, _) => "No test reaches it.".into(),
            (_, None) => "The tests passed.".into(),
            (_, Some(name)) => format!(
                "{} passed, such as {}.",
                counted(covering.len() as u64, "test"),
                quote(&one_line(name, SHORT))
            ),
        }
    }

    /// A survivor in plain text.
    fn describe(&self, it: &Reviewed<'_>) -> String {
        let guarantee = it.mutant.description.iter().map(|text| one_line(text, LONG) + "\n");
        format!(
            "{}No test noticed {}. {}\nMutant {}",
            guarantee.collect::<String>(),
            it.edit(),
            self.evidence(it, |name| format!("\"{name}\"")),
            one_line(&it.mutant.id, SHORT),
        )
    }
}

impl Reviewed<'_> {
    fn line(&self) -> u32 {
        self.mutant.location.start.line.max(1)
    }

    fn is_handmade(&self) -> bool {
        self.mutant.kind == Kind::Declared || self.mutant.mutator_name == REVERT_OPERATOR
    }

    fn level(&self) -> &'static str {
        if self.mutant.kind == Kind::Security || self.is_handmade() { "error" } else { "warning" }
    }

    /// The operator, with its CWE if it has one.
    fn title(&self) -> String {
        let class = self.mutant.class.iter().map(|class| format!(" ({class})"));
        one_line(&format!("{}{}", self.mutant.mutator_name, class.collect::<String>()), SHORT)
    }

    fn has_edit(&self) -> bool {
        self.original.is_some() || !self.mutant.replacement.is_empty()
    }

    fn edit(&self) -> String {
        if !self.has_edit() {
            return "this change".into();
        }
        let (old, new) = (self.original.unwrap_or("…"), &self.mutant.replacement);
        format!("`{}` → `{}`", one_line(old, SHORT), one_line(new, SHORT))
    }
}

fn ranked(report: &Report) -> Vec<Reviewed<'_>> {
    let mut all = Vec::new();
    for (path, file) in &report.files {
        let index = LineIndex::new(&file.source);
        all.extend(file.mutants.iter().map(|mutant| {
            Reviewed {
                path,
                mutant,
                original: (index.span(mutant.location))
                    .filter(|_| !file.source.is_empty())
                    .and_then(|it| file.source.get(it.range())),
            }
        }));
    }
    all.sort_by_key(|it| {
        let mutant = it.mutant;
        // A changed string is most often a message that nobody means to test.
        let is_wording = mutant.mutator_name == "StringLiteral";
        let is_unreached = mutant.status == Status::NoCoverage;
        let kind = (mutant.kind != Kind::Security, !it.is_handmade());
        (kind, is_unreached, is_wording, it.path, mutant.location.start)
    });
    all
}
