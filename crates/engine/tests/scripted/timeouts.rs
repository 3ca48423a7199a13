//! What it takes to call a mutant endless.

use std::time::Duration;

use incisor_model::Status::{Killed, RuntimeError, Survived, Timeout};
use incisor_model::{Ending, Engine, LoopState};

use crate::runner::{Script, failure, spend};
use crate::stage::{ENGINES, Stage, fast, usual};

#[test]
fn a_mutant_that_only_instrumented_code_cannot_finish_survives() {
    let crash = Ending::Crashed("exit code 0".into());
    for ending in [Ending::HitLimit, Ending::TimeLimit, Ending::MemoryLimit, crash] {
        let run = fast(usual().with(move |call, seen| {
            if call.mutant == Some(1) && !call.is_plain {
                seen.ending = ending.clone();
            }
        }));
        assert_eq!(run.statuses(), [Killed, Survived]);
        assert_eq!(
            (run.calls_with(Some(1)).len(), &run.covered_by[1][..]),
            (2, &["0.test test 1".into()][..])
        );
    }
}

#[test]
fn a_failure_that_the_cost_of_switches_may_have_caused_is_left_to_a_plain_run() {
    for (hits, expected) in [(1_000_200, Killed), (1_000_201, Survived)] {
        let run = fast(usual().with(move |call, seen| {
            seen.hits = 100;
            if call.mutant == Some(1) && !call.is_plain {
                seen.hits = hits;
                seen.failures.push(failure(0, 1, "it took more than 2 s"));
            }
        }));
        assert_eq!(run.statuses(), [Killed, expected]);
    }
}

#[test]
fn a_proof_spares_the_wait_if_the_mutant_ran_and_the_control_passes() {
    let proven = || Script { endings: vec![(1, Ending::HitLimit)], endless: vec![1], ..usual() };
    let run = fast(proven());
    assert_eq!(
        (run.statuses()[1], run.verdict(1).reason.as_deref()),
        (Timeout, Some("no way out"))
    );
    assert!(run.calls.iter().all(|call| !call.is_plain));

    let sampled = Script { endless: vec![], ..proven() };
    let run = fast(sampled.with(|_, seen| seen.loops.push(LoopState::default())));
    assert!(run.statuses()[1] == Timeout && run.calls.iter().all(|call| !call.is_plain));

    let unreached = proven().with(|_, seen| seen.reached = Some(false));
    let spoiled = proven().with(|call, seen| {
        seen.failures.extend(call.history.contains(&Some(1)).then(|| failure(0, 0, "")));
    });
    for run in [unreached, spoiled].map(fast) {
        assert_eq!(
            (run.statuses()[1], run.verdict(1).evidence.engine),
            (Timeout, Engine::Reference)
        );
    }
}

#[test]
fn a_hang_is_seen_twice_with_a_control_and_last_with_no_other_worker_about() {
    for (engine, expected) in ENGINES.into_iter().zip([[Some(0), None], [None, Some(0)]]) {
        let mut stage = Stage::new(1, 1);
        stage.options.trace = true;
        let run = stage.run(engine, Script { endings: vec![(0, Ending::TimeLimit)], ..usual() });
        assert_eq!((run.statuses(), run.calls_with(Some(0)).len()), (vec![Timeout], 2));
        let [before, last] = run.calls.last_chunk().unwrap();
        assert_eq!([before.mutant, last.mutant], expected);
        let trials = Vec::from_iter(run.progress.iter().filter(|line| line.contains(", m0, ")));
        assert!(!trials[0].contains(", alone") && trials[1].contains(", alone"), "{trials:?}");
    }
}

#[test]
fn a_limit_that_the_control_shows_to_be_too_short_is_lengthened() {
    let needed = Duration::from_millis(600);
    for engine in ENGINES {
        let has_begun = std::sync::atomic::AtomicU32::new(0);
        let script = usual().with(move |call, seen| {
            use std::sync::atomic::Ordering::SeqCst;
            let is_slow =
                has_begun.fetch_add((call.is_plain && call.mutant.is_some()).into(), SeqCst) > 0;
            spend(if is_slow && call.mutant.is_none() { 200 } else { 0 });
            if call.mutant.is_some() && call.time_limit < needed {
                seen.ending = Ending::TimeLimit;
            }
        });
        assert_eq!(Stage::new(1, 1).run(engine, script).statuses(), [Killed]);
    }
}

#[test]
fn a_control_that_only_waited_for_a_core_costs_a_hang_no_further_wait() {
    for (waited, hangs) in [(9000, 2), (0, 3)] {
        let has_hung = std::sync::atomic::AtomicBool::new(false);
        let script = Script { endings: vec![(0, Ending::TimeLimit)], ..usual() };
        let script = script.with(move |call, seen| {
            let is_hang = call.is_plain && call.mutant.is_some();
            if has_hung.fetch_or(is_hang, std::sync::atomic::Ordering::SeqCst) && !is_hang {
                spend(9000);
                seen.waited = Duration::from_millis(waited);
            }
        });
        let run = Stage::apart(1).run(Engine::Fast, script);
        assert_eq!((run.statuses(), run.calls_with(Some(0)).len()), (vec![Timeout], hangs));
    }
}

#[test]
fn a_kill_from_outside_decides_nothing_and_is_not_kept() {
    for engine in ENGINES {
        let mut stage = Stage::new(2, 1);
        stage.keeps_journal = true;
        let reaped = |times| {
            usual().with(move |call, seen| {
                if call.mutant == Some(1) && call.repeat < times {
                    seen.ending = Ending::CutShort("signal 9".into());
                }
            })
        };
        let run = stage.run(engine, reaped(usize::MAX));
        assert_eq!(run.statuses(), [Killed, RuntimeError]);
        assert!(run.verdict(1).reason.as_ref().unwrap().contains("outside the run"));
        assert_eq!(run.calls_with(Some(1)).iter().filter(|call| call.is_plain).count(), 3);
        assert_eq!(stage.run(engine, reaped(2)).statuses(), [Killed, Survived]);
    }
}

#[test]
fn a_hang_is_believed_only_if_its_control_took_less_than_half_the_limit() {
    // The limit is 24 ms at first.
    for (control, trials) in [(11, 2), (12, 3)] {
        let script = Script { endings: vec![(0, Ending::TimeLimit)], ..usual() };
        let script =
            script.with(move |call, _| spend(if call.repeat > 11 { control - 1 } else { 0 }));
        let mut stage = Stage::new(1, 1);
        stage.options.timeout = Duration::from_millis(21);
        let run = stage.run(Engine::Fast, script);
        assert_eq!(
            (run.statuses(), run.calls_with(Some(0)).len()),
            (vec![Timeout], trials),
            "{run:#?}"
        );
    }
}
