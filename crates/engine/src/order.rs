//! Orders the work on a mutant, likeliest killer first. Order changes the time, never the verdict.

use std::cmp::Reverse;
use std::sync::OnceLock;
use std::sync::atomic::Ordering;

use incisor_model::Switch;

use crate::coverage::Cover;
use crate::suite::Suite;

/// How many mutants to each side count as neighbours.
const NEIGHBOURHOOD: usize = 16;
/// How many likely killers to try before a whole suite.
const GUESSES: usize = 4;

/// One trial to make.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Try {
    /// Tests that may give a quick kill. `covering` says that they are all that reach the mutant.
    Some {
        suite: u32,
        tests: Vec<u32>,
        covering: bool,
    },
    Whole {
        suite: u32,
    },
}

/// Who has killed what so far.
pub(crate) struct Killers {
    by_switch: Vec<OnceLock<Cover>>,
}

impl Killers {
    pub fn new(switches: usize) -> Self {
        Self { by_switch: vec![OnceLock::new(); switches] }
    }

    pub fn credit(&self, switch: Switch, killer: Cover, suites: &[Suite]) {
        self.by_switch[switch as usize].get_or_init(|| killer);
        suites[killer.suite as usize].tests[killer.test as usize]
            .kills
            .fetch_add(1, Ordering::Relaxed);
    }

    /// The trials for a mutant. Every suite that reaches it ends up being run whole.
    pub fn tries(
        &self,
        switch: Switch,
        source: &str,
        covers: &[Cover],
        suites: &[Suite],
    ) -> Vec<Try> {
        let nearby = self.nearby(switch as usize);
        let mut leads: Vec<_> = covers
            .chunk_by(|a, b| a.suite == b.suite)
            .map(|covers| Lead::new(covers, &nearby, &suites[covers[0].suite as usize]))
            .collect();
        let stem =
            source.rsplit('/').next().and_then(|name| name.split('.').next()).unwrap_or(source);
        leads.sort_by_cached_key(|lead| {
            let suite = &suites[lead.suite as usize];
            (
                lead.nearness,
                lead.outside,
                !suite.name.contains(stem),
                Reverse(lead.kills),
                suite.quickest,
            )
        });

        let (mut tries, mut confirmations) = (Vec::new(), Vec::new());
        for Lead { suite, tests, outside, nearness, .. } in leads {
            let known = &suites[suite as usize];
            let narrow = !tests.is_empty() && known.narrowing_pays(&tests, None);
            let most = if narrow { 1 } else { GUESSES };
            let mut guesses = (1..=most.min(tests.len())).rev().map(|count| &tests[..count]);
            let pays = |few: &&[u32]| known.narrowing_pays(few, narrow.then_some(&tests));
            if let Some(few) = guesses.find(pays).filter(|_| nearness < usize::MAX) {
                tries.push(Try::Some { suite, tests: few.to_vec(), covering: false });
            }
            if narrow {
                tries.push(Try::Some { suite, tests, covering: !outside });
                confirmations.push(Try::Whole { suite });
            } else {
                tries.push(Try::Whole { suite });
            }
        }
        tries.extend(confirmations);
        tries
    }

    /// The killers of the mutants around this one, nearest first.
    fn nearby(&self, at: usize) -> Vec<Cover> {
        let around =
            (1..=NEIGHBOURHOOD).flat_map(|step| [at.checked_sub(step), Some(at + step)]).flatten();
        around.filter_map(|other| self.by_switch.get(other)?.get().copied()).collect()
    }
}

/// The tests of one suite that are worth trying first.
struct Lead {
    suite: u32,
    tests: Vec<u32>,
    outside: bool,
    nearness: usize,
    kills: u32,
}

impl Lead {
    fn new(covers: &[Cover], nearby: &[Cover], known: &Suite) -> Self {
        let suite = covers[0].suite;
        let kills = |test: u32| known.tests[test as usize].kills.load(Ordering::Relaxed);
        let nearness =
            |test| nearby.iter().position(|&it| it == Cover { suite, test }).unwrap_or(usize::MAX);
        let outside = covers.iter().any(|cover| cover.test == Cover::OUTSIDE);
        let mut tests: Vec<u32> =
            covers.iter().map(|cover| cover.test).filter(|&at| at != Cover::OUTSIDE).collect();
        if tests.is_empty() {
            tests = (0..known.tests.len() as u32).filter(|&test| kills(test) > 0).collect();
        }
        tests.sort_by_cached_key(|&test| {
            (nearness(test), Reverse(kills(test)), (known.tests[test as usize].ms * 1000.0) as u64)
        });
        if covers.len() == 1 && outside {
            tests.truncate(GUESSES);
        }
        let first = tests.first().copied();
        Self {
            suite,
            outside,
            nearness: first.map_or(usize::MAX, nearness),
            kills: first.map_or(0, kills),
            tests,
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use incisor_model::TestId;

    use super::super::suite::SuiteTest;
    use super::*;

    fn suite(name: &str, times: &[f64]) -> Suite {
        let test = |&ms| SuiteTest {
            id: TestId(0),
            ms,
            runs: true,
            footprint: 0,
            independent: OnceLock::new(),
            kills: 0.into(),
        };
        let took = Duration::from_secs_f64((times.iter().sum::<f64>() + 5.0) / 1000.0);
        Suite {
            overhead: Some(Duration::from_millis(5)),
            tests: times.iter().map(test).collect(),
            ..Suite::new(name, took)
        }
    }

    #[test]
    fn a_neighbours_killer_goes_first_and_every_covering_suite_is_run_whole_in_the_end() {
        let suites = [suite("a.test.ts", &[1.0, 1.0]), suite("b.test.ts", &[100.0, 1.0, 900.0])];
        let covers = [(0, 1), (1, 0), (1, 1)].map(|(suite, test)| Cover { suite, test });
        let killers = Killers::new(2);
        killers.credit(0, covers[2], &suites);
        let expected = [
            Try::Some { suite: 1, tests: vec![1], covering: false },
            Try::Some { suite: 1, tests: vec![1, 0], covering: true },
            Try::Whole { suite: 0 },
            Try::Whole { suite: 1 },
        ];
        assert_eq!(killers.tries(1, "src/a.ts", &covers, &suites), expected);
    }
}
