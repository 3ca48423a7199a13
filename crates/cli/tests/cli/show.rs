//! `incisor show`

use std::process::Command;

use serde_json::json;

use crate::project::{Printed, Project, each};

#[test]
fn git_applies_the_patch_whatever_the_line_endings_and_the_files_name() {
    for (name, source, mutated) in [
        ("a b.js", "\u{feff}x = true;\r\ny;\r\n", "\u{feff}x = false;\r\ny;\r\n"),
        ("é\"q.js", "a;\nb;\nc;\nd;\nx = true", "a;\nb;\nc;\nd;\nx = false"),
        ("block.js", "function f() {\n  return x;\n}\nz;", "function f() {}\nz;"),
    ] {
        // The project lies below the top of its repository.
        let outer = Project::new();
        let path = format!("app/{name}");
        outer.write("app/incisor.toml", "");
        outer.write(&path, source);
        let git = |arguments: &[&str], folder| {
            Printed::by(Command::new("git").args(arguments).current_dir(outer.path(folder)), 0)
        };
        git(&["init", "--quiet"], "");
        let listing = outer.run("-C app mutate --dry-run --json", 0);
        outer.write("app/.incisor/report.json", &listing.stdout);
        let show = format!("-C app show {} --patch", each(&listing.json(), "id")[0]);
        outer.write("mutant.patch", outer.run(&show, 0).stdout);
        git(&["apply", "../mutant.patch"], "app");
        assert_eq!(outer.read(&path), mutated);
    }
}

#[test]
fn it_names_the_evidence_the_tests_and_the_commands_that_reproduce_it() {
    let project = Project::new();
    let report = project.store(|report| {
        report["testFiles"] = json!({"a.test.js": {"tests": [{"id": "0", "name": "is on"}]}});
        report["incisor"]["testCommands"] = json!({".": ["npx", "vitest", "-t", "a $b"]});
        let mutant = &mut report["files"]["src/flags.js"]["mutants"][0];
        mutant["status"] = json!("Killed");
        mutant["statusReason"] = json!("expected false to be true");
        mutant["killedBy"] = json!(["0"]);
    });
    let show = format!("show {}", &each(&report, "id")[0][..5]);
    project
        .run(&show, 0)
        .says("+ exports.checked = false;")
        .says("expected false to be true")
        .says("Killed by 1 test\n  a.test.js › is on")
        .says("incisor mutate src/flags.js:1 --engine reference")
        .says("npx vitest -t 'a $b'");
    project.write("src/flags.js", "");
    let printed = project.run(&format!("{show} --json"), 0);
    assert_eq!(printed.warns("has changed since").json()["killedBy"][0]["name"], "is on");
}

#[test]
fn an_id_must_pick_out_one_mutant() {
    let project = Project::new();
    project.store(|report| {
        report["files"]["src/flags.js"]["mutants"][0]["id"] = json!("abc1");
        report["files"]["src/flags.js"]["mutants"][1]["id"] = json!("abc2");
    });
    project.run("show ABC2", 0).says("src/flags.js:2:21");
    project.run("show abc", 2).warns("abc1, abc2");
    project.run("show def", 2).warns("no mutant `def`");
}

#[test]
fn a_report_may_have_a_byte_order_mark_but_may_not_be_damaged_or_newer() {
    let project = Project::new();
    let report = project.store(|_| {});
    let show = format!("show {}", each(&report, "id")[0]);
    project.write(".incisor/report.json", format!("\u{feff}{report:#}"));
    project.run(&show, 0).says("Pending");
    project.write(".incisor/report.json", "{\n  \"incisor\": ");
    project.run(&show, 2).warns("report.json:2:13");
    project.store(|report| report["files"]["src/flags.js"]["source"] = json!(""));
    project.run(&show, 2).warns("damaged");
    project.store(|report| *report = json!({"incisor": {"formatVersion": 99}}));
    project.run(&show, 2).warns("Upgrade incisor");
}
