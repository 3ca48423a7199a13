//! Flows in every output, and a project's own files that describe libraries.

use serde_json::{Value, json};

use crate::project::Project;

const LIBRARY: &str = "detectors/security/libraries/deploy.yml";

#[test]
fn a_flow_is_shown_from_its_source_to_its_sink_in_every_output() {
    let project = Project::new();
    let key = format!("ghp_{}", "Zx9Kq2Lm7Rt4Vb8Nc3Wd6Yf1Hj5Ps0Ga2UeQ");
    project
        .write("src/app.js", "exports.get = (req, res) => require('./git').clone(req.query.name);");
    let clone = format!("require('child_process').exec(`git clone https://{key}@x/${{name}}`)");
    project.write("src/git.js", format!("\u{feff}exports.clone = (name) =>\r\n{clone};\r\n"));
    project.write("src/main.rs", "fn main() {}");
    let scan = "scan --detector command-injection";
    let terminal = project.run(&format!("{scan} --sarif out.sarif"), 1);
    terminal.says("-> src/app.js:1  req.query.name").says("Fix: ").says("1 Rust file");
    assert!(!terminal.stdout.contains(&key));

    let finding = project.run(&format!("{scan} --json"), 1).json()["findings"][0].take();
    let facts = ["file", "line", "cwe", "class", "severity"].map(|key| &finding[key]);
    assert_eq!(json!(facts), json!(["src/git.js", 2, "CWE-78", "S14", "high"]));
    assert_eq!(
        finding["flow"][0],
        json!({"file": "src/app.js", "line": 1, "text": "req.query.name"})
    );

    let sarif: Value = serde_json::from_str(&project.read("out.sarif")).unwrap();
    let first = "/runs/0/results/0/codeFlows/0/threadFlows/0/locations/0/location/message/text";
    assert_eq!(sarif.pointer(first).unwrap(), "req.query.name");
    let tags = sarif.pointer("/runs/0/tool/driver/rules/0/properties/tags").unwrap();
    assert_eq!(tags, &json!(["security", "external/cwe/cwe-78"]));
    project.run("report", 0).says("Steps to it").says("src/app.js:1");
    // A flow is found from its source's file too.
    project.run(&format!("{scan} src/app.js"), 1).says("src/git.js:2");
}

#[test]
fn a_project_describes_a_library_and_admit_holds_it_to_its_samples() {
    let project = Project::new();
    project.write("src/app.js", "exports.get = (req, res) => require('deploy').run(req.body);");
    project.run("scan", 0);
    let head = "language: javascript\nsinks: {ssrf: [{call: [deploy.run]}]}\n";
    project.write(LIBRARY, format!("\u{feff}{}", head.replace('\n', "\r\n")));
    project.run("scan", 1).says("`req.body`, from the request, reaches `run`");
    project.write(LIBRARY, format!("{head}canaries: {{ssrf: [{{a.js: 'run(1)'}}]}}"));
    project.run("admit ssrf", 1).says("not flagged");
    project.write(LIBRARY, format!("{head}inert: ['a b']"));
    project.run("scan", 2).warns("libraries/deploy.yml:3:9");
}

#[test]
fn a_file_that_does_not_parse_could_hold_a_flow() {
    let project = Project::new();
    project.write("src/app.py", "def view(:");
    project.run("scan --detector sql-injection", 3).says("src/app.py:1 does not parse");
}
