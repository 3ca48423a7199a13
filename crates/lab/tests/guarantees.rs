//! Whole runs on a shell script, one for each promise that a run makes.

use std::fs;
use std::time::Duration;

use incisor_lab::{Declaration, RunnerKind, Settings, plan, run};
use incisor_model::{Gate, Outcome, Report, Status};

/// `script` is the test. It can use `$OWNER`, `$NOTES`, and `mutated` to ask about the one mutant.
fn measure(script: &str, settings: Settings) -> Report {
    let (owner, notes) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let root = owner.path().canonicalize().unwrap();
    fs::write(root.join("flag.js"), "exports.flag = true;\n").unwrap();
    let prelude = "OWNER=$1 NOTES=$2; mutated() { grep -q false flag.js; }";
    fs::write(root.join("test.sh"), format!("{prelude}\n{script}")).unwrap();
    let settings = Settings {
        runner: Some(RunnerKind::Command),
        command: Some("sh test.sh".into()),
        runner_args: [&root, notes.path()].map(|it| it.display().to_string()).into(),
        jobs: 1,
        // Also how long tests that have broken get to recover.
        timeout: Duration::from_secs(1),
        writable: vec![notes.path().into()],
        ..settings
    };
    run(&plan(&root, &root, &[], &settings, &mut drop).unwrap(), &settings, &drop).unwrap()
}

fn ending(script: &str) -> (Status, Outcome) {
    let report = measure(script, Settings::default());
    (report.mutants().next().unwrap().1.status, Gate::of_run(&report).outcome)
}

#[test]
fn a_test_that_notices_kills_and_one_that_does_not_fails_the_run() {
    assert_eq!(ending("! mutated"), (Status::Killed, Outcome::Pass));
    assert_eq!(ending("true"), (Status::Survived, Outcome::GateFailed));
}

#[test]
fn no_test_can_write_to_the_owners_tree() {
    let report = measure("touch \"$OWNER/stray\" 2>&-; ! mutated", Settings::default());
    assert!(!report.incisor.tree.has_changed());
    assert_eq!(Gate::of_run(&report).outcome, Outcome::Pass);
}

#[test]
fn unconfined_a_write_to_the_owners_tree_voids_the_run() {
    let unconfined = Settings { confine: false, ..Settings::default() };
    let report = measure("touch \"$OWNER/stray\"; ! mutated", unconfined);
    assert_eq!(Gate::of_run(&report).outcome, Outcome::NotMeasured);
}

#[test]
fn a_red_baseline_judges_nothing() {
    assert_eq!(ending("false"), (Status::Pending, Outcome::NotMeasured));
    let void = measure("false", Settings::default()).incisor.void.unwrap();
    assert!(void.starts_with("the tests fail with no mutant in place"), "{void}");
}

#[test]
fn a_failure_that_does_not_repeat_is_no_kill() {
    assert_eq!(ending("! { mutated && mkdir \"$NOTES/once\"; }").0, Status::Survived);
}

#[test]
fn what_one_trial_leaves_behind_is_gone_in_the_next() {
    assert_eq!(ending("mkdir left && ! mutated"), (Status::Killed, Outcome::Pass));
}

#[test]
fn tests_that_break_midway_kill_nothing() {
    let script = "mutated && touch \"$NOTES/down\"; [ ! -e \"$NOTES/down\" ]";
    assert_eq!(ending(script).1, Outcome::NotMeasured);
}

#[test]
fn a_kill_from_outside_is_inconclusive() {
    assert_eq!(ending("! mutated || kill -9 $$"), (Status::RuntimeError, Outcome::NotMeasured));
}

#[test]
fn a_stale_find_fails_the_run() {
    let (file, find) = ("flag.js".into(), "gone".into());
    let declared = vec![Declaration { file, find, ..Declaration::default() }];
    let report = measure("! mutated", Settings { declared, ..Settings::default() });
    assert_eq!(Gate::of_run(&report).reasons, ["1 declared mutant invalid"]);
}
