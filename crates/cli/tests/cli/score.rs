//! `incisor score`, and other tools' reports.

use serde_json::{Value, json};

use crate::floors::{REPORT, simple_report};
use crate::project::{CONFIG, Project};

const SCORE: &str = "mutation-score.json";

fn published(report: &str) -> Value {
    let project = Project::new();
    project.write(REPORT, report);
    project.run("score --json", 0).json()
}

#[test]
fn the_score_carries_the_date_and_break_threshold_of_its_run() {
    let project = Project::new();
    let mut report = project.run("mutate --break 40 --json", 0).json();
    report["incisor"]["startedAt"] = json!("2020-02-03T04:05:06Z");
    project.write(REPORT, report.to_string());
    project.run("score --check", 1).says("out of date");
    project.run("score", 0);
    let file: Value = serde_json::from_str(&project.read(SCORE)).unwrap();
    let row = json!({ "mutants": 2, "tallies": { "Killed": 1, "Survived": 1 }, "score": 50.0 });
    assert_eq!(
        [&file["generatedAt"], &file["breakThreshold"], &file["overall"]],
        [&json!("2020-02-03"), &json!(40), &row]
    );
    assert_eq!(file["files"], json!({ "src/flags.js": row }));

    project.write(SCORE, format!("\u{feff}{}", project.read(SCORE).replace('\n', "\r\n")));
    project.run("score --check", 0);
    project.run("-C src score --show flags.js", 0).says("50.0% of 2 mutants, as of 2020-02-03");
    project.run("score --show src/other.js", 0).says("not measured");
    project.write(REPORT, simple_report(&[("src/flags.js", 2, 0)]));
    project.run("score --check", 1);
}

#[test]
fn files_that_a_policy_excludes_are_absent() {
    let project = Project::new();
    project.write("incisor.toml", format!("{CONFIG}exclude = ['src/ours.js']"));
    project.write(
        "stryker.config.json",
        r#"{"mutate": ["src/**", "!src/theirs.js"], "thresholds": {"break": 70}}"#,
    );
    project.write(
        REPORT,
        simple_report(&[("src/a.js", 1, 0), ("src/ours.js", 0, 1), ("src/theirs.js", 0, 1)]),
    );
    let file = project.run("score --json", 0).json();
    assert_eq!(file["files"].as_object().unwrap().keys().collect::<Vec<_>>(), ["src/a.js"]);
    assert_eq!([&file["overall"]["score"], &file["breakThreshold"]], [&json!(100.0), &json!(70)]);
}

#[test]
fn what_was_not_measured_has_no_score_and_a_void_run_is_not_published() {
    let project = Project::new();
    project.run("score", 2).warns("report.json");
    project.store(|report| report["incisor"]["interrupted"] = json!(true));
    project.run("score", 3).warns("interrupted");
    assert!(!project.path(SCORE).exists());
    project.write(REPORT, "<mutations/>");
    assert_eq!(project.run("score --json", 3).json()["overall"]["score"], Value::Null);
    project.run("score --out test.js", 2).warns("not a score file");
}

#[test]
fn a_schema_report_may_have_windows_paths_no_version_and_statuses_of_its_own() {
    let mutants = json!({ "mutants": [{ "status": "killed" }, { "status": "Skipped" }] });
    let report = json!({ "projectRoot": r"C:\Work", "files": { r"c:\work\src\a.cs": mutants, r"src\a.cs": mutants } });
    let file = published(&report.to_string());
    assert_eq!(
        file["files"],
        json!({ "src/a.cs": { "mutants": 4, "tallies": { "Killed": 2, "Skipped": 2 }, "score": 100.0 } })
    );
}

#[test]
fn pit_and_cargo_mutants_reports_are_read_as_they_are() {
    let mutation = |status| {
        format!(
            "<mutation status='{status}'><sourceFile>A.java</sourceFile><mutatedClass>x.y.A$1</mutatedClass></mutation>"
        )
    };
    let xml = format!(
        "<mutations>{}</mutations>",
        ["TIMED_OUT", "NO_COVERAGE", "NON_VIABLE"].map(mutation).concat()
    );
    assert_eq!(
        published(&xml)["files"]["x/y/A.java"]["tallies"],
        json!({ "Timeout": 1, "NoCoverage": 1, "CompileError": 1 })
    );

    let outcome =
        |summary| json!({ "scenario": { "Mutant": { "file": "src/lib.rs" } }, "summary": summary });
    let outcomes = [
        json!({ "scenario": "Baseline", "summary": "Success" }),
        outcome("CaughtMutant"),
        outcome("MissedMutant"),
    ];
    let file = published(
        &json!({ "outcomes": outcomes, "start_time": "2021-01-02T03:04:05Z", "end_time": "later" })
            .to_string(),
    );
    assert_eq!(
        [&file["generatedAt"], &file["overall"]["score"]],
        [&json!("2021-01-02"), &json!(50.0)]
    );

    let project = Project::new();
    project.write(REPORT, xml.trim_end_matches("</mutations>"));
    project.run("score", 2).warns("not a mutation report");
}
