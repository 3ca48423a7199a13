//! The full matrix, and the tests that it finds to kill nothing.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use incisor_model::{Ending, Engine};

use crate::runner::{Script, Test, failure};
use crate::stage::{Ended, Stage, test};

fn script(tests: &[Test]) -> Script {
    Script { suites: vec![tests.into()], ..Script::default() }
}

fn matrix(script: Script) -> Ended {
    let mut stage = Stage::new(2, 1);
    stage.options.matrix = true;
    stage.run(Engine::Fast, script)
}

#[test]
fn a_test_is_idle_if_it_passed_on_every_mutant_that_it_reaches() {
    let run =
        matrix(script(&[test(&[0, 1], &[0]), test(&[0], &[]), test(&[1], &[]), test(&[], &[])]));
    assert_eq!(run.idle.as_ref().unwrap(), &["0.test test 1", "0.test test 2"]);
    assert!(run.verdict(0).other_killers.is_empty());
    assert_eq!((run.calls_with(Some(0)).len(), run.calls_with(Some(1)).len()), (4, 1));
}

#[test]
fn a_test_that_fails_once_is_neither_a_killer_nor_idle() {
    let run = matrix(script(&[test(&[0], &[0]), test(&[0], &[])]).with(|call, seen| {
        if call.mutant == Some(0) && call.repeat == 2 {
            seen.tests[1].passed = false;
            seen.failures.push(failure(0, 1, "by chance"));
        }
    }));
    assert!(run.verdict(0).other_killers.is_empty() && run.idle == Some(vec![]), "{run:#?}");
    assert_eq!(run.calls_with(Some(0)).len(), 4);
}

#[test]
fn a_test_that_fails_without_the_mutant_too_is_no_further_killer() {
    let is_down = AtomicBool::new(false);
    let run = matrix(script(&[test(&[0], &[0]), test(&[0], &[])]).with(move |call, seen| {
        is_down.fetch_or(call.mutant == Some(0) && call.repeat == 2, SeqCst);
        if is_down.load(SeqCst) && !call.is_plain {
            seen.failures.push(failure(0, 1, "the store is down"));
        }
    }));
    assert_eq!(run.verdict(0).other_killers, []);
}

#[test]
fn a_test_that_a_hang_kept_from_running_is_tried_alone() {
    let endless = Script { endless: vec![0], ..script(&[test(&[0], &[]), test(&[0], &[])]) };
    let run = matrix(endless.with(|call, seen| {
        if call.mutant == Some(0) && call.tests != Some(vec![1]) {
            seen.ending = Ending::HitLimit;
            seen.tests.clear();
        }
    }));
    assert_eq!(run.idle.unwrap(), ["0.test test 1"]);
}

#[test]
fn code_that_runs_while_a_suite_loads_is_reached_by_all_its_tests() {
    for kills in [&[][..], &[0]] {
        let run = matrix(
            script(&[test(&[0], kills), test(&[], &[])]).with(|_, seen| seen.covers = vec![0]),
        );
        assert_eq!(run.idle.unwrap().len(), 2 - kills.len());
    }
}

#[test]
fn a_mutant_without_a_verdict_excuses_its_tests() {
    let run = matrix(script(&[test(&[0, 1], &[])]).with(|call, seen| {
        if call.mutant == Some(1) && !call.is_plain {
            (seen.passed, seen.reached) = (Some(0), Some(false));
        }
    }));
    assert_eq!(run.idle, Some(vec![]));
}

#[test]
fn a_flaky_test_is_no_further_killer_and_each_suite_has_its_say() {
    let suites = vec![vec![test(&[0], &[0]); 2], vec![test(&[], &[]), test(&[0], &[0])]];
    let run = matrix(Script { suites, ..Script::default() }.with(|call, seen| {
        let is_due = call.suite == "0.test"
            && call.mutant.is_none()
            && (2..12).contains(&call.repeat)
            && call.repeat % 2 == 0;
        seen.failures.extend(is_due.then(|| failure(0, 1, "by chance")));
    }));
    assert_eq!(
        (&run.flaky[..], run.verdict(0).other_killers.len()),
        (&["0.test test 1".into()][..], 1)
    );
    assert_eq!(run.idle, Some(vec![]));
}

#[test]
fn a_pass_counts_only_for_the_test_that_the_baseline_had_in_that_place() {
    let run = matrix(script(&[test(&[0], &[0]), test(&[0], &[])]).with(|call, seen| {
        if call.mutant.is_some() && call.record {
            seen.tests[1].name = "another".into();
        }
    }));
    assert_eq!(run.idle, Some(vec![]));
}

#[test]
fn a_test_that_has_killed_is_not_tried_alone_again() {
    let tests = [test(&[0, 1], &[0])];
    let run =
        matrix(Script { endings: vec![(1, Ending::HitLimit)], endless: vec![1], ..script(&tests) });
    assert!(run.calls_with(Some(1)).iter().all(|call| call.tests.is_none()));
}
