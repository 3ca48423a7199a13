//! The last scan, as reviewers see it beside the mutants.

use std::cmp::Reverse;

use incisor_model::{Finding, Outcome, Scan, Severity};

use super::{Caveat, LONG};
use crate::html::Results;
use crate::terminal::one_line;

pub struct Findings<'a> {
    /// Neither baselined nor suppressed, the gravest first.
    pub open: Vec<&'a Finding>,
    pub outcome: Outcome,
    /// It may hold the user's text.
    pub reasons: String,
    pub(super) caveats: Vec<Caveat>,
    fail_on: Severity,
}

impl<'a> Findings<'a> {
    pub fn new(scan: &'a Scan, results: &Results) -> Self {
        let mut open: Vec<_> = scan.findings.iter().collect();
        open.sort_by_key(|it| Reverse(it.severity));
        let since = scan.since.iter().map(|it| ("Scoped", format!("only what changed since {it}")));
        let caveat = |(word, why): (&'static str, String)| Caveat {
            word,
            why: one_line(&why, LONG),
            is_fault: word != "Scoped",
        };
        let caveats: Vec<_> =
            results.doubts.scan.iter().cloned().chain(since).map(caveat).collect();
        let gate = scan.gate();
        let is_doubtful = gate.outcome == Outcome::Pass && caveats.iter().any(|it| it.is_fault);
        let outcome = if is_doubtful { Outcome::NotMeasured } else { gate.outcome };
        let reasons = one_line(&gate.reasons.join("; "), LONG);
        Self { open, outcome, reasons, caveats, fail_on: scan.fail_on }
    }

    pub fn headline(&self) -> &'static str {
        match self.outcome {
            Outcome::Pass => "The scan passes",
            Outcome::GateFailed => "The scan fails",
            Outcome::NotMeasured | Outcome::BadInput => "The scan is not reliable",
        }
    }

    pub fn fails_on(&self, finding: &Finding) -> bool {
        !finding.unverified && finding.severity >= self.fail_on
    }
}

/// Such as `high`, or `high, unverified`.
pub fn grade(finding: &Finding) -> String {
    format!("{}{}", finding.severity.name(), if finding.unverified { ", unverified" } else { "" })
}

pub fn describe(finding: &Finding) -> String {
    format!("{}\n{}", one_line(&finding.text, LONG), one_line(&finding.resolution, LONG))
}
