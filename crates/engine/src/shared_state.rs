//! What each test usually does to the state that a suite's tests share.
//!
//! The tests that reach a mutant speak for the whole suite if, run in their normal order among all
//! the tests that change that state, they change it just as they do without the mutant. Every other
//! test then meets what it always meets.

use std::collections::{BTreeMap, HashSet};

use incisor_model::{Switch, Watch};

/// From a run of the whole suite without a mutant.
pub(crate) struct SharedState {
    /// By test. `None` for a change that cannot be compared.
    changes: BTreeMap<u32, Option<String>>,
    early: HashSet<Switch>,
    /// The runner has no warm process for the suite.
    pub is_cold: bool,
}

impl SharedState {
    pub fn new(watch: &Watch) -> Self {
        Self {
            changes: watch.changes.iter().cloned().collect(),
            early: watch.early.iter().copied().collect(),
            is_cold: watch.cold,
        }
    }

    /// The tests that change it, in their normal order.
    pub fn changers(&self) -> impl Iterator<Item = u32> {
        self.changes.keys().copied()
    }

    pub fn is_changed_by(&self, test: u32) -> bool {
        self.changes.contains_key(&test)
    }

    pub fn can_compare(&self, test: u32) -> bool {
        self.changes.get(&test) != Some(&None)
    }

    /// Whether it ran while the state was built, so that no warm process can switch it.
    pub fn is_built_with(&self, switch: Switch) -> bool {
        self.early.contains(&switch)
    }

    /// Whether the `covering` tests, and any others that reached the mutant, did as they usually do.
    pub fn is_as_usual(&self, watch: &Watch, covering: &[u32]) -> bool {
        let now = Self::new(watch);
        let mut tests = covering.iter().chain(&watch.reaching);
        tests.all(|test| now.can_compare(*test) && now.changes.get(test) == self.changes.get(test))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn watch(changes: &[(u32, Option<&str>)], reaching: &[u32]) -> Watch {
        let changes = changes.iter().map(|&(test, digest)| (test, digest.map(String::from)));
        Watch { changes: changes.collect(), reaching: reaching.into(), ..Watch::default() }
    }

    #[test]
    fn each_test_that_reached_the_mutant_has_to_make_its_usual_change() {
        let usual = SharedState::new(&watch(&[(1, Some("a")), (2, None)], &[]));
        for (now, covering, is_as_usual) in [
            (watch(&[(1, Some("a")), (3, Some("b"))], &[1]), [0, 1], true),
            (watch(&[(1, Some("b"))], &[]), [0, 1], false),
            (watch(&[], &[]), [0, 1], false),
            (watch(&[(1, Some("a")), (3, Some("b"))], &[3]), [0, 1], false),
            (watch(&[(2, None)], &[]), [0, 2], false),
        ] {
            assert_eq!(usual.is_as_usual(&now, &covering), is_as_usual, "{now:?}");
        }
    }
}
