//! pytest: the ways in which a mutation tester can go wrong, on real environments.

use std::path::{Path, PathBuf};
use std::process::Command;

use incisor_model::Status;

use crate::fixture::{Fixture, toolchain};

/// Each mutant costs the reference engine a test process, so only a few operators are left.
const LEAN_CONFIG: &str = r#"[mutate]
exclude-operators = [
  "Argument", "ArrayDeclaration", "ArrowFunction", "AssignedValue", "CallExpression",
  "ConditionalExpression", "ReturnValue", "StringLiteral",
]
"#;

fn environment(major: &str) -> PathBuf {
    toolchain(&format!("pytest/{major}"))
}

pub fn fixture(name: &str, major: &str) -> Fixture {
    python_fixture(&format!("pytest/{name}"), major)
}

pub fn python_fixture(name: &str, packages: &str) -> Fixture {
    let mut fixture = Fixture::new(name);
    fixture.write("incisor.toml", LEAN_CONFIG);
    fixture.env.push(("VIRTUAL_ENV", environment(packages).into()));
    fixture
}

fn site_packages(environment: &Path) -> PathBuf {
    let version = std::fs::read_dir(environment.join("lib")).unwrap().next().unwrap().unwrap();
    version.path().join("site-packages")
}

/// An environment of the fixture's own at `place`, which borrows pytest.
fn with_environment(name: &str, place: &str) -> (Fixture, PathBuf) {
    let mut fixture = Fixture::new(&format!("pytest/{name}"));
    fixture.write("incisor.toml", &format!("{LEAN_CONFIG}python = {place:?}\n"));
    fixture.env.push(("VIRTUAL_ENV", environment("none").into()));
    let mut create = Command::new(environment("9").join("bin/python"));
    create.args(["-m", "venv", "--without-pip"]).arg(fixture.path(place));
    assert!(create.status().unwrap().success());
    let packages = site_packages(&fixture.path(place));
    let borrowed = site_packages(&environment("9"));
    std::fs::write(packages.join("pytest.pth"), borrowed.to_str().unwrap()).unwrap();
    (fixture, packages)
}

#[test]
fn state_that_one_test_leaves_for_another_kills_on_every_major() {
    let reference = fixture("state", "9").reference();
    for major in ["7", "8", "9"] {
        let fixture = fixture("state", major);
        if major == "8" {
            let options = "addopts = -n 2 --cov=app --cov-fail-under=100 -p randomly\n";
            fixture.write("pytest.ini", &(fixture.read("pytest.ini") + options));
        }
        let run = fixture.mutate("");
        run.agrees_with(&reference).misses(&["app.py:4", "app.py:22"]).hands_over(0).notices(&[]);
        let spared = run.places(|it| it.status == Status::Survived && it.tests_completed < Some(7));
        assert_eq!(spared, ["app.py:22"], "pytest {major}\n{}", run.trace);
    }
}

#[test]
fn a_resident_process_finds_kills_and_makes_none_of_its_own() {
    let fixture = fixture("resident", "9");
    let run = fixture.mutate("");
    let survivors = ["app.py:9", "app.py:9", "app.py:17", "app.py:17"];
    run.agrees_with(&fixture.reference()).misses(&survivors).hands_over(0).notices(&[]);
    let is_warm_kill = |line: &str| line.contains("Failed") && line.contains("warm");
    assert!(run.trace.lines().any(is_warm_kill), "{}", run.trace);
}

#[test]
fn late_forks_and_swapped_defaults_spare_tests_and_miss_no_kill() {
    let mut fixture = fixture("prepared", "9");
    let survivors = ["app.py:5", "app.py:14"];
    let run = fixture.mutate_on(1, "");
    run.misses(&survivors).hands_over(0).notices(&[]);
    let spared = run.places(|it| it.status == Status::Survived && it.tests_completed < Some(15));
    assert_eq!(spared, survivors, "{}", run.trace);

    fixture.env.push(("EVERY_TEST_LEAVES_STATE", "1".into()));
    let run = fixture.mutate_on(1, "--fresh");
    run.misses(&survivors).hands_over(0).notices(&[]);
    assert!(!run.trace.contains("watched"), "{}", run.trace);
}

#[test]
fn a_pool_that_starts_on_import_has_its_threads_in_every_trial() {
    let fixture = fixture("threads", "9");
    let run = fixture.mutate("");
    run.is_whole().misses(&["app.py:8"]).hands_over(0).notices(&["leaves a thread running"]);
    assert_eq!(run.places(|it| it.status == Status::Timeout), [""; 0]);
}

#[test]
fn tests_and_their_children_load_the_mutant_however_the_project_is_installed() {
    let mut reference = None;
    for (place, editable) in [("../outside", false), ("../outside", true), (".venv", true)] {
        let (fixture, packages) = with_environment("installed", place);
        if editable {
            std::fs::write(packages.join("shop.pth"), fixture.path("src").to_str().unwrap())
        } else {
            std::fs::create_dir(packages.join("shop")).unwrap();
            std::fs::write(packages.join("shop/__init__.py"), fixture.read("src/shop/__init__.py"))
        }
        .unwrap();
        let reference = reference.get_or_insert_with(|| fixture.reference());
        let run = fixture.mutate("");
        run.agrees_with(reference).misses(&["src/shop/__init__.py:6"]).hands_over(0).notices(&[]);
        assert_eq!(run.places(|it| it.status == Status::NoCoverage), [""; 0]);
        for package in [packages.join("shop"), fixture.path("src/shop")] {
            assert!(!package.join("__pycache__").exists(), "{}", package.display());
        }
    }
}

#[test]
fn an_import_that_insists_on_the_owners_tree_meets_the_mutants_or_voids_the_run() {
    let fixture = fixture("threads", "9");
    let backwards: String = fixture.root().to_str().unwrap().chars().rev().collect();
    fixture.write(
        "conftest.py",
        &format!("import sys\nsys.path.insert(0, {backwards:?}[::-1])\nimport app\n"),
    );
    assert!(fixture.mutate("").report.tallies().detected() > 0);
    fixture.mutate("--no-confine --fresh").is_void("from your working tree");
    fixture.mutate("--no-confine --engine reference").is_void("from your working tree");
}

#[test]
fn failed_imports_endless_loops_and_crashes_are_noticed_and_leave_nothing_running() {
    let fixture = fixture("runaway", "9");
    fixture.write("incisor.toml", &format!("{LEAN_CONFIG}timeout = 1\n"));
    let run = fixture.mutate("");
    run.agrees_with(&fixture.reference()).misses(&["app.py:8", "app.py:21"]).hands_over(1);
    assert_eq!(run.places(|it| it.status == Status::Timeout), ["app.py:10", "app.py:16"]);
    assert_eq!((fixture.processes(), fixture.copies()), (vec![], vec![]));
}

#[test]
fn a_missing_pytest_or_interpreter_is_an_input_error_with_a_remedy() {
    let fixture = fixture("state", "none");
    let complaint = || {
        let output = fixture.command("mutate").output().unwrap();
        assert_eq!(output.status.code(), Some(2), "{output:?}");
        String::from_utf8_lossy(&output.stderr).into_owned()
    };
    assert!(complaint().contains("-m pip install"));
    fixture.write("incisor.toml", "[mutate]\npython = \"nowhere\"\n");
    assert!(complaint().contains("neither an interpreter nor a virtual environment"));
}

#[test]
fn a_copy_of_a_package_from_an_unusual_folder_is_passed_over_in_an_environment_of_any_name() {
    let (mut fixture, packages) = with_environment("installed", "py");
    fixture.write("incisor.toml", LEAN_CONFIG);
    fixture.env.push(("VIRTUAL_ENV", "".into()));
    std::fs::rename(fixture.path("src"), fixture.path("python")).unwrap();
    std::fs::create_dir(packages.join("shop")).unwrap();
    std::fs::copy(fixture.path("python/shop/__init__.py"), packages.join("shop/__init__.py"))
        .unwrap();
    fixture.mutate("").misses(&["python/shop/__init__.py:6"]).hands_over(0).notices(&[]);
}

#[test]
fn snapshots_are_never_updated_and_those_of_other_tests_fail_no_run() {
    let fixture = fixture("snapshots", "snapshots");
    let run = fixture.mutate("");
    run.agrees_with(&fixture.reference()).misses(&["app.py:10"]).hands_over(0);
    run.notices(&["writes a file"]);
    assert!(!run.trace.contains("(the test command)"), "{}", run.trace);
}
