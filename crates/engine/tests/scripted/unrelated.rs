//! Test files that seem unable to reach the mutants.

use incisor_model::Status::{Killed, NoCoverage, Pending, Survived};
use incisor_model::{Ending, Engine};
use incisor_protocol::Stop;

use crate::runner::{Script, Test, failure};
use crate::stage::{ENGINES, Ended, Stage, test};

/// The second of two suites seems unrelated.
fn stage(mutants: u32) -> Stage {
    let mut stage = Stage::new(mutants, 1);
    stage.write("0.test", "");
    stage.write("1.test", "");
    stage.unrelated = vec!["1.test".into()];
    stage
}

fn script(second: Test) -> Script {
    let suites = vec![vec![test(&[0, 1], &[0])], vec![second]];
    Script { suites, has_files: true, ..Script::default() }
}

/// That suite fails for as long as it is there.
fn with_red(script: Script, suite: usize) -> Script {
    script.with(move |call, seen| {
        let file = format!("{suite}.test");
        let is_chosen = call.files.is_empty() || call.files[0].ends_with(&file);
        if call.suite == file || (call.is_plain && is_chosen && call.copy.join(&file).exists()) {
            seen.failures.push(failure(suite, 0, "start the database first"));
        }
    })
}

fn is_refused(run: &Ended) -> bool {
    matches!(run.stop, Some(Stop::Void(_))) && !run.tells("Leaving out")
}

#[test]
fn they_do_not_run_if_the_others_kill_every_mutant() {
    let run = stage(1).run(Engine::Fast, script(Test::default()));
    assert_eq!(run.statuses(), [Killed]);
    assert!(run.calls.iter().all(|call| call.suite == "0.test"));
}

#[test]
fn they_run_before_any_mutant_is_called_unnoticed() {
    let run = stage(3).run(Engine::Fast, script(test(&[1, 2], &[1, 2])));
    assert_eq!(run.statuses(), [Killed; 3]);
    let run = stage(3).run(Engine::Fast, script(Test::default()));
    assert_eq!((run.statuses(), &run.notices), (vec![Killed, Survived, NoCoverage], &vec![]));
    assert_eq!([0, 1].map(|it| run.calls_with(Some(it)).len()), [2, 1]);
}

#[test]
fn they_all_run_first_for_a_matrix_or_a_mutant_that_needs_a_plain_run() {
    let mut matrix = stage(1);
    matrix.options.matrix = true;
    let usual = || script(Test::default());
    for run in [
        matrix.run(Engine::Fast, usual()),
        stage(2).run(Engine::Fast, Script { unplaced: vec![1], ..usual() }),
        stage(2).run(Engine::Fast, Script { strays: vec![1], ..usual() }),
    ] {
        let mut before = run.calls.iter().take_while(|call| call.mutant.is_none());
        assert!(before.any(|call| call.suite == "1.test"));
    }
}

#[test]
fn one_that_is_red_is_left_out_and_named() {
    for engine in ENGINES {
        let mut stage = stage(2);
        stage.keeps_journal = true;
        for is_reused in [false, true] {
            let run = stage.run(engine, with_red(script(Test::default()), 1));
            assert_eq!(run.statuses(), [Killed, Survived], "{run:#?}");
            assert!(
                run.tells("none of the mutated code: 1.test.") && stage.path("1.test").exists()
            );
            assert_eq!(run.has_tried_mutants(), !is_reused);
        }
    }
}

#[test]
fn a_red_test_that_may_reach_a_mutant_refuses_the_run() {
    for engine in ENGINES {
        let run = stage(1).run(engine, with_red(script(Test::default()), 0));
        assert!(is_refused(&run) && run.statuses() == [Pending]);
    }
    assert!(is_refused(&stage(2).run(Engine::Fast, with_red(script(test(&[1], &[])), 1))));
    for has_loaded_it in [true, false] {
        let script = script(Test::default()).with(move |call, seen| {
            if call.suite != "0.test" {
                seen.failures.push(failure(1, 0, ""));
                seen.modules.extend(has_loaded_it.then(|| crate::runner::SOURCE.into()));
                seen.covers.extend((!has_loaded_it).then_some(1));
            }
        });
        assert!(is_refused(&stage(2).run(Engine::Fast, script)));
    }
}

#[test]
fn a_run_that_broke_off_excuses_no_test() {
    let script = script(Test::default()).with(|_, seen| {
        seen.failures.push(failure(1, 0, ""));
        seen.ending = Ending::Crashed("signal 11".into());
    });
    assert!(is_refused(&stage(1).run(Engine::Reference, script)));
}

#[test]
fn the_runners_start_anew_if_one_fails_after_mutants_have_run() {
    for fails in [false, true] {
        let script = script(Test::default()).with(move |call, seen| {
            let is_due = fails && call.suite == "1.test" && !call.history.is_empty();
            seen.failures.extend(is_due.then(|| failure(1, 0, "refused")));
        });
        let run = stage(2).run(Engine::Fast, script);
        assert_eq!(
            (run.statuses(), run.story().contains("stop, start")),
            (vec![Killed, Survived], fails)
        );
        assert!(run.progress.concat().contains("Running the other tests"));
    }
}

#[test]
fn they_run_first_if_a_related_suite_needs_the_plain_edit() {
    let mut script =
        script(Test::default()).with(|call, seen| seen.reads_source = call.suite == "2.test");
    script.suites.push(vec![Test::default()]);
    let stage = stage(1);
    stage.write("2.test", "");
    assert!(stage.run(Engine::Fast, script).baseline().iter().any(|call| call.suite == "1.test"));
}
