//! Runs tests again before any mutant is tried, to see whether they disturb each other or vary.

use std::collections::HashSet;
use std::time::Duration;

use incisor_host::each;
use incisor_model::Observation;
use incisor_protocol::{Step, Trial};

use crate::coverage::switches_in;
use crate::suite::Suite;
use crate::worker::{Run, Worker};

/// Repeats go on while they have taken less than this, up to a number.
pub(crate) const BUDGET: Duration = Duration::from_millis(200);
pub(crate) const MOST_ROUNDS: usize = 4;
/// The tests that are repeated may take this long, and longer for each mutant that they reach.
const SAMPLE_MS: f64 = 250.0;
const SAMPLE_MS_FOR_A_MUTANT: f64 = 20.0;

/// The tests that are worth repeating, in their normal order. `None` for all. Any other test is
/// repeated when it first kills.
pub(crate) fn sample(first: &Observation, may_fight: bool) -> Option<Vec<u32>> {
    let allowance =
        SAMPLE_MS_FOR_A_MUTANT * HashSet::<_>::from_iter(switches_in(first)).len() as f64;
    let running: Vec<_> = (0..).zip(&first.tests).filter(|(_, test)| test.passed).collect();
    if running.iter().map(|(_, test)| test.ms).sum::<f64>() <= allowance {
        return None;
    }
    let mut chosen = running.clone();
    chosen.retain(|(_, test)| !(test.covers.is_empty() && first.covers.is_empty()));
    if !may_fight {
        chosen.sort_by(|a, b| a.1.ms.total_cmp(&b.1.ms));
        let mut left = SAMPLE_MS + allowance;
        let fitting = chosen.iter().take_while(|(_, test)| {
            left -= test.ms;
            left >= 0.0
        });
        chosen.truncate(fitting.count().max(1));
    }
    let mut tests: Vec<u32> = chosen.into_iter().map(|(at, _)| at).collect();
    tests.sort_unstable();
    (1..running.len()).contains(&tests.len()).then_some(tests)
}

/// Runs these tests, or all, on every worker at once.
pub(crate) fn stress(
    workers: &mut [Worker<'_>],
    suite: &Suite,
    tests: Option<&[u32]>,
    record: bool,
) -> Step<Vec<Run>> {
    let (mut runs, mut spent) = (Vec::new(), Duration::ZERO);
    let may_fight = workers[0].job.may_fight(workers.len());
    for round in 1..=MOST_ROUNDS {
        let latest = each(workers, |worker| {
            worker.run(Trial { record, tests, ..worker.control(suite) }, suite.care())
        })?;
        // A worker that first had to warm up may have met no one.
        let times = || latest.iter().map(|run| run.took);
        let uneven = round == 1 && times().max() > times().min().map(|least| least * 3 / 2);
        spent += times().max().unwrap_or_default();
        let quick = spent < BUDGET || times().all(|took| took < BUDGET / 4);
        let sound = latest.iter().all(Run::is_sound);
        runs.extend(latest);
        if !sound || !(quick || (uneven && may_fight)) {
            break;
        }
    }
    Ok(runs)
}

#[cfg(test)]
mod tests {
    use incisor_model::TestRun;

    use super::*;

    /// Each test with its time, and the mutants that it reaches. One that takes no time is skipped.
    fn seen(tests: &[(f64, &[u32])]) -> Observation {
        let test = |&(ms, covers): &(f64, &[u32])| TestRun {
            ms,
            passed: ms > 0.0,
            covers: covers.into(),
            ..TestRun::default()
        };
        Observation { tests: tests.iter().map(test).collect(), ..Observation::default() }
    }

    #[test]
    fn all_tests_are_repeated_if_they_take_twenty_milliseconds_for_each_mutant() {
        let with = |ms| sample(&seen(&[(10.0, &[0, 1, 2]), (10.0, &[0]), (ms, &[])]), false);
        assert_eq!((with(40.0), with(40.5)), (None, Some(vec![0, 1])));
    }

    #[test]
    fn otherwise_the_quickest_get_a_quarter_of_a_second_more_and_one_is_always_repeated() {
        let with =
            |ms| sample(&seen(&[(ms, &[0]), (900.0, &[0]), (70.0, &[0]), (0.0, &[0])]), false);
        assert_eq!((with(200.0), with(200.5)), (Some(vec![0, 2]), Some(vec![2])));
        assert_eq!(sample(&seen(&[(900.0, &[0]), (800.0, &[0])]), false), Some(vec![1]));
    }

    #[test]
    fn any_test_may_reach_what_ran_outside_the_tests() {
        let outside =
            Observation { covers: vec![0], ..seen(&[(900.0, &[]), (30.0, &[]), (0.0, &[])]) };
        assert_eq!((sample(&outside, false), sample(&outside, true)), (Some(vec![1]), None));
        assert_eq!(sample(&seen(&[(900.0, &[]), (30.0, &[]), (0.0, &[0])]), true), None);
    }
}
