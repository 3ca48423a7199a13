//! `incisor scan`: scope, gates and the detector contract.

use serde_json::{Value, json};

use crate::project::Project;

const SCAN: &str = "scan --detector no-shout";
const HEAD: &str = "class: S5\nseverity: medium\nresolution: Whisper.\n";
const RULE: &str =
    "rules:\n  - {language: [js, ts], message: Shouts $IT, rule: {pattern: shout($IT)}}\n";
const DETECTOR: &str = "detectors/manners/no-shout.yml";

/// With a detector of its own, in a new domain, and one finding.
fn shouting() -> Project {
    let project = Project::new();
    project.write(DETECTOR, format!("{HEAD}{RULE}"));
    project.write("src/a.js", "shout(1);\n");
    project
}

fn places(scan: &Value) -> Vec<String> {
    let findings = scan["findings"].as_array().unwrap().iter();
    findings.map(|it| format!("{}:{}", it["file"].as_str().unwrap(), it["line"])).collect()
}

#[test]
fn without_a_model_the_rules_run_and_other_classes_are_named_as_not_covered() {
    let project = Project::new();
    project.run("scan", 0).says("Not covered").says("CSRF").says("generalist");
    let stored: Value = serde_json::from_str(&project.read(".incisor/scan.json")).unwrap();
    assert_eq!([&stored["formatVersion"], &stored["status"]], [&json!(1), &json!("clean")]);
    assert_eq!(project.run("scan --band generalist --json", 3).json()["status"], "unreliable");
}

#[test]
fn tests_are_skipped_unless_named_and_components_keep_their_lines() {
    let project = shouting();
    for path in ["tests/b.js", "src/c.test.js", "src/docs/route.tsx"] {
        project.write(path, "\u{feff}\r\nshout(2);\r\n");
    }
    project.write("src/d.vue", "<template>shout(3)</template>\n<script>\nshout(4)\n</script>");
    let scan = project.run(&format!("{SCAN} --json"), 1).json();
    assert_eq!(places(&scan), ["src/a.js:1", "src/d.vue:3", "src/docs/route.tsx:2"]);
    assert_eq!(scan["findings"][0]["domain"], "manners");
    assert_eq!(scan["findings"][0]["text"], "Shouts 1");
    let named = project.run(&format!("{SCAN} --json tests src/c.test.js"), 1).json();
    assert_eq!(places(&named), ["src/c.test.js:2", "tests/b.js:2"]);
    project.run(&format!("{SCAN} --fail-on high"), 0).says("src/a.js:1");
    project.run("scan incisor.toml --detector no-shout", 3);
}

#[test]
fn a_file_that_cannot_be_searched_is_never_clean() {
    let project = shouting();
    let deep = format!("shout; x = {}1{}", "[".repeat(5000), "]".repeat(5000));
    for (text, why) in [("let = = ;", "does not parse"), (&deep, "nested too deeply")] {
        project.write("src/a.js", text);
        project.run(SCAN, 3).says("src/a.js:1").says(why);
    }
}

#[test]
fn a_faulty_definition_is_refused_with_its_place() {
    let project = shouting();
    for (text, message) in [
        (format!("{HEAD}{RULE}colour: red"), ".yml:6:1"),
        (format!("{HEAD}rules:\n  - {{regex: '(', message: M}}"), ".yml:5:5"),
        (format!("{HEAD}{}", RULE.replace("pattern: shout($IT)", "kind: nope")), ".yml:5:5"),
        (format!("version: 2\n{HEAD}novel: true"), "Upgrade incisor"),
    ] {
        project.write(DETECTOR, text);
        project.run("scan", 2).warns(DETECTOR).warns(message);
    }
}

#[test]
fn only_a_comment_with_the_detector_and_a_reason_suppresses() {
    let project = shouting();
    let lines = [
        "// incisor: allow no-shout -- a fire alarm",
        "shout(1);",
        "shout(2); /* incisor: allow other, no-shout: a drill */",
        "shout(3); // incisor: allow no-shout",
        "shout(4); // incisor: allow other -- a drill",
        "shout('// incisor: allow no-shout -- in a string');",
    ];
    project.write("src/a.js", lines.join("\n"));
    let scan = project.run(&format!("{SCAN} --json"), 1).json();
    assert_eq!(places(&scan), ["src/a.js:4", "src/a.js:5", "src/a.js:6"]);
    assert_eq!(scan["suppressed"][1]["reason"], "a drill");
    assert!(scan["notes"][0].as_str().unwrap().contains("no reason"));
}

#[test]
fn a_baseline_outlasts_moved_lines_but_admits_no_second_copy() {
    let project = shouting();
    project.run(&format!("{SCAN} --write-baseline"), 0);
    project.write("src/a.js", "\n\n  shout(1);\nshout(1);\n");
    let scan = project.run(&format!("{SCAN} --json --sarif out.sarif"), 1).json();
    assert_eq!(places(&scan), ["src/a.js:4"]);
    let sarif: Value = serde_json::from_str(&project.read("out.sarif")).unwrap();
    let [new] = &sarif["runs"][0]["results"].as_array().unwrap()[..] else { panic!("{sarif}") };
    assert_eq!(new["partialFingerprints"]["incisor/v1"], scan["findings"][0]["fingerprint"]);
    project.write("scan-baseline.json", r#"{"version": 2}"#);
    project.run(SCAN, 2).warns("Upgrade incisor");
}

#[test]
fn sarif_has_paths_from_the_top_a_rule_for_each_severity_and_a_category_of_its_own() {
    let project = Project::new();
    let rules = "rules:\n  - {language: js, message: M, rule: {pattern: shout($IT)}}\n  \
        - {language: js, message: M, severity: critical, rule: {pattern: scream($IT)}}\n";
    project.write("api/detectors/security/no-shout.yml", format!("{HEAD}{rules}"));
    project.write("api/incisor.toml", "");
    project
        .write("api/a.js", "shout(1);\nscream(2);\nshout(3); // incisor: allow no-shout -- fire");
    project.commit("base");
    project.run(&format!("-C api {SCAN} --sarif out.sarif"), 1);
    let sarif: Value = serde_json::from_str(&project.read("api/out.sarif")).unwrap();
    let run = &sarif["runs"][0];
    let each = |list: &Value, field: &str| -> Value {
        list.as_array().unwrap().iter().map(|item| item.pointer(field).unwrap().clone()).collect()
    };
    let uri = "/locations/0/physicalLocation/artifactLocation/uri";
    assert_eq!(each(&run["results"], uri), json!(["api/a.js", "api/a.js"]));
    assert_eq!(each(&run["results"], "/ruleId"), json!(["no-shout/critical", "no-shout"]));
    let scores = each(&run["tool"]["driver"]["rules"], "/properties/security-severity");
    assert_eq!(scores, json!(["5.5", "9.5"]));
    assert_eq!(run["automationDetails"]["id"], "incisor/scan/api/no-shout/");
}

#[test]
fn since_reports_the_changed_lines_alone() {
    let project = shouting();
    project.commit("base");
    project.run(&format!("{SCAN} --since base"), 0).says("has changed since base");
    project.write("src/a.js", "shout(1);\nshout(2);\n");
    project.write("src/new.js", "shout(3);\n");
    let scan = project.run(&format!("{SCAN} --since base --json"), 1).json();
    assert_eq!(places(&scan), ["src/a.js:2", "src/new.js:1"]);
}

#[test]
fn a_command_is_believed_only_if_it_ends_well_and_makes_sense() {
    let project = shouting();
    let command = "files: 'src/a.js'\ntimeout: 0.5\ncommand: [sh, '{here}/tool.sh', '{files}']";
    project.write(DETECTOR, format!("{HEAD}{command}"));
    let place = json!({"artifactLocation": {"uri": "src/%61.js"}, "region": {"startLine": 1}});
    let result = json!({"message": {"text": "Loud"}, "locations": [{"physicalLocation": place}]});
    for (script, code, says) in [
        (format!("echo noise >&2; echo '{}'", json!({"runs": [{"results": [result]}]})), 1, "Loud"),
        (r#"printf '[{"file": "%s", "line": 1, "text": "T"}]' "$1""#.into(), 1, "src/a.js:1"),
        ("echo '[]'".into(), 0, "PASSED"),
        ("echo '[]'; exit 1".into(), 3, "reported nothing"),
        ("echo '[]'; echo broken >&2; exit 2".into(), 3, "broken"),
        ("true".into(), 3, "not JSON"),
        ("echo '{\"runs\": [{}]}'".into(), 3, "`results`"),
        ("sleep 30".into(), 3, "did not end"),
    ] {
        project.write("detectors/manners/tool.sh", script);
        project.run(SCAN, code).says(says);
    }
}

#[test]
fn check_scans_only_where_it_is_configured_or_asked_to() {
    let project = shouting();
    project.run("check", 2).warns("no gate is configured");
    project.run("check --only scan", 1).says("src/a.js:1");
    project.write("incisor.toml", "[scan]\nexclude = ['a.js']\n");
    project.run("check", 0).says("1 of 1 gate passed");
}

#[test]
fn bundles_and_cells_are_skipped_unless_they_are_named() {
    let project = Project::new();
    let defect = "exports.secret = process.env.JWT_SECRET || 'dev'; exports.on = true;";
    project.write("public/main-4f2a.js", format!("{defect}{}", "x();".repeat(6000)));
    project.write("corpus/one/vuln.js", defect);
    project.write("corpus/one/canonical.json", r#"{"class": "S16", "band": "deterministic"}"#);
    project.run("scan", 0);
    project.run("scan public/main-4f2a.js", 1);
    project.run("scan corpus/one", 1);
    let listing = project.run("mutate --dry-run", 0);
    assert!(!listing.stdout.contains("corpus"), "{}", listing.stdout);
}

#[test]
fn a_rule_that_overflows_the_stack_fails_alone() {
    let project = shouting();
    let ring = "utils: {ring: {kind: number, inside: {has: {matches: ring}}}}";
    let rule = format!("rules: [{{language: js, message: M, rule: {{matches: ring}}, {ring}}}]");
    project.write("detectors/manners/endless.yml", format!("{HEAD}{rule}"));
    let scan = project.run("scan --json", 1).json();
    assert_eq!(places(&scan), ["src/a.js:1"]);
    let rows = scan["detectors"].as_array().unwrap().iter();
    let failed: Vec<_> = rows.filter(|it| it["state"] == "unreliable").collect();
    let [row] = failed[..] else { panic!("{failed:?}") };
    assert_eq!([&row["id"], &row["reason"]], ["endless", "it overflowed its stack"]);
    project.run("scan --fail-on high", 3);
}

#[test]
fn a_script_is_searched_for_keys_alone_unless_it_is_named() {
    let project = Project::new();
    project.write("src/a.js", "exports.a = 1;");
    project.write("scripts/e2e.js", "exports.secret = process.env.JWT_SECRET || 'dev';");
    project.run("scan", 0).says("scripts/e2e.js");
    project.run("scan scripts", 1);
    project.write("scripts/e2e.js", "exports.apiKey = 'N0tAr3alK3yJu5tTh3Sh4pe0f1';");
    project.run("scan", 1).says("committed-secret");
}

#[test]
fn a_secret_is_reported_once_and_shown_nowhere() {
    let project = Project::new();
    let (key, word) = ("N0tAr3alK3yJu5tTh3Sh4pe0f1", "made-up-phrase");
    let lines = [
        format!("exports.apiKey = '{key}';"),
        format!("exports.other = process.env.API_KEY || '{key}';"),
        format!("const USUAL = '{word}';"),
        "exports.secret = process.env.JWT_SECRET || USUAL;".into(),
    ];
    project.write("src/a.js", lines.join("\n"));
    let printed = project.run("scan --json --sarif scan.sarif", 1);
    assert_eq!(places(&printed.json()), ["src/a.js:1", "src/a.js:2", "src/a.js:4"]);
    project.run("report --out page.html", 0);
    assert!(project.read("page.html").contains("exports.apiKey"));
    for shown in ["page.html", "scan.sarif", ".incisor/scan.json"].map(|it| project.read(it)) {
        assert!(!shown.contains(key) && !shown.contains(word));
    }
}

#[test]
fn guards_are_named_once_for_mutants_and_for_the_scan() {
    let project = Project::new();
    project.write("package.json", "{}");
    let code = "function bouncer(u) { if (!u.ok) throw 1; }\nfunction wipe() {}
export function a(u) { bouncer(u); wipe(); }\nexport function b() { wipe(); }";
    project.write("a.js", code);
    let rule = "[[mediation]]\nid = 'r'\noperations = ['a.js#wipe']\n";
    project.write("incisor.toml", format!("[mutate]\nguards = ['bouncer']\n{rule}"));
    assert_eq!(places(&project.run("scan --json", 1).json()), ["a.js:4"]);
    project.write("incisor.toml", format!("{rule}guards = ['a.js#bouncer']"));
    project.run("mutate --kind security --dry-run", 0).says("bouncer(u)");
}
