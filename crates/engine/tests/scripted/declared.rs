//! Mutants that say which tests to run, and which failure to expect.

use std::path::PathBuf;

use incisor_model::Status::{Killed, Survived};
use incisor_model::{Ending, Engine, Expectation, Kind};
use incisor_protocol::{LeftOut, Placement};

use crate::runner::Script;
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
