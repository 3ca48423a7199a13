//! Gaps in every view, accepting a whole one, and equivalent mutants.

use serde_json::{Value, json};

use crate::project::{CONFIG, Project, each};

const CART: &str = "\
exports.fee = function (total) {
  if (total >= 50) return 0;
  return total + 5;
};
exports.title = 'Your cart';
";
/// As `Evidence::explanation` words it.
pub const ADVICE: &str = "add a case";

pub fn survive(mutant: &mut Value) {
    mutant["status"] = json!("Survived");
    mutant["evidence"] = json!({ "why": "same-value", "seen": {} });
    mutant["coveredBy"] = json!(["0", "1"]);
    mutant["testsCompleted"] = json!(141);
}

pub fn tests() -> Value {
    json!({ "tax.test.js": { "tests": [{ "id": "0", "name": "small" }, { "id": "1", "name": "large" }] } })
}

/// Of seven mutants, the four of the condition survive, and the title's. No mutant has a `gap` yet.
fn cart() -> (Project, Value) {
    let project = Project::new();
    project.write("src/flags.js", CART);
    project.write("tax.test.js", "");
    let report = project.store(|report| {
        report["testFiles"] = tests();
        for mutant in report["files"]["src/flags.js"]["mutants"].as_array_mut().unwrap() {
            match mutant["location"]["start"]["line"].as_u64() {
                Some(2 | 5) => survive(mutant),
                _ => mutant["status"] = json!("Killed"),
            }
        }
    });
    (project, report)
}

#[test]
fn every_view_has_the_gap_with_its_count_its_reason_and_the_tests_that_reach_it() {
    let (project, report) = cart();
    let gap = format!("gap-{}", each(&report, "id")[1]);
    let formats = ["html", "markdown", "github", "sarif", "junit"];
    for command in
        formats.map(|it| format!("report --format {it}")).into_iter().chain(["show".into()])
    {
        let printed = project.run(&command, 0);
        printed.says(&gap).says(ADVICE).says("2 tests reach it");
        assert!(!printed.stdout.contains("141 tests"), "{command}");
    }
    let wording = "1 gap in message text, class names and plain data";
    assert!(!project.run("show", 0).says("4 mutants").says(wording).stdout.contains("Your cart"));
    project.run("show --all", 0).says("Your cart").says(">= → >");
    project.run(&format!("show {}", &gap[..8]), 0).says("3 more mutants in gap-").says(ADVICE);
    project.run("show gap-z", 2).warns("no gap `gap-z`");
    let comment = project.run("report --format markdown", 0);
    comment.says("- if (total >= 50) return 0;\n+ if (true) return 0;").says(wording);
    project.run("report --format junit", 0).says(r#"name="src/flags.js" tests="7" failures="2""#);
    let log = project.run("report --format sarif", 0).json();
    assert_eq!(log["runs"][0]["results"].as_array().unwrap().len(), 2);

    project.store(|_| {});
    project.run("show", 3).says("not measured");
}

#[test]
fn a_whole_gap_is_accepted_by_its_id_and_still_lowers_the_score() {
    let (project, _) = cart();
    let listed = project.run("show --json", 0).json();
    let accept =
        format!("accept {} --reason later --json", listed["gaps"][0]["id"].as_str().unwrap());
    let retry = format!("mutate --dry-run --id {}", listed["gaps"][0]["id"].as_str().unwrap());
    project.run(&retry, 0).says("4 mutants in 1 file");
    assert_eq!(project.run(&accept, 0).json()["accepted"], 4);
    project.run("show", 0).says("1 gap, from 1 unnoticed mutant").says("Your cart");
    project.run("score", 0).says("28.6% of 7");
}

#[test]
fn an_equivalent_mutant_leaves_every_score_at_once_and_returns_with_its_entry() {
    let project = Project::shell();
    project.write("mutation-floors.json", r#"{"default": 100, "floors": {}}"#);
    project.commit("base");
    let report = project.run("mutate --json", 1).json();
    let survivor = &report["files"]["src/flags.js"]["mutants"][1];
    let id = survivor["id"].as_str().unwrap();
    assert_eq!(survivor["gap"], format!("gap-{id}"));
    project.run("accept --equivalent --all --reason same", 2);
    project.run(&format!("accept --equivalent {id} --reason same"), 0);
    for gate in ["floors", "check"] {
        project.run(gate, 0);
        project.run(&format!("{gate} --policy-from base"), 1);
    }
    project.run("score", 0).says("100.0% of 1");
    project.run("report --format markdown", 0).says("100.0%").says("1 equivalent mutant");
    project.run("report", 0).says("<b>100.0<").says("Equivalent: same");
    project.run("accept --all --prune --reason other", 0).says("accepted 0 survivors, dropped 0");

    let report = project.run("mutate --break 100 --json", 0).json();
    let mutant = &report["files"]["src/flags.js"]["mutants"][1];
    assert_eq!(
        json!([mutant["status"], mutant["statusReason"], mutant["gap"]]),
        json!(["Ignored", "Equivalent: same", null])
    );
    project.run("mutate --survivors", 0).says("but equivalent ones");
    project.run("floors", 0);
    project.run("floors .incisor/whole.json --policy-from base", 1);
    project.run(&format!("accept {id} --reason later"), 0);
    project.run("floors", 1);
    std::fs::remove_file(project.path("mutation-accepted.json")).unwrap();
    project.run(&format!("show {id}"), 0).says("Survived");
}

#[test]
fn ignore_calls_sets_mutants_aside_and_renames_none() {
    let project = Project::new();
    project.write("src/flags.js", "stats.add(true);\nsave(true);\n");
    let list = || project.run("mutate --dry-run --json", 0).json();
    let before = list();
    project.write("incisor.toml", format!("{CONFIG}ignore-calls = ['stats.*']"));
    let after = list();
    assert_eq!(each(&after, "id"), each(&before, "id"));
    assert_eq!(each(&after, "status"), ["Ignored", "Ignored", "Pending", "Pending"]);
    project.write("incisor.toml", format!("{CONFIG}ignore-calls = ['*']"));
    project.run("mutate --dry-run", 2).warns("incisor.toml:3").warns("does not name a function");
}

#[test]
fn reviewers_see_the_findings_of_the_last_scan_and_whether_it_is_stale() {
    let project = Project::new();
    project.write("src/key.js", "exports.key = process.env.JWT_SECRET || 'changeme';");
    project.run("scan", 1);
    for (format, place) in [
        ("markdown", "`src/key.js:1` · finding of `fallback-secret`"),
        ("github", "::error file=src/key.js,line=1,"),
        ("junit", r#"file="src/key.js" line="1" time="0"><failure"#),
    ] {
        project.run(&format!("report --format {format}"), 0).says(place).says("not measured");
    }
    for _ in 0..2 {
        project.run("report --format markdown --out comment.md", 0);
    }
    project.write("src/key.js", "exports.key = process.env.JWT_SECRET;");
    project.run("scan", 0);
    project.run("report --format markdown", 0).says("The scan passes");
    project.write("src/key.js", "exports.key = 1;");
    project
        .run("report --format github", 0)
        .says("::error title=The scan is not reliable")
        .says("Stale");
}
