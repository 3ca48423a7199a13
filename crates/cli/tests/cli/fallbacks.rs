//! A project whose runner incisor does not drive still needs no configuration.

use crate::project::{Project, each};

fn unconfigured() -> Project {
    let project = Project::new();
    std::fs::remove_file(project.path("incisor.toml")).unwrap();
    project
}

#[test]
fn the_test_script_runs_without_its_linter() {
    let project = unconfigured();
    let scripts =
        r#"{"test": "npm run lint && node test.js", "lint": "! grep false src/flags.js"}"#;
    project.write("package.json", format!(r#"{{"scripts": {scripts}}}"#));
    let printed = project.run("mutate --json", 1);
    assert_eq!(
        each(&printed.warns("`npm test` runs node test.js. Left out: lint.").json(), "status"),
        ["Killed", "Survived"]
    );
}

#[test]
fn the_script_that_npm_init_writes_is_no_runner() {
    let project = unconfigured();
    let script = r#""echo \"Error: no test specified\" && exit 1""#;
    project.write("package.json", format!(r#"{{"scripts": {{"test": {script}}}}}"#));
    project.run("mutate", 2).warns("found no test runner");
}
