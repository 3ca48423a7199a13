//! Mutants that say which tests to run, and which failure to expect.

use std::path::PathBuf;

use incisor_model::Status::{Killed, Survived};
use incisor_model::{Ending, Engine, Expectation, Kind};
use incisor_protocol::{LeftOut, Placement};

use crate::runner::{Script, failure};
use crate::stage::{Ended, Stage, test, usual};

fn stage(expectation: Expectation) -> Stage {
    let mut stage = Stage::new(1, 1);
    stage.file.mutants[0].kind = Kind::Declared;
    stage.file.mutants[0].expectation = Some(expectation.into());
    stage
}

fn killed_by(name: &str, script: Script) -> Ended {
    let expectation = Expectation { killed_by: Some(name.into()), ..Expectation::default() };
    stage(expectation).run(Engine::Reference, script)
}

#[test]
fn only_the_expected_failure_is_a_kill_though_another_comes_first() {
    let run = killed_by("test 1", usual());
    assert_eq!(run.statuses(), [Survived]);
    assert!(
        run.verdict(0).reason.as_ref().unwrap().ends_with("instead test 0: expected otherwise")
    );

    let both = Script { suites: vec![vec![test(&[0], &[0]); 2]], ..Script::default() };
    assert_eq!(killed_by("test 1", both).killers, [Some("0.test test 1".into())]);
}

#[test]
fn a_hang_is_not_the_expected_failure() {
    let run = killed_by("test 0", Script { endings: vec![(0, Ending::TimeLimit)], ..usual() });
    assert_eq!(run.statuses(), [Survived]);
    assert!(run.verdict(0).reason.as_ref().unwrap().contains("the expected test did not fail"));
}

#[test]
fn its_test_files_are_named_from_the_projects_folder() {
    let tests = vec!["app/0.test".into(), "lib/1.test".into()];
    let mut stage = stage(Expectation { tests, ..Expectation::default() });
    stage.folder = "app";
    let run = stage.run(Engine::Reference, usual());
    assert!(run.calls.iter().all(|it| it.files == ["0.test", "../lib/1.test"].map(PathBuf::from)));
    assert_eq!(run.killers, [Some("app/0.test test 0".into())]);
}

#[test]
fn it_is_tried_even_where_the_build_is_said_to_leave_it_out() {
    let placement = || {
        let ignored = vec![LeftOut { switch: 0, reason: String::new(), gap: None }];
        Ok(Placement { ignored, ..Placement::default() })
    };
    let run = killed_by("test 0", Script { placement: Some(placement), ..usual() });
    assert_eq!(run.statuses(), [Killed]);
}

#[test]
fn another_failure_in_the_second_run_does_not_confirm_the_expected_one() {
    let run = killed_by(
        "test 1",
        usual().with(|call, seen| {
            seen.failures
                .extend((call.mutant.is_some() && call.repeat == 0).then(|| failure(0, 1, "once")));
        }),
    );
    assert_eq!(run.statuses(), [Survived]);
}

#[test]
fn a_flaky_test_is_passed_over_for_a_steady_one_that_fits_too() {
    let both = Script { suites: vec![vec![test(&[0], &[0]); 2]], ..Script::default() };
    let run = killed_by(
        "test",
        both.with(|call, seen| {
            seen.failures.extend(
                (call.mutant.is_none() && call.repeat % 2 == 1).then(|| failure(0, 0, "by chance")),
            );
        }),
    );
    assert_eq!(run.killers, [Some("0.test test 1".into())]);
}

#[test]
fn one_that_expects_no_failure_in_particular_is_caught_by_a_hang() {
    let script = Script { endings: vec![(0, Ending::TimeLimit)], ..usual() };
    let run = stage(Expectation::default()).run(Engine::Reference, script);
    assert!(run.statuses()[0].is_detected() && run.calls_with(Some(0))[0].bail);
}
