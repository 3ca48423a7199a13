//! Services that go down in the middle of a run, and workers that turn out to fight.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::thread::sleep;
use std::time::Duration;

use incisor_model::Status::{Killed, NoCoverage, Survived};
use incisor_model::{Ending, Engine, Observation};
use incisor_protocol::Stop;

use crate::runner::{Script, failure, wait_until};
use crate::stage::{ENGINES, Stage, test};

/// One test kills the last of three mutants. From the first mutant on, so many runs meet `effect`.
fn outage(runs: usize, effect: fn(&mut Observation)) -> Script {
    let (has_begun, met) = (AtomicBool::new(false), AtomicUsize::new(0));
    let script = Script { suites: vec![vec![test(&[0, 1, 2], &[2])]], ..Script::default() };
    script.with(move |call, seen| {
        let is_due = has_begun.fetch_or(call.mutant.is_some(), SeqCst) || call.mutant.is_some();
        if is_due && met.fetch_add(1, SeqCst) < runs {
            effect(seen);
        }
    })
}

fn refuse(seen: &mut Observation) {
    (seen.passed, seen.failures) = (Some(0), vec![failure(0, 0, "the store is down")]);
}

#[test]
fn an_outage_of_any_length_detects_nothing() {
    let effects: [fn(&mut Observation); 3] = [
        refuse,
        |seen| seen.ending = Ending::TimeLimit,
        |seen| seen.ending = Ending::BuildFailed("no registry".into()),
    ];
    for (engine, runs) in
        ENGINES.into_iter().flat_map(|it| [1, 2, 3, 4, 6, 9].map(move |runs| (it, runs)))
    {
        for (kind, effect) in effects.into_iter().enumerate() {
            let run = Stage::new(3, 1).run(engine, outage(runs, effect));
            let is_decided =
                |it: &incisor_model::Status| it.is_detected() || it.name() == "CompileError";
            assert!(!run.statuses()[..2].iter().any(is_decided), "{engine:?}, {runs}, {kind}");
        }
    }
}

#[test]
fn a_test_that_recovers_from_an_outage_still_kills() {
    let run = Stage::new(3, 1).run(Engine::Reference, outage(9, refuse));
    assert_eq!(run.statuses(), [Survived, Survived, Killed], "{run:#?}");
    assert!(run.tells("as in an outage") && run.flaky.is_empty());
}

#[test]
fn tests_that_stay_broken_void_the_run() {
    for engine in ENGINES {
        let run = Stage::new(3, 1).run(engine, outage(usize::MAX, refuse));
        match (engine, &run.stop) {
            (Engine::Fast, Some(Stop::Void(why))) => assert!(why.contains("fail with no mutant")),
            (Engine::Reference, Some(Stop::Broken(why))) => assert!(why.ends_with("store is down")),
            _ => panic!("{run:#?}"),
        }
        assert!(run.calls_with(Some(1)).is_empty());
    }
}

#[test]
fn a_copy_that_a_mutant_has_broken_for_good_gives_way_to_a_new_one() {
    let has_begun = AtomicBool::new(false);
    let script = Script { suites: vec![vec![test(&[0, 1], &[1])]], ..Script::default() };
    let script = script.with(move |call, seen| {
        has_begun.fetch_or(call.mutant.is_some(), SeqCst);
        if has_begun.load(SeqCst) && !call.is_plain {
            refuse(seen);
        }
    });
    assert_eq!(Stage::new(2, 1).run(Engine::Fast, script).statuses(), [Survived, Killed]);
}

#[test]
fn tests_that_skip_themselves_during_an_outage_let_no_mutant_survive() {
    for engine in ENGINES {
        let mut script = outage(2, |seen| (seen.passed, seen.failures) = (Some(1), Vec::new()));
        script.suites[0].push(test(&[0], &[0]));
        assert_eq!(Stage::new(1, 1).run(engine, script).statuses(), [Killed]);
    }
}

#[test]
fn verdicts_from_before_a_fight_was_found_are_judged_again() {
    for engine in ENGINES {
        let (is_found, wrong) = (AtomicBool::new(false), AtomicUsize::new(0));
        let suites = vec![vec![test(&[0, 1, 2], &[])], vec![test(&[3], &[3])]];
        // The first mutant's two runs fail as if by a neighbour. Later, the third and its control do.
        let script = Script { suites, ..Script::default() }.with(move |call, seen| {
            thread_local!(static IS_FIGHTING: Cell<bool> = const { Cell::new(false) });
            if call.mutant == Some(2) && !is_found.swap(true, SeqCst) {
                wait_until(|| wrong.load(SeqCst) >= 2);
                IS_FIGHTING.set(true);
            }
            let is_whole_control = call.mutant.is_none() && call.tests.is_none();
            let is_in_a_fight = IS_FIGHTING.replace(IS_FIGHTING.get() && !is_whole_control);
            if is_in_a_fight || (call.mutant == Some(0) && wrong.fetch_add(1, SeqCst) < 2) {
                seen.failures.push(failure(0, 0, "the row is gone"));
            }
        });
        let mut stage = Stage::new(5, 2);
        stage.keeps_journal = true;
        let run = stage.run(engine, script);
        let unreached = if engine == Engine::Fast { NoCoverage } else { Survived };
        assert_eq!(run.statuses(), [Survived, Survived, Survived, Killed, unreached], "{run:#?}");
        assert!(run.tells("runs alone"));
        if engine == Engine::Fast {
            assert_eq!(run.calls_with(Some(3)).len(), 2, "another suite's kill stands");
        }
    }
}

#[test]
fn a_control_between_two_hangs_of_a_neighbour_vouches_for_nothing() {
    let (has_begun, has_hung) = (AtomicBool::new(false), AtomicBool::new(false));
    let pauses = AtomicUsize::new(0);
    let script = Script { suites: vec![vec![test(&[0, 1], &[])]], ..Script::default() };
    let script = script.with(move |call, seen| match (call.mutant, call.repeat) {
        (Some(0), 0 | 1) => {
            has_begun.store(true, SeqCst);
            wait_until(|| has_hung.load(SeqCst));
            seen.failures.push(failure(0, 0, "the row is held"));
        }
        (Some(1), 0) => {
            wait_until(|| has_begun.load(SeqCst));
            seen.ending = Ending::TimeLimit;
            has_hung.store(true, SeqCst);
        }
        // By now the neighbour's hang has been counted.
        (None, _) if has_hung.load(SeqCst) && pauses.fetch_add(1, SeqCst) < 3 => {
            sleep(Duration::from_millis(100))
        }
        _ => {}
    });
    assert_eq!(Stage::new(2, 2).run(Engine::Reference, script).statuses(), [Survived; 2]);
}
