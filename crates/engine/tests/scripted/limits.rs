//! The limits that a trial is given, and the tests that it is narrowed to.

use std::time::Duration;

use incisor_model::Status::{Killed, Survived, Timeout};
use incisor_model::{Ending, Engine};

use crate::runner::{Script, Test, failure, spend};
use crate::stage::{Ended, Stage, fast, test, usual};

#[test]
fn the_limits_on_steps_grow_with_what_the_baseline_took() {
    for (hits, hit_limit, laps) in [(1, 10_000, 100_000), (50_000, 500_000, 500_000)] {
        let run = fast(
            usual().with(move |_, seen| (seen.hits, seen.busy) = (hits, Some(vec![(1, hits)]))),
        );
        let trial = run.calls_with(Some(1))[0];
        assert_eq!((trial.hit_limit, trial.lap_limit.unwrap()), (Some(hit_limit), laps));
        assert!(trial.bail && !trial.record && !trial.fresh);
        let is_free = |it: &&crate::runner::Call| it.hit_limit.is_none() && !it.bail;
        assert!(run.calls_with(None).iter().all(is_free));
    }
    assert!(fast(usual()).calls.iter().all(|call| call.lap_limit.is_none()));
}

#[test]
fn the_time_limits_grow_with_the_slowest_baseline() {
    for (engine, timeout, slack) in
        [(Engine::Reference, 30, 30), (Engine::Fast, 30, 6), (Engine::Fast, 2, 2)]
    {
        let mut stage = Stage::new(1, 1);
        stage.options.timeout = Duration::from_secs(timeout);
        let script = usual().with(|call, _| {
            spend(if call.repeat == 1 { 40 } else { 0 });
        });
        let run = stage.run(engine, script);
        let scaled = run.calls_with(Some(0))[0].time_limit - Duration::from_secs(slack);
        assert_eq!(scaled.as_millis(), 3 * 41);
        assert_eq!(run.calls[0].time_limit.as_secs(), 600);
        let control = run.calls_with(None).last().unwrap().time_limit;
        assert_eq!(control, (scaled + stage.options.timeout) * 10);
    }
}

#[test]
fn after_one_test_has_timed_out_a_mutant_waits_for_the_runners_limit_only_once() {
    let script = Script { suites: vec![vec![test(&[0, 1], &[])]], ..Script::default() };
    let run = fast(script.with(|call, seen| {
        let said = format!("Test timed out in {}ms", call.patience.unwrap_or(5000));
        seen.failures.extend(call.mutant.map(|_| failure(0, 0, &said)));
    }));
    let limits = |mutant| Vec::from_iter(run.calls_with(mutant).iter().map(|it| it.patience));
    assert_eq!(run.statuses(), [Killed, Killed]);
    assert_eq!([limits(Some(0)), limits(Some(1))], [[None, None], [Some(1000), None]]);
    assert!(limits(None).iter().all(Option::is_none));
    assert_eq!(run.verdict(1).reason.as_deref(), Some("Test timed out in 5000ms"));
}

#[test]
fn a_mutant_that_only_passes_the_shorter_limit_survives_even_if_its_test_then_fails_by_chance() {
    for fails_once in [false, true] {
        let script = Script { suites: vec![vec![test(&[0, 1], &[])]], ..Script::default() };
        let run = fast(script.with(move |call, seen| {
            if call.mutant == Some(0) || call.patience.is_some() {
                seen.failures.push(failure(0, 0, "Test timed out in 1ms"));
            } else if fails_once && (call.mutant, call.repeat) == (Some(1), 1) {
                seen.failures.push(failure(0, 0, "by chance"));
            }
        }));
        assert_eq!(run.statuses(), [Killed, Survived]);
        assert!(run.calls_with(Some(1)).iter().all(|call| !call.fresh || call.repeat == 0));
    }
}

/// A suite that is long enough for a part of it to be worth running.
fn long(special: &[(usize, Test)]) -> Script {
    let mut tests = vec![Test::default(); 20];
    for (at, test) in special {
        tests[*at] = test.clone();
    }
    Script { suites: vec![tests], ms_per_test: 8, ..Script::default() }
}

fn trials(run: &Ended, mutant: u32) -> Vec<String> {
    let tests = run.calls_with(Some(mutant)).into_iter().map(|call| call.tests.as_ref());
    tests.map(|tests| tests.map_or("all".into(), |it| format!("{it:?}"))).collect()
}

#[test]
fn the_killer_of_a_neighbour_is_tried_first_and_alone() {
    let mut special = Vec::from_iter((2..7).map(|at| (at, test(&[0, 1], &[]))));
    special.push((9, test(&[0, 1], &[0, 1])));
    let run = fast(long(&special));
    assert_eq!(trials(&run, 0), ["[2, 3, 4, 5, 6, 9]", "[9]"]);
    assert_eq!(trials(&run, 1), ["[9]", "[9]"]);
}

#[test]
fn the_covering_tests_speak_for_a_suite_only_if_the_mutant_was_contained() {
    for (contained, expected) in [(true, &["[5]"][..]), (false, &["[5]", "all"])] {
        let run =
            fast(long(&[(5, test(&[0], &[]))]).with(move |_, seen| seen.contained = contained));
        assert_eq!(run.statuses()[0], Survived);
        assert_eq!(trials(&run, 0), expected);
    }
}

#[test]
fn a_trial_of_a_few_tests_is_not_given_the_time_of_the_others() {
    let script = long(&[(5, test(&[0], &[]))]);
    let run = fast(script.with(|_, seen| seen.tests.iter_mut().for_each(|test| test.ms = 2.0)));
    let [few, all] = run.calls_with(Some(0))[..] else { panic!("{run:#?}") };
    assert_eq!(
        ((all.time_limit - few.time_limit).as_secs_f64() * 1000.0).round(),
        19.0 * 2.0 * 3.0
    );
}

#[test]
fn a_slow_test_waits_for_the_quick_ones_even_if_it_has_killed_nearby() {
    for (ms, first) in [(50.0, 9), (5000.0, 2)] {
        let script = long(&[(2, test(&[1], &[1])), (9, test(&[0, 1], &[0, 1]))]);
        let run = fast(script.with(move |_, seen| {
            seen.tests.iter_mut().skip(9).take(1).for_each(|test| test.ms = ms);
        }));
        assert_eq!(run.killers[1], Some(format!("0.test test {first}")));
    }
}

#[test]
fn a_test_that_needs_an_earlier_one_kills_only_in_its_place() {
    let dependent = Test { needs_the_first: true, ..test(&[0, 1], &[1]) };
    let run = fast(long(&[(3, dependent)]));
    assert_eq!(run.statuses(), [Survived, Killed]);
    assert_eq!(trials(&run, 1), ["[3]", "all", "[0, 1, 2, 3]"]);
}

#[test]
fn endless_code_and_stalls_in_a_few_tests_are_not_waited_out_on_the_whole_instrumented_suite() {
    let endings = vec![(0, Ending::HitLimit), (1, Ending::TimeLimit)];
    let run = fast(Script { endings, endless: vec![0], ..long(&[(5, test(&[0, 1], &[]))]) });
    assert_eq!(run.statuses(), [Timeout, Timeout]);
    assert_eq!(
        (trials(&run, 0), trials(&run, 1)),
        (vec!["[5]".into()], vec!["[5]".into(), "all".into()])
    );
    assert!(run.calls_with(Some(1))[1].is_plain);
}

#[test]
fn a_port_in_use_in_a_few_tests_is_left_to_the_whole_suite() {
    let run = fast(long(&[(5, test(&[0], &[]))]).with(|call, seen| {
        if call.mutant.is_some() && call.tests.is_some() {
            seen.failures.push(failure(0, 5, "EADDRINUSE"));
        }
    }));
    assert_eq!((run.statuses()[0], trials(&run, 0)), (Survived, vec!["[5]".into(), "all".into()]));
}

#[test]
fn code_that_runs_outside_any_test_meets_the_whole_suite() {
    let script = long(&[(5, test(&[0], &[]))]).with(|call, seen| {
        (seen.contained, seen.reached) = (true, Some(true));
        seen.covers = if call.record { vec![0, 1] } else { vec![] };
    });
    let run = fast(script);
    assert_eq!(
        (trials(&run, 0), trials(&run, 1)),
        (vec!["[5]".into(), "all".into()], vec!["all".into()])
    );
    assert_eq!(run.covered_by[1], ["0.test (imports, hooks and child processes)"]);
}

#[test]
fn a_list_of_tests_that_varies_is_not_picked_from() {
    let run = fast(long(&[(5, test(&[0], &[]))]).with(|call, seen| {
        seen.contained = true;
        if call.repeat == 1 && call.record {
            seen.tests.remove(0);
        }
    }));
    assert_eq!(trials(&run, 0).last().unwrap(), "all");
}

#[test]
fn the_suite_that_has_killed_nearby_goes_first() {
    let suites = vec![vec![test(&[0, 1], &[])], vec![test(&[0, 1], &[0])]];
    let run = fast(Script { suites, ..Script::default() });
    let suites = Vec::from_iter(run.calls_with(Some(1)).into_iter().map(|call| &call.suite));
    assert_eq!(suites, ["1.test", "0.test"]);
    assert_eq!(
        (run.verdict(1).tests_completed, &run.verdict(0).suites[..]),
        (Some(2), &["1.test".into()][..])
    );
}

#[test]
fn code_that_runs_outside_any_test_is_judged_last_and_first_meets_its_neighbours_killer() {
    let script = long(&[(5, test(&[1], &[0, 1]))]).with(|call, seen| {
        seen.covers = if call.record { vec![0] } else { vec![] };
    });
    let run = Stage::new(2, 1).run(Engine::Fast, script);
    assert_eq!(run.calls.iter().find_map(|call| call.mutant), Some(1));
    assert_eq!(trials(&run, 0)[0], "[5]");
}
