//! `[[mutant]]`

use crate::project::{CONFIG, Project, each};

fn declaring(file: &str, find: &str, replace: &str) -> Project {
    let project = Project::new();
    let table = format!(
        "[[mutant]]\nid = 'mine'\nfile = '{file}'\nfind = {find:?}\nreplace = {replace:?}\n"
    );
    project.write("incisor.toml", format!("{CONFIG}{table}"));
    project
}

#[test]
fn a_declared_mutant_can_span_the_lines_of_any_file_whatever_its_line_endings() {
    let project = declaring(r"data\policy.json", "\"admin\":\n  false", "\"admin\":\n  true");
    project.write("data/policy.json", "{\"admin\":\r\n  false}\r\n");
    project.write("test.js", "require('assert').ok(!require('./data/policy.json').admin)");
    let report = project.run("mutate data/policy.json --json", 0).json();
    assert_eq!(
        (each(&report, "status"), each(&report, "kind")),
        (vec!["Killed"], vec!["declared"])
    );
    assert_eq!(each(&report, "replacement"), ["\"admin\":\r\n  true"]);
}

#[test]
fn a_declared_survivor_fails_the_run_whatever_the_break_score() {
    let project = declaring("src/flags.js", "unchecked = true", "unchecked = 0");
    project.run("mutate --break 0", 1).says("1 declared mutant survived");
    project.run("mutate --break 0 --kind standard", 0);
}

#[test]
fn a_find_that_does_not_occur_exactly_once_is_invalid_and_out_of_the_score() {
    let project = declaring("src/flags.js", "exports.unchecked = yes;", "");
    project.run("mutate --break 0", 1).says("nearest match is on line 2").says("50.0");
    project.run("mutate --kind declared --dry-run", 1).says("1 declared mutant invalid");
    let report =
        declaring("src/flags.js", "= true", "").run("mutate --kind declared --json", 1).json();
    assert_eq!(each(&report, "status"), ["RuntimeError"]);
    assert!(each(&report, "statusReason")[0].contains("2 times"));
    declaring("src/gone.js", "a", "b")
        .run("mutate --kind declared", 1)
        .says("src/gone.js cannot be read");
}

#[test]
fn a_faulty_declaration_is_named_with_its_place() {
    declaring("../outside.js", "a", "b")
        .run("mutate", 2)
        .warns("incisor.toml:5:8")
        .warns("inside the project");
    declaring("src/flags.js", "a", "a").run("mutate", 2).warns("same as `find`");
    let project = declaring("src/flags.js", "a", "b");
    let config = project.read("incisor.toml");
    project.write("incisor.toml", format!("{config}killed_by = 'x'"));
    project.run("mutate", 2).warns("Did you mean `killed-by`?");
    project.write("incisor.toml", config.replace("id = 'mine'\n", ""));
    project.run("mutate", 2).warns("incisor.toml:3:1").warns("has no `id`");
    project.write("incisor.toml", format!("{config}{}", config.replace(CONFIG, "")));
    project.run("mutate", 2).warns("used twice");
}
