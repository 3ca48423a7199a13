//! What the engine found out about one mutant.

use std::time::Duration;

use incisor_host::Refusal;
use incisor_model::{Evidence, Status, Switch, TestId};
use incisor_protocol::LeftOut;

#[derive(Debug, Clone)]
pub struct Verdict {
    pub status: Status,
    pub reason: Option<String>,
    pub killed_by: Option<TestId>,
    /// From a full matrix.
    pub other_killers: Vec<TestId>,
    pub covered_by: Vec<TestId>,
    pub tests_completed: Option<u32>,
    pub duration: Duration,
    pub evidence: Evidence,
    /// The suites whose trials decided it, if nothing else did.
    pub suites: Vec<String>,
    /// Why its file counts as not measured, though the mutant is ignored.
    pub gap: Option<String>,
    /// The instrumented tests hung or crashed, which only a plain run can confirm.
    pub stall: Option<Stall>,
    /// Of a kill on instrumented code.
    pub trace: Option<Trace>,
}

/// What ran in the trial that confirmed a kill.
#[derive(Debug, Clone)]
pub struct Trace {
    /// No other test ran before the killer.
    pub is_alone: bool,
    /// `None` if the runner cannot tell.
    pub ran: Option<Vec<Switch>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stall {
    /// Most likely blocked, so that it needs no core.
    Waiting,
    Busy,
}

impl Verdict {
    pub fn new(status: Status, reason: Option<String>) -> Self {
        Self {
            status,
            reason,
            killed_by: None,
            other_killers: Vec::new(),
            covered_by: Vec::new(),
            tests_completed: None,
            duration: Duration::ZERO,
            evidence: Evidence::default(),
            suites: Vec::new(),
            gap: None,
            stall: None,
            trace: None,
        }
    }

    /// A detection does not stand if confinement may have caused it.
    pub(crate) fn in_view_of(mut self, refusals: &[Refusal]) -> Self {
        let Some(refusal) = refusals.iter().rev().max_by_key(|it| it.may_fail_tests) else {
            return self;
        };
        let refused = format!("confinement refused {}", refusal.what);
        if refusal.may_fail_tests && self.status.is_detected() {
            let reason = format!("{refused}, which may be all that made the tests fail");
            return Self {
                covered_by: self.covered_by,
                ..Self::new(Status::RuntimeError, Some(reason))
            };
        }
        self.reason = Some(self.reason.map_or(refused.clone(), |why| format!("{why} ({refused})")));
        self
    }
}

impl From<LeftOut> for Verdict {
    fn from(left_out: LeftOut) -> Self {
        Self { gap: left_out.gap, ..Self::new(Status::Ignored, Some(left_out.reason)) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn refused(
        status: Status,
        reason: Option<&str>,
        refusals: &[(&str, bool)],
    ) -> (Status, String) {
        let refusal =
            |&(what, may_fail_tests): &(&str, bool)| Refusal { what: what.into(), may_fail_tests };
        let verdict = Verdict {
            covered_by: vec![TestId(3)],
            ..Verdict::new(status, reason.map(String::from))
        };
        let verdict = verdict.in_view_of(&Vec::from_iter(refusals.iter().map(refusal)));
        assert_eq!(verdict.covered_by, [TestId(3)]);
        (verdict.status, verdict.reason.unwrap_or_default())
    }

    #[test]
    fn the_first_refusal_that_may_fail_tests_undoes_a_detection() {
        let refusals = [("a lookup", false), ("a write", true), ("another", true)];
        let reason = "confinement refused a write, which may be all that made the tests fail";
        for status in [Status::Killed, Status::Timeout] {
            assert_eq!(
                refused(status, Some("no"), &refusals),
                (Status::RuntimeError, reason.into())
            );
        }
    }

    #[test]
    fn any_other_refusal_is_only_mentioned() {
        assert_eq!(refused(Status::Killed, Some("no"), &[]), (Status::Killed, "no".into()));
        assert_eq!(
            refused(Status::Killed, Some("no"), &[("a lookup", false)]),
            (Status::Killed, "no (confinement refused a lookup)".into())
        );
        assert_eq!(
            refused(Status::Survived, None, &[("a write", true)]),
            (Status::Survived, "confinement refused a write".into())
        );
    }
}
