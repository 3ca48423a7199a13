//! Runs of a part, and results that the project has outgrown.

use serde_json::json;

use crate::floors::{FLOORS, REPORT};
use crate::project::{CONFIG, Project, each};

const SCORE: &str = "mutation-score.json";

/// The tests notice one mutant of two in `src/flags.js`, and the only one in `src/sure.js`.
fn project() -> Project {
    let project = Project::new();
    project.write("src/sure.js", "exports.sure = true;\n");
    let test = project.read("test.js") + "require('assert').ok(require('./src/sure.js').sure);";
    project.write("test.js", test);
    project.write(FLOORS, r#"{"version": 1, "default": 10, "floors": {}}"#);
    project
}

#[test]
fn a_part_never_stands_for_the_whole_and_brings_it_up_to_date() {
    let project = project();
    project.run("mutate src/sure.js", 0);
    project.run("floors --raise", 3).says("covers only src/sure.js").warns("no floor was raised");
    project.run("check --require-mutation", 3);
    project.run("score", 3).warns("covers only src/sure.js");
    assert!(!project.path(SCORE).exists());

    let whole = project.run("mutate src --json", 1).json();
    project.write("src/sure.js", "exports.sure = true; // edited\n");
    project.run("floors", 3).says("src/sure.js has changed");
    project.run("mutate src/sure.js", 0);
    assert!(!project.read(REPORT).contains("unchecked"));
    project.run("floors --raise", 0).warns("from 10 to 66.6");
    project.run("score", 0).says("66.7% of 3");

    project.run(&format!("accept {} --reason harmless", each(&whole, "id")[1]), 0);
    project.run(&format!("show {}", each(&whole, "id")[1]), 0).says("harmless");
    project.run("report --format junit", 0).says("Accepted: harmless");
    project.run("report --out page.html", 0);
    project.write("README.md", "words");
    project.write("incisor.toml", format!("# why\n{CONFIG}jobs = 1\n"));
    project.commit("all");
    project.git("clone . elsewhere");
    for file in [REPORT, ".incisor/whole.json"] {
        project.write(&format!("elsewhere/{file}"), project.read(file));
    }
    project.run("-C elsewhere check --require-mutation", 0);
    project.run("-C elsewhere score --check", 0);
}

#[test]
fn a_later_run_that_fails_makes_the_report_stale_until_one_works() {
    let project = project();
    project.run("mutate", 1);
    project.write("incisor.toml", "[mutate]\nrunner = 'vitest'\n");
    assert_ne!(project.command("mutate").output().unwrap().status.code(), Some(0));
    project.write("incisor.toml", CONFIG);
    project.run("floors", 3);
    project.run("mutate src/sure.js", 0);
    project.run("floors", 0);

    let test = project.read("test.js");
    project.write("test.js", "throw 1;");
    project.run("mutate src/sure.js", 3);
    project.write("test.js", test);
    project.run("floors", 3).says("the last run is void");
    project.run("mutate src/sure.js", 0);
    project.run("score", 0).says("66.7% of 3");
}

#[test]
fn a_report_that_records_no_inputs_is_compared_by_what_it_embeds() {
    let project = project();
    let file =
        json!({ "source": project.read("src/sure.js"), "mutants": [{ "status": "Killed" }] });
    let tests = json!({ "test.js": { "source": project.read("test.js"), "tests": [] } });
    project.write(
        "theirs.json",
        json!({ "files": { "sure.js": file }, "testFiles": tests }).to_string(),
    );
    project.run("floors theirs.json", 0);
    project.write("test.js", "");
    project.run("floors theirs.json", 3).says("test.js has changed");

    project.store(|_| {});
    project.write("src/new.js", "exports.a = true;");
    project.run("score", 3).warns("src/new.js is new");
}

#[test]
fn the_page_says_that_a_scan_is_stale_or_of_a_part() {
    let project = project();
    project.run("scan src", 0);
    assert!(
        !project.run("report", 0).says("the last scan covers only src").stdout.contains("Stale:")
    );
    project.write("src/key.js", "");
    project
        .run("report", 0)
        .says("since the last `incisor scan`, src/key.js is new")
        .says("(stale)");
}
