//! The one place where a report becomes an exit code.

use crate::{Kind, MutantResult, Outcome, REVERT_OPERATOR, Report, Selection, Status, Tallies};

/// The share of tried mutants that may be inconclusive in a run that passes.
const INCONCLUSIVE_PERCENT: u64 = 5;
pub const NOTHING_CHANGED: &str = "nothing to measure: no changed line has a mutant";
const NOTHING_UNNOTICED: &str = "nothing to measure: no mutant went unnoticed last time";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Gate {
    pub outcome: Outcome,
    /// Short clauses, the decisive one first.
    pub reasons: Vec<String>,
}

impl Gate {
    pub fn of_run(report: &Report) -> Self {
        let (facts, tallies) = (&report.incisor, report.tallies());
        let mut gate = Self { outcome: Outcome::Pass, reasons: Vec::new() };

        if let Some(why) = facts.why_void() {
            gate.note(Outcome::NotMeasured, why.into());
            return gate;
        }

        gate.note_handmade(report);
        let pending = tallies.of(Status::Pending);
        let partial = facts.interrupted || pending > 0 || facts.is_one_of_several();
        let accepted = report.mutants().filter(|(_, it)| it.accepted.is_some()).count() as u64;
        match (facts.break_threshold, tallies.score()) {
            (None, _) if tallies.undetected() > accepted => {
                let missed = counted(tallies.undetected() - accepted, "mutant");
                gate.note(Outcome::GateFailed, format!("no test noticed {missed}"));
            }
            // The score of some of the mutants says nothing about the score of all.
            (Some(least), Some(score)) if !partial && !score.reaches(least) => {
                let note = if score.rounded() < least { "" } else { ", before rounding," };
                let reason = format!("the score {score}{note} is below the break score {least}");
                gate.note(Outcome::GateFailed, reason);
            }
            _ => {}
        }

        if facts.interrupted {
            gate.note(Outcome::NotMeasured, "the run was interrupted".into());
        }
        if pending > 0 {
            gate.note(Outcome::NotMeasured, format!("{} not tried", counted(pending, "mutant")));
        }
        let invalid = report.mutants().filter(|(_, mutant)| mutant.invalid).count() as u64;
        if let Some(reason) = is_too_inconclusive(&tallies, invalid) {
            gate.note(Outcome::NotMeasured, reason);
        }
        gate.note_gaps_in_scope(report);
        let chased = facts.catchers.iter().flat_map(|it| &it.mutants);
        if let count @ 1.. = chased.filter(|it| it.unscanned.is_some()).count() as u64 {
            let reason = format!("a detector gave no answer on {}", counted(count, "mutant"));
            gate.note(Outcome::NotMeasured, reason);
        }

        if gate.outcome == Outcome::Pass {
            match (facts.break_threshold, tallies.score()) {
                (Some(_), _) | (_, None) if facts.is_one_of_several() => {
                    gate.note(Outcome::Pass, "this shard is done; `incisor merge` decides".into());
                }
                (_, None) if facts.since.is_some() && tallies.are_all_ignored() => {
                    gate.note(Outcome::Pass, NOTHING_CHANGED.into());
                }
                (_, None) if is_of_survivors(report) && tallies.total() == 0 => {
                    gate.note(Outcome::Pass, NOTHING_UNNOTICED.into());
                }
                // They were judged, and the user has answered for them.
                (None, None) if report.mutants().any(|(_, it)| it.equivalent.is_some()) => {
                    gate.note(Outcome::Pass, "no mutant went unnoticed but equivalent ones".into());
                }
                (_, None) => gate.note(Outcome::NotMeasured, "no mutant could be scored".into()),
                (None, Some(_)) if accepted > 0 => {
                    let reason = format!("no mutant went unnoticed but the {accepted} accepted");
                    gate.note(Outcome::Pass, reason);
                }
                (None, Some(_)) => gate.note(Outcome::Pass, "no mutant went unnoticed".into()),
                (Some(least), Some(score)) => {
                    let reason = format!("the score {score} reaches the break score {least}");
                    gate.note(Outcome::Pass, reason);
                }
            }
        }
        gate
    }

    /// A dry run passes when it lists some mutants and misses no file.
    pub fn of_listing(report: &Report) -> Self {
        let mut gate = Self { outcome: Outcome::Pass, reasons: Vec::new() };
        gate.note_handmade(report);
        gate.note_gaps_in_scope(report);
        gate
    }

    /// Someone asked for each of these by name, so no score makes up for one.
    fn note_handmade(&mut self, report: &Report) {
        let mut note = |outcome, noun, what, wanted: &dyn Fn(&MutantResult) -> bool| {
            let count = report.mutants().filter(|(_, mutant)| wanted(mutant)).count() as u64;
            if count > 0 {
                self.note(outcome, format!("{} {what}", counted(count, noun)));
            }
        };
        let declared = |it: &MutantResult| it.kind == Kind::Declared;
        let revert = |it: &MutantResult| it.mutator_name == REVERT_OPERATOR;
        let unjudged =
            |it: &MutantResult| matches!(it.status, Status::RuntimeError | Status::CompileError);
        let (failed, noun) = (Outcome::GateFailed, "declared mutant");
        note(failed, noun, "survived", &|it| declared(it) && it.status.is_undetected());
        note(failed, noun, "invalid", &|it| declared(it) && it.invalid);
        note(failed, noun, "did not compile", &|it| {
            declared(it) && it.status == Status::CompileError
        });
        note(failed, "revert", "went unnoticed", &|it| revert(it) && it.status.is_undetected());
        note(Outcome::NotMeasured, noun, "inconclusive", &|it| {
            declared(it) && it.status == Status::RuntimeError && !it.invalid
        });
        note(Outcome::NotMeasured, "revert", "could not be judged", &|it| {
            revert(it) && unjudged(it)
        });
    }

    fn note_gaps_in_scope(&mut self, report: &Report) {
        let unmeasured = report.incisor.unmeasured.len() as u64;
        let facts = &report.incisor;
        // A diff, or a shard of a small run, may well be empty.
        let may_be_empty = facts.since.is_some()
            || is_of_survivors(report)
            || facts.shard.as_ref().is_some_and(|it| it.total > 0);
        if unmeasured > 0 {
            let files = counted(unmeasured, "file");
            self.note(Outcome::NotMeasured, format!("no verdicts for {files} in scope"));
        } else if report.mutants().next().is_none() && !may_be_empty {
            self.note(Outcome::NotMeasured, "the selection has no mutants".into());
        }
    }

    pub fn note(&mut self, outcome: Outcome, reason: String) {
        self.outcome = self.outcome.and(outcome);
        self.reasons.push(reason);
    }
}

fn is_of_survivors(report: &Report) -> bool {
    report.incisor.selection == Some(Selection::Survivors)
}

/// Says so if too few of the tried mutants got a verdict. Invalid ones were never tried.
pub fn is_too_inconclusive(tallies: &Tallies, invalid: u64) -> Option<String> {
    let inconclusive = tallies.of(Status::RuntimeError).saturating_sub(invalid);
    let tried = inconclusive + tallies.detected() + tallies.undetected();
    (100 * inconclusive > INCONCLUSIVE_PERCENT * tried).then(|| {
        format!(
            "{inconclusive} of {} inconclusive, over {INCONCLUSIVE_PERCENT}%",
            counted(tried, "mutant")
        )
    })
}

/// `1 file`, `2 files`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::Status::*;
    use crate::{RunFacts, Unmeasured};

    fn exit_code(statuses: &[(Status, usize)], adjust: impl FnOnce(&mut RunFacts)) -> u8 {
        let place = json!({"line": 1, "column": 1});
        let mutant = |status| {
            json!({"id": "1", "mutatorName": "M", "replacement": "", "status": status,
                   "location": {"start": place, "end": place}})
        };
        let mutants: Vec<_> = statuses.iter().flat_map(|&(s, n)| vec![mutant(s); n]).collect();
        let files = json!({"a.js": {"language": "javascript", "source": "", "mutants": mutants}});
        let files = serde_json::from_value(files).unwrap();
        let mut report = Report::new(RunFacts::default(), files, Default::default());
        adjust(&mut report.incisor);
        let gate = Gate::of_run(&report);
        assert!(!gate.reasons.is_empty());
        gate.outcome.exit_code()
    }

    #[test]
    fn an_unnoticed_mutant_fails_unless_a_break_score_decides() {
        assert_eq!(exit_code(&[(Killed, 1), (Timeout, 1), (Ignored, 1)], |_| {}), 0);
        for missed in [Survived, NoCoverage] {
            let statuses = [(Killed, 3), (missed, 1)];
            assert_eq!(exit_code(&statuses, |_| {}), 1);
            assert_eq!(exit_code(&statuses, |facts| facts.break_threshold = Some(75.0)), 0);
            assert_eq!(exit_code(&statuses, |facts| facts.break_threshold = Some(75.1)), 1);
        }
    }

    #[test]
    fn void_evidence_outranks_a_survivor() {
        assert_eq!(exit_code(&[(Survived, 1)], |facts| facts.void = Some("red".into())), 3);
        assert_eq!(exit_code(&[(Survived, 1)], |facts| facts.tree.changed.push("a".into())), 3);
    }

    #[test]
    fn over_five_percent_inconclusive_cannot_pass_however_many_are_ignored() {
        assert_eq!(exit_code(&[(Killed, 19), (RuntimeError, 1)], |_| {}), 0);
        assert_eq!(exit_code(&[(Killed, 18), (RuntimeError, 1), (Ignored, 50)], |_| {}), 3);
        assert_eq!(exit_code(&[(Survived, 1), (RuntimeError, 1)], |_| {}), 1);
    }

    #[test]
    fn what_was_not_measured_cannot_pass() {
        let broken = Unmeasured { path: "b.js".into(), reason: "does not parse".into() };
        assert_eq!(exit_code(&[(Killed, 1)], |facts| facts.unmeasured.push(broken)), 3);
        assert_eq!(exit_code(&[(Killed, 99), (Pending, 1)], |_| {}), 3);
        assert_eq!(exit_code(&[(Ignored, 1)], |facts| facts.break_threshold = Some(0.0)), 3);
        assert_eq!(exit_code(&[], |_| {}), 3);
    }

    #[test]
    fn a_partial_run_cannot_decide_a_break_score_but_its_survivors_are_real() {
        for least in [10.0, 90.0] {
            let interrupt = |facts: &mut RunFacts| {
                facts.interrupted = true;
                facts.break_threshold = Some(least);
            };
            assert_eq!(exit_code(&[(Killed, 1), (Survived, 1)], interrupt), 3);
        }
        assert_eq!(exit_code(&[(Survived, 1), (Pending, 1)], |facts| facts.interrupted = true), 1);
    }
}
