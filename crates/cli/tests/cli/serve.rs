//! `incisor serve`, as a JSON-RPC client meets it.

use std::process::Command;

use serde_json::{Value, json};

use crate::project::{Printed, Project, each, repository};

/// The answers, in the order in which they came.
fn ask(project: &Project, folder: &str, channel: &str, requests: Value) -> Value {
    let toolchains = repository().join("target/toolchains");
    assert!(toolchains.join("editor").exists(), "run scripts/toolchains");
    let mut client = Command::new("node");
    client.arg(repository().join("fixtures/editor/client.mjs")).arg(toolchains);
    client.args([env!("CARGO_BIN_EXE_incisor"), channel, &requests.to_string()]);
    Printed::by(client.current_dir(project.path(folder)), 0).json()
}

fn files(answer: &Value) -> Vec<&str> {
    answer["result"]["files"].as_object().unwrap().keys().map(String::as_str).collect()
}

#[test]
fn an_editor_discovers_and_tests_mutants_in_all_languages_and_the_gates_see_the_verdicts() {
    let project = Project::shell();
    project.write("src/open.py", "NAME = '😀'; OPEN = True\n");
    project.write("src/open.rs", "const OPEN: bool = true;\n");
    project.write("src/none.js", "");
    project.write("mutation-floors.json", r#"{"version": 1, "default": 1, "floors": {}}"#);
    let listing = project.run("mutate --dry-run --json src/flags.js", 0).json();
    let second = &listing["files"]["src/flags.js"]["mutants"][1];
    let saved =
        ["src/none.js", "test.sh", "src/gone.js"].map(|it| json!({ "path": project.path(it) }));
    let answers = ask(
        &project,
        "",
        "stdio",
        json!([
            ["configure", {}],
            ["discover", {}],
            ["discover", { "files": saved }],
            ["mutationTest", { "files": [{ "path": "src/flags.js", "range": second["location"] }] }],
            ["mutationTest", { "files": [{ "path": "src/" }] }],
            ["mutationTest", { "files": [], "mutants": { "src/flags.js": { "mutants": [second] } } }],
        ]),
    );
    assert_eq!(answers[0]["result"]["version"], "0.4.0");
    assert_eq!(files(&answers[1]), ["src/flags.js", "src/open.py", "src/open.rs"]);
    let python = answers[1]["result"]["files"]["src/open.py"]["mutants"].as_array().unwrap();
    assert_eq!(python.last().unwrap()["location"]["start"], json!({ "line": 1, "column": 21 }));
    assert_eq!(answers[2]["result"]["files"], json!({ "src/none.js": { "mutants": [] } }));
    for result in [&answers[3]["progress"][0], &answers[3]["result"], &answers[5]["result"]] {
        assert_eq!(each(result, "id"), [second["id"].as_str().unwrap()]);
        assert_eq!(each(result, "status"), ["Survived"]);
    }
    assert_eq!(each(&answers[4]["result"], "id"), each(&answers[1]["result"], "id"));
    assert_eq!(each(&answers[4]["result"], "status")[..2], ["Killed", "Survived"]);
    project.run("check --require-mutation", 0);
}

#[test]
fn on_a_socket_each_failure_is_an_error_and_paths_start_at_the_servers_folder() {
    let project = Project::shell();
    project.write("test.sh", "echo it is red; exit 1");
    let answers = ask(
        &project,
        "src",
        "socket",
        json!([
            ["configure", { "configFilePath": "stryker.conf.json" }],
            ["discover", { "files": "flags.js" }],
            ["rename", {}],
            ["mutationTest", {}],
            ["discover", { "files": [{ "path": "src/flags.js" }] }],
        ]),
    );
    let codes = [0, 1, 2, 3].map(|at| answers[at]["error"]["code"].as_i64().unwrap());
    assert_eq!(codes, [-32803, -32602, -32601, -32803]);
    assert!(answers[3]["error"]["message"].as_str().unwrap().contains("it is red"));
    assert_eq!(files(&answers[4]), ["flags.js"]);
    project.run("serve socket", 2).warns("--port");
}

#[test]
fn a_run_can_be_cancelled_and_does_not_hold_up_discovery() {
    let project = Project::shell();
    project.write("test.sh", "sleep 600");
    let at_once = json!([["mutationTest", {}, "cancel"], ["discover", {}]]);
    let answers = ask(&project, "", "stdio", json!([at_once]));
    let answers = answers.as_array().unwrap();
    assert!(answers.iter().any(|it| it["error"]["code"] == -32800), "{answers:?}");
    assert!(answers.iter().any(|it| it["result"]["files"]["src/flags.js"].is_object()));
}
