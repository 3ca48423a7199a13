//! Flaky, contended, crashed, slow and stuck runs, on both engines.

use incisor_model::Status::{CompileError, Killed, Pending, RuntimeError, Survived, Timeout};
use incisor_model::{Ending, Engine, Observation};
use incisor_protocol::Stop;

use crate::runner::{Call, Script, failure};
use crate::stage::{ENGINES, Ended, Stage, usual};

fn with_fault(
    engine: Engine,
    fault: impl Fn(&Call, &mut Observation) + Send + Sync + 'static,
) -> Ended {
    Stage::new(2, 1).run(engine, Script { fault: Some(Box::new(fault)), ..usual() })
}

fn fail_the_second_test(seen: &mut Observation, message: &str) {
    seen.failures.push(failure(0, 1, message));
}

#[test]
fn a_kill_names_its_test_and_has_been_seen_twice() {
    for engine in ENGINES {
        let run = Stage::new(2, 1).run(engine, usual());
        assert_eq!(run.statuses(), [Killed, Survived]);
        assert_eq!(run.killers, [Some("0.test test 0".into()), None]);
        assert_eq!(run.verdicts[0].as_ref().unwrap().reason.as_deref(), Some("expected otherwise"));
        assert!(run.calls.iter().filter(|call| call.mutant == Some(0)).count() >= 2);
        let mut trials = run.calls.iter().filter(|call| call.mutant.is_some());
        assert!(trials.all(|call| call.is_plain == (engine == Engine::Reference)));
    }
}

#[test]
fn a_failure_that_does_not_repeat_is_no_kill() {
    for engine in ENGINES {
        let run = with_fault(engine, |call, seen| {
            if call.mutant == Some(1) && call.repeat == 0 {
                fail_the_second_test(seen, "by chance");
            }
        });
        assert_eq!(run.statuses(), [Killed, Survived], "{run:#?}");
    }
}

#[test]
fn a_flaky_test_is_named_and_kills_nothing() {
    for engine in ENGINES {
        let run = with_fault(engine, |call, seen| {
            if call.mutant.map_or(call.repeat % 2 == 1, |_| call.repeat < 2) {
                fail_the_second_test(seen, "by chance");
            }
        });
        assert_eq!(run.statuses(), [Killed, Survived], "{run:#?}");
        assert_eq!(run.flaky, ["0.test test 1"]);
        assert!(run.tells("both passes and fails"));
    }
}

#[test]
fn a_mutant_on_which_only_a_flaky_test_ever_fails_is_inconclusive() {
    for engine in ENGINES {
        let run = with_fault(engine, |call, seen| {
            if call.mutant.map_or(call.repeat % 2 == 1, |mutant| mutant == 1) {
                fail_the_second_test(seen, "by chance");
            }
        });
        assert_eq!(run.statuses(), [Killed, RuntimeError], "{run:#?}");
    }
}

#[test]
fn a_suite_that_fails_beside_another_worker_runs_alone() {
    // On the fast engine, one worker makes the first run.
    for (engine, meeting) in ENGINES.into_iter().zip([Some(1), Some(0)]) {
        let fault = |call: &Call, seen: &mut Observation| {
            if call.has_company {
                fail_the_second_test(seen, "the row is gone");
            }
        };
        let script = Script { fault: Some(Box::new(fault)), meeting, ..usual() };
        let run = Stage::new(2, 2).run(engine, script);
        assert_eq!(run.statuses(), [Killed, Survived], "{run:#?}");
        assert!(run.tells("so it runs alone"));
    }
}

#[test]
fn a_port_in_use_is_tried_again_alone() {
    for engine in ENGINES {
        let run = with_fault(engine, |call, seen| {
            if call.mutant == Some(1) && call.repeat == 0 {
                fail_the_second_test(seen, "listen EADDRINUSE");
            }
        });
        assert_eq!(run.statuses(), [Killed, Survived], "{run:#?}");
        assert!(run.flaky.is_empty());
    }
}

#[test]
fn a_process_that_a_mutant_left_dirty_kills_no_other() {
    let run = with_fault(Engine::Fast, |call, seen| {
        if call.history.contains(&Some(0)) && call.mutant != Some(0) {
            fail_the_second_test(seen, "the cache is wrong");
        }
    });
    assert_eq!(run.statuses(), [Killed, Survived], "{run:#?}");
}

#[test]
fn a_suite_that_fails_in_a_warm_process_gets_a_new_one_each_time() {
    let run = with_fault(Engine::Fast, |call, seen| {
        if !call.history.is_empty() {
            fail_the_second_test(seen, "already registered");
        }
    });
    assert_eq!(run.statuses(), [Killed, Survived], "{run:#?}");
    assert!(run.tells("a new one each time") && run.flaky.is_empty());
}

#[test]
fn a_crash_or_a_stall_counts_only_if_it_comes_again() {
    let endings = [
        Ending::Crashed("signal 11".into()),
        Ending::TimeLimit,
        Ending::MemoryLimit,
        Ending::OutputLimit,
    ];
    for (engine, ending) in ENGINES.into_iter().flat_map(|it| endings.clone().map(|end| (it, end)))
    {
        for (times, expected) in [(1, Survived), (usize::MAX, Timeout)] {
            let ending = ending.clone();
            let run = with_fault(engine, move |call, seen| {
                if call.mutant == Some(1) && call.repeat < times {
                    seen.ending = ending.clone();
                }
            });
            assert_eq!(run.statuses(), [Killed, expected], "{run:#?}");
        }
    }
}

#[test]
fn a_stall_that_outlasts_the_mutant_is_not_its_doing() {
    for engine in ENGINES {
        let has_begun = std::sync::atomic::AtomicBool::new(false);
        let run = with_fault(engine, move |call, seen| {
            let now = call.mutant == Some(1);
            if has_begun.fetch_or(now, std::sync::atomic::Ordering::SeqCst) || now {
                seen.ending = Ending::TimeLimit;
            }
        });
        assert!([RuntimeError, Pending].contains(&run.statuses()[1]), "{run:#?}");
    }
}

#[test]
fn a_failed_build_is_a_compile_error_if_it_names_the_file_or_fails_again_after_a_control() {
    for (said, times, expected, builds) in [
        ("cc terminated with signal 9", 2, Survived, 3),
        ("source.txt: mismatched types", 1, CompileError, 1),
        ("the registry is down", 1, Survived, 2),
        ("a macro panicked", 9, CompileError, 2),
    ] {
        let run = with_fault(Engine::Reference, move |call, seen| {
            if call.mutant == Some(1) && call.repeat < times {
                (seen.ending, seen.output) = (Ending::BuildFailed(said.into()), said.into());
            }
        });
        assert_eq!(
            (run.statuses()[1], run.calls_with(Some(1)).len()),
            (expected, builds),
            "{said}"
        );
    }
}

#[test]
fn red_or_missing_tests_judge_nothing() {
    for engine in ENGINES {
        let red = with_fault(engine, |_, seen| fail_the_second_test(seen, "red"));
        assert!(matches!(&red.stop, Some(Stop::Void(why)) if why.contains("fail with no mutant")));
        let empty =
            Stage::new(2, 1).run(engine, Script { suites: vec![vec![]], ..Script::default() });
        assert!(matches!(empty.stop, Some(Stop::NoTests(_))));
        assert_eq!([red.statuses(), empty.statuses()], [[Pending; 2]; 2]);
    }
}

#[test]
fn tests_that_fail_only_when_instrumented_still_get_to_kill() {
    let run = with_fault(Engine::Fast, |call, seen| {
        if !call.is_plain {
            fail_the_second_test(seen, "the source differs");
        }
    });
    assert_eq!(run.statuses(), [Killed, Survived]);
    assert!(run.tells("Using the reference engine"));
}

#[test]
fn a_full_matrix_lists_every_killer() {
    let mut stage = Stage::new(2, 1);
    stage.options.matrix = true;
    let mut script = usual();
    script.suites[0][1].kills = vec![0];
    let run = stage.run(Engine::Fast, script);
    assert_eq!(run.verdicts[0].as_ref().unwrap().other_killers.len(), 1);
}
