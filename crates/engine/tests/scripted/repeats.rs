//! Which tests are repeated before any mutant is tried, and which only when they kill.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use incisor_model::Engine;
use incisor_model::Status::{Killed, Survived};

use crate::runner::{Script, Test, failure, spend};
use crate::stage::{Ended, Stage, fast, test, usual};

/// Of ten tests, the first eight reach the mutant, and `killer` kills it. Later ones are quicker.
fn long(killer: usize) -> Script {
    let mut tests = vec![test(&[0], &[]); 8];
    tests.extend([Test::default(), Test::default()]);
    tests.get_mut(killer).into_iter().for_each(|it| it.kills = vec![0]);
    Script { suites: vec![tests], ..Script::default() }.with(|_, seen| {
        (0..).zip(&mut seen.tests).for_each(|(at, test)| test.ms = 100.0 - f64::from(at));
    })
}

/// What the first repeat ran.
fn repeated(run: &Ended) -> Option<&[u32]> {
    run.calls.iter().filter(|call| call.record).nth(1).unwrap().tests.as_deref()
}

#[test]
fn only_tests_that_reach_a_mutant_are_repeated_and_only_the_quickest_unless_workers_could_fight() {
    assert_eq!(repeated(&Stage::new(1, 1).run(Engine::Fast, long(0))), Some(&[6, 7][..]));
    let run = Stage::new(2, 2).run(Engine::Fast, long(0));
    assert_eq!(repeated(&run), Some(&[0, 1, 2, 3, 4, 5, 6, 7][..]));
    assert_eq!(run.calls.iter().filter(|call| call.record && call.tests.is_none()).count(), 1);
}

#[test]
fn many_mutants_are_worth_a_repeat_of_the_whole_suite() {
    for (mutants, expected) in [(4, Some(&[0][..])), (5, None)] {
        let suites = vec![vec![test(&Vec::from_iter(0..mutants), &[]), Test::default()]];
        let run = Stage::new(mutants, 1).run(Engine::Fast, Script { suites, ..Script::default() });
        assert_eq!(repeated(&run), expected);
    }
}

#[test]
fn tests_that_need_the_others_are_repeated_with_them() {
    let needy = Test { needs_the_first: true, ..test(&[0], &[]) };
    let run = fast(Script { suites: vec![vec![Test::default(), needy]], ..Script::default() });
    assert!(run.notices.is_empty() && run.statuses()[0] == Survived);
    assert!(run.calls.iter().filter(|call| call.record && call.tests.is_none()).count() > 1);
}

#[test]
fn a_test_that_was_not_repeated_kills_only_after_passing_several_times() {
    let controls = |killer| {
        let run = Stage::new(1, 1).run(Engine::Fast, long(killer));
        assert_eq!(run.statuses(), [Killed]);
        let later = run.calls.iter().skip_while(|call| call.mutant.is_none());
        later.filter(|call| call.mutant.is_none() && !call.record).count()
    };
    assert!(controls(7) == 1 && controls(0) > 1);

    let (runs, mut script) = (AtomicUsize::new(0), long(usize::MAX));
    let timing = script.fault.take().unwrap();
    let run = fast(script.with(move |call, seen| {
        timing(call, seen);
        let has_the_first = call.tests.as_ref().is_none_or(|tests| tests.contains(&0));
        if has_the_first && !call.record && runs.fetch_add(1, SeqCst) % 2 == 0 {
            seen.failures.push(failure(0, 0, "every other time"));
        }
    }));
    assert_eq!((run.statuses()[0], &run.flaky), (Survived, &vec!["0.test test 0".into()]));
}

#[test]
fn a_slow_one_has_the_run_that_showed_it_to_be_independent_counted_among_those() {
    let mut script = long(1);
    let timing = script.fault.take().unwrap();
    let script = script.with(move |call, seen| {
        timing(call, seen);
        spend(201);
    });
    let mut stage = Stage::new(1, 1);
    stage.keeps_journal = true;
    let run = stage.run(Engine::Fast, script);
    let later = run.calls.iter().skip_while(|call| call.mutant.is_none());
    let kinds = Vec::from_iter(later.map(|call| (call.mutant, call.record)));
    assert_eq!(kinds, [(Some(0), false), (None, true), (None, false), (Some(0), false)]);
}

#[test]
fn a_runner_says_once_why_a_project_is_slow() {
    let run = fast(usual().with(|_, seen| seen.slow_path = Some("It keeps a socket.".into())));
    assert_eq!(run.notices, ["It keeps a socket."]);
}

#[test]
fn the_whole_suite_is_repeated_only_if_the_sample_fails_by_itself_too() {
    for (last_failure, whole_runs) in [(2, 1), (3, 5)] {
        let script =
            Script { suites: vec![vec![test(&[0], &[]), Test::default()]], ..Script::default() };
        let run = Stage::new(1, 1).run(
            Engine::Fast,
            script.with(move |call, seen| {
                let is_due = call.mutant.is_none() && (2..=last_failure).contains(&call.repeat);
                seen.failures.extend(is_due.then(|| failure(0, 0, "")));
            }),
        );
        assert_eq!(
            run.calls.iter().filter(|call| call.record && call.tests.is_none()).count(),
            whole_runs
        );
    }
}

#[test]
fn code_that_runs_outside_the_tests_only_at_first_is_reached_all_the_same() {
    let run = Stage::new(3, 1).run(
        Engine::Fast,
        usual().with(|call, seen| {
            seen.covers.extend((call.record && call.repeat == 0).then_some(2));
            seen.reached = Some(true);
        }),
    );
    assert_eq!(run.covered_by[2], ["0.test (imports, hooks and child processes)"]);
}
