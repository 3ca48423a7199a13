//! The HTML page and the features chart.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::gaps;
use crate::project::{Printed, Project};

const HOSTILE: &str = "<!--<script></script><img src=x id=planted>&amp;";
const FEATURES: &str = "report --format svg --features trace.json";

/// Stores a report in which the first mutant was killed and the second survived.
fn judged(project: &Project, edit: impl FnOnce(&mut Value)) {
    project.store(|report| {
        let mutants = &mut report["files"]["src/flags.js"]["mutants"];
        (mutants[0]["status"], mutants[1]["status"]) = ("Killed".into(), "Survived".into());
        edit(report);
    });
}

/// With a published score and a traceability file, and no report.
fn traced() -> Project {
    let project = Project::new();
    let row = |killed: u32, survived: u32| {
        let tallies = json!({ "Killed": killed, "Survived": survived });
        json!({ "mutants": killed + survived, "tallies": tallies, "score": null })
    };
    let files = json!({ "src/pay/a.js": row(1, 3), "src/pay/b.js": row(2, 2), "src/payroll.js": row(8, 0) });
    let score = json!({ "generatedAt": "2026-03-04", "overall": row(11, 5), "files": files });
    project.write("mutation-score.json", score.to_string());
    let requirements = json!({
        "PAY-1": { "impl": ["src/pay"] },
        "PAY-2": { "impl": [".\\src\\Pay\\a.js"] },
        "HR-1": { "impl": ["src/payroll.js"] },
        "DOC-1": { "impl": ["README.md"] },
    });
    project.write("trace.json", json!({ "requirements": requirements }).to_string());
    project
}

/// With a page of 45 gaps in long lines of one file and a gap in another, and a finding in a third.
fn shop() -> Project {
    let project = Project::new();
    let lead = "aNameThatIsLongEnoughToPushTheChangeOffTheScreenOfAPhone";
    let rate = |it| format!("exports.rate{it} = ({lead}) => {lead} + {it};\n");
    project.write("src/cart.js", (0..45).map(rate).collect::<String>());
    project.write("src/tax.js", rate(99));
    project.write("src/key.js", "exports.key = process.env.JWT_SECRET || 'changeme';");
    project.run("scan", 1);
    project.store(|report| {
        report["testFiles"] = gaps::tests();
        let files = report["files"].as_object_mut().unwrap();
        files.retain(|path, _| ["src/cart.js", "src/tax.js"].contains(&path.as_str()));
        let mutants = files.values_mut().flat_map(|it| it["mutants"].as_array_mut().unwrap());
        mutants.for_each(gaps::survive);
    });
    project.run("report --out page.html", 0);
    project
}

#[test]
fn in_chromium_one_can_work_from_the_page_offline_and_it_keeps_markup_as_text() {
    let project = Project::new();
    let path = format!("src/{HOSTILE} #%.js");
    judged(&project, |report| {
        let mut file = report["files"]["src/flags.js"].clone();
        file["source"] =
            format!("exports.checked = true;\nexports.unchecked = true; // {HOSTILE}\n").into();
        for field in ["description", "statusReason", "replacement", "mutatorName"] {
            file["mutants"][1][field] = HOSTILE.into();
        }
        file["mutants"][1]["coveredBy"] = json!(["0"]);
        let other = json!({ "language": "javascript", "source": "x", "mutants": [] });
        report["files"] = json!({ &path: file, "src/other.js": other });
        report["testFiles"] = json!({ "a.js": { "tests": [{ "id": "0", "name": HOSTILE }] } });
    });
    project.write("trace.json", json!({ "A-1": { "impl": [path] } }).to_string());
    project.write("values.json", json!({ "A": { "value": 1, "title": HOSTILE } }).to_string());
    project.run("report --features trace.json --values values.json --out page.html", 0);

    let repository = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let toolchains = repository.join("target/toolchains");
    assert!(toolchains.join("chromium/chromium").exists(), "run scripts/toolchains");
    let mut visit = Command::new("node");
    visit.arg(repository.join("fixtures/browser/visit.mjs")).arg(toolchains);
    let shop = shop();
    Printed::by(visit.arg(project.path("page.html")).arg(HOSTILE).arg(shop.path("page.html")), 0);
}

#[test]
fn a_page_with_nothing_to_show_says_not_measured_everywhere() {
    let project = Project::new();
    let page = project.run("report --format html", 0).stdout;
    assert_eq!(page.matches("<b>not measured</b>").count(), 7);
    assert!(!page.contains("pill good"));
    project.run("report missing.json", 2).warns("missing.json");
}

#[test]
fn a_scoped_partial_stale_or_void_run_says_so_on_the_page() {
    let project = Project::new();
    judged(&project, |_| {});
    assert!(!project.run("report", 0).says("<b>50.0<").stdout.contains("role=\"note\""));
    judged(&project, |it| it["incisor"]["scope"] = json!(["src/flags.js:1-2"]));
    project.run("report", 0).says("Scoped:</strong> this run covers only src/flags.js:1-2");
    judged(&project, |it| it["incisor"]["interrupted"] = true.into());
    project.run("report", 0).says("Partial:");
    judged(&project, |it| it["files"]["src/flags.js"]["source"] = "older text".into());
    project.run("report", 0).says("Stale:</strong> src/flags.js");
    judged(&project, |it| it["incisor"]["void"] = "The baseline is red".into());
    assert!(!project.run("report", 0).says("The baseline is red").stdout.contains("<b>50.0<"));
}

#[test]
fn the_page_shows_the_last_scan_and_what_it_did_not_cover() {
    let project = Project::new();
    project.write("src/key.js", "exports.key = process.env.JWT_SECRET || 'changeme';");
    project.run("scan", 1);
    let page = project.run("report", 0);
    page.says("<b>1 finding</b>").says("src/key.js:1").says("<li>Tenant isolation</li>");
    project.write(".incisor/scan.json", r#"{"formatVersion": 99}"#);
    project.run("report", 2).warns("format 99");
}

#[test]
fn a_report_of_stryker_gets_survivors_floors_and_a_source_view() {
    let project = Project::new();
    let location =
        json!({ "start": { "line": 1, "column": 9 }, "end": { "line": 1, "column": 10 } });
    let mutant = json!({ "id": 1, "status": "Survived", "replacement": "2", "location": location, "coveredBy": ["t"] });
    let report = json!({
        "framework": { "name": "StrykerJS", "version": "9" },
        "files": { "src\\a.js": { "source": "let a = 1;", "mutants": [mutant] } },
        "testFiles": { "": { "tests": [{ "id": "t", "name": "adds" }] } },
    });
    project.write("src/a.js", "let a = 1;");
    project.write("theirs.json", report.to_string());
    project.write("mutation-floors.json", r#"{"default": 50, "floors": {}}"#);
    let page = project.run("report theirs.json", 0);
    page.says("let a = <mark>2</mark>;").says("1 test reaches it: adds").says("src/a.js:1");
    page.says("Measured by StrykerJS 9").says("1 of 1 below").says(r#"id="report""#);
    project.run("report theirs.json --out theirs.json", 2).warns("is an input");
}

#[test]
fn features_are_scored_from_the_published_score_alone_each_file_once() {
    let project = traced();
    let saved: [&[u8]; 6] = [
        br#"{"PAY": 8.5, "HR": 2}"#,
        br#"{"version": 1, "features": [{"id": "pay", "score": "8,5"}, {"id": "HR", "score": 2}]}"#,
        b"PAY,8.5\nHR,2\n",
        b"\xef\xbb\xbfValue,Feature\r\n\"8,5\",PAY\r\n,\r\n2,HR\r\n",
        b"sep=;\nWerte;;\nFeature;Name;Value (EUR)\nPAY;Geb\xfchr, netto;8,5\nHR;;2\nDOC;;n/a\n",
        b"Funktion\tWert\nPAY\t8,50\nHR\t2",
    ];
    for values in saved {
        project.write("values", values);
        let printed = project.run(&format!("{FEATURES} --values values --json"), 0).json();
        let rows = printed["features"]["rows"].as_array().unwrap().iter();
        let rows: Value =
            rows.map(|it| json!([it["id"], it["score"], it["value"], it["thin"]])).collect();
        let expected = json!([
            ["PAY", 37.5, 8.5, true],
            ["HR", 100.0, 2.0, false],
            ["DOC", null, null, false]
        ]);
        assert_eq!(rows, expected, "{}", String::from_utf8_lossy(values));
    }
    project.run("report --features trace.json --values values --out page.html", 0);
    assert!(project.read("page.features.svg").contains("mutation-score.json of 2026-03-04"));
    assert!(project.read("page.html").contains("<b>68.8<"));
    std::fs::remove_file(project.path("mutation-score.json")).unwrap();
    project.run(FEATURES, 0).says("Scores: not measured");
}

#[test]
fn a_doubtful_value_is_refused_with_its_line() {
    let project = traced();
    for (rows, complaint) in [
        ("feature;value\nPAY;1,234", "values.csv:2: the value `1,234` of `PAY` could be"),
        ("feature,value\nPAY,1,5", "values.csv:2: this row has too many cells"),
        ("feature,value\nPAY,1\npay,2", "values.csv:3: `pay` is listed twice"),
    ] {
        project.write("values.csv", rows);
        project.run(&format!("{FEATURES} --values values.csv"), 2).warns(complaint);
    }
}
