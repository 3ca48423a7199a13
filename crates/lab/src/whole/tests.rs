//! Plans of real folders, with verdicts that are made up.

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;

use incisor_model::{Test, TestFile};
use tempfile::TempDir;

use super::*;
use crate::{InputReader, Purpose, Settings};

const TWO: &str =
    "export function one() {\n  return true;\n}\n\nexport function two() {\n  return true;\n}\n";

/// `src/a.js` and `src/b.js`, each with a test file that kills all its mutants.
struct Project(TempDir);

impl Project {
    fn new() -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        for name in ["a", "b"] {
            project.write(&format!("src/{name}.js"), TWO);
            project.write(&format!("test/{name}.test.js"), &format!("import '../src/{name}.js';"));
        }
        project
    }

    fn root(&self) -> PathBuf {
        self.0.path().canonicalize().unwrap()
    }

    fn write(&self, path: &str, text: &str) {
        let path = self.root().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn commit(&self) {
        for words in
            ["init", "add --all", "-c user.name=t -c user.email=t@example.com commit -m base"]
        {
            let done = Command::new("git").args(words.split(' ')).current_dir(self.root()).output();
            assert!(done.unwrap().status.success());
        }
    }

    fn listing(&self, arguments: &str, settings: &Settings) -> Report {
        let paths: Vec<_> = arguments.split_whitespace().map(str::to_owned).collect();
        crate::plan(&self.root(), &self.root(), &paths, settings, &mut drop)
            .unwrap()
            .listing(settings)
    }

    fn judged(&self, mut report: Report, status: Status) -> Report {
        for (number, (path, file)) in (0..).zip(&mut report.files) {
            let test = Test { id: TestId(number), name: "works".into() };
            for mutant in &mut file.mutants {
                (mutant.status, mutant.covered_by) = (status, vec![test.id]);
                mutant.killed_by.extend(status.is_detected().then_some(test.id));
            }
            let path = path.replace("src", "test").replace(".js", ".test.js");
            report.test_files.insert(path, TestFile { tests: vec![test] });
        }
        let reader = InputReader { root: &self.root(), is_output: |_| false };
        report.incisor.inputs = reader.take(Purpose::Tests, &|_| true).ok();
        report
    }

    fn run(&self, arguments: &str, status: Status) -> Report {
        self.judged(self.listing(arguments, &Settings::default()), status)
    }

    fn update(&self, earlier: &Report, part: &Report) -> Report {
        let today = self.listing("", &Settings::default());
        bring_up_to_date(&Files::list(&self.root()).unwrap(), today, earlier, part)
    }

    fn since(&self, earlier: &Report) -> Report {
        let (since, earlier) = (Some("HEAD".into()), Some(Arc::new(earlier.clone())));
        self.listing("", &Settings { since, earlier, ..Settings::default() })
    }
}

/// A letter for each mutant's status, and a word for each file.
fn letters(report: &Report) -> String {
    let of_file = |file: &incisor_model::FileResult| -> String {
        file.mutants.iter().map(|it| &it.status.name()[..1]).collect()
    };
    Vec::from_iter(report.files.values().map(of_file)).join(" ")
}

fn outdated(report: &Report) -> &str {
    report.incisor.update.as_ref().unwrap().outdated.as_deref().unwrap_or_default()
}

#[test]
fn a_rerun_of_an_edited_file_gives_a_current_whole() {
    let project = Project::new();
    let earlier = project.run("", Status::Killed);
    project.write("src/a.js", "export const a = true;\n");
    project.write("test/a.test.js", "import '../src/a.js'; // more");
    project.write("README.md", "words");
    let whole = project.update(&earlier, &project.run("src/a.js", Status::Survived));
    assert_eq!((&*letters(&whole), outdated(&whole)), ("S KKKK", ""));
    assert_eq!(whole.incisor.limits(), None);
    let killer = whole.files["src/b.js"].mutants[0].killed_by[0];
    assert_eq!(whole.test_files["test/b.test.js"].tests[0].id, killer);
}

#[test]
fn a_change_that_the_rerun_did_not_cover_takes_away_the_verdicts_that_rest_on_it() {
    for (path, text, expected, cause) in [
        ("src/b.js", &*format!("// new\n{TWO}"), "KKKK PPPP", "src/b.js has changed"),
        ("test/b.test.js", "", "KKKK PPPP", "test/b.test.js has changed"),
        ("test/cases.json", "[]", "KKKK PPPP", "test/cases.json has changed"),
        ("package.json", "{}", "KKKK PPPP", "package.json is new"),
        ("src/c.js", "export const c = true;", "KKKK KKKK P", "src/c.js is new"),
    ] {
        let project = Project::new();
        project.write("test/cases.json", "[1]");
        let earlier = project.run("", Status::Killed);
        project.write(path, text);
        let rerun = project.run("src/a.js", Status::Killed);
        let whole = project.update(&project.update(&earlier, &rerun), &rerun);
        assert_eq!(letters(&whole), expected, "{path}");
        assert!(outdated(&whole).starts_with(cause), "{}", outdated(&whole));
        let rest = project.run(if path == "src/c.js" { path } else { "src/b.js" }, Status::Killed);
        assert_eq!(outdated(&project.update(&whole, &rest)), "");
    }
}

#[test]
fn a_new_test_reopens_the_survivors_that_it_imports() {
    let project = Project::new();
    let earlier = project.run("", Status::Survived);
    let rerun = |test: &str| {
        project.write("test/new.test.js", test);
        letters(&project.update(&earlier, &project.run("src/a.js", Status::Killed)))
    };
    assert_eq!(rerun("import '../src/a.js';"), "KKKK SSSS");
    assert_eq!(rerun("import '../src/b.js';"), "KKKK PPPP");
}

#[test]
fn a_rerun_of_some_lines_keeps_only_the_functions_that_are_unchanged() {
    let project = Project::new();
    let earlier = project.run("", Status::Killed);
    let rerun = |lines| letters(&project.update(&earlier, &project.run(lines, Status::Survived)));
    assert_eq!(rerun("src/a.js:2"), "KSKK KKKK");
    project.write("src/a.js", &TWO.replacen("true", "false", 1));
    assert_eq!(rerun("src/a.js:2"), "PSKK KKKK");
    assert_eq!(rerun("src/a.js:6"), "PPKS KKKK");
}

#[test]
fn an_interrupted_run_loses_nothing_and_parts_are_whole_only_once_they_add_up() {
    let project = Project::new();
    let was_whole = |report: &Report| report.incisor.update.as_ref().unwrap().was_whole;
    let whole = project.update(&project.run("", Status::Killed), &project.run("", Status::Pending));
    assert_eq!(letters(&whole), "KKKK KKKK");
    let part = project.run("src/a.js", Status::Killed);
    assert!(!was_whole(&project.update(&part, &part)));
    assert!(was_whole(&project.update(&part, &project.run("src/b.js", Status::Killed))));
}

#[test]
fn since_takes_what_a_changed_test_killed_and_does_so_again_once_it_survives() {
    let project = Project::new();
    project.write("test/helper.js", "export {};");
    project.write("test/b.test.js", "import './helper.js';");
    project.commit();
    let earlier = project.run("", Status::Killed);
    project.write("test/new.test.js", "");
    assert_eq!(letters(&project.since(&earlier)), "");
    project.write("test/helper.js", "");
    assert!(project.since(&earlier).files.keys().eq(["src/b.js"]));

    let whole =
        project.update(&earlier, &project.judged(project.since(&earlier), Status::Survived));
    assert_eq!(letters(&whole), "KKKK SSSS");
    assert!(project.since(&whole).files.keys().eq(["src/b.js"]));
    fs::remove_file(project.root().join("test/a.test.js")).unwrap();
    assert_eq!(letters(&project.since(&whole)), "PPPP PPPP");
}

#[test]
fn a_readme_is_an_input_only_where_rust_embeds_it() {
    let project = Project::new();
    project.write("README.md", "words");
    let has_readme = || {
        let inputs = project.run("src/a.js", Status::Killed).incisor.inputs.unwrap();
        inputs.digest("README.md").is_some()
    };
    assert!(!has_readme());
    project.write("src/lib.rs", r#"#![doc = include_str!("../README.md")]"#);
    assert!(has_readme());
}
