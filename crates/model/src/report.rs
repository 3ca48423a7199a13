//! The stored report: mutation-testing-report-schema, with our own facts in extra fields.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::{FileEdit, Inputs, Kind, Location, REVERT_OPERATOR, Share, Status, Tallies};

/// The version of our extra fields.
pub const FORMAT_VERSION: u32 = 1;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub schema_version: String,
    pub thresholds: Thresholds,
    pub framework: Framework,
    pub incisor: RunFacts,
    pub files: BTreeMap<String, FileResult>,
    #[serde(default)]
    pub test_files: BTreeMap<String, TestFile>,
}

impl Report {
    pub fn new(
        facts: RunFacts,
        files: BTreeMap<String, FileResult>,
        test_files: BTreeMap<String, TestFile>,
    ) -> Self {
        Self {
            schema_version: "2".into(),
            thresholds: Thresholds { high: 80, low: 60 },
            framework: Framework {
                name: "incisor".into(),
                version: env!("CARGO_PKG_VERSION").into(),
            },
            incisor: facts,
            files,
            test_files,
        }
    }

    /// Every mutant, with the path of its file.
    pub fn mutants(&self) -> impl Iterator<Item = (&str, &MutantResult)> {
        self.files
            .iter()
            .flat_map(|(path, file)| file.mutants.iter().map(move |mutant| (path.as_str(), mutant)))
    }

    /// Those that no test noticed when they were last judged, though that verdict may be outdated.
    pub fn last_unnoticed(&self) -> impl Iterator<Item = (&str, &MutantResult)> {
        let outdated = self.incisor.update.as_ref().map(|it| &it.unnoticed);
        self.mutants().filter(move |(_, mutant)| {
            mutant.status.is_undetected() || outdated.is_some_and(|it| it.contains(&mutant.id))
        })
    }

    pub fn tallies(&self) -> Tallies {
        self.mutants().map(|(_, mutant)| mutant.status).collect()
    }

    /// Gives the mutants that were declared equivalent the verdicts that the tests gave them.
    pub fn restore_verdicts(&mut self) {
        for mutant in self.files.values_mut().flat_map(|file| &mut file.mutants) {
            if let Some(it) = mutant.equivalent.take() {
                (mutant.status, mutant.status_reason) = (it.status, it.status_reason);
            }
        }
    }
}

/// Where viewers switch colour. They gate nothing.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Thresholds {
    pub high: u8,
    pub low: u8,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Framework {
    pub name: String,
    pub version: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct RunFacts {
    pub format_version: u32,
    /// RFC 3339, in UTC.
    pub started_at: String,
    pub duration_ms: u64,
    pub engine: Engine,
    pub break_threshold: Option<f64>,
    /// The paths and line ranges that were asked for. Empty for the whole project.
    pub scope: Vec<String>,
    /// Only changed lines were asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub since: Option<Since>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shard: Option<Share>,
    /// Only single mutants were asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub selection: Option<Selection>,
    /// The kinds of mutant that were asked for. Reverted fixes come on top of these.
    pub kinds: Vec<Kind>,
    /// The run was limited, and yet has every mutant of the project.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub whole_project: bool,
    /// What the command line handed to the test runner.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub runner_args: Vec<String>,
    /// Per project folder (`.` for the root), the command that runs its tests by hand.
    pub test_commands: BTreeMap<String, Vec<String>>,
    /// `None` in a listing, and from an incisor that had none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confinement: Option<Confinement>,
    pub tree: TreeCheck,
    /// Files in scope for which there are no verdicts.
    pub unmeasured: Vec<Unmeasured>,
    /// Tests that both passed and failed on the same code. They killed nothing.
    pub flaky_tests: Vec<TestId>,
    /// After a full matrix: the tests that cover mutants, were tried on them all, and killed none.
    pub idle_tests: Option<Vec<TestId>>,
    /// After a run with detectors: who would catch each security mutant.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub catchers: Option<crate::Catchers>,
    /// After a run with `--timings`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timings: Option<crate::Timings>,
    pub notices: Vec<String>,
    pub interrupted: bool,
    /// Why no verdict in this report can be trusted, such as a red baseline.
    pub void: Option<String>,
    /// `None` in a listing, and from an incisor that recorded none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inputs: Option<Inputs>,
    /// Only in the report that joins the verdicts of several runs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub update: Option<Update>,
}

/// How earlier verdicts were brought up to date with a run of part of the project.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Update {
    /// A digest of that run's report. Beside any other report, this one means nothing.
    pub last_run: String,
    /// Whether the whole project was ever asked for, or has been covered by parts.
    pub was_whole: bool,
    /// Why some earlier verdicts no longer hold. Their mutants are Pending.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outdated: Option<String>,
    /// By mutant, the tests that noticed it in an earlier run and not in its last.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub former_killers: BTreeMap<String, Vec<TestId>>,
    /// The Pending mutants that went unnoticed when they were last judged.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub unnoticed: BTreeSet<String>,
}

/// How a run's mutants were picked one by one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Selection {
    Named,
    Survivors,
}

impl RunFacts {
    /// Whether no verdict of the run can be trusted.
    pub fn is_void(&self) -> bool {
        self.void.is_some() || self.tree.voids_the_run()
    }

    /// The first line of the reason for which the run is void.
    pub fn why_void(&self) -> Option<&str> {
        let headline = self.void.as_ref().map(|it| it.lines().next().unwrap_or_default());
        let changed =
            self.tree.voids_the_run().then_some("the working tree changed during the run");
        headline.map(|it| it.trim_end_matches(['.', ':'])).or(changed)
    }

    /// Whether other shards hold the rest of the run.
    pub fn is_one_of_several(&self) -> bool {
        self.shard.as_ref().is_some_and(|it| it.shard.count > 1)
    }

    /// What the run was limited to, if not the whole project.
    pub fn limits(&self) -> Option<String> {
        let has_generated =
            [Kind::Standard, Kind::Security].iter().all(|it| self.kinds.contains(it));
        let limits = [
            (!self.scope.is_empty()).then(|| self.scope.join(", ")),
            self.since.as_ref().map(|it| format!("the lines changed since {}", it.revision)),
            self.shard
                .as_ref()
                .filter(|it| it.shard.count > 1)
                .map(|it| format!("shard {}", it.shard)),
            self.selection.map(|it| match it {
                Selection::Named => "the mutants that were named".into(),
                Selection::Survivors => "the mutants that went unnoticed before".into(),
            }),
            (!has_generated).then(|| "some kinds of mutant".into()),
        ];
        let limits = limits.into_iter().flatten().filter(|_| !self.whole_project);
        limits.reduce(|all, next| format!("{all}; {next}"))
    }

    /// Whether every mutant that the project has is in the report.
    pub fn covers_everything(&self) -> bool {
        self.limits().is_none() && self.unmeasured.is_empty()
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Since {
    /// As it was typed.
    pub revision: String,
    /// The merge base.
    pub base: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Engine {
    #[default]
    Fast,
    Reference,
}

/// What kept the project's processes inside their copies, from the strongest to none.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Confinement {
    Namespaces,
    Landlock,
    None,
}

impl Confinement {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Namespaces => "Confined by namespaces",
            Self::Landlock => "Confined by Landlock",
            Self::None => "Not confined",
        }
    }
}

/// The owner's tree before and after the run.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TreeCheck {
    pub before: TreeState,
    pub after: TreeState,
    pub changed: Vec<String>,
    /// No experiment could write to the tree, so any change is the owner's own.
    #[serde(default)]
    pub protected: bool,
    /// Of the owner's own changes, those after which a verdict might differ.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub stale: Vec<String>,
    /// The owner's files that the tests were seen to open.
    #[serde(skip)]
    pub opened: Vec<String>,
}

impl TreeCheck {
    pub fn has_changed(&self) -> bool {
        !self.changed.is_empty() || self.before != self.after
    }

    pub fn voids_the_run(&self) -> bool {
        self.has_changed() && !self.protected
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TreeState {
    /// The lines of `git status --porcelain`; `None` without git.
    pub git_status: Option<Vec<String>>,
    pub digest: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unmeasured {
    pub path: String,
    pub reason: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FileResult {
    pub language: String,
    pub source: String,
    pub mutants: Vec<MutantResult>,
}

impl FileResult {
    pub fn tallies(&self) -> Tallies {
        self.mutants.iter().map(|mutant| mutant.status).collect()
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct MutantResult {
    pub id: String,
    pub mutator_name: String,
    pub replacement: String,
    pub location: Location,
    pub status: Status,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub status_reason: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub covered_by: Vec<TestId>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub killed_by: Vec<TestId>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tests_completed: Option<u32>,
    /// Milliseconds spent on this mutant.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub duration: Option<u64>,
    #[serde(default)]
    pub kind: Kind,
    /// The guarantee that it breaks.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub class: Option<String>,
    /// A declared mutant or a revert that no longer fits the code.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub invalid: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub other_edits: Vec<FileEdit>,
    /// The enclosing function or class.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub item: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Evidence>,
    /// Why this survivor fails no run. It still counts in the score.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub accepted: Option<String>,
    /// The user says that no test could notice it, so its status is Ignored.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub equivalent: Option<Box<Equivalent>>,
    /// The same for all unnoticed mutants that are one finding.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub gap: Option<String>,
}

/// Why a mutant is out of the score, and the verdict that returns if the user takes that back.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Equivalent {
    pub reason: String,
    pub status: Status,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub status_reason: Option<String>,
}

impl MutantResult {
    /// The tests to which it owes its detection, as far as they are known. A timeout names no killer.
    pub fn killers(&self) -> &[TestId] {
        match self.status {
            status if !status.is_detected() => &[],
            _ if self.killed_by.is_empty() => &self.covered_by,
            _ => &self.killed_by,
        }
    }

    /// A declared mutant or a revert.
    pub fn is_handmade(&self) -> bool {
        self.kind == Kind::Declared || self.mutator_name == REVERT_OPERATOR
    }

    /// Someone asked for a handmade one by name, so those have to be killed.
    pub fn can_be_accepted(&self) -> bool {
        (self.status.is_undetected() || self.equivalent.is_some()) && !self.is_handmade()
    }

    pub fn declare_equivalent(&mut self, reason: &str) {
        let status_reason = self.status_reason.replace(format!("Equivalent: {reason}"));
        let status = std::mem::replace(&mut self.status, Status::Ignored);
        self.equivalent =
            Some(Box::new(Equivalent { reason: reason.into(), status, status_reason }));
    }

    /// Why it survived, if that is known.
    pub fn explanation(&self) -> Option<String> {
        self.evidence.as_ref().filter(|_| self.status == Status::Survived)?.explanation()
    }
}

/// How a verdict was reached.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Evidence {
    pub engine: Engine,
    /// Whether the mutated code ran. `None` where no probe fits.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reached: Option<bool>,
    /// Why the fast engine handed this mutant to the reference engine.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fallback: Option<String>,
    /// It comes from an earlier run, and nothing that it rests on has changed.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub reused: bool,
    /// For a survivor.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why: Option<crate::Why>,
    /// Boxed, since most mutants have none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seen: Option<Box<crate::Seen>>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TestFile {
    pub tests: Vec<Test>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Test {
    pub id: TestId,
    pub name: String,
}

/// Names a test within one report. The schema wants a string; a number takes less memory.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct TestId(pub u32);

impl From<TestId> for String {
    fn from(id: TestId) -> Self {
        id.0.to_string()
    }
}

impl TryFrom<String> for TestId {
    type Error = std::num::ParseIntError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse().map(Self)
    }
}
