//! `incisor floors`

use serde_json::{Value, json};

use crate::project::Project;

pub const REPORT: &str = ".incisor/report.json";
pub const FLOORS: &str = "mutation-floors.json";

/// A report in the simple form, from each file's counts of killed and survived.
pub fn simple_report(files: &[(&str, usize, usize)]) -> String {
    let of_file = |&(file, killed, survived): &(&str, usize, usize)| {
        let some = |status, count| vec![json!({ "file": file, "status": status }); count];
        [some("killed", killed), some("survived", survived)].concat()
    };
    json!({ "version": 1, "mutations": files.iter().flat_map(of_file).collect::<Vec<_>>() })
        .to_string()
}

pub fn gated(floors: Value, files: &[(&str, usize, usize)]) -> Project {
    let project = Project::new();
    project.write(
        FLOORS,
        json!({ "version": 1, "owner": "kept", "default": 50, "floors": floors }).to_string(),
    );
    project.write(REPORT, simple_report(files));
    project
}

#[test]
fn each_area_is_gated_unrounded_and_so_is_the_rest() {
    let project = gated(
        json!({ "src/auth/": 60 }),
        &[("src/auth/a.js", 1499, 1001), ("src/author.js", 1, 1)],
    );
    let result = project.run("floors --json", 1).json();
    let brief = |area: &Value| json!([area["area"], area["killed"], area["survived"], area["ok"]]);
    let areas: Vec<Value> = result["areas"].as_array().unwrap().iter().map(brief).collect();
    assert_eq!(areas, [json!(["src/auth/", 1499, 1001, false]), json!(["(default)", 1, 1, true])]);
    project.run("floors", 1).says("before rounding").says("src/auth/a.js");
    gated(json!({ "src": 60 }), &[("src/a.js", 3, 2), ("b.js", 0, 1)])
        .run("floors", 1)
        .says("(default) is below");
}

#[test]
fn an_area_with_no_data_passes_unless_strict_or_gone() {
    let project = gated(json!({ "src": 60, "lib": 90 }), &[("src/a.js", 3, 2)]);
    project.run("floors", 2).warns("`lib` has a floor, but is not in the project");
    project.write("lib/types.d.ts", "");
    project.run("floors", 0).says("no-data");
    assert_eq!(project.run("floors --strict --json", 3).json()["areas"][0]["score"], Value::Null);
}

#[test]
fn an_empty_partial_or_void_report_is_not_measured() {
    let project = gated(json!({}), &[]);
    project.run("floors", 3).says("no mutant that can be scored");
    let kill = |report: &mut Value, at: usize| {
        report["files"]["src/flags.js"]["mutants"][at]["status"] = json!("Killed")
    };
    project.store(|report| kill(report, 0));
    project.run("floors --raise", 3).says("partial").warns("no floor was raised");
    project.store(|report| {
        (0..2).for_each(|at| kill(report, at));
        report["incisor"]["tree"]["changed"] = json!(["a"]);
    });
    project.run("floors", 3).says("void");
}

#[test]
fn only_a_missing_report_can_be_allowed() {
    let project = gated(json!({}), &[("a.js", 1, 0)]);
    project.run("floors absent.json", 2).warns("absent.json");
    project.run("floors absent.json --allow-missing", 0).warns("no report").says("not measured");
    project.write(REPORT, &project.read(REPORT)[..30]);
    project.run("floors --allow-missing", 2).warns("report.json:1:30").warns("cut short");
    for (floors, complaint) in [
        (r#"{"default": 50, "floors": {"src": 600}}"#, "not from 0 to 100"),
        (r#"{"default": 50, "floors": {"src": 1, "src/": 2}}"#, "two floors"),
        (r#"{"default": 50, "floor": {}}"#, "missing field `floors`"),
        (r#"{"version": 2, "default": 50, "floors": {}}"#, "version 1"),
        (r#"{"default": 50, "flo"#, "cut short"),
    ] {
        project.write(FLOORS, floors);
        project.run("floors absent.json --allow-missing", 2).warns(FLOORS).warns(complaint);
    }
}

#[test]
fn raising_lifts_floors_to_a_score_that_still_holds_and_lowers_none() {
    let project = gated(
        json!({ "a": 10, "b": 90, "c": 70 }),
        &[("a/x.js", 2, 1), ("b/x.js", 1, 1), ("x.js", 1, 0)],
    );
    project.write("c/types.d.ts", "");
    project.run("floors --raise", 1).warns("raised a from 10 to 66.6");
    let file: Value = serde_json::from_str(&project.read(FLOORS)).unwrap();
    assert_eq!(
        [&file["floors"], &file["default"], &file["owner"]],
        [&json!({ "a": 66.6, "b": 90, "c": 70 }), &json!(100), &json!("kept")]
    );
}

#[test]
fn files_as_windows_saves_them_give_the_same_result() {
    let project = gated(json!({ "src": 60 }), &[("src/a.js", 1, 1)]);
    let clean = project.run("floors --json", 1).json();
    project.write(
        FLOORS,
        "\u{feff}{\r\n\"floors\": {\"src\": 60},\r\n\"default\": 50, \"version\": 1}\r\n",
    );
    let report =
        format!("\u{feff}{}", simple_report(&[(r".\src\a.js", 1, 1)]).replace("killed", "KILLED"));
    project.write(REPORT, report.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert_eq!(project.run("floors --json", 1).json(), clean);
}
