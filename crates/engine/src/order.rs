//! Orders the work on a mutant, likeliest killer first. Order changes the time, never the verdict.

use std::cmp::Reverse;
use std::sync::OnceLock;
use std::sync::atomic::Ordering;

use incisor_model::Switch;
use incisor_protocol::Trial;

use crate::coverage::Cover;
use crate::shared_state::SharedState;
use crate::suite::Suite;

/// How many mutants to each side count as neighbours.
const NEIGHBOURHOOD: usize = 16;
/// Rough chances of a kill: by the killer of the nearest mutant, and by a test that has had none.
const NEAREST_CHANCE: f64 = 0.6;
const LEAST_CHANCE: f64 = 0.02;
/// What it costs to try even the quickest test.
const TRIAL_MS: f64 = 5.0;
/// How many likely killers to try before a whole suite.
const GUESSES: usize = 4;
/// So many of the likeliest killers run before the tests are put in their normal order.
const LEADING_TESTS: usize = 6;
/// Above this share of a suite's time, running all of it is the better buy.
const LARGEST_SHARE: f64 = 0.9;
/// Tests that take longer than this together gain nothing from a warm process.
const WARM_BUDGET_MS: f64 = 60.0;
/// A test that has left so many warm processes unfit for more gets no other.
pub(crate) const MOST_STRIKES: u32 = 2;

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
        let stem = stem(source);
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
        for Lead { suite, mut tests, outside, nearness, .. } in leads {
            let known = &suites[suite as usize];
            let narrow = !tests.is_empty() && known.narrowing_pays(&tests, None);
            let most = if narrow { 1 } else { GUESSES };
            let mut guesses = (1..=most.min(tests.len())).rev().map(|count| &tests[..count]);
            let pays = |few: &&[u32]| known.narrowing_pays(few, narrow.then_some(&tests));
            if let Some(few) = guesses.find(pays).filter(|_| nearness < usize::MAX) {
                let few = few.to_vec();
                // By the next try they have passed.
                tests.rotate_left(few.len());
                tries.push(Try::Some { suite, tests: few, covering: false });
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

/// Code that runs only outside the tests has no likely killer until the mutants round it have theirs.
pub(crate) fn needs_its_neighbours(covers: &[Cover]) -> bool {
    !covers.is_empty() && covers.iter().all(|cover| cover.test == Cover::OUTSIDE)
}

/// `cart` for `src/cart.ts`. Tests are often named after it.
pub(crate) fn stem(path: &str) -> &str {
    path.rsplit('/').next().and_then(|name| name.split('.').next()).unwrap_or(path)
}

/// Those of a trial's tests that a warm process is to try first.
pub(crate) fn for_warm_process(trial: &Trial<'_>, suite: &Suite, state: &SharedState) -> Vec<u32> {
    let tests = trial.tests.unwrap_or_default();
    // The start of the suite is a replay, in which the tests have to share their fixtures.
    let is_replay = tests.iter().copied().eq(0..tests.len() as u32);
    let is_search = trial.bail && trial.mutant.is_some() && !is_replay;
    if !(is_search || tests.len() == 1) || trial.mutant.is_some_and(|it| state.is_built_with(it)) {
        return Vec::new();
    }
    let mut left = WARM_BUDGET_MS;
    let fits = |&at: &u32| {
        let test = &suite.tests[at as usize];
        let is_tidy =
            !state.is_changed_by(at) && test.strikes.load(Ordering::Relaxed) < MOST_STRIKES;
        let fits = is_tidy && test.ms <= left;
        left -= if fits { test.ms } else { 0.0 };
        fits
    };
    tests.iter().copied().filter(fits).collect()
}

/// The tests, in their normal order, whose run can show that the `covering` ones speak for the suite.
pub(crate) fn witnesses(covering: &[u32], suite: &Suite, state: &SharedState) -> Option<Vec<u32>> {
    let last = *covering.iter().max()?;
    let earlier = state.changers().filter(|&at| at < last);
    // One more, or the last test would be blamed for the teardown of shared fixtures.
    let next = state.changers().find(|&at| at > last);
    let mut tests: Vec<u32> = covering.iter().copied().chain(earlier).chain(next).collect();
    tests.sort_unstable();
    tests.dedup();
    let cost: f64 =
        tests.iter().map(|&at| suite.tests.get(at as usize).map_or(0.0, |it| it.ms)).sum();
    let is_cheap = cost <= LARGEST_SHARE * suite.tests.iter().map(|test| test.ms).sum::<f64>();
    (is_cheap && covering.iter().all(|&at| state.can_compare(at))).then_some(tests)
}

/// The likeliest killers that are yet to be tried, unless the witnesses begin with them anyway.
pub(crate) fn leading(covering: &[u32], tried: &[u32], witnesses: &[u32]) -> Option<Vec<u32>> {
    let likeliest = covering.iter().copied().take(LEADING_TESTS);
    let tests: Vec<u32> = likeliest.filter(|test| !tried.contains(test)).collect();
    let come_first = tests.iter().all(|test| witnesses[..tests.len()].contains(test));
    (!come_first).then_some(tests)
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
        let time_for_a_kill = |&test: &u32| {
            let near = NEAREST_CHANCE / (1.0 + nearness(test) as f64 / 4.0);
            let record = f64::from(kills(test)) / f64::from(kills(test) + 4);
            let chance = near + LEAST_CHANCE * (1.0 + 4.0 * record);
            ((known.tests[test as usize].ms + TRIAL_MS) / chance * 1000.0) as u64
        };
        tests.sort_by_cached_key(time_for_a_kill);
        if covers.len() == 1 && outside {
            tests.truncate(GUESSES);
        }
        Self {
            suite,
            outside,
            nearness: tests.iter().copied().map(nearness).min().unwrap_or(usize::MAX),
            kills: tests.first().copied().map_or(0, kills),
            tests,
        }
    }
}

#[cfg(test)]
mod tests;
