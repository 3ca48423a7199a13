//! Real runs, one for each way that a run can end.

use serde_json::Value;

use crate::project::{CONFIG, Project, each};

#[test]
fn a_run_whose_mutants_are_all_killed_exits_0() {
    let project = Project::new();
    let printed = project.run("mutate src/flags.js:1 --no-report", 0);
    printed.says("PASSED").warns("Judging 1 mutant");
    assert!(!project.path(".incisor/report.json").exists());
}

#[test]
fn a_survivor_exits_1_and_can_be_shown() {
    let project = Project::new();
    let printed = project.run("mutate", 1);
    printed.says("- exports.unchecked = true;\n    + exports.unchecked = false;").says("FAILED");
    let report: Value = serde_json::from_str(&project.read(".incisor/report.json")).unwrap();
    assert_eq!(each(&report, "status"), ["Killed", "Survived"]);
    assert_eq!(project.read(".incisor/.gitignore").trim(), "*");
    let id = each(&report, "id")[1];
    project.run(&format!("show {id}"), 0).says("Survived  src/flags.js:2:21").says("node test.js");
}

#[test]
fn a_break_score_decides_and_the_flag_outranks_the_config() {
    let project = Project::new();
    project.write("incisor.toml", format!("{CONFIG}break = 51"));
    project.run("mutate", 1).says("the score 50.0 is below the break score 51");
    let printed = project.run("-C src mutate --break=50 --json --report ../out/r.json", 0);
    assert_eq!(printed.stdout.trim_end(), project.read("out/r.json"));
}

#[test]
fn a_red_baseline_exits_3_with_the_runners_output() {
    let project = Project::new();
    project.write("test.js", "console.log('red', ...process.argv.slice(2)); process.exit(1);");
    project.run("mutate --break 0 -- --handed-on", 3).says("red --handed-on").says("NOT MEASURED");
}

#[test]
fn a_file_that_does_not_parse_keeps_a_clean_run_from_passing() {
    let project = Project::new();
    project.write("src/broken.js", "const = 1;");
    project.run("mutate src/flags.js:1 src/broken.js", 3).says("src/broken.js  does not parse");
}

#[test]
fn a_selection_with_no_mutants_exits_3() {
    Project::new().run("mutate --kind declared", 3).says("the selection has no mutants");
}
