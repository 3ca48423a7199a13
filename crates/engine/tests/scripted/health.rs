//! Finding out why tests fail without a mutant, and what that costs.

use std::ops::Range;
use std::time::Duration;

use incisor_model::Status::{Killed, Survived};
use incisor_model::{Ending, Engine, Failure};
use incisor_protocol::Stop;

use crate::runner::{Script, failure, spend};
use crate::stage::{Ended, Stage, test, usual};

/// The second test fails in the runs without a mutant that have these numbers.
fn failing(engine: Engine, times: &[Range<usize>]) -> Ended {
    let times = times.to_vec();
    let script = usual().with(move |call, seen| {
        if call.mutant.is_none() && times.iter().any(|it| it.contains(&call.repeat)) {
            seen.failures.push(failure(0, 1, "refused"));
        }
    });
    Stage::new(2, 1).run(engine, script)
}

#[test]
fn the_pauses_between_chances_grow_and_add_up_to_the_slack() {
    for engine in [Engine::Fast, Engine::Reference] {
        let run = failing(engine, &[1..4, 4..99]);
        let pauses = run.events.iter().filter_map(|event| event.strip_prefix("pause ")).take(5);
        assert_eq!(Vec::from_iter(pauses), ["0ns", "2ms", "4ms", "6ms", "8ms"]);
        assert!(matches!(run.stop, Some(Stop::Void(_))) && !run.has_tried_mutants());
    }
}

#[test]
fn failures_in_a_row_that_end_for_good_are_an_outage_and_others_are_flakiness() {
    // The diagnosis begins with the third run. An outage is believed once.
    for (times, is_outage, is_flaky) in [
        ([1..3, 0..0], false, true),
        ([1..4, 0..0], true, false),
        ([1..4, 9..10], false, true),
        ([1..4, 26..33], true, true),
    ] {
        let run = failing(Engine::Reference, &times);
        assert_eq!(
            (run.tells("as in an outage"), !run.flaky.is_empty()),
            (is_outage, is_flaky),
            "{times:?}"
        );
        assert!(run.statuses() == [Killed, Survived] && !run.tells("runs alone"));
    }
}

#[test]
fn a_diagnosis_takes_four_seconds_but_from_four_to_twenty_runs() {
    for (ms, runs) in [(1, 20), (400, 10), (2000, 4)] {
        let script = usual().with(move |call, seen| {
            spend(ms - 1);
            seen.failures
                .extend((call.repeat == 0 && call.mutant.is_none()).then(|| failure(0, 1, "")));
        });
        // Before them come the failure and a first pass, and after them a run to time the suite.
        assert_eq!(Stage::new(1, 1).run(Engine::Reference, script).baseline().len(), 3 + runs);
    }
}

#[test]
fn a_suite_is_cold_only_if_it_fails_in_every_warm_process_and_is_then_tried_twice_more() {
    for (passing, is_cold) in [(usize::MAX, true), (9, false)] {
        let mut stage = Stage::new(1, 1);
        stage.options.trace = true;
        let script = Script { suites: vec![vec![test(&[0], &[])]], ..Script::default() };
        let run = stage.run(
            Engine::Fast,
            script.with(move |call, seen| {
                if !call.history.is_empty() && call.repeat != passing && call.mutant.is_none() {
                    seen.failures.push(failure(0, 0, "already registered"));
                }
            }),
        );
        assert_eq!(
            (run.tells("0.test fails in a warm worker"), run.flaky.is_empty()),
            (is_cold, is_cold)
        );
        let mut later = run.progress.iter().skip_while(|line| !line.starts_with("0.test")).skip(1);
        let careful = later.by_ref().take_while(|line| line.contains("fresh, alone")).count();
        assert_eq!(
            (careful, run.calls_with(Some(0))[0].fresh),
            (if is_cold { 2 } else { 0 }, is_cold)
        );
        assert!(!run.tells("runs alone"));
    }
}

#[test]
fn a_suite_with_no_clean_run_in_six_gets_plain_runs() {
    for (clean, engine) in [(6, Engine::Fast), (7, Engine::Reference)] {
        let recorded = std::sync::atomic::AtomicUsize::new(0);
        let script = usual().with(move |call, seen| {
            let is_early = || recorded.fetch_add(1, std::sync::atomic::Ordering::SeqCst) < clean;
            if !call.is_plain && if call.record { is_early() } else { call.repeat == 3 } {
                seen.failures.push(failure(0, 1, "by chance"));
            }
        });
        let run = Stage::new(1, 1).run(Engine::Fast, script);
        assert_eq!((run.statuses(), run.verdict(0).evidence.engine), (vec![Killed], engine));
    }
}

#[test]
fn a_run_that_failed_says_nothing_of_the_time_or_the_steps_that_a_pass_takes() {
    for (engine, failing) in
        [(Engine::Fast, 0), (Engine::Fast, 1), (Engine::Reference, 0), (Engine::Reference, 1)]
    {
        let script = Script { suites: vec![vec![test(&[0, 1, 2], &[])]], ..Script::default() };
        let run = Stage::new(3, 1).run(
            engine,
            script.with(move |call, seen| {
                if call.mutant.is_none() && call.repeat == failing {
                    spend(5_000);
                    (seen.hits, seen.ending) = (50_000, Ending::Crashed("once".into()));
                }
            }),
        );
        let trial = run.calls_with(Some(0))[0];
        assert_eq!(
            (trial.time_limit.as_millis(), trial.hit_limit.unwrap_or(10_000)),
            (23, 10_000),
            "{engine:?}, {failing}"
        );
    }
}

#[test]
fn a_first_failure_that_came_at_once_does_not_shorten_the_diagnosis() {
    let script = usual().with(|call, seen| {
        let is_first = call.mutant.is_none() && call.repeat == 0;
        seen.failures.extend(is_first.then(|| failure(0, 1, "")));
    });
    let run = Stage::new(1, 1).run(Engine::Reference, script);
    assert!(run.baseline().iter().all(|call| call.time_limit == Duration::from_secs(600)));
}

#[test]
fn a_flaky_command_is_named_though_it_has_no_file() {
    let script = usual().with(|call, seen| {
        let failure = Failure { name: "make test".into(), ..Failure::default() };
        seen.failures.extend((call.mutant.is_none() && call.repeat % 2 == 1).then_some(failure));
    });
    let notices = Stage::new(1, 1).run(Engine::Reference, script).notices;
    assert!(notices[0].starts_with("\"make test\" both passes and fails"), "{notices:?}");
}

#[test]
fn tests_that_crash_from_midway_on_are_quoted_without_secrets() {
    let stage = Stage::new(1, 1);
    stage.write(".env", "PASSWORD=hunter2");
    let script = usual().with(|call, seen| {
        if call.mutant.is_none() && call.repeat > 4 {
            (seen.ending, seen.output) =
                (Ending::Crashed("signal 11".into()), "no user hunter2\n".into());
        }
    });
    let stop = stage.run(Engine::Reference, script).stop;
    assert!(
        matches!(&stop, Some(Stop::Broken(why)) if why.ends_with("place.\n\nno user [$PASSWORD]")),
        "{stop:?}"
    );
}

#[test]
fn a_lone_worker_has_fought_with_no_one_so_its_earlier_verdicts_stand() {
    let script = Script { suites: vec![vec![test(&[0, 1], &[1])]], ..Script::default() };
    let run = Stage::new(2, 1).run(
        Engine::Reference,
        script.with(|call, seen| {
            seen.failures
                .extend((call.mutant.is_none() && call.repeat == 5).then(|| failure(0, 0, "once")));
        }),
    );
    assert!(run.tells("runs alone"));
    assert_eq!(run.heard, ["m0 Survived", "m1 Killed"]);
}

#[test]
fn a_suite_that_hangs_on_one_worker_and_passes_on_another_gets_more_chances() {
    let runs = std::sync::atomic::AtomicUsize::new(0);
    let script = usual().with(move |_, seen| {
        if (1..4).contains(&runs.fetch_add(1, std::sync::atomic::Ordering::SeqCst)) {
            seen.ending = Ending::TimeLimit;
        }
    });
    assert_eq!(Stage::new(2, 2).run(Engine::Reference, script).statuses(), [Killed, Survived]);
}
