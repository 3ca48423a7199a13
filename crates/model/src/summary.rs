//! What floors and the published score need from a report, whichever tool wrote it.

use std::collections::BTreeMap;
use std::fmt;

use crate::{Inputs, Status, Tallies};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Summary {
    /// By path from the project's root, with `/`. Files with no mutants are absent.
    pub files: BTreeMap<String, Tallies>,
    /// Of each file's text as it was judged, where the report has it.
    pub fingerprints: BTreeMap<String, Fingerprint>,
    /// Where it has only some lines of a file: their text, by number.
    pub excerpts: BTreeMap<String, BTreeMap<u32, String>>,
    /// The files of its tests, as it names them.
    pub test_files: Vec<String>,
    pub inputs: Option<Inputs>,
    /// Its paths start at a source folder, and not at the root.
    pub has_short_paths: bool,
    /// `YYYY-MM-DD`
    pub date: Option<String>,
    pub break_threshold: Option<f64>,
    pub is_ours: bool,
    /// Some of its Ignored mutants are survivors that were declared equivalent.
    pub has_equivalents: bool,
    /// Why the run that wrote it is void or unfinished.
    pub unsound: Option<String>,
    /// Why it does not describe the project as it is today.
    pub stale: Option<String>,
    /// Why it misses part of its scope, though the verdicts that it has stand.
    pub gap: Option<String>,
    /// What it was limited to, if not the whole project.
    pub scope: Option<String>,
    /// It holds only the mutants of changed lines.
    pub is_diff: bool,
}

impl Summary {
    pub fn overall(&self) -> Tallies {
        self.files.values().sum()
    }

    /// Whether it is a sound report of a change that had nothing to mutate.
    pub fn is_empty_diff(&self) -> bool {
        let is_sound = self.unsound.is_none() && self.stale.is_none() && self.gap.is_none();
        self.is_diff && is_sound && self.overall().are_all_ignored()
    }

    /// Why no gate can be decided on it.
    pub fn undecidable(&self) -> Option<String> {
        self.unsound.clone().or_else(|| self.why_stale()).or_else(|| self.unfinished())
    }

    /// Why it cannot stand for the whole project as it is today.
    pub fn not_whole(&self) -> Option<String> {
        let is_blank = self.is_empty_diff();
        let undecidable = self.undecidable().filter(|_| !is_blank);
        undecidable.or_else(|| self.why_a_part()).or_else(|| self.gap.clone())
    }

    /// Whether its areas' scores can be held against their floors.
    pub fn can_hold_floors(&self) -> bool {
        let is_whole_or_diff = self.scope.is_none() || self.is_diff;
        self.is_empty_diff() || is_whole_or_diff && self.undecidable().is_none()
    }

    pub fn why_stale(&self) -> Option<String> {
        self.stale.as_ref().map(|why| format!("the report is stale: {why}"))
    }

    pub fn why_a_part(&self) -> Option<String> {
        self.scope.as_ref().map(|scope| format!("the report covers only {scope}"))
    }

    /// What its own mutants lack.
    pub fn unfinished(&self) -> Option<String> {
        let overall = self.overall();
        let pending = overall.of(Status::Pending);
        let partial = (pending > 0)
            .then(|| format!("the report is partial: {pending} of its mutants were not tried"));
        let empty =
            overall.score().is_none().then(|| "the report has no mutant that can be scored".into());
        partial.or(empty)
    }
}

/// Equal for texts that differ only in line endings or a byte order mark.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Fingerprint(blake3::Hash);

impl Fingerprint {
    pub fn of(text: &str) -> Self {
        Self(blake3::hash(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").as_bytes()))
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.to_hex()[..16])
    }
}

/// A path with `/`, and with no empty or `.` parts. It keeps a leading `/`.
pub fn tidy_path(path: &str) -> String {
    let parts: Vec<&str> =
        path.split(['/', '\\']).filter(|part| !["", "."].contains(part)).collect();
    format!("{}{}", if path.starts_with(['/', '\\']) { "/" } else { "" }, parts.join("/"))
}
