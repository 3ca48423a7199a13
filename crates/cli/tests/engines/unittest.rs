//! unittest, in an environment that has nothing installed.

use incisor_model::Status;

use crate::pytest::python_fixture;

#[test]
fn fixtures_subtests_doctests_and_custom_suites_kill_as_in_a_plain_run() {
    let fixture = python_fixture("unittest", "none");
    let run = fixture.mutate("");
    run.agrees_with(&fixture.reference()).misses(&["app.py:2", "app.py:19"]);
    run.hands_over(0).notices(&[]);
    let command = &run.report.incisor.test_commands["."];
    assert_eq!(command[1..], ["-m", "unittest", "discover", "-s", "tests"]);
}

#[test]
fn a_survivor_that_leaves_shared_state_alone_is_spared_the_other_tests() {
    let fixture = python_fixture("unittest", "none");
    std::fs::remove_file(fixture.path("tests/test_custom.py")).unwrap();
    let run = fixture.mutate_on(1, "app.py:1-23");
    run.misses(&["app.py:2", "app.py:19"]).hands_over(0);
    let spared = run.places(|it| it.status == Status::Survived && it.tests_completed < Some(8));
    assert_eq!(spared, ["app.py:19"], "{}", run.trace);
    assert!(run.trace.lines().any(|it| it.contains("warm") && it.contains("Failed")));
}

#[test]
fn a_declared_mutant_meets_only_the_test_files_that_it_names() {
    let fixture = python_fixture("unittest", "none");
    let declared = |name: &str, tests: &str| {
        format!(
            "[[mutant]]\nid = {name:?}\nfile = 'app.py'\nfind = 'return 10'\n\
             replace = 'return {}'\ntests = [{tests:?}]\n",
            name.len()
        )
    };
    let both = declared("a", "tests/test_custom.py") + &declared("bb", "tests/test_app.py");
    fixture.write("incisor.toml", &both);
    let run = fixture.mutate_on(1, "--kind declared");
    let statuses = run.report.mutants().map(|(_, it)| (it.replacement.as_str(), it.status));
    let mut statuses: Vec<_> = statuses.collect();
    statuses.sort_by_key(|it| it.0);
    assert_eq!(statuses, [("return 1", Status::Killed), ("return 2", Status::Survived)]);
}

#[test]
fn tests_that_fail_or_are_missing_judge_nothing() {
    let fixture = python_fixture("unittest", "none");
    fixture.write("tests/test_app.py", "import missing_module");
    fixture.mutate_on(1, "").is_void("missing_module");
    fixture.write("tests/test_app.py", "");
    fixture.write("tests/test_custom.py", "");
    fixture.mutate_on(1, "").is_void("no test ran");
}
