//! What the engine found out about one mutant.

use std::time::Duration;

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
}

impl From<LeftOut> for Verdict {
    fn from(left_out: LeftOut) -> Self {
        Self { gap: left_out.gap, ..Self::new(Status::Ignored, Some(left_out.reason)) }
    }
}
