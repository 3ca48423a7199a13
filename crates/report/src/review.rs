//! A run as CI systems and reviewers see it: the verdict, its caveats, the gaps and the findings.

mod annotations;
mod badge;
mod findings;
mod junit;
mod markdown;
mod sarif;

use incisor_model::{Gate, MutantResult, NOTHING_CHANGED, Outcome, Report, Tallies, counted};

use crate::gaps::{Gap, Gaps, Rank};
use crate::html::Results;
use crate::sources::Sources;
use crate::terminal::one_line;
use crate::test_names::TestNames;
pub use annotations::annotations;
pub use badge::badge;
use findings::Findings;
pub use junit::junit;
pub use markdown::markdown;
pub use sarif::sarif;

/// Characters of a piece of code or a name, and of a sentence.
const SHORT: usize = 120;
const LONG: usize = 400;
/// Of those that one gap breaks.
const GUARANTEES: usize = 3;

pub struct Review<'a> {
    /// The project's folder within its repository: empty, or ending in `/`.
    prefix: &'a str,
    /// Empty for a void run, as are the mutants.
    tallies: Tallies,
    report: Option<&'a Report>,
    gaps: Gaps<'a>,
    /// Only our own runs record their gate.
    gate: Option<Gate>,
    caveats: Vec<Caveat>,
    sources: Sources<'a>,
    tests: TestNames<'a>,
    findings: Option<Findings<'a>>,
}

struct Caveat {
    word: &'static str,
    why: String,
    /// Something that was asked for is missing.
    is_fault: bool,
}

/// A mutant, with the path of its file.
type Placed<'a> = (&'a str, &'a MutantResult);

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
            None if results.summary.is_none() => note("Empty", "there is no mutation report", true),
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

        Self {
            prefix,
            tallies,
            report,
            gaps: report.map(Gaps::of).unwrap_or_default(),
            gate,
            caveats,
            sources: report.map(Sources::new).unwrap_or_default(),
            tests: report.map(TestNames::new).unwrap_or_default(),
            findings: results.scan.as_ref().map(|it| Findings::new(it, results)),
        }
    }

    fn unnoticed(&self) -> impl Iterator<Item = Placed<'a>> {
        self.mutants().filter(|(_, it)| it.status.is_undetected())
    }

    fn mutants(&self) -> impl Iterator<Item = Placed<'a>> {
        self.report.into_iter().flat_map(Report::mutants)
    }

    fn has_fault(&self) -> bool {
        self.caveats.iter().any(|it| it.is_fault)
    }

    fn failed_gate(&self) -> Option<&Gate> {
        self.gate.as_ref().filter(|it| it.outcome == Outcome::GateFailed)
    }

    fn path_in_repository(&self, path: &str) -> String {
        format!("{}{path}", if path.starts_with('/') { "" } else { self.prefix })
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
            match self.unnoticed().filter(|(_, it)| it.accepted.is_some()).count() {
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
        let equivalent = match self.mutants().filter(|(_, it)| it.equivalent.is_some()).count() {
            0 => None,
            count => Some(format!(
                "The score leaves out {}.",
                counted(count as u64, "equivalent mutant")
            )),
        };
        equivalent.into_iter().chain(gate).fold(counts, |all, next| format!("{all} {next}"))
    }

    /// An unnoticed mutant in plain text, with the gap that it stands for.
    fn describe(&self, (path, mutant): Placed<'_>, gap: Option<&Gap<'_>>) -> String {
        let broken = gap.map_or(vec![mutant], |it| it.guarantees().take(GUARANTEES).collect());
        let mut lines: Vec<_> =
            broken.iter().flat_map(|it| &it.description).map(|it| one_line(it, LONG)).collect();
        let account = self.tests.account(mutant, |name| format!("\"{name}\""));
        lines.push(format!("No test noticed {}. {account}.", self.edit(path, mutant)));
        lines.extend(mutant.explanation().map(|it| one_line(&it, LONG)));
        let others = gap.and_then(|it| Some(format!(", one of {}: {}", it.size()?, it.id)));
        lines.push(one_line(&format!("Mutant {}{}", mutant.id, others.unwrap_or_default()), LONG));
        lines.join("\n")
    }

    fn edit(&self, path: &str, mutant: &MutantResult) -> String {
        let (old, new) = (self.sources.excerpt(path, mutant), &mutant.replacement);
        if old.is_none() && new.is_empty() {
            return "this change".into();
        }
        format!(
            "`{}` → `{}`",
            one_line(old.map_or("…", |it| it.original), SHORT),
            one_line(new, SHORT)
        )
    }
}

fn line(mutant: &MutantResult) -> u32 {
    mutant.location.start.line.max(1)
}

fn level(gap: &Gap<'_>) -> &'static str {
    if gap.rank <= Rank::Declared { "error" } else { "warning" }
}

/// The operator, with its CWE if it has one.
fn title(mutant: &MutantResult) -> String {
    let class = mutant.class.iter().map(|class| format!(" ({class})"));
    one_line(&format!("{}{}", mutant.mutator_name, class.collect::<String>()), SHORT)
}
