//! No output replaces a file that is not an earlier output of its kind.

use std::fs::File;
use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use crate::project::{Printed, Project};

const SCAN: &str = "scan --detector fallback-secret";
const FEATURES: &str = r#"{"A-1": {"impl": ["src/flags.js"]}}"#;
/// Each takes a path as its last word, and writes a kind of its own.
const WRITERS: [&str; 12] = [
    "mutate --break 0 --report",
    "score --out",
    "report --out",
    "report --features features.json --format svg --out",
    "report --format markdown --out",
    "report --format github --out",
    "report --format sarif --out",
    "report --format junit --out",
    "report --format badge --out",
    "scan --detector fallback-secret --sarif",
    "scan --detector fallback-secret --write-baseline --baseline",
    "bench --detector fallback-secret --write-baseline --baseline",
];

fn measured() -> Project {
    let project = Project::new();
    project.write("features.json", FEATURES);
    project.run("mutate", 1);
    project
}

#[track_caller]
fn refuses(project: &Project, command: &str, path: &str) {
    let before = project.read(path);
    project.run(&format!("{command} {path}"), 2).warns(path).warns("Name another file");
    assert_eq!(project.read(path), before);
}

#[test]
fn each_output_replaces_an_empty_file_and_its_own_kind_and_no_other_kind() {
    let project = measured();
    for (at, writer) in WRITERS.iter().enumerate() {
        let path = format!("out/{at}");
        project.write(&path, "");
        project.run(&format!("{writer} {path}"), 0);
        // As a checkout on Windows has it.
        let converted = format!("\u{feff}{}", project.read(&path).replace('\n', "\r\n"));
        project.write(&path, &converted);
        project.run(&format!("{writer} {path}"), 0);
        assert_ne!(project.read(&path), converted, "{writer}");
    }
    for (at, writer) in WRITERS.iter().enumerate() {
        for other in (0..WRITERS.len()).filter(|&other| other != at) {
            refuses(&project, writer, &format!("out/{other}"));
        }
        refuses(&project, writer, "src/flags.js");
    }
}

#[test]
fn what_only_resembles_an_output_is_kept() {
    let project = measured();
    let printed = |format: &str| project.run(&format!("report --format {format}"), 0).stdout;
    let mut joined: Value = serde_json::from_str(&printed("sarif")).unwrap();
    let theirs = printed("sarif").replace(r#""incisor""#, r#""Semgrep""#);
    joined["runs"].as_array_mut().unwrap().push(json!({ "tool": { "driver": { "name": "x" } } }));
    let stryker = project.read(".incisor/report.json").replacen("incisor", "StrykerJS", 1);
    for (writer, text) in [
        (0, stryker),
        (0, r#"{"name": "incisor", "files": ["dist"], "incisor": {}}"#.into()),
        (2, "<!doctype html>\n<title>Our incisor report</title>\n".into()),
        (4, "## Mutation score: why we track it\n\nBecause.\n".into()),
        (4, printed("markdown") + "\n## Our notes\n"),
        (4, "# Shop\n\n".to_owned() + &printed("markdown")),
        (5, printed("github") + "the rest of a log\n"),
        (6, theirs),
        (6, joined.to_string()),
        (7, "<?xml version=\"1.0\"?>\n<testsuites name=\"vitest tests\"/>\n".into()),
        (8, r#"<svg xmlns="http://www.w3.org/2000/svg" width="9"/>"#.into()),
        (10, r#"{"version": 1, "findings": [], "scanner": "theirs"}"#.into()),
    ] {
        project.write("theirs", text);
        refuses(&project, WRITERS[writer], "theirs");
    }
}

#[test]
fn a_file_is_kept_however_the_path_leads_to_it_and_nothing_runs_first() {
    let project = Project::new();
    project.write("incisor.toml", "[mutate]\ncommand = 'false'\n");
    let source = project.read("src/flags.js");
    symlink("src/flags.js", project.path("link.json")).unwrap();
    for path in ["link.json", "new/../src/flags.js", "src/flags.js/", "src/flags.js/a"] {
        project.run(&format!("mutate --report {path}"), 2).warns(path.trim_end_matches('/'));
    }
    assert!(!project.path(".incisor").exists());
    project.write(".incisor/.gitignore", "*\n");
    symlink("../src/flags.js", project.path(".incisor/report.json")).unwrap();
    project.run("mutate", 2).warns("not a report");
    assert_eq!(project.read("src/flags.js"), source);
}

#[test]
fn a_link_to_an_earlier_output_stays_and_our_own_damaged_report_is_replaced() {
    let project = measured();
    project.run("report --format badge --out docs/badge.svg", 0);
    symlink("docs/badge.svg", project.path("badge.svg")).unwrap();
    project.run("report --format badge --out badge.svg", 0);
    assert!(project.path("badge.svg").is_symlink());
    project.write(".incisor/report.json", "damaged");
    project.run("mutate", 1);
    project.run("score", 0);
}

#[test]
fn an_output_never_takes_the_place_of_an_input_or_of_another_output() {
    let project = measured();
    project.run("mutate --shard 1/1 --report shard.json", 1);
    refuses(&project, "merge shard.json --out", "shard.json");
    project.run(&format!("{SCAN} --write-baseline --sarif scan-baseline.json"), 2);
    assert!(!project.path("scan-baseline.json").exists());

    project.write("page.features.svg", "<svg>a drawing</svg>");
    project.run("report --features features.json --out page.html", 2).warns("page.features.svg");
    assert!(!project.path("page.html").exists());
}

#[test]
fn a_redirected_stream_and_the_job_summary_keep_what_they_hold() {
    let project = measured();
    let summary = project.run("report --format markdown --out /dev/stdout", 0).stdout;
    assert!(summary.starts_with("## Mutation score"));
    project.run("mutate --report /dev/null", 1);

    project.write("log", "earlier\n");
    let log = File::options().append(true).open(project.path("log")).unwrap();
    Printed::by(project.command("report --format markdown --out /dev/stdout").stdout(log), 0);
    assert_eq!(project.read("log"), format!("earlier\n{summary}"));

    let mut command = project.command("report --format markdown --out log");
    Printed::by(command.env("GITHUB_STEP_SUMMARY", project.path("log")), 0);
    assert_eq!(project.read("log"), format!("earlier\n{summary}{summary}"));
}
