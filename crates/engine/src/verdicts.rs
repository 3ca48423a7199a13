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
