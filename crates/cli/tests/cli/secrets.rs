//! What a project's processes print is stored without the values of the environment and `.env`.

use crate::project::{CONFIG, Printed, Project};

const TOKEN: &str = "5f3a9c0d71e2b84466aa01fe";
const BOTH: &str =
    "process.env.API_TOKEN + ' ' + require('fs').readFileSync('api/.env', 'utf8').slice(8)";

fn project() -> Project {
    let project = Project::new();
    project.write(".gitignore", ".env\n");
    project.write("api/.env", "DB_PASS=hunter2");
    project
}

/// Gives stdout, once nothing printed or stored is found to hold a value.
#[track_caller]
fn run(project: &Project, arguments: &str, exit_code: i32) -> Printed {
    let printed = Printed::by(project.command(arguments).env("API_TOKEN", TOKEN), exit_code);
    project.run("report --json", 0);
    let stored = std::fs::read_dir(project.path(".incisor")).unwrap();
    let stored = stored.map(|it| std::fs::read(it.unwrap().path()).unwrap());
    let stored = stored.map(|it| String::from_utf8_lossy(&it).into_owned());
    for text in stored.chain([printed.stdout.clone(), printed.stderr.clone()]) {
        assert!(!text.contains(&TOKEN[..8]) && !text.contains("hunter2"), "{text}");
    }
    printed.says("[$API_TOKEN] [$DB_PASS]");
    printed
}

fn failing_unless_checked() -> String {
    format!("if (!require('./src/flags.js').checked) {{ console.log({BOTH}); process.exit(1); }}")
}

#[test]
fn a_kill_holds_no_value_and_nor_does_one_that_is_recalled() {
    let project = project();
    project.write("test.js", failing_unless_checked());
    run(&project, "mutate --json --trace", 1);
    run(&project, "mutate --json", 1).warns("Reused 2 of 2");
}

#[test]
fn a_declared_mutant_is_judged_on_the_message_as_it_was_printed() {
    let project = project();
    project.write("test.js", failing_unless_checked());
    let mutant = "[[mutant]]\nid = 'off'\nfile = 'src/flags.js'\nfind = '.checked = true'\n\
        replace = '.checked = false'\nfails-with = 'hunter'\n";
    project.write("incisor.toml", format!("{CONFIG}{mutant}"));
    run(&project, "mutate --json --kind declared", 0).says(r#""status":"Killed""#);
}

#[test]
fn a_red_baseline_holds_no_value() {
    let project = project();
    project.write("test.js", format!("console.log({BOTH}); process.exit(1);"));
    run(&project, "mutate --json", 3);
}

#[test]
fn a_guard_that_throws_or_does_not_start_gives_away_no_value() {
    let project = project();
    project.write("incisor.toml", "[payloads]\ncases = 'cases.json'\nharness = 'harness.cjs'\n");
    let case = |it| {
        format!(
            r#"{{"id": "{it}", "target": "word", "payload": "", "expected": "{it}", "note": "why"}}"#
        )
    };
    project.write("cases.json", format!("[{}, {}]", case("accept"), case("reject")));
    let throw = format!("throw new Error({BOTH});");
    project.write("harness.cjs", format!("exports.TARGETS = {{ word() {{ {throw} }} }};"));
    run(&project, "payloads --json", 3);
    project.write("harness.cjs", throw);
    run(&project, "payloads --json", 3);
}
