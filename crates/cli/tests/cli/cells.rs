//! `cell` and `harvest`, on real git.

use std::fs;

use serde_json::{Value, json};

use crate::project::Project;

const BEFORE: &str = "const fs = require('fs');\n\nfunction serve(name) {\n  const path = '/srv/' + name;\n  return fs.readFileSync(path);\n}\nmodule.exports = serve;\n";
const ADD: &str = "cell add --fix fix --class S12 --id a";

fn after() -> String {
    BEFORE.replace("+ name", "+ name.replace(/\\W/g, '')")
}

/// The tags `start` and `fix`, with each file's text at both.
fn fixed(files: &[(&str, &str, &str)]) -> Project {
    let project = Project::new();
    files.iter().for_each(|it| project.write(it.0, it.1));
    project.commit("start");
    files.iter().for_each(|it| project.write(it.0, it.2));
    project.commit("fix");
    project
}

fn label(project: &Project, id: &str) -> Value {
    serde_json::from_str(&project.read(&format!("corpus/{id}/canonical.json"))).unwrap()
}

fn tag(project: &Project, name: &str) -> String {
    project.read(&format!(".git/refs/tags/{name}")).trim().into()
}

#[test]
fn a_cell_is_gits_bytes_with_the_place_of_the_defect_and_is_never_overwritten() {
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let (before, after) = (windows(BEFORE), windows(&after()));
    let project =
        fixed(&[("src/a.js", &before, &after), ("test/a.js", "a", "b"), ("A.md", "", "b")]);
    project.run(ADD, 0).says("src/a.js:4 in serve; single-file");
    assert_eq!(
        [project.read("corpus/a/vuln.js"), project.read("corpus/a/safe.js")],
        [before.clone(), after]
    );
    let label = label(&project, "a");
    assert_eq!(
        (&label["lines"], &label["fix_sha"]),
        (&json!([[4, 4]]), &json!(tag(&project, "fix")))
    );
    project.run("cell verify", 0).says("1 cell verified");

    project.write("corpus/a/vuln.js", before.replace('\r', ""));
    project.run(ADD, 2).warns("exists already");
    project.run("cell verify", 1).says("vuln: src/a.js differs from");
}

#[test]
fn a_cell_from_a_library_is_benched_as_one_and_a_cell_from_an_application_is_not() {
    let before = "exports.list = (name) => require('child_process').execSync('ls ' + name);\n";
    let after = before.replace("execSync('ls ' + name)", "execFileSync('ls', ['--', name])");
    for (private, result) in [(false, "caught (command-injection)"), (true, "missed")] {
        let manifest = json!({ "name": "list", "main": "a.js", "private": private }).to_string();
        let project = fixed(&[("a.js", before, &after), ("package.json", &manifest, &manifest)]);
        project.run("cell add --fix fix --class S14 --id a", 0).says("single-file");
        project.run("bench --corpus corpus --band deterministic", 0).says(result);
    }
}

#[test]
fn an_imported_default_comes_along_with_what_resolves_it_and_nothing_else() {
    let route = "import { secret } from '@/config';\nimport { log } from './log';\nlog();\nexport function check(token) {\n  const key = secret;\n  return verify(token, key);\n}\n";
    let paths = r#"{"compilerOptions": {"paths": {"@/*": ["./src/*"]}}}"#;
    let config = "export const secret = process.env.JWT_SECRET";
    let project = fixed(&[
        ("src/route.ts", route, route),
        ("src/log.ts", "export const log = () => 1;", "export const log = () => 1;"),
        ("src/config.ts", &format!("{config} || 'dev';\n"), &format!("{config}!;\n")),
        ("tsconfig.json", paths, paths),
    ]);
    project
        .run(&format!("-C src {ADD} --file route.ts"), 0)
        .says("in check; imported-insecure-default, 3 files");
    assert!(project.read("corpus/a/vuln/src/config.ts").contains("'dev'"));
    assert_eq!(project.read("corpus/a/safe/tsconfig.json"), paths);
    assert_eq!(label(&project, "a")["requires_resolution"], true);
    project.run("cell verify", 0);
    project.run("cell add --fix fix --class S1 --file src/log.ts", 2).warns("identical");
}

#[test]
fn a_merge_that_renames_one_file_and_changes_another_is_one_cell() {
    let project = fixed(&[("a.js", BEFORE, BEFORE), ("b.py", "x = 0\n", "x = 1\n")]);
    project.git("checkout -b side");
    project.git("mv a.js moved.js");
    project.write("moved.js", after());
    project.write("b.py", "x = 2\n");
    project.commit("work");
    project.git("checkout fix");
    project.git("merge --no-ff --message=merged side");
    project
        .run("cell add --fix HEAD --class cwe-22 --id a", 0)
        .says("S12 at a.js:4 in serve; cross-file");
    assert_eq!(project.read("corpus/a/safe/moved.js"), after());
    assert_eq!(project.read("corpus/a/vuln/b.py"), "x = 1\n");
    project.run("cell add --fix HEAD --class S12 --id b --file moved.js", 0).says("single-file");
    project.run("cell verify", 0).says("2 cells verified");
}

#[test]
fn what_cannot_be_a_cell_is_refused_and_leaves_nothing() {
    let project = fixed(&[
        ("ends.js", BEFORE, &BEFORE.replace('\n', "\r\n")),
        ("broken.py", "def a(): pass\n", "def a(:\n"),
    ]);
    project.git("clone --depth=1 --no-local . shallow");
    for (arguments, why) in [
        ("--fix fix --class S1 --file ends.js", "identical"),
        ("--fix fix --class S1", "broken.py:1 does not parse"),
        ("--fix fix --class S1 --file absent.js", "no such file"),
        ("--fix start --class S1", "a root commit"),
        ("--fix HEAD --class S1 --repo shallow", "--unshallow"),
        ("--fix=--all --class S1", "no such commit"),
        ("--fix fix --class S99", "no class"),
    ] {
        project.run(&format!("cell add {arguments}"), 2).warns(why);
    }
    assert!(!project.path("corpus").exists());
    project.run("cell verify", 3).warns("no cells");
}

#[test]
fn a_scrubbed_cell_says_so_and_still_verifies() {
    let secret = format!("{}_{}", "ghp", "x7Kq2Zp9".repeat(5));
    let with = |text: &str| {
        format!(
            "{}const token = '{secret}';\n",
            text.replace("function", "module.exports = function")
        )
    };
    let project = fixed(&[("a.js", &with(BEFORE), &with(&after()))]);
    project.run(ADD, 0).says("scrubbed 2 secrets").says("in serve");
    let stored = project.read("corpus/a/vuln.js");
    assert_eq!(stored, with(BEFORE).replace(&secret, "REDACTED_SECRET"));
    project.run("cell verify", 0);
    project.write("corpus/a/vuln.js", stored.replace("const token", "let token"));
    project.run("cell verify", 1);
}

#[test]
fn both_kinds_of_list_are_imported_from_clones_and_a_missing_clone_is_no_pass() {
    let (source, project) = (fixed(&[("a.js", BEFORE, &after())]), Project::new());
    source.git(&format!("clone --bare . {}", project.path("clones/any/name").display()));
    let (start, fix) = (tag(&source, "start"), tag(&source, "fix"));
    let list = json!([
        {"id": "ours", "repo": "o/r", "fix_sha": fix, "file": ".\\a.js", "cwe": "CWE-94", "before_line_ranges": [[5, 5]]},
        {"CVE": "CVE-1", "repository": "https://user:word@example.com/o/r.git", "CWEs": ["CWE-078", "CWE-915"],
         "prePatch": {"commit": start, "weaknesses": [{"location": {"file": "a.js", "line": 4}, "explanation": "Prototype-polluting function"}]},
         "postPatch": {"commit": fix}},
    ]);
    project.write("list.json", list.to_string());
    project.run("cell import list.json", 3).says("no clone has");
    project
        .run("cell import list.json --clones clones", 0)
        .says("CWE-94 at a.js:5")
        .says("S13 at a.js:4");
    assert_eq!(label(&project, "CVE-1")["repo"], "https://example.com/o/r.git");
    project.run("cell import list.json", 0).says("2 cells kept");
    project.run("cell verify", 3).says("2 cells unchecked");
    project.run("cell verify ours --clones clones", 0).says("1 cell verified");
}

#[test]
fn a_list_cannot_lead_out_of_the_corpus() {
    let project = fixed(&[("a.js", BEFORE, &after())]);
    let outside = project.path("out").display().to_string();
    for (key, value) in
        [("id", "../out"), ("id", &outside), ("file", "../a.js"), ("fix_sha", "--all")]
    {
        let sound = json!({"id": "a", "fix_sha": tag(&project, "fix"), "class": "S12"});
        let mut entry = sound.clone();
        (entry["id"], entry[key]) = (json!("b"), json!(value));
        project.write("list.json", json!([sound, entry]).to_string());
        project.run("cell import list.json", 2).warns("entry 2").warns(value);
    }
    project.run("cell add --fix fix --class S12 --id ../out", 2);
    assert!(!project.path("out").exists() && !project.path("corpus").exists());
}

#[test]
fn a_cell_with_a_link_or_a_newer_label_is_not_read() {
    let project = fixed(&[("a.js", BEFORE, &after())]);
    project.run(ADD, 0);
    project.write("corpus/a/canonical.json", r#"{"version": 2}"#);
    project.run("cell verify", 2).warns("Upgrade");
    fs::remove_file(project.path("corpus/a/safe.js")).unwrap();
    std::os::unix::fs::symlink(project.path("a.js"), project.path("corpus/a/safe.js")).unwrap();
    project.run("cell verify", 2).warns("only plain files");
}

#[test]
fn harvest_ranks_by_independent_repositories_and_leaves_out_what_the_bench_catches() {
    let project = Project::new();
    let histories = [("a", "fix-sqli Fix-XSS Prevent-XSS Stop-XSS"), ("b", "SQL-injection tidy")];
    for (name, subjects) in histories {
        project.git(&format!("init repos/{name}"));
        for subject in [name].into_iter().chain(subjects.split(' ')) {
            project.write(&format!("repos/{name}/index.js"), subject);
            project.git(&format!("-C repos/{name} add --all"));
            project.git(&format!("-C repos/{name} commit --message={subject}"));
        }
    }
    project.write("repos/b/README.md", "words");
    project.git("-C repos/b add --all");
    project.git("-C repos/b commit --message=Mention-XSS");
    project.git("clone repos/a repos/fork");
    project.git("-C repos/fork remote remove origin");
    project.git("clone --depth=2 --no-local repos/a repos/shallow");

    let ranks = || {
        let found = project.run("harvest repos --json", 0).json();
        assert_eq!(found["independent"], 2);
        let row = |it: &Value| {
            json!([
                it["class"],
                it["repositories"],
                it["fixes"].as_array().unwrap().len(),
                it["band"]
            ])
        };
        found["classes"].as_array().unwrap().iter().map(row).collect::<Value>()
    };
    let xss = json!(["S5", 1, 3, "deterministic"]);
    assert_eq!(ranks(), json!([["S4", 2, 2, "deterministic"], xss]));

    let cell = json!({"id": "c", "class": "S4", "origin": "real", "digest": "", "verdict": "caught", "caughtBy": [], "trials": []});
    let bench = incisor_model::bench::Bench {
        cells: vec![serde_json::from_value(cell).unwrap()],
        ..Default::default()
    };
    project.write(".incisor/bench.json", json!(bench).to_string());
    assert_eq!(ranks(), json!([xss]));
    project.run("harvest repos", 0).says("catches all their cells: S4").says("shares history");
    project.run("harvest absent", 2).warns("not a git repository");
}
