//! On which tests a failure is repeated before it is believed.

use incisor_model::Status::{Killed, RuntimeError, Survived};
use incisor_model::{Ending, Engine, Observation};

use crate::runner::{Call, Script, Test, failure, spend};
use crate::stage::{Ended, Stage, test};

/// Of twenty tests, the one at this position reaches the mutant.
fn long(at: usize, kills: &[u32]) -> Script {
    let mut tests = vec![Test::default(); 20];
    tests[at] = test(&[0], kills);
    Script { suites: vec![tests], ms_per_test: 8, ..Script::default() }
}

/// Two quick tests that reach the mutant.
fn short(killer: usize) -> Script {
    let mut tests = vec![test(&[0], &[]); 2];
    tests[killer].kills = vec![0];
    Script { suites: vec![tests], ..Script::default() }
}

fn fail_once(call: &Call, seen: &mut Observation) {
    let is_due = call.mutant.is_some() && call.repeat == 0;
    seen.failures.extend(is_due.then(|| failure(0, 0, "by chance")));
}

fn run(keeps_journal: bool, script: Script) -> Ended {
    let mut stage = Stage::new(1, 1);
    stage.keeps_journal = keeps_journal;
    stage.run(Engine::Fast, script)
}

/// From the mutant's first trial on, as in `m all, - [0], m [0]`.
fn trials(run: &Ended) -> String {
    let describe = |call: &Call| {
        let tests = call.tests.as_ref().map_or("all".into(), |tests| format!("{tests:?}"));
        format!("{} {tests}", call.mutant.map_or("-", |_| "m"))
    };
    Vec::from_iter(run.calls[run.baseline().len()..].iter().map(describe)).join(", ")
}

#[test]
fn a_kill_that_is_to_be_kept_is_shown_on_its_test_alone_even_if_that_saves_no_time() {
    assert_eq!(trials(&run(false, short(1))), "m all, - [0, 1], m [0, 1]");
    assert_eq!(trials(&run(true, short(1))), "m all, - [1], - [1], m [1]");
    assert_eq!(trials(&run(true, short(0))), "m all, - [0], m [0]");
}

#[test]
fn a_test_is_not_run_alone_if_it_then_takes_another_path_or_anything_fails() {
    let faults: [fn(&mut Observation); 3] = [
        |seen| seen.tests[1].covers.clear(),
        |seen| seen.tests[1].passed = false,
        |seen| seen.failures.push(failure(0, 9, "after all")),
    ];
    for fault in faults {
        let script = short(1).with(move |call, seen| {
            if call.record && call.tests == Some(vec![1]) {
                fault(seen);
            }
        });
        assert_eq!(trials(&run(true, script)), "m all, - [1], - [0, 1], m [0, 1]");
    }
}

#[test]
fn a_failure_that_does_not_repeat_out_of_its_order_is_no_sign_of_flakiness() {
    let only_in_order =
        short(1).with(|call, seen| seen.failures.retain(|_| call.tests != Some(vec![1])));
    assert_eq!(trials(&run(true, only_in_order)), "m all, - [1], - [1], m [1], - [0, 1], m [0, 1]");
    let once = long(0, &[]).with(fail_once);
    assert_eq!(trials(&run(false, once)), "m [0], - [0], - [0], m [0], m all");
}

#[test]
fn a_failure_before_any_test_counts_only_from_a_whole_run_and_rests_on_no_test() {
    let script = |again: usize| {
        long(0, &[]).with(move |call, seen| {
            if call.mutant.is_some() && call.repeat != again {
                (seen.passed, seen.failures) = (Some(0), vec![failure(0, 99, "cannot import")]);
            }
        })
    };
    let steady = run(false, script(9));
    assert!(
        trials(&steady).starts_with("m [0], m all, - [0]") && trials(&steady).ends_with("m [0]")
    );
    assert!(steady.statuses() == [Killed] && steady.verdict(0).trace.is_none());
    let only_in_all = run(false, script(2));
    assert!(only_in_all.statuses() == [Killed] && !only_in_all.story().contains("pause"));
}

#[test]
fn a_further_failure_in_the_second_run_does_not_spoil_the_kill() {
    let script = short(1).with(|call, seen| {
        if call.mutant.is_some() && call.tests.is_some() {
            seen.failures.insert(0, failure(0, 0, "this too"));
        }
    });
    let run = run(false, script);
    assert_eq!(trials(&run), "m all, - [0, 1], m [0, 1]");
    assert_eq!(
        (run.killers[0].as_deref(), run.verdict(0).reason.as_deref()),
        (Some("0.test test 1"), Some("expected otherwise"))
    );
}

#[test]
fn a_small_trial_is_worth_making_if_the_quicker_of_its_two_timings_says_so() {
    let script = long(5, &[]).with(|call, _| spend(if call.repeat == 6 { 1000 } else { 0 }));
    assert_eq!(trials(&run(false, script)), "m [5], m all");
}

#[test]
fn a_fault_that_each_control_shares_decides_nothing() {
    for (ending, reason) in [
        (Ending::BuildFailed("no".into()), "the build fails without the mutant too: no"),
        (Ending::Crashed("it died".into()), "it died, but not reliably because of the mutant"),
    ] {
        let follows_one = std::sync::atomic::AtomicBool::new(false);
        let script = short(0).with(move |call, seen| {
            let is_mutated = call.mutant.is_some();
            if follows_one.swap(is_mutated, std::sync::atomic::Ordering::SeqCst) || is_mutated {
                seen.ending = ending.clone();
            }
        });
        let run = Stage::new(1, 1).run(Engine::Reference, script);
        assert_eq!(
            (run.statuses(), run.verdict(0).reason.as_deref()),
            (vec![RuntimeError], Some(reason))
        );
        assert_eq!(run.story().matches("pause").count(), 3);
    }
}

#[test]
fn one_hang_after_a_doubtful_failure_is_no_timeout() {
    let script = long(0, &[]).with(|call, seen| {
        fail_once(call, seen);
        if call.mutant.is_some() && call.repeat == 2 {
            seen.ending = Ending::TimeLimit;
        }
    });
    assert_eq!(Stage::new(1, 1).run(Engine::Reference, script).statuses(), [Survived]);
}
