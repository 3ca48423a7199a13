//! Payload cases, what guards answered to them, and the gate on those answers.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Confinement, Gate, Outcome, TreeCheck, counted};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Ruling {
    Reject,
    Accept,
}

impl fmt::Display for Ruling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Reject { "reject" } else { "accept" })
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Case {
    pub id: String,
    pub target: String,
    /// JSON text on one line. It is never decoded here, so the guard gets exactly what was written.
    pub payload: String,
    pub expected: Ruling,
    pub note: String,
    /// As `file:line:column`.
    pub place: String,
}

/// A case, and the guard's ruling or why it gave none.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Answered {
    pub case: Case,
    pub answer: Result<Ruling, String>,
}

impl Answered {
    pub fn is_wrong(&self) -> bool {
        self.answer.as_ref().is_ok_and(|&ruling| ruling != self.case.expected)
    }

    /// Why the case does not pass, if it does not.
    pub fn complaint(&self) -> Option<String> {
        match &self.answer {
            Ok(ruling) if self.is_wrong() => {
                Some(format!("expected {}, but the guard {ruling}ed it", self.case.expected))
            }
            Ok(_) => None,
            Err(why) => Some(why.clone()),
        }
    }
}

/// A case of the base commit that no longer holds a guard to anything.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Removal {
    pub id: String,
    /// Otherwise it is still there, but has gone from reject to accept.
    pub deleted: bool,
    /// The config's acknowledgement.
    pub reason: Option<String>,
}

impl Removal {
    pub fn of(id: &str, was: Ruling, today: &[Case], reason: Option<&str>) -> Option<Self> {
        let now = today.iter().find(|case| case.id == id).map(|case| case.expected);
        (now.is_none() || (was, now) == (Ruling::Reject, Some(Ruling::Accept))).then(|| Self {
            id: id.into(),
            deleted: now.is_none(),
            reason: reason.map(String::from),
        })
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct TargetRow<'a> {
    pub target: &'a str,
    /// How many cases expect each ruling.
    pub reject: usize,
    pub accept: usize,
    pub wrong: usize,
    pub errors: usize,
}

impl TargetRow<'_> {
    /// The ruling that no case asks for. A constant guard would then pass.
    pub fn lacks(&self) -> Option<&'static str> {
        match (self.reject, self.accept) {
            (0, 0) => Some("no cases"),
            (0, _) => Some("no reject case"),
            (_, 0) => Some("no accept case"),
            _ => None,
        }
    }
}

#[derive(Debug, Clone, Default)]
pub struct PayloadRun {
    /// All that the harness exports, sorted.
    pub targets: Vec<String>,
    pub answers: Vec<Answered>,
    pub removals: Vec<Removal>,
    pub confinement: Option<Confinement>,
    pub tree: TreeCheck,
}

impl PayloadRun {
    pub fn rows(&self) -> Vec<TargetRow<'_>> {
        let mut rows = Vec::new();
        for target in &self.targets {
            let count = |wanted: &dyn Fn(&Answered) -> bool| {
                self.answers.iter().filter(|it| it.case.target == *target && wanted(it)).count()
            };
            rows.push(TargetRow {
                target,
                reject: count(&|it| it.case.expected == Ruling::Reject),
                accept: count(&|it| it.case.expected == Ruling::Accept),
                wrong: count(&Answered::is_wrong),
                errors: count(&|it| it.answer.is_err()),
            });
        }
        rows
    }

    pub fn gate(&self) -> Gate {
        let mut gate = Gate { outcome: Outcome::Pass, reasons: Vec::new() };
        if self.tree.voids_the_run() {
            gate.note(Outcome::NotMeasured, "the working tree changed during the run".into());
            return gate;
        }
        let rows = self.rows();
        let mut note = |outcome, count: usize, noun, what| {
            if count > 0 {
                gate.note(outcome, format!("{} {what}", counted(count as u64, noun)));
            }
        };
        let one_sided = rows.iter().filter(|row| row.lacks().is_some()).count();
        let removed = self.removals.iter().filter(|it| it.reason.is_none()).count();
        let failed = Outcome::GateFailed;
        note(failed, rows.iter().map(|row| row.wrong).sum(), "case", "got the wrong verdict");
        note(failed, one_sided, "target", "without both a reject case and an accept case");
        note(failed, removed, "case", "deleted or weakened without acknowledgement");
        let errors = rows.iter().map(|row| row.errors).sum();
        note(Outcome::NotMeasured, errors, "case", "ended in an error");
        if gate.reasons.is_empty() {
            let cases = counted(self.answers.len() as u64, "case");
            let targets = counted(rows.len() as u64, "target");
            gate.reasons.push(format!("{cases} on {targets} got the right verdict"));
        }
        gate
    }
}
