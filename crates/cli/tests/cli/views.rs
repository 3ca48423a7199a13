//! The result of a run, rendered from reports with chosen verdicts.

use incisor_report::terminal::{self, Length};
use serde_json::{Value, json};

use crate::project::Project;

fn render(source: &str, length: Length, judge: impl Fn(usize, &mut Value)) -> String {
    let project = Project::new();
    project.write("src/flags.js", source);
    let report = project.store(|report| {
        let test = |n: u32| json!({"id": n.to_string(), "name": format!("case {n}")});
        report["testFiles"] = json!({"a.test.js": {"tests": (0..5).map(test).collect::<Vec<_>>()}});
        let mutants = report["files"]["src/flags.js"]["mutants"].as_array_mut().unwrap();
        for (index, mutant) in mutants.iter_mut().enumerate() {
            mutant["id"] = json!(format!("m{index}"));
            judge(index, mutant);
        }
    });
    let styled = terminal::run(&serde_json::from_value(report).unwrap(), length);
    anstream::adapter::strip_str(&styled).to_string()
}

#[test]
fn each_kind_of_finding_has_its_section_and_one_line_closes() {
    let text = render(&"\t\tx = true;\r\n".repeat(4), Length::Abridged, |index, mutant| {
        mutant["status"] = json!(["Killed", "Survived", "NoCoverage", "RuntimeError"][index]);
        mutant["coveredBy"] = json!(["0", "1", "2", "3", "4"]);
        mutant["statusReason"] = json!("the worker\nwent away");
    });
    let expected = "\
2 gaps, from 2 unnoticed mutants

  src/flags.js:2:7  BooleanLiteral  m1
    - x = true;
    + x = false;
    5 tests reach it: case 0; case 1; case 2; and 2 more

  src/flags.js:3:7  BooleanLiteral  m2
    - x = true;
    + x = false;
    No test reaches it

Inconclusive (1)
  src/flags.js:4:7  m3  true → false
    the worker went away

File          Score  Killed  Survived  Uncovered  Inconclusive
src/flags.js   33.3       1         1          1             1
All files      33.3       1         1          1             1

For evidence and how to reproduce: incisor show m1
FAILED: no test noticed 2 mutants; 1 of 4 mutants inconclusive, over 5%
";
    assert_eq!(text, expected);
}

#[test]
fn thousands_of_survivors_end_in_a_count_unless_all_are_asked_for() {
    let source = "x = true;\n".repeat(2000);
    let survive = |_, mutant: &mut Value| mutant["status"] = json!("Survived");
    let abridged = render(&source, Length::Abridged, survive);
    assert!(abridged.contains("… and 1980 more gaps") && abridged.lines().count() < 70);
    assert_eq!(render(&source, Length::Full, survive).matches("+ x = false;").count(), 2000);
}
