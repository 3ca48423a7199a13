//! `--revert`

use crate::project::{Project, each};

const GAP: &str = "\n// one\n// two\n// three\n";

/// The commit `fix` closes a hole in two files, and adds the test of it.
fn fixed() -> Project {
    let project = Project::new();
    project.write("src/a.js", format!("exports.safe = 0;{GAP}"));
    project.write("src/b.js", format!("exports.safe = 0;{GAP}"));
    project.commit("start");
    project.write("src/a.js", format!("exports.safe = 1;{GAP}"));
    project.write("src/b.js", format!("exports.safe = 1;{GAP}"));
    project.write(
        "test.js",
        "require('assert').ok(require('./src/a.js').safe || require('./src/b.js').safe)",
    );
    project.commit("fix");
    project
}

#[test]
fn a_fix_is_undone_in_all_its_source_files_on_todays_code_and_its_tests_stay() {
    let project = fixed();
    project.git("mv src/b.js src/moved.js");
    project.write("test.js", project.read("test.js").replace("b.js", "moved.js"));
    project.write(
        "src/a.js",
        format!("exports.safe = 1;{GAP}exports.later = 2;\n").replace('\n', "\r\n"),
    );
    let report = project.run("mutate --revert fix --json", 0).json();
    assert_eq!(
        (each(&report, "status"), each(&report, "replacement")),
        (vec!["Killed"], vec!["exports.safe = 0;"])
    );
    project.run(&format!("show {} --patch", each(&report, "id")[0]), 0).says("+++ b/src/moved.js");
}

#[test]
fn a_fix_whose_test_cannot_fail_survives() {
    let project = fixed();
    project.write("test.js", "require('./src/a.js')");
    project.run("mutate --revert fix --break 0", 1).says("Undoes").says("1 revert went unnoticed");
}

#[test]
fn a_revert_that_no_longer_applies_is_not_a_pass() {
    let project = fixed();
    project.write("src/b.js", format!("exports.safe = 'rewritten';{GAP}"));
    project.run("mutate --revert fix", 3).says("no longer applies").says("src/b.js");
    project.git("checkout start -- src");
    project.run("mutate --revert fix", 3).says("does not contain the fix");
}

#[test]
fn a_commit_that_is_unknown_or_touches_no_source_is_wrong_usage() {
    let project = fixed();
    project.run("mutate --revert nonesuch", 2).warns("no such commit");
    project.write("README.md", "words");
    project.commit("docs");
    project.run("mutate --revert docs", 2).warns("changes no source file");
}
