//! Runs without a mutant: how many there are, and what they find.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use incisor_model::Status::{Killed, RuntimeError, Survived};
use incisor_model::{Ending, Engine, Observation};
use incisor_protocol::Stop;

use crate::runner::{Script, failure, spend};
use crate::stage::{ENGINES, Ended, Stage, fast, test, usual};

fn void(run: &Ended) -> &str {
    match &run.stop {
        Some(Stop::Void(why) | Stop::Broken(why) | Stop::NoTests(why)) => why,
        _ => "",
    }
}

#[test]
fn a_slow_suite_is_spared_repeats() {
    for (engine, pause, controls) in [(Engine::Fast, 210, 2), (Engine::Reference, 510, 1)] {
        let script = Script { suites: vec![vec![test(&[0], &[0])]], ..Script::default() };
        let script = script.with(move |call, _| {
            spend(if call.mutant.is_none() { pause } else { 0 });
        });
        let run = Stage::new(1, 1).run(engine, script);
        assert_eq!(run.baseline().len(), controls);
        assert_eq!(run.calls.last().unwrap().mutant, Some(0));
    }
}

#[test]
fn a_quick_suite_is_repeated_unless_it_reaches_no_mutant() {
    let mut script = usual();
    script.suites.push(vec![test(&[], &[]); 2]);
    let run = fast(script);
    let runs_of = |suite: &str| {
        let controls = run.baseline().iter();
        controls.filter(|call| call.suite == suite && call.record).count()
    };
    assert!((3..=5).contains(&runs_of("0.test")), "{run:#?}");
    assert_eq!(run.calls.iter().filter(|call| call.suite == "1.test").count(), 1);
    assert!(Stage::new(1, 1).run(Engine::Reference, usual()).baseline().len() > 2);
}

#[test]
fn the_cost_of_a_small_trial_is_taken_from_the_quickest_test_that_runs() {
    let script = Script { suites: vec![vec![test(&[0], &[]); 3]], ..Script::default() };
    let run = fast(script.with(|_, seen| {
        for (test, ms) in seen.tests.iter_mut().zip([9.0, 5.0, 0.0]) {
            (test.ms, test.passed) = (ms, ms > 0.0);
        }
    }));
    assert_eq!(run.calls[run.baseline().len() - 1].tests, Some(vec![1]));
}

#[test]
fn a_suite_that_fails_once_is_kept_and_runs_alone() {
    for (engine, name) in ENGINES.into_iter().zip(["0.test", "The suite"]) {
        // The first run records coverage, and the second is a repeat.
        for failing in [0, 1] {
            let mut stage = Stage::new(2, 1);
            stage.options.trace = true;
            let script = usual().with(move |call, seen| {
                if call.mutant.is_none() && call.repeat == failing {
                    *seen = Observation {
                        ending: Ending::Crashed("once".into()),
                        ..Observation::default()
                    };
                }
            });
            let run = stage.run(engine, script);
            assert_eq!(run.statuses(), [Killed, Survived]);
            assert_eq!(run.verdict(0).evidence.engine, engine);
            // On the fast engine, a new process is tried first.
            let is_contested = engine == Engine::Reference || failing == 1;
            assert_eq!(run.tells(&format!("{name} fails beside other workers")), is_contested);
            let mut trials = run.progress.iter().filter(|line| line.contains(", m1, "));
            assert!(trials.all(|line| line.contains(", alone") == is_contested), "{run:#?}");
        }
    }
}

#[test]
fn a_suite_that_passed_only_at_first_is_given_five_more_chances() {
    let script = usual().with(|call, seen| {
        seen.failures.extend((call.repeat > 0).then(|| failure(0, 0, "used up")));
    });
    let run = Stage::new(2, 1).run(Engine::Reference, script);
    assert!(void(&run).contains("the tests fail with no mutant"));
    assert_eq!(run.calls.len(), 2 + 5);
}

#[test]
fn only_the_first_three_broken_suites_are_looked_into() {
    let script = Script { suites: vec![vec![test(&[0], &[])]; 6], ..Script::default() };
    let run = fast(script.with(|call, seen| {
        if !call.is_plain && call.suite != "5.test" {
            seen.ending = Ending::Crashed("instrumented".into());
        }
    }));
    let runs_of = |it| run.calls.iter().filter(|call| call.suite == format!("{it}.test")).count();
    assert_eq!([0, 1, 2, 3, 4].map(runs_of), [3, 3, 3, 1, 1]);
    assert_eq!(run.covered_by[0], ["5.test test 0"]);
}

#[test]
fn a_red_baseline_says_what_went_wrong() {
    for (ending, said, runs) in [
        (
            Ending::BuildFailed("no".into()),
            "the build fails with no mutant in place.\n\n$ scripted\nprinted",
            2,
        ),
        (Ending::MemoryLimit, "with no mutant in place, the tests ran past their memory", 2),
        (Ending::TimeLimit, "past their time limit", 1),
    ] {
        let script = usual().with(move |_, seen| {
            (seen.ending, seen.output) = (ending.clone(), "printed\n".into());
        });
        let run = Stage::new(2, 1).run(Engine::Reference, script);
        assert!(void(&run).contains(said) && run.calls.len() == runs, "{run:#?}");
    }
}

#[test]
fn a_runner_that_fails_for_want_of_test_files_has_no_tests() {
    for (passed, has_none) in [(0, true), (1, false)] {
        let script = usual().with(move |_, seen| {
            (seen.passed, seen.output) = (Some(passed), "No test files found".into());
            seen.failures.push(failure(0, 0, "exit code 1"));
        });
        let run = Stage::new(2, 1).run(Engine::Reference, script);
        assert_eq!(matches!(run.stop, Some(Stop::NoTests(_))), has_none);
    }
}

#[test]
fn tests_that_load_the_owners_files_void_the_run() {
    let run = fast(usual().with(|_, seen| seen.escaped.push("/home/a.js".into())));
    assert!(void(&run).contains("/home/a.js from your working tree"));
}

#[test]
fn a_test_that_turns_flaky_loses_the_kills_that_it_has_made() {
    let has_turned = AtomicBool::new(false);
    let script = Script { suites: vec![vec![test(&[0, 1], &[0])]], ..Script::default() };
    let script = script.with(move |call, seen| {
        let is_due = has_turned.fetch_or(call.mutant == Some(1), SeqCst) || call.mutant == Some(1);
        if is_due && call.mutant.map_or(call.repeat % 2 == 0, |_| call.repeat == 0) {
            seen.failures.push(failure(0, 0, "by chance"));
        }
    });
    let run = Stage::new(2, 1).run(Engine::Reference, script);
    assert_eq!(
        (run.statuses(), &run.flaky),
        (vec![RuntimeError, Survived], &vec!["0.test test 0".into()])
    );
    assert_eq!(run.verdict(0).reason.as_deref(), Some("only flaky tests failed"));
    // Another test could fail after the flaky one.
    assert!(!run.calls_with(Some(0)).last().unwrap().bail);
}

#[test]
fn every_kill_has_a_control_between_its_two_failures() {
    for engine in ENGINES {
        let run = Stage::new(1, 1).run(engine, usual());
        let after = run.calls[run.baseline().len()..].iter().filter(|call| !call.record);
        assert_eq!(Vec::from_iter(after.map(|call| call.mutant)), [Some(0), None, Some(0)]);
    }
}

#[test]
fn any_failure_confirms_a_kill_when_a_whole_suite_stops_at_the_first() {
    let script = usual().with(|call, seen| {
        if call.mutant.is_some() {
            seen.failures = vec![failure(0, call.repeat % 2, &format!("run {}", call.repeat))];
        }
    });
    let run = Stage::new(1, 1).run(Engine::Reference, script);
    assert_eq!(run.killers, [Some("0.test test 1".into())]);
    assert_eq!(run.verdict(0).reason.as_deref(), Some("run 1"));
}

#[test]
fn a_doubtful_result_is_tried_again_with_more_care() {
    for (message, is_contention) in [("EADDRINUSE", true), ("by chance", false)] {
        let mut stage = Stage::new(1, 1);
        stage.options.trace = true;
        let script = Script { suites: vec![vec![test(&[0], &[])]], ..Script::default() };
        let run = stage.run(
            Engine::Fast,
            script.with(move |call, seen| {
                if call.mutant.is_some() && call.repeat == 0 {
                    seen.failures.push(failure(0, 0, message));
                }
            }),
        );
        assert_eq!(run.statuses(), [Survived]);
        let last = run.progress.iter().rfind(|line| line.contains(", m0, ")).unwrap();
        assert_eq!(
            (last.contains(", alone"), last.contains(", fresh")),
            (is_contention, !is_contention)
        );
    }
}

#[test]
fn a_failure_before_any_test_is_held_against_a_control_of_one_test() {
    let script = Script { suites: vec![vec![test(&[0], &[]); 3]], ..Script::default() };
    let script = script.with(|call, seen| {
        if call.mutant.is_some() {
            (seen.passed, seen.failures) = (Some(0), vec![failure(0, 9, "cannot import")]);
        }
    });
    let run = Stage::new(1, 1).run(Engine::Fast, script);
    assert_eq!(run.statuses(), [Killed]);
    let mut controls = run.calls[run.baseline().len()..].iter().filter(|it| it.mutant.is_none());
    assert!(controls.clone().count() > 0, "{run:#?}");
    assert!(controls.all(|call| call.tests.as_ref().is_some_and(|it| it.len() == 1)), "{run:#?}");
}

#[test]
fn a_small_trial_is_timed_twice_if_it_is_quick_or_the_first_started_a_warm_process() {
    for (ms, watches, times) in [(49, false, 2), (50, false, 1), (50, true, 2)] {
        let script = Script { watches, ..usual() }.with(move |_, _| spend(ms - 1));
        let run = Stage::new(1, 1).run(Engine::Fast, script);
        assert_eq!(run.baseline().iter().filter(|call| !call.record).count(), times);
    }
}

#[test]
fn a_control_in_which_the_killer_does_not_run_vouches_for_nothing() {
    let run = Stage::new(1, 1).run(
        Engine::Fast,
        usual().with(|call, seen| {
            if call.mutant.is_none() && call.tests.is_some() && !call.record {
                seen.passed = Some(0);
            }
        }),
    );
    assert_eq!((run.statuses(), &run.calls.last().unwrap().tests), (vec![Killed], &None));
    assert!(run.verdict(0).trace.is_none());
}

#[test]
fn another_tests_failure_confirms_no_kill_in_a_part_of_the_suite() {
    let script = Script { suites: vec![vec![test(&[0], &[]); 2]], ..Script::default() };
    let run = Stage::new(1, 1).run(
        Engine::Fast,
        script.with(|call, seen| {
            let failing = [1, 0].get(call.repeat).filter(|_| call.mutant.is_some());
            seen.failures.extend(failing.map(|&test| failure(0, test, "by chance")));
        }),
    );
    assert_eq!(run.statuses(), [Survived]);
}

#[test]
fn a_failure_that_does_not_repeat_is_looked_into_unless_the_repeat_was_cut_short() {
    for (ending, is_looked_into) in
        [(Ending::Finished, true), (Ending::CutShort("signal 9".into()), false)]
    {
        let script = Script { suites: vec![vec![test(&[0], &[])]], ..Script::default() };
        let run = Stage::new(1, 1).run(
            Engine::Reference,
            script.with(move |call, seen| match (call.mutant, call.repeat) {
                (Some(_), 0) => seen.failures.push(failure(0, 0, "by chance")),
                (Some(_), 1) => seen.ending = ending.clone(),
                _ => {}
            }),
        );
        assert_eq!(
            (run.statuses(), run.story().contains("pause")),
            (vec![Survived], is_looked_into)
        );
    }
}

#[test]
fn a_suite_is_looked_into_three_times_and_a_mutant_tried_eight() {
    let script = Script { suites: vec![vec![test(&[0], &[])]], ..Script::default() };
    let run = Stage::new(1, 1).run(
        Engine::Reference,
        script.with(|call, seen| {
            seen.failures
                .extend((call.mutant.is_some() && call.repeat % 2 == 0).then(|| failure(0, 0, "")));
        }),
    );
    assert_eq!((run.story().matches("pause").count(), run.calls_with(Some(0)).len()), (3, 16));
    let reason = run.verdict(0).reason.as_deref();
    assert_eq!(reason, Some("test 0 failed, but not reliably because of the mutant"));
}

#[test]
fn a_port_that_is_in_use_on_an_idle_machine_is_the_mutants_doing() {
    let run = Stage::new(1, 1).run(
        Engine::Reference,
        usual().with(|_, seen| {
            seen.failures.iter_mut().for_each(|failure| failure.message = "EADDRINUSE".into());
        }),
    );
    assert_eq!((run.statuses(), run.calls_with(Some(0)).len()), (vec![Killed], 3));
}

#[test]
fn a_mutant_that_makes_tests_skip_themselves_survives_after_one_control() {
    let run = Stage::new(2, 1).run(
        Engine::Reference,
        usual().with(|call, seen| {
            if call.mutant == Some(1) {
                seen.passed = Some(1);
            }
        }),
    );
    assert!(
        run.statuses()[1] == Survived
            && run.events.ends_with(&["plain m1".into(), "plain --".into()])
    );
}

#[test]
fn a_failing_hook_after_tests_have_passed_needs_a_control_of_them_all() {
    let script = Script { suites: vec![vec![test(&[0], &[]); 3]], ..Script::default() };
    let run = Stage::new(1, 1).run(
        Engine::Fast,
        script.with(|call, seen| {
            seen.failures.extend(call.mutant.map(|_| failure(0, 9, "after all")));
        }),
    );
    assert_eq!(run.statuses(), [Killed]);
    assert!(run.calls[run.baseline().len()..].iter().all(|call| call.tests.is_none()));
}
