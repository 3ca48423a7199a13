//! `--since`, shards, and accepted survivors.

use serde_json::Value;

use crate::project::{CONFIG, Project};

const MORE: &str = "exports.checked = true;\nexports.unchecked = true;\nexports.added = true;\n";

/// As `path:line status`.
fn verdicts(report: &Value) -> Vec<String> {
    let files = report["files"].as_object().unwrap().iter();
    let mutants = files.flat_map(|(path, file)| {
        file["mutants"].as_array().unwrap().iter().map(move |it| (path, it))
    });
    let describe = |(path, it): (_, &Value)| {
        format!("{path}:{} {}", it["location"]["start"]["line"], it["status"].as_str().unwrap())
    };
    mutants.map(describe).collect()
}

#[test]
fn since_takes_the_lines_written_after_the_merge_base_committed_or_not() {
    let project = Project::new();
    project.write("src/broken.js", "const = 1;");
    project.commit("base");
    project.git("checkout -b moved-on");
    project.write("src/flags.js", "exports.checked = !false;\nexports.unchecked = true;\n");
    project.commit("theirs");
    project.git("checkout base");
    project.write("src/flags.js", MORE);
    project.commit("ours");
    project.write("src/new.js", "exports.fresh = true;\n");
    let report = project.run("mutate --since theirs --json", 1).json();
    assert_eq!(verdicts(&report), ["src/flags.js:3 Survived", "src/new.js:1 Survived"]);
    assert_eq!(report["incisor"]["since"]["revision"], "theirs");
    let report = project.run("mutate src/flags.js:2-3 --since theirs --dry-run --json", 0).json();
    assert_eq!(verdicts(&report), ["src/flags.js:3 Pending"]);

    project.write("mutation-score.json", "kept");
    project.run("score", 3).warns("covers only the lines changed since theirs");
    assert_eq!(project.read("mutation-score.json"), "kept");
}

#[test]
fn an_empty_diff_passes_with_a_notice_and_a_shallow_clone_gets_the_remedy() {
    let project = Project::new();
    project.write("mutation-floors.json", r#"{"version": 1, "default": 90, "floors": {}}"#);
    project.commit("base");
    project.write("README.md", "words");
    project.commit("docs");
    project.run("mutate --since base", 0).warns("no line changed since base has a mutant");
    project.run("check", 0).says("nothing to measure");
    project.run("check --require-mutation", 3).says("covers only the lines");
    project.git(&format!("clone --depth=1 file://{} shallow", project.path("").display()));
    project.run("-C shallow mutate --since base", 2).warns("--unshallow");
}

#[test]
fn three_merged_shards_equal_the_whole_run_and_nothing_less_is_merged() {
    let project = Project::new();
    project.write("src/flags.js", MORE);
    project.write("src/other.js", "exports.a = true; // incisor: ignore\nexports.b = true;\n");
    let whole = project.run("mutate --break 30 --no-report --json", 1).json();
    for (shard, size) in [(1, 3), (2, 1), (3, 1)] {
        let arguments = format!("mutate --break 30 --shard {shard}/3 --report {shard}.json --json");
        assert_eq!(verdicts(&project.run(&arguments, 0).json()).len(), size);
    }
    project.run("score 1.json", 3).warns("one shard");
    let merged = project.run("merge 3.json 1.json 2.json --out all.json --json", 1).json();
    assert_eq!(verdicts(&merged), verdicts(&whole));
    let gaps = |it: &Value| {
        Vec::from_iter(
            it["files"]["src/flags.js"]["mutants"]
                .as_array()
                .unwrap()
                .iter()
                .map(|it| it["gap"].clone()),
        )
    };
    assert!(gaps(&merged) == gaps(&whole) && gaps(&merged)[1].is_string());
    assert_eq!(merged["testFiles"], whole["testFiles"]);
    project.run("score all.json", 0).says("25.0%");

    project.run("merge 1.json 3.json --out x.json", 2).warns("shard 2/3 of its run is missing");
    project.run("merge 1.json 2.json 2.json 3.json --out x.json", 2).warns("given twice");
    project.run("merge all.json --out x.json", 2).warns("not the report of a shard");
    project.write("test.js", "");
    project.run("mutate --break 30 --shard 2/3 --report 2.json", 0);
    project.run("merge 1.json 2.json 3.json --out x.json", 2).warns("other code, tests or mutants");
    assert!(!project.path("x.json").exists());
    project.run("mutate --shard 9/9", 0);
}

#[test]
fn only_a_survivor_that_is_not_accepted_fails_the_run() {
    let project = Project::new();
    let report = project.run("mutate --json", 1).json();
    let id = |at: usize| report["files"]["src/flags.js"]["mutants"][at]["id"].as_str().unwrap();
    project.run(&format!("accept {} --reason unused", id(0)), 2).warns("it is Killed");
    project.run(&format!("accept {}", id(1)), 2).warns("--reason");
    project.run(&format!("accept {} --reason unused", id(1)), 0);
    project.run("mutate --all", 0).says("unused").says("50.0");
    project.write("src/flags.js", format!("// moved down\n{MORE}"));
    project.run("mutate", 1).says("1 gap, from 1 unnoticed mutant").says("exports.added");

    project.write("src/flags.js", "exports.checked = true;\n");
    project.run("mutate", 0).warns("accept --prune");
    assert_eq!(project.run("accept --prune --json", 0).json()["dropped"], 1);
    project
        .write("mutation-accepted.json", r#"{"version":1,"survivors":[{"id":"a","reason":" "}]}"#);
    project.run("mutate", 2).warns("the reason for `a` is empty");
}

#[test]
fn a_branch_cannot_lower_its_own_gate_or_choose_the_model() {
    let project = Project::new();
    let floors = |least| format!(r#"{{"version": 1, "default": {least}, "floors": {{}}}}"#);
    project.write("mutation-floors.json", floors(90));
    project.write(
        "src/key.js",
        "exports.secret = process.env.JWT_SECRET || 'dev'; // incisor: ignore\n",
    );
    project.commit("base");
    project.run("mutate", 1);
    project.run("accept --all --reason lenient", 0);
    project.run("scan --write-baseline", 0);
    project.write("mutation-floors.json", floors(0));
    let model = "[model]\ncommand = [\"touch\", \"asked\"]\n";
    project.write("incisor.toml", format!("{CONFIG}break = 0\ntimeout = 7\n{model}"));
    project.commit("lenient");

    project.run("mutate", 0);
    project.run("floors --policy-from base", 3).says("incisor.toml has changed");
    project.run("floors", 0);
    project.run("scan --band deterministic", 0);
    for command in ["mutate", "floors", "floors --floors mutation-floors.json", "check", "scan"] {
        project.run(&format!("{command} --policy-from base"), 1);
    }
    project.run("report --format markdown", 0).says("The gate fails");
    assert!(!project.path("asked").exists());
    project.run("floors --raise --policy-from base", 2).warns("Drop --policy-from");
    project.run("floors --policy-from absent", 2).warns("no such commit");
}

#[test]
fn a_branch_that_deletes_the_config_still_meets_its_mediation_rules() {
    let project = Project::new();
    let rule = "id = 'own'\noperations = ['src/db.js#drop']\nguards = ['src/db.js#mayDrop']";
    project.write("incisor.toml", format!("[[mediation]]\n{rule}\n"));
    let guard = "export function mayDrop(user) { if (!user) throw new Error('no'); }";
    project.write("src/db.js", format!("{guard}\nexport function drop() {{}}\n"));
    let route =
        |body| format!("import * as db from './db.js';\nexport function route(user) {{ {body} }}");
    project.write("src/route.js", route("db.mayDrop(user); db.drop();"));
    project.commit("base");
    project.run("check", 0);
    project.write("src/route.js", route("db.drop(); db.mayDrop(user);"));
    project.git("rm incisor.toml");
    project.run("check --policy-from base", 1).says("src/route.js:2");
}
