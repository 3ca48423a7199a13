//! Kills that outlive an edit to another test or function, and the last killer's turn when they do not.

use incisor_model::Status::Survived;
use incisor_model::{Ending, Engine};
use incisor_protocol::Placement;

use crate::runner::{SOURCE, Script, Test};
use crate::stage::{Ended, Stage, test};

pub const TESTS: &str = "0.test";
const THREE: &str = "set-up\ntest 0: a\ntest 1: b\ntest 2: c\n";

pub fn stage(mutants: u32) -> Stage {
    let mut stage = Stage::new(mutants, 1);
    stage.keeps_journal = true;
    stage.write(TESTS, THREE);
    stage
}

pub fn script(tests: Vec<Test>) -> Script {
    let script = Script { suites: vec![tests], ms_per_test: 50, ..Script::default() };
    script.with(|_, seen| seen.modules = vec![TESTS.into(), SOURCE.into()])
}

/// Each kills the mutant of its own number. With the first in place, the last one's code runs too.
fn three() -> Vec<Test> {
    vec![Test { detours: vec![(0, 2)], ..test(&[0], &[0]) }, test(&[1], &[1]), test(&[2], &[2])]
}

fn after(edit: impl FnOnce(&mut Stage), first: Script, second: Script) -> Vec<bool> {
    let mut stage = stage(3);
    stage.run(Engine::Fast, first);
    edit(&mut stage);
    stage.run(Engine::Fast, second).reused()
}

#[test]
fn a_kill_stands_while_its_test_is_as_it_was() {
    for (old, new, expected) in [
        ("c\n", "c\ntest 3: d\n", [true; 3]),
        ("c\n", "c\ntest 12: d\n", [true; 3]),
        ("c\n", "c\ntest 1: a twin\n", [true, false, true]),
        ("1: b", "1: changed", [true, false, true]),
        ("test 0: a\ntest 1: b", "test 1: b\ntest 0: a", [true, false, true]),
        ("test 1: b", "test : without a title", [true, false, true]),
        ("set-up", "another set-up", [false; 3]),
        ("1: b", "1: b, which calls <test 1>", [false; 3]),
    ] {
        let edit = |stage: &mut Stage| stage.write(TESTS, &THREE.replace(old, new));
        assert_eq!(after(edit, script(three()), script(three())), expected, "{new}");
    }
}

#[test]
fn any_killer_could_be_a_test_that_has_no_title() {
    let mut stage = stage(3);
    stage.write(TESTS, &format!("{THREE}test : one\n"));
    stage.run(Engine::Fast, script(three()));
    stage.write(TESTS, &format!("{THREE}test : other\n"));
    assert_eq!(stage.run(Engine::Fast, script(three())).reused(), [false; 3]);
    stage.edit_body(1);
    assert_eq!(stage.run(Engine::Fast, script(three())).reused(), [true, false, true]);
}

#[test]
fn a_kill_stands_while_the_code_that_ran_with_the_mutant_is_as_it_was() {
    let both = || (script(three()), script(three()));
    for (body, expected) in [(1, [true, false, true]), (2, [false, true, false])] {
        assert_eq!(after(|stage| stage.edit_body(body), both().0, both().1), expected);
    }
}

#[test]
fn code_whose_calls_could_go_unseen_may_have_run_for_any_kill() {
    let ignoring = || Ok(Placement { unbuildable: vec![(1, "no".into())], ..Placement::default() });
    let blind = Script { suites: vec![three()], ..Script::default() }.with(|_, seen| {
        (seen.modules, seen.ran) = (vec![SOURCE.into()], None);
    });
    let in_a_child = script(three()).with(|call, seen| {
        seen.modules = vec![SOURCE.into()];
        seen.covers.extend(call.mutant.map(|_| 1));
    });
    for first in [
        Script { unplaced: vec![1], ..script(three()) },
        Script { placement: Some(ignoring), ..script(three()) },
        Script { strays: vec![2], ..script(three()) },
        blind,
        in_a_child,
    ] {
        assert_eq!(after(|stage| stage.edit_body(1), first, script(three())), [false; 3]);
    }
}

#[test]
fn a_kill_goes_if_its_test_now_leans_on_another_or_misses_the_mutant() {
    let add = |stage: &mut Stage| stage.write(TESTS, &format!("{THREE}test 3: d\n"));
    for now in [Test { needs_the_first: true, ..test(&[1], &[1]) }, test(&[], &[])] {
        let mut tests = three();
        (tests[1], tests[2]) = (now, test(&[1, 2], &[2]));
        assert_eq!(after(add, script(three()), script(tests)), [true, false, true]);
    }
}

#[test]
fn a_kill_that_needed_earlier_tests_goes_with_an_edit_to_any() {
    let leaning = || {
        let mut tests = three();
        tests[2].needs_the_first = true;
        script(tests)
    };
    let edit = |stage: &mut Stage| stage.write(TESTS, &THREE.replace("1: b", "1: changed"));
    assert_eq!(after(edit, leaning(), script(three())), [true, false, false]);
}

#[test]
fn the_last_killer_goes_first_whatever_has_changed_and_however_long_ago() {
    let tests = || script(vec![test(&[0], &[]), test(&[0], &[]), test(&[0], &[0])]);
    let mut stage = stage(1);
    let first_try = |run: Ended| run.calls_with(Some(0))[0].tests.clone();
    assert_eq!(first_try(stage.run(Engine::Fast, tests())), None);
    stage.options.timeout *= 2;
    let red = script(Vec::new()).with(|_, seen| seen.ending = Ending::TimeLimit);
    assert!(stage.run(Engine::Fast, red).stop.is_some());
    assert_eq!(first_try(stage.run(Engine::Fast, tests())), Some(vec![2]));
    stage.write(TESTS, "weaker");
    let weaker = || script(vec![test(&[0], &[]); 3]);
    assert_eq!(stage.run(Engine::Fast, weaker()).statuses(), [Survived]);
    stage.write(TESTS, "weaker still");
    assert_eq!(first_try(stage.run(Engine::Fast, weaker())), None);
}

#[test]
fn a_killer_that_its_runner_names_otherwise_could_be_any_test_of_its_file() {
    let mut stage = stage(3);
    let spelled = THREE.replace("test 0", "test zero");
    stage.write(TESTS, &spelled);
    stage.run(Engine::Fast, script(three()));
    stage.write(TESTS, &spelled.replace("zero: a", "zero: changed"));
    assert_eq!(stage.run(Engine::Fast, script(three())).reused(), [false, true, true]);
    stage.closing = |journal| journal.distrust(&["notes.md".into(), "node_modules/a.js".into()]);
    stage.run(Engine::Fast, script(three()));
    assert_eq!(stage.run(Engine::Fast, script(three())).reused(), [false; 3]);
}

#[test]
fn a_file_that_was_saved_after_the_planning_is_judged_as_it_was_planned() {
    let stage = stage(3);
    // The runner would take this for the first mutant.
    stage.write(SOURCE, "100");
    let run = stage.run(Engine::Reference, script(three()));
    assert!(run.stop.is_none() && run.statuses().iter().all(|it| it.is_detected()), "{run:#?}");
}

#[test]
fn what_a_kill_rests_on_outlives_runs_in_which_nothing_is_judged() {
    let mut stage = stage(3);
    for _ in 0..3 {
        stage.run(Engine::Fast, script(three()));
    }
    stage.edit_body(1);
    assert_eq!(stage.run(Engine::Fast, script(three())).reused(), [true, false, true]);
}

#[test]
fn a_kill_has_to_outlive_the_edit_to_each_file() {
    let edit = |stage: &mut Stage| {
        stage.write(TESTS, &THREE.replace("1: b", "1: changed"));
        stage.edit_body(0);
    };
    assert_eq!(after(edit, script(three()), script(three())), [false, false, true]);
}

#[test]
fn a_kill_stands_likewise_if_it_was_made_before_the_unrelated_tests_ran() {
    let mut stage = stage(3);
    stage.unrelated = vec!["1.test".into()];
    let both = || Script { suites: vec![three(), vec![Test::default()]], ..script(Vec::new()) };
    stage.run(Engine::Fast, both());
    stage.edit_body(1);
    assert_eq!(stage.run(Engine::Fast, both()).reused(), [true, false, true]);
}
