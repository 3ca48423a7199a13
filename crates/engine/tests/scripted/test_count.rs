//! The fast engine's tests, counted against those of a plain run.

use incisor_model::Engine;
use incisor_model::Status::{Killed, NoCoverage, Survived};
use incisor_protocol::{Outline, Stop};

use crate::runner::{Script, failure};
use crate::stage::{Stage, fast, test, uncounted};

/// Only a second suite kills the second mutant, and `change` says what the fast engine makes of it.
fn with_outline(change: fn(Outline) -> Outline) -> Script {
    let mut script = Script { start: Some(Box::new(move |_, it| Ok(change(it)))), ..uncounted() };
    script.suites.push(vec![test(&[1, 2], &[1])]);
    script
}

fn without_the_second(mut outline: Outline) -> Outline {
    outline.suites.pop();
    outline
}

#[test]
fn a_missing_test_sends_every_mutant_to_the_reference_engine() {
    let mut stage = Stage::new(3, 1);
    stage.keeps_journal = true;
    let run = stage.run(Engine::Fast, with_outline(without_the_second));
    assert_eq!(run.statuses(), [Killed, Killed, Survived]);
    assert!(run.tells("a plain run has 3 tests, and the instrumented one has 2"));
    assert!((0..3).all(|it| run.verdict(it).evidence.engine == Engine::Reference));
    let again = stage.run(Engine::Fast, with_outline(without_the_second));
    assert!(again.statuses() == run.statuses() && !again.has_tried_mutants());
}

#[test]
fn kills_by_a_test_that_a_plain_run_lacks_do_not_stand() {
    let run = fast(uncounted().with(|call, seen| {
        if call.is_plain {
            (seen.passed, seen.failures) = (Some(1), Vec::new());
        }
    }));
    assert_eq!(run.statuses(), [Survived; 2]);
}

#[test]
fn a_runner_that_accounts_for_its_tests_is_compared_only_with_a_run_that_is_made_anyway() {
    let trusted = |it| Outline { is_accounted_for: true, ..without_the_second(it) };
    let run = Stage::new(3, 1).run(Engine::Fast, with_outline(trusted));
    assert!(run.statuses()[2] == NoCoverage && run.calls.iter().all(|call| !call.is_plain));
    assert_eq!(fast(Script { unplaced: vec![0], ..with_outline(trusted) }).statuses(), [Killed; 2]);
    let compiled = |it| Outline { only_compiled: 1, ..without_the_second(it) };
    assert!(fast(with_outline(compiled)).notices.is_empty());
}

#[test]
fn tests_that_a_runner_says_it_leaves_to_plain_runs_are_not_missing() {
    let told = |it| Outline { incomplete: Some("of types".into()), ..without_the_second(it) };
    let run = fast(with_outline(told));
    assert_eq!((run.statuses(), run.verdict(0).evidence.engine), (vec![Killed; 2], Engine::Fast));
}

#[test]
fn the_plain_run_is_made_once_and_only_for_an_unnoticed_mutant() {
    assert!(
        Stage::new(1, 1).run(Engine::Fast, uncounted()).calls.iter().all(|call| !call.is_plain)
    );
    let run = fast(Script { unplaced: vec![0], ..uncounted() });
    assert_eq!(run.calls.last().unwrap().mutant, Some(0));
    let red = uncounted()
        .with(|call, seen| seen.failures.extend(call.is_plain.then(|| failure(0, 0, ""))));
    assert!(matches!(fast(red).stop, Some(Stop::Void(_))));
}

#[test]
fn a_flaky_test_counts_whether_it_passes_or_fails() {
    let run = fast(uncounted().with(|call, seen| {
        if call.is_plain || (call.mutant.is_none() && call.repeat == 1) || call.repeat == 3 {
            (seen.passed, seen.failures) = (Some(1), vec![failure(0, 1, "by chance")]);
        }
    }));
    assert_eq!(
        (&run.flaky[..], run.verdict(1).evidence.engine),
        (&["0.test test 1".into()][..], Engine::Fast)
    );
}

#[test]
fn a_count_that_the_runner_has_made_spares_the_plain_run_if_it_agrees() {
    for (counted_tests, is_spared) in [(Some(3), true), (Some(2), false), (None, false)] {
        let run =
            Stage::new(3, 1).run(Engine::Fast, Script { counted_tests, ..with_outline(|it| it) });
        assert_eq!(run.calls.iter().all(|call| !call.is_plain), is_spared, "{counted_tests:?}");
    }
}
