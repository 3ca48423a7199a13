//! What is known of a suite: its tests, what they cost, and how much care a trial of it needs.

use std::collections::HashMap;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::time::Duration;

use incisor_model::{Switch, TestId};

use crate::{Job, Options};

/// A mutant that makes the code take this many times its usual steps gets a plain run.
const HIT_FACTOR: u64 = 10;
const FEWEST_HITS_ALLOWED: u64 = 10_000;
const FEWEST_LAPS_ALLOWED: u64 = 100_000;
/// On top of a runner's own limit on a test, so that this fails the test first.
const SWITCHED_SLACK: Duration = Duration::from_secs(1);
/// A test that takes this many times the slowest one's usual time is probably waiting for nothing.
const PATIENCE_FACTOR: f64 = 20.0;
const LEAST_PATIENCE_MS: f64 = 400.0;
/// It takes this many more hits than usual to slow a test by a time that it could notice.
const NOTICEABLE_HITS: u64 = 1_000_000;
/// Savings below this are lost in the cost of asking for a second trial.
const NEGLIGIBLE_MS: f64 = 3.0;

#[derive(Default)]
pub(crate) struct Suite {
    pub name: String,
    pub tests: Vec<SuiteTest>,
    /// Of tests with one name, the first.
    positions: HashMap<TestId, u32>,
    /// All of it has passed several times running without a mutant.
    pub is_steady: AtomicBool,
    /// Stands in reports for the suite's imports and hooks, if they reach any mutant.
    pub outside: Option<TestId>,
    /// The slowest and the quickest run without a mutant.
    pub slowest: Duration,
    pub quickest: Duration,
    /// What a trial of next to no tests takes, where that was measured.
    pub overhead: Option<Duration>,
    pub hits: u64,
    /// How many tests a run of it has, other than skipped ones, if the runner counts them.
    pub count: Option<u32>,
    /// How often its busiest switches are passed, if the runner counts that.
    pub busy: Option<HashMap<Switch, u64>>,
    /// Without a mutant, at least once.
    pub has_passed: bool,
    /// It fails in a process that has run it before.
    pub cold: AtomicBool,
    /// It fails beside another worker, as over a fixed port.
    pub contested: AtomicBool,
    pub has_flaky_tests: AtomicBool,
    /// A mutant has been killed by the runner's limit on a test, so others may be.
    pub has_timed_out: AtomicBool,
    /// It has failed for a while without a mutant, and then passed again for good.
    pub has_had_an_outage: AtomicBool,
    pub diagnoses: AtomicU32,
}

pub(crate) struct SuiteTest {
    pub id: TestId,
    pub ms: f64,
    /// False for a skipped test.
    pub runs: bool,
    /// Identifies the set of switches that it reaches when run in its normal place.
    pub footprint: u64,
    /// Whether, run on its own, it passes and reaches the same code.
    pub independent: OnceLock<bool>,
    pub kills: AtomicU32,
    /// How often it has been among the tests that left a warm process unfit for more.
    pub strikes: AtomicU32,
    /// It has passed twice running in a warm process, and left nothing behind.
    pub is_repeatable: AtomicBool,
    /// As for a suite.
    pub is_steady: AtomicBool,
}

impl SuiteTest {
    pub fn new(id: TestId, ms: f64, runs: bool, footprint: u64) -> Self {
        Self {
            id,
            ms,
            runs,
            footprint,
            independent: OnceLock::new(),
            kills: 0.into(),
            strikes: 0.into(),
            is_repeatable: false.into(),
            is_steady: false.into(),
        }
    }
}

/// Precautions for a trial.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Care {
    /// In a process that has run nothing.
    pub fresh: bool,
    /// With every other worker at rest.
    pub alone: bool,
}

impl Care {
    pub const NONE: Self = Self { fresh: false, alone: false };
    pub const FULL: Self = Self { fresh: true, alone: true };

    pub fn more(self) -> Self {
        Self { fresh: true, alone: self.alone || self.fresh }
    }
}

impl Suite {
    pub fn new(name: &str, took: Duration) -> Self {
        Self { name: name.into(), slowest: took, quickest: took, ..Self::default() }
    }

    /// The `repeated` ones, or all, have passed several times.
    pub fn set_tests(&mut self, tests: Vec<SuiteTest>, repeated: Option<&[u32]>) {
        self.positions =
            tests.iter().enumerate().rev().map(|(at, it)| (it.id, at as u32)).collect();
        self.tests = tests;
        self.note_steady(repeated);
    }

    pub fn note_steady(&self, tests: Option<&[u32]>) {
        let flags: Vec<&AtomicBool> = match tests {
            Some(tests) => tests.iter().map(|&at| &self.tests[at as usize].is_steady).collect(),
            None => self.tests.iter().map(|it| &it.is_steady).chain([&self.is_steady]).collect(),
        };
        flags.iter().for_each(|flag| flag.store(true, Ordering::Relaxed));
    }

    /// The own time of the tests that a trial of these leaves out.
    fn time_without(&self, tests: Option<&[u32]>) -> Duration {
        let Some(tests) = tests else { return Duration::ZERO };
        let chosen: f64 = tests.iter().map(|&at| self.tests[at as usize].ms).sum();
        let all: f64 = self.tests.iter().map(|test| test.ms).sum();
        Duration::try_from_secs_f64((all - chosen) / 1000.0).unwrap_or_default().min(self.slowest)
    }

    pub fn timed(&mut self, took: Duration) {
        self.has_passed = true;
        self.slowest = self.slowest.max(took);
        self.quickest = self.quickest.min(took);
    }

    pub fn care(&self) -> Care {
        Care {
            fresh: self.cold.load(Ordering::Relaxed),
            alone: self.contested.load(Ordering::Relaxed),
        }
    }

    pub fn hit_limit(&self) -> u64 {
        self.hits.saturating_mul(HIT_FACTOR).max(FEWEST_HITS_ALLOWED)
    }

    pub fn lap_limit(&self, switch: Switch) -> Option<u64> {
        let usual = self.busy.as_ref()?.get(&switch).copied().unwrap_or(0);
        Some(usual.saturating_mul(HIT_FACTOR).max(FEWEST_LAPS_ALLOWED))
    }

    /// The limit on a test in a mutant's first trial, if it is to be shorter than the runner's own.
    pub fn patience(&self) -> Option<u64> {
        self.has_timed_out.load(Ordering::Relaxed).then(|| {
            let limits = self.tests.iter().map(|test| test.ms * PATIENCE_FACTOR);
            limits.fold(LEAST_PATIENCE_MS, f64::max) as u64
        })
    }

    /// `lately` is what a run without the mutant has just taken.
    pub fn time_limit(&self, options: &Options, lately: Duration) -> Duration {
        self.slowest.max(lately).mul_f64(options.timeout_factor) + options.timeout
    }

    /// Running past it decides nothing, so instrumented tests need not have all of the slack.
    pub fn switched_time_limit(&self, job: &Job<'_>, tests: Option<&[u32]>) -> Duration {
        let slack = job.options.timeout.min(job.runner.limit_on_a_test() + SWITCHED_SLACK);
        (self.slowest - self.time_without(tests)).mul_f64(job.options.timeout_factor) + slack
    }

    /// Whether a trial passed so many switches that their cost may have failed a timed test.
    pub fn is_slowed_by(&self, hits: u64) -> bool {
        hits > self.hits.saturating_mul(2).saturating_add(NOTICEABLE_HITS)
    }

    /// How many runs of it fit into `budget`.
    pub fn runs_within(&self, budget: Duration) -> usize {
        (budget.as_micros() / self.quickest.as_micros().max(1)) as usize
    }

    /// Of those that pass steadily. `None` unless there are others.
    pub fn quickest_test(&self) -> Option<u32> {
        let running = (0..)
            .zip(&self.tests)
            .filter(|(_, it)| it.runs && it.is_steady.load(Ordering::Relaxed));
        let quickest = running.min_by(|(_, a), (_, b)| a.ms.total_cmp(&b.ms));
        quickest.filter(|_| self.tests.len() > 1).map(|(at, _)| at)
    }

    pub fn position(&self, test: TestId) -> Option<u32> {
        self.positions.get(&test).copied()
    }

    /// Whether a trial of `few` is cheap enough to try before one of `many`, or of all.
    pub fn narrowing_pays(&self, few: &[u32], many: Option<&[u32]>) -> bool {
        let whole = self.quickest.as_secs_f64() * 1000.0;
        let overhead = self.overhead.map_or(whole, |fixed| whole.min(fixed.as_secs_f64() * 1000.0));
        let timed: f64 = self.tests.iter().map(|test| test.ms).sum();
        // The runner spends time on each test that the test's own time leaves out.
        let untimed = (whole - overhead - timed).max(0.0) / self.tests.len() as f64;
        // And tests may have been timed cold, but the whole warm.
        let scale = ((whole - overhead) / timed).min(1.0);
        let cost = |tests: &[u32]| {
            overhead
                + tests.iter().map(|&at| untimed + scale * self.tests[at as usize].ms).sum::<f64>()
        };
        2.0 * cost(few) + NEGLIGIBLE_MS < many.map_or(whole, cost)
    }
}

/// The same for the same set, in any order.
pub(crate) fn footprint(switches: &[u32]) -> u64 {
    use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
    let hasher = BuildHasherDefault::<DefaultHasher>::default();
    switches.iter().fold(0, |sum, switch| sum.wrapping_add(hasher.hash_one(switch)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ms(count: u64) -> Duration {
        Duration::from_millis(count)
    }

    /// Four tests that were timed alike, in a suite that takes `whole` ms.
    fn suite(each: f64, whole: u64, overhead: Option<u64>) -> Suite {
        let tests = (0..4).map(|at| SuiteTest::new(TestId(at), each, true, 0)).collect();
        Suite { tests, overhead: overhead.map(ms), ..Suite::new("", ms(whole)) }
    }

    #[test]
    fn a_narrow_trial_pays_if_it_takes_clearly_less_than_half_as_long() {
        // One test costs the overhead and a quarter of the rest, however the tests were timed.
        for each in [1.0, 25.0, 900.0] {
            let pays = |overhead: u64| {
                suite(each, 100 + overhead, Some(overhead)).narrowing_pays(&[0], None)
            };
            assert!(pays(46) && !pays(48), "{each}");
        }
        assert!(!suite(25.0, 100, None).narrowing_pays(&[0], None));
        let cheap = suite(25.0, 100, Some(0));
        assert!(
            cheap.narrowing_pays(&[0], Some(&[0, 1, 2]))
                && !cheap.narrowing_pays(&[0], Some(&[0, 1]))
        );
    }

    #[test]
    fn a_suite_keeps_its_quickest_and_its_slowest_time() {
        let mut suite = Suite::new("", ms(20));
        [10, 30, 20].into_iter().for_each(|took| suite.timed(ms(took)));
        assert_eq!((suite.quickest, suite.slowest, suite.runs_within(ms(45))), (ms(10), ms(30), 4));
    }

    #[test]
    fn care_grows_from_a_new_process_to_an_idle_machine() {
        assert_eq!(Care::NONE.more(), Care { fresh: true, alone: false });
        assert_eq!(Care::NONE.more().more(), Care::FULL);
        assert_eq!(Care { fresh: false, alone: true }.more(), Care::FULL);
    }

    #[test]
    fn a_footprint_tells_sets_apart_but_not_their_order() {
        assert_eq!(footprint(&[1, 2]), footprint(&[2, 1]));
        assert_ne!(footprint(&[1, 2]), footprint(&[0, 3]));
    }

    #[test]
    fn a_narrow_trial_has_to_save_more_than_three_milliseconds() {
        let pays = |whole| suite(1.0, whole, Some(0)).narrowing_pays(&[0], None);
        assert!(pays(7) && !pays(6) && !pays(5));
    }

    #[test]
    fn a_test_costs_its_own_time_and_an_equal_share_of_the_untimed_rest() {
        // Of 200 ms, 10 are overhead, and 90 or 100 the tests' own.
        let pays = |first: f64| {
            let mut suite = suite(10.0, 200, Some(10));
            suite.tests[0].ms = first;
            suite.narrowing_pays(&[0], None)
        };
        assert!(pays(64.0) && !pays(65.0));
    }

    #[test]
    fn a_trial_is_spared_the_time_of_the_other_tests_but_no_more_than_the_suite_took() {
        assert_eq!(suite(250.0, 2000, None).time_without(Some(&[0, 1, 3])), ms(250));
        assert_eq!(suite(250.0, 100, None).time_without(Some(&[0])), ms(100));
        assert_eq!(suite(250.0, 100, None).time_without(None), ms(0));
    }

    #[test]
    fn of_tests_with_one_name_the_first_is_found() {
        let mut suite = Suite::default();
        suite.set_tests(
            [7, 8, 8].map(|id| SuiteTest::new(TestId(id), 1.0, true, 0)).into(),
            Some(&[]),
        );
        assert_eq!([7, 8, 9].map(|id| suite.position(TestId(id))), [Some(0), Some(1), None]);
    }

    #[test]
    fn the_quickest_test_is_one_of_several_that_runs_and_is_steady() {
        let quickest = |tests: &[(f64, bool)], steady| {
            let mut suite = Suite::default();
            let tests = tests.iter().map(|&(ms, runs)| SuiteTest::new(TestId(0), ms, runs, 0));
            suite.set_tests(tests.collect(), steady);
            (suite.quickest_test(), suite.is_steady.into_inner())
        };
        let tests = [(4.0, true), (1.0, false), (2.0, true), (3.0, true)];
        assert_eq!(quickest(&tests, None), (Some(2), true));
        assert_eq!(quickest(&tests, Some(&[0, 1, 3])), (Some(3), false));
        assert_eq!((quickest(&tests[..1], None).0, quickest(&tests[..2], None).0), (None, Some(0)));
    }

    #[test]
    fn a_switch_that_was_seldom_passed_has_the_least_laps() {
        let busy = Some([(0, 50_000)].into());
        let suite = Suite { busy, ..Suite::default() };
        assert_eq!([0, 1].map(|switch| suite.lap_limit(switch)), [Some(500_000), Some(100_000)]);
        assert_eq!(suite.runs_within(ms(1)), 1000);
    }
}
