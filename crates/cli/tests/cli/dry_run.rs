//! `incisor mutate --dry-run`

use std::fs;

use crate::project::{Project, each};

#[test]
fn it_lists_mutants_and_neither_runs_nor_writes_anything() {
    let project = Project::new();
    project.write("incisor.toml", "[mutate]\ncommand = 'false'");
    project.run("mutate --dry-run", 0).says("src/flags.js:2:21").says("true → false");
    let report = project.run("mutate --dry-run --json --report out/r.json", 0).json();
    assert_eq!(each(&report, "status"), ["Pending", "Pending"]);
    assert_eq!(fs::read_dir(project.path("")).unwrap().count(), 3);
}

#[test]
fn it_does_not_pass_over_a_file_that_does_not_parse() {
    let project = Project::new();
    project.write("src/broken.js", "const = 1;");
    project.run("mutate --dry-run", 3).says("src/broken.js  does not parse at 1:7");
}

#[test]
fn control_characters_in_source_and_file_names_stay_text() {
    let project = Project::new();
    project.write("src/a\u{1b}[2J.js", "exports.a = '\u{1b}[31m\u{7}\u{202e}';");
    let printed = project.run("mutate --dry-run", 0);
    printed.says(r"src/a\u{1b}[2J.js:1:13").says(r"'\u{1b}[31m\u{7}\u{202e}'");
}
