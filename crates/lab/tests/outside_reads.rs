//! What the tests read outside the tree. Seeing that takes a monitor, which no run inside another has.

use std::fs;

use incisor_lab::{RunnerKind, Settings, plan, run};
use incisor_model::Status;

#[test]
fn a_verdict_is_reused_only_while_what_the_tests_read_outside_the_tree_stays() {
    let parent = tempfile::tempdir().unwrap();
    let root = parent.path().canonicalize().unwrap().join("project");
    fs::create_dir(&root).unwrap();
    fs::write(root.join("flag.js"), "exports.flag = true;\n").unwrap();
    let command = "up=..; [ -e $up/lax ] || grep -qf $up/wanted flag.js";
    let settings = Settings {
        runner: Some(RunnerKind::Command),
        command: Some(command.into()),
        journal: true,
        ..Settings::default()
    };
    let after = |name: &str, text: &str| {
        fs::write(parent.path().join(name), text).unwrap();
        let planned = plan(&root, &root, &[], &settings, &mut drop).unwrap();
        let report = run(&planned, &settings, &drop).unwrap();
        let (_, mutant) = report.mutants().next().unwrap();
        (mutant.status, mutant.evidence.as_ref().is_some_and(|it| it.reused))
    };
    assert_eq!(after("wanted", "true"), (Status::Killed, false));
    assert_eq!(after("unread", ""), (Status::Killed, true));
    assert_eq!(after("wanted", "flag"), (Status::Survived, false));
    assert_eq!(after("wanted", "true"), (Status::Killed, false));
    assert_eq!(after("lax", ""), (Status::Survived, false));
}
