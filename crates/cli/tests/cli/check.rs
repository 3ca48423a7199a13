//! `incisor check`

use serde_json::json;

use crate::floors::{FLOORS, REPORT, gated};
use crate::project::{CONFIG, Project};

fn declare(project: &Project, find: &str) {
    let table = format!(
        "[[mutant]]\nid = 'mine'\nfile = 'src/flags.js'\nfind = '{find}'\nreplace = '.other = 0'\n"
    );
    project.write("incisor.toml", format!("{CONFIG}{table}"));
}

#[test]
fn with_no_gate_configured_there_is_nothing_to_pass() {
    Project::new().run("check", 2).warns("no gate is configured");
    gated(json!({}), &[("a.js", 1, 0)]).run("check --only declared", 2).warns("not configured");
}

#[test]
fn a_missing_report_passes_unless_mutation_is_required_and_a_stale_one_never() {
    let project = gated(json!({}), &[]);
    std::fs::remove_file(project.path(REPORT)).unwrap();
    project.run("check", 0).says("not measured");
    project.run("check --require-mutation", 3);
    assert!(!project.path(REPORT).exists());

    project.run("mutate", 1);
    project.write("src/flags.js", project.read("src/flags.js").replace('\n', "\r\n"));
    project.run("check --require-mutation", 0);
    project.write("src/flags.js", "exports.checked = 1;");
    project.run("check", 3).says("src/flags.js has changed");
}

#[test]
fn all_gates_run_and_the_gravest_outcome_is_the_exit_code() {
    let project = gated(json!({}), &[("a.js", 1, 0)]);
    let report = project.read(REPORT);
    declare(&project, ".checked = true");
    project.run("check", 0).says("2 of 2 gates passed");
    assert_eq!(project.read(REPORT), report);

    declare(&project, ".unchecked = true");
    project.run("check", 1).says("1 declared mutant survived");
    project.run("check --only floors", 0);
    project.write(FLOORS, "{");
    let gates = project.run("check --json", 2).json()["gates"].clone();
    assert_eq!([&gates[0]["exitCode"], &gates[1]["exitCode"]], [2, 1]);
}
