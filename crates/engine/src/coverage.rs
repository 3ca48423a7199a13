//! Which tests reach which switches, and in which of them the mutant would act differently.

use std::collections::{BTreeMap, BTreeSet};

use incisor_model::{Observation, Switch};

/// A test, by its suite and its position there.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Cover {
    pub suite: u32,
    pub test: u32,
}

impl Cover {
    /// In place of a test: the suite's imports and hooks.
    pub const OUTSIDE: u32 = u32::MAX;
}

pub(crate) struct Coverage {
    reaching: Vec<Vec<Cover>>,
    infected: Vec<Vec<Cover>>,
}

impl Coverage {
    pub fn new(switches: usize) -> Self {
        Self { reaching: vec![Vec::new(); switches], infected: vec![Vec::new(); switches] }
    }

    /// Adds all runs of one suite. Call it in the order of the suites.
    pub fn add<'a>(
        &mut self,
        suite: u32,
        tests: usize,
        runs: impl Iterator<Item = &'a Observation>,
    ) {
        let mut by_test: BTreeMap<u32, BTreeMap<Switch, bool>> = BTreeMap::new();
        let mut note = |test, covers: &[Switch], uninfected: &[Switch]| {
            let (known, spared) =
                (by_test.entry(test).or_default(), BTreeSet::from_iter(uninfected));
            covers.iter().for_each(|it| *known.entry(*it).or_default() |= !spared.contains(it));
        };
        for seen in runs {
            for (at, test) in (0..).zip(&seen.tests) {
                // A list of tests that varies between runs cannot be picked from by position.
                let at = if seen.tests.len() == tests { at } else { Cover::OUTSIDE };
                note(at, &test.covers, &test.uninfected);
            }
            note(Cover::OUTSIDE, &seen.covers, &[]);
        }
        for (test, switches) in by_test {
            for (switch, is_infected) in switches {
                let Some(reaching) = self.reaching.get_mut(switch as usize) else { continue };
                reaching.push(Cover { suite, test });
                self.infected[switch as usize].extend(is_infected.then_some(Cover { suite, test }));
            }
        }
    }

    /// In order of suite, then test.
    pub fn of(&self, switch: Switch) -> &[Cover] {
        &self.reaching[switch as usize]
    }

    /// Those that could notice the mutant: in the others it does just what the original does.
    pub fn infected_by(&self, switch: Switch) -> &[Cover] {
        &self.infected[switch as usize]
    }
}

pub(crate) fn switches_in(seen: &Observation) -> impl Iterator<Item = Switch> {
    seen.tests.iter().flat_map(|test| &test.covers).chain(&seen.covers).copied()
}
