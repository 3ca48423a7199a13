//! Statuses, their tallies, and the one place where the score is defined.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Status {
    Killed,
    Timeout,
    Survived,
    NoCoverage,
    CompileError,
    /// Inconclusive: our failure, not the tests'.
    RuntimeError,
    Ignored,
    Pending,
}

impl Status {
    pub const DETECTED: [Self; 2] = [Self::Killed, Self::Timeout];
    pub const UNDETECTED: [Self; 2] = [Self::Survived, Self::NoCoverage];

    /// In any letter case, and with or without `_` between words.
    pub fn named(name: &str) -> Option<Self> {
        let others = [Self::CompileError, Self::RuntimeError, Self::Ignored, Self::Pending];
        let letters =
            || name.chars().filter(char::is_ascii_alphabetic).map(|c| c.to_ascii_lowercase());
        let spells =
            |status: &Self| status.name().chars().map(|c| c.to_ascii_lowercase()).eq(letters());
        Self::DETECTED.into_iter().chain(Self::UNDETECTED).chain(others).find(spells)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Killed => "Killed",
            Self::Timeout => "Timeout",
            Self::Survived => "Survived",
            Self::NoCoverage => "NoCoverage",
            Self::CompileError => "CompileError",
            Self::RuntimeError => "RuntimeError",
            Self::Ignored => "Ignored",
            Self::Pending => "Pending",
        }
    }

    pub fn is_detected(self) -> bool {
        Self::DETECTED.contains(&self)
    }

    pub fn is_undetected(self) -> bool {
        Self::UNDETECTED.contains(&self)
    }
}

/// Mutants per status. Keyed by name, because other tools' reports have statuses of their own.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Tallies(BTreeMap<String, u64>);

impl Tallies {
    pub fn add(&mut self, status: &str, count: u64) {
        match self.0.get_mut(status) {
            Some(tally) => *tally += count,
            None => drop(self.0.insert(status.to_owned(), count)),
        }
    }

    pub fn merge(&mut self, other: &Self) {
        for (status, &count) in &other.0 {
            self.add(status, count);
        }
    }

    pub fn of(&self, status: Status) -> u64 {
        self.0.get(status.name()).copied().unwrap_or(0)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, u64)> {
        self.0.iter().map(|(status, &count)| (status.as_str(), count))
    }

    pub fn total(&self) -> u64 {
        self.0.values().sum()
    }

    /// True of none at all, too.
    pub fn are_all_ignored(&self) -> bool {
        self.of(Status::Ignored) == self.total()
    }

    pub fn detected(&self) -> u64 {
        Status::DETECTED.iter().map(|&status| self.of(status)).sum()
    }

    pub fn undetected(&self) -> u64 {
        Status::UNDETECTED.iter().map(|&status| self.of(status)).sum()
    }

    /// `None` means not measured, which is neither 0 nor 100.
    pub fn score(&self) -> Option<Score> {
        let detected = self.detected();
        let scored = detected + self.undetected();
        (scored > 0).then(|| Score((100 * detected) as f64 / scored as f64))
    }
}

impl FromIterator<Status> for Tallies {
    fn from_iter<I: IntoIterator<Item = Status>>(statuses: I) -> Self {
        let mut tallies = Self::default();
        statuses.into_iter().for_each(|status| tallies.add(status.name(), 1));
        tallies
    }
}

impl<'a> std::iter::Sum<&'a Tallies> for Tallies {
    fn sum<I: Iterator<Item = &'a Tallies>>(parts: I) -> Self {
        let mut sum = Self::default();
        parts.for_each(|part| sum.merge(part));
        sum
    }
}

/// A percentage. It is shown to one decimal, but compared unrounded.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
pub struct Score(f64);

impl Score {
    pub fn reaches(self, threshold: f64) -> bool {
        self.0 >= threshold
    }

    pub fn rounded(self) -> f64 {
        (self.0 * 10.0).round() / 10.0
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{:.1}", self.rounded()))
    }
}

#[cfg(test)]
mod tests {
    use super::Status::*;
    use super::*;

    #[test]
    fn only_the_four_judged_statuses_enter_the_score() {
        let statuses = [Killed, Timeout, Killed, Survived, NoCoverage, Ignored, RuntimeError];
        assert_eq!(Tallies::from_iter(statuses).score(), Some(Score(60.0)));
    }

    #[test]
    fn with_nothing_judged_there_is_no_score() {
        assert_eq!(Tallies::from_iter([Ignored, Pending, CompileError]).score(), None);
    }

    #[test]
    fn a_score_that_rounds_to_the_threshold_does_not_reach_it() {
        let mut tallies = Tallies::default();
        tallies.add("Killed", 5996);
        tallies.add("Survived", 4004);
        let score = tallies.score().unwrap();
        assert_eq!(score.to_string(), "60.0");
        assert!(!score.reaches(60.0));
        assert!(score.reaches(59.96));
    }
}
