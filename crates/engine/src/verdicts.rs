//! A job's verdicts so far, and which of them later findings have put in doubt.

use incisor_model::{Status, Switch, TestId};

use crate::Verdict;

pub(crate) struct Verdicts {
    /// By switch. `None` for a mutant that has had no verdict yet.
    pub all: Vec<Option<Verdict>>,
    /// The suites that have failed beside other workers, in the order in which that was found.
    pub fights: Vec<String>,
    /// The mutants that the present engine has judged, each with the number of fights known then.
    pub standing: Vec<(Switch, usize)>,
    /// Those whose verdicts were taken back.
    pub revoked: Vec<Switch>,
}

impl Verdicts {
    pub fn new(mutants: usize) -> Self {
        let (fights, standing, revoked) = Default::default();
        Self { all: vec![None; mutants], fights, standing, revoked }
    }

    /// Takes back each verdict that a flaky test gave, or a suite that was not yet known to fight.
    pub fn revoke(&mut self, is_flaky: impl Fn(TestId) -> bool) -> Vec<Switch> {
        let is_doubted = |&mut (switch, known): &mut (Switch, usize)| {
            self.all[switch as usize].as_ref().is_some_and(|verdict| {
                // A plain run has one suite, with no name.
                let rests_on = |suite: &String| suite.is_empty() || verdict.suites.contains(suite);
                verdict.killed_by.is_some_and(&is_flaky)
                    || (!verdict.evidence.reused && self.fights[known..].iter().any(rests_on))
            })
        };
        let doubted = Vec::from_iter(self.standing.extract_if(.., is_doubted).map(|it| it.0));
        for &switch in &doubted {
            self.all[switch as usize] = Some(Verdict::new(Status::Pending, None));
        }
        self.revoked.extend(&doubted);
        doubted
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Which of these are taken back, if all were judged after one fight and before the `later` ones.
    fn revoked(all: &[Verdict], later: &[&str]) -> Vec<Switch> {
        let mut verdicts = Verdicts::new(0);
        verdicts.all = all.iter().cloned().map(Some).collect();
        verdicts.standing = (0..all.len() as Switch).map(|switch| (switch, 1)).collect();
        verdicts.fights = ["known"].iter().chain(later).map(|&suite| suite.into()).collect();
        let revoked = verdicts.revoke(|test| test == TestId(1));
        let is_pending =
            |it: &Switch| verdicts.all[*it as usize].as_ref().unwrap().status == Status::Pending;
        assert_eq!(Vec::from_iter((0..all.len() as Switch).filter(is_pending)), revoked);
        assert_eq!(
            (&verdicts.revoked, verdicts.standing.len()),
            (&revoked, all.len() - revoked.len())
        );
        revoked
    }

    #[test]
    fn a_verdict_goes_with_its_flaky_killer_or_with_a_later_fight_in_its_suite() {
        let kill = |suite: &str, test, reused| {
            let mut verdict = Verdict::new(Status::Killed, None);
            (verdict.suites, verdict.killed_by, verdict.evidence.reused) =
                (vec![suite.into()], Some(TestId(test)), reused);
            verdict
        };
        let all =
            [kill("known", 0, false), kill("a", 0, false), kill("a", 0, true), kill("b", 1, true)];
        assert_eq!(revoked(&all, &[]), [3]);
        assert_eq!(revoked(&all, &["c", "a"]), [1, 3]);
        assert_eq!(revoked(&all, &[""]), [0, 1, 3]);
    }
}
