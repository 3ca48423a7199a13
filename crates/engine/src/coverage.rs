//! Which tests reach which switches.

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
    by_switch: Vec<Vec<Cover>>,
}

impl Coverage {
    pub fn new(switches: usize) -> Self {
        Self { by_switch: vec![Vec::new(); switches] }
    }

    /// Adds all runs of one suite. Call it in the order of the suites.
    pub fn add<'a>(
        &mut self,
        suite: u32,
        tests: usize,
        runs: impl Iterator<Item = &'a Observation>,
    ) {
        let mut pairs: Vec<(Switch, u32)> = Vec::new();
        for seen in runs {
            for (at, test) in seen.tests.iter().enumerate() {
                // A list of tests that varies between runs cannot be picked from by position.
                let at = if seen.tests.len() == tests { at as u32 } else { Cover::OUTSIDE };
                pairs.extend(test.covers.iter().map(|&switch| (switch, at)));
            }
            pairs.extend(seen.covers.iter().map(|&switch| (switch, Cover::OUTSIDE)));
            pairs.sort_unstable();
            pairs.dedup();
        }
        for (switch, test) in pairs {
            if let Some(covers) = self.by_switch.get_mut(switch as usize) {
                covers.push(Cover { suite, test });
            }
        }
    }

    /// In order of suite, then test.
    pub fn of(&self, switch: Switch) -> &[Cover] {
        &self.by_switch[switch as usize]
    }
}

pub(crate) fn switches_in(seen: &Observation) -> impl Iterator<Item = Switch> {
    seen.tests.iter().flat_map(|test| &test.covers).chain(&seen.covers).copied()
}
