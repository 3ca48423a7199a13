//! Which tests run where, for a runner that watches shared state and has a warm process.

use incisor_model::Status::{Killed, Survived};
use incisor_model::{Engine, Observation, Switch};

use crate::runner::{Call, Script, Test, failure};
use crate::stage::{Ended, Stage};

/// A suite that is long enough for a part of it to be worth running. `special` replaces plain tests.
fn script(special: &[(usize, Test)]) -> Script {
    let mut tests = vec![Test::default(); 12];
    for (at, test) in special {
        tests[*at] = test.clone();
    }
    Script { suites: vec![tests], watches: true, ms_per_test: 15, ..Script::default() }
}

fn covering(covers: &[Switch]) -> Test {
    Test { covers: covers.into(), ..Test::default() }
}

fn changing(digest: Option<&str>) -> Test {
    Test { change: Some(digest.map(String::from)), ..Test::default() }
}

fn run(script: Script) -> Ended {
    Stage::new(1, 1).run(Engine::Fast, script)
}

/// The runs with the mutant, as in "warm [5]".
fn trials(run: &Ended) -> Vec<String> {
    let describe = |call: &Call| {
        let place = if call.is_warm { "warm " } else { "" };
        call.tests.as_ref().map_or("all".into(), |tests| format!("{place}{tests:?}"))
    };
    run.calls.iter().filter(|call| call.mutant.is_some()).map(describe).collect()
}

#[test]
fn a_survivor_is_spared_all_but_its_tests_and_those_that_change_shared_state() {
    let (a, b, c) = (changing(Some("a")), changing(None), changing(Some("c")));
    let run = run(script(&[(1, a), (5, covering(&[0])), (7, b), (9, c)]));
    assert_eq!(run.statuses(), [Survived]);
    assert_eq!(trials(&run), ["warm [5]", "[1, 5, 7]"]);
    assert_eq!(run.verdicts[0].as_ref().unwrap().tests_completed, Some(3));
}

#[test]
fn a_mutant_that_changes_shared_state_meets_the_whole_suite() {
    let run = run(script(&[(5, Test { spoils: vec![0], ..covering(&[0]) })]));
    assert_eq!(run.killers, [Some("0.test test 6".into())]);
    assert_eq!(trials(&run)[..3], ["warm [5]", "[5]", "all"]);
}

#[test]
fn a_change_that_cannot_be_compared_proves_nothing_and_stays_out_of_the_warm_process() {
    let run = run(script(&[(5, Test { covers: vec![0], ..changing(None) })]));
    assert_eq!(run.statuses(), [Survived]);
    assert_eq!(trials(&run), ["[5]", "all"]);
}

#[test]
fn a_runner_that_does_not_watch_gets_no_warm_trial_and_runs_the_whole_suite() {
    let run = run(Script { watches: false, ..script(&[(5, covering(&[0]))]) });
    assert_eq!(trials(&run), ["[5]", "all"]);
}

#[test]
fn a_warm_kill_needs_a_test_that_passes_there_twice_running() {
    let run = run(script(&[(5, Test { kills: vec![0], ..covering(&[0]) })]));
    assert_eq!(run.statuses(), [Killed]);
    assert_eq!(trials(&run), ["warm [5]", "warm [5]"]);
    let is_the_check = |call: &&Call| call.is_warm && call.tests.as_deref() == Some(&[5, 5]);
    assert_eq!(run.calls.iter().filter(is_the_check).count(), 1);
}

#[test]
fn a_test_that_fails_only_in_a_warm_process_kills_nothing_and_is_not_sent_there_again() {
    let fault = |call: &Call, seen: &mut Observation| {
        if call.is_warm && call.tests.as_ref().is_some_and(|tests| tests.contains(&5)) {
            seen.failures.push(failure(0, 5, "it has run before"));
        }
    };
    let script = Script { fault: Some(Box::new(fault)), ..script(&[(5, covering(&[0, 1]))]) };
    let run = Stage::new(2, 1).run(Engine::Fast, script);
    assert_eq!(run.statuses(), [Survived, Survived]);
    assert_eq!(trials(&run), ["[5]", "[5]"]);
    assert_eq!(run.calls.iter().filter(|call| call.is_warm).count(), 1);
}

#[test]
fn a_worker_goes_by_the_state_that_another_saw_until_its_own_differs() {
    for (differs, baselines) in [(false, 1), (true, 2)] {
        let tests = [(5, Test { covers: vec![0, 1, 2, 3], ..changing(Some("a")) })];
        let script = script(&tests).with(move |call, seen| {
            if let Some(watch) = seen.watch.as_mut().filter(|_| differs) {
                watch.changes = vec![(5, Some(format!("{:?}", call.copy)))];
            }
            // So that each worker gets a mutant.
            std::thread::sleep(std::time::Duration::from_millis(20) * call.mutant.is_some().into());
        });
        let run = Stage::new(4, 2).run(Engine::Fast, script);
        assert_eq!(trials(&run), ["[5]"; 4]);
        let is_baseline = |call: &&Call| call.record && call.tests.is_none();
        assert_eq!(run.calls.iter().filter(is_baseline).count(), baselines);
    }
}

#[test]
fn a_likely_killer_that_the_warm_process_cannot_take_runs_before_the_witnesses() {
    let killer = Test { covers: vec![0], kills: vec![0], ..changing(Some("b")) };
    let run = run(script(&[(1, changing(Some("a"))), (5, killer)]));
    assert_eq!(run.statuses(), [Killed]);
    assert_eq!(trials(&run), ["[5]", "[5]"]);
}

#[test]
fn the_witnesses_still_run_if_the_likely_killer_passes() {
    let likely = Test { covers: vec![0], ..changing(Some("b")) };
    assert_eq!(trials(&run(script(&[(1, changing(Some("a"))), (5, likely)]))), ["[5]", "[1, 5]"]);
}

#[test]
fn a_test_that_has_twice_left_traces_in_the_warm_process_is_not_sent_there_again() {
    let script = script(&[(5, covering(&[0, 1, 2]))]).with(|call, seen| {
        seen.warm.iter_mut().for_each(|warm| warm.left_traces = call.mutant.is_some());
    });
    let run = Stage::new(3, 1).run(Engine::Fast, script);
    assert_eq!(trials(&run), ["warm [5]", "[5]", "warm [5]", "[5]", "[5]"]);
}

#[test]
fn a_warm_failure_is_not_believed_of_a_test_that_fails_or_leaves_traces_when_run_twice() {
    let faults: [fn(&mut Observation); 2] = [
        |seen| seen.failures.push(failure(0, 5, "it has run before")),
        |seen| seen.warm.iter_mut().for_each(|warm| warm.left_traces = true),
    ];
    for fault in faults {
        let killer = Test { kills: vec![0], ..covering(&[0]) };
        let run = run(script(&[(5, killer)]).with(move |call, seen| {
            if call.tests == Some(vec![5, 5]) {
                fault(seen);
            }
        }));
        assert_eq!(
            (run.statuses(), trials(&run).join(", ")),
            (vec![Killed], "warm [5], [5], [5]".into())
        );
    }
}

#[test]
fn code_that_builds_the_shared_state_is_not_tried_in_the_warm_process() {
    let run = run(script(&[(5, covering(&[0]))]).with(|_, seen| {
        seen.watch.iter_mut().for_each(|watch| watch.early = vec![0]);
    }));
    assert_eq!(trials(&run), ["[5]"]);
}

#[test]
fn a_runner_with_no_warm_process_is_asked_for_none_and_its_survivor_is_still_spared_the_suite() {
    let run = run(script(&[(5, covering(&[0]))]).with(|_, seen| {
        seen.watch.iter_mut().for_each(|watch| watch.cold = true);
    }));
    assert_eq!(trials(&run), ["[5]"]);
    assert!(!run.calls.iter().any(|call| call.is_warm));
}

#[test]
fn a_suite_that_needs_a_new_process_each_time_has_no_warm_trial_and_no_witnesses() {
    let run = run(script(&[(5, covering(&[0]))]).with(|call, seen| {
        seen.failures.extend((!call.history.is_empty()).then(|| failure(0, 5, "used")));
    }));
    assert_eq!(trials(&run), ["[5]", "all"]);
}

#[test]
fn the_usual_state_is_taken_only_from_a_run_that_passed() {
    let run = run(script(&[(5, covering(&[0]))]).with(|call, seen| {
        if call.mutant.is_none() && call.repeat == 0 {
            seen.failures.push(failure(0, 0, "once"));
            seen.watch.iter_mut().for_each(|watch| watch.changes = vec![(5, None)]);
        }
    }));
    assert_eq!(trials(&run), ["warm [5]", "[5]"]);
}
