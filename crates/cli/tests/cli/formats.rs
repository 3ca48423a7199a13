//! The formats for CI and review, completions, the man page and `--help`.

use serde_json::{Value, json};

use crate::project::{Printed, Project};

const FORMATS: [&str; 5] = ["markdown", "github", "sarif", "junit", "badge"];
const HOSTILE: &str = "``` @all <b>|]]>\u{1}\n::error::100%";

/// A report with a survivor on each of `count` lines.
fn survivors(project: &Project, count: usize, edit: impl FnOnce(&mut Value)) {
    project.write("src/flags.js", "exports.a = true;\n".repeat(count));
    project.store(|report| {
        for mutant in report["files"]["src/flags.js"]["mutants"].as_array_mut().unwrap() {
            mutant["status"] = json!("Survived");
        }
        edit(report);
    });
}

fn written(project: &Project, format: &str) -> Printed {
    project.run(&format!("report --format {format}"), 0)
}

#[test]
fn a_run_that_is_not_whole_says_so_in_every_format() {
    let project = Project::new();
    for (word, field, value) in [
        ("void", "/incisor/void", json!("The tests fail.")),
        ("partial", "/incisor/interrupted", json!(true)),
        ("scoped", "/incisor/scope", json!(["src"])),
        ("empty", "/files", json!({})),
    ] {
        survivors(&project, 1, |report| *report.pointer_mut(field).unwrap() = value);
        for format in FORMATS {
            written(&project, format).says(word);
        }
        let run = &written(&project, "sarif").json()["runs"][0];
        assert_eq!(run["invocations"][0]["executionSuccessful"], word == "scoped");
    }
}

#[test]
fn a_gap_gets_one_entry_the_most_useful_first_and_none_that_is_accepted() {
    let project = Project::new();
    survivors(&project, 5, |report| {
        let mutants = &mut report["files"]["src/flags.js"]["mutants"];
        mutants[0]["status"] = json!("NoCoverage");
        let accepted = json!([{ "id": mutants[2]["id"], "reason": "harmless" }]);
        project.write(
            "mutation-accepted.json",
            json!({ "version": 1, "survivors": accepted }).to_string(),
        );
        mutants[3]["kind"] = json!("security");
        mutants[4]["location"] = mutants[3]["location"].clone();
    });
    for (format, mark) in [("markdown", "src/flags.js:"), ("github", ",line=")] {
        let text = written(&project, format).stdout;
        let lines: Vec<_> = text.split(mark).skip(1).map(|rest| &rest[..1]).collect();
        assert_eq!(lines, ["4", "2", "1"]);
    }
    let run = &written(&project, "sarif").json()["runs"][0];
    assert_eq!(run["results"].as_array().unwrap().len(), 3);
    assert_eq!(run["automationDetails"]["id"], "incisor/mutants/");
    written(&project, "junit").says("<skipped message=\"Accepted: harmless\"");
}

#[test]
fn hostile_text_stays_text_and_the_comment_stays_within_its_limit() {
    let project = Project::new();
    survivors(&project, 60, |report| {
        for mutant in report["files"]["src/flags.js"]["mutants"].as_array_mut().unwrap() {
            mutant["replacement"] = json!(format!("{HOSTILE}{}", "語".repeat(200)).repeat(5));
            mutant["description"] = json!(HOSTILE);
        }
        report["files"] = json!({ "a,b:\n.js": report["files"]["src/flags.js"] });
    });
    let comment = written(&project, "markdown");
    comment.says("```` ``` @all").says("\n````diff\n").says("Not listed:");
    assert!(comment.stdout.len() <= 60_000);
    let annotations = written(&project, "github");
    annotations.says("file=a%2Cb%3A%0A.js,").says("100%25");
    assert_eq!(annotations.stdout.lines().count(), 61);
    let xml = written(&project, "junit").stdout;
    assert!(!xml.contains("]]>") && !xml.contains("<b>") && !xml.contains('\u{1}'));
}

#[test]
fn paths_start_at_the_repository_when_the_project_is_a_subfolder() {
    let project = Project::new();
    survivors(&project, 1, |_| {});
    for file in ["incisor.toml", "src/flags.js", ".incisor/report.json"] {
        project.write(&format!("web/{file}"), project.read(file));
    }
    project.git("init");
    for format in &FORMATS[..4] {
        project.run(&format!("-C web report --format {format}"), 0).says("web/src/flags.js");
    }
}

#[test]
fn every_command_has_examples_a_section_of_the_manual_and_a_completion() {
    let empty = tempfile::tempdir().unwrap();
    let project = Project::new();
    let run = |line: &str| Printed::by(project.command(line).current_dir(empty.path()), 0);
    let (help, manual, script) = (run("--help").stdout, run("man"), run("completions bash"));
    let listing = help.split_once("Everyday:\n").unwrap().1.split_once("Options:\n").unwrap().0;
    let rows = listing.lines().filter(|line| line.starts_with("  ") && !line.starts_with("   "));
    let names: Vec<_> = rows.filter_map(|line| line.split_whitespace().next()).collect();
    assert!(names.contains(&"mutate"));
    for name in names.into_iter().filter(|name| *name != "help") {
        run(&format!("{name} --help")).says("Examples:").says(&format!("  incisor {name}"));
        manual.says(&format!(".SH \"INCISOR {}\"", name.to_uppercase()));
        script.says(&format!("incisor,{name})"));
    }
}
