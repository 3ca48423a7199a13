//! Small projects, in which a comment marks each line that must be found.

mod libraries;
mod limits;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use incisor_flow::{Analysis, Libraries, Options, Origin, Removal, analyse};
use incisor_model::LineIndex;
use incisor_project::{Files, Graph};

type Project = BTreeMap<String, String>;

/// Each file starts with a line `=== path`.
fn project(text: &str) -> Project {
    let text = format!("\n{text}");
    let files =
        text.split("\n=== ").skip(1).map(|file| file.split_once('\n').unwrap_or((file, "")));
    files.map(|(path, text)| (path.into(), text.into())).collect()
}

fn analysis(project: &Project, libraries: &Libraries) -> Analysis {
    let texts = project.clone();
    let read = Arc::new(move |path: &str| Ok(texts[path].clone().into_bytes()));
    let files = Files::read_by(project.keys().cloned().collect(), read);
    let graph = Graph::new(&files, &[]);
    let options = Options { sanitisers: &["text.scrub".into()], finds_guards: true };
    analyse(&graph, &Vec::from_iter(graph.ids()), libraries, &options)
}

/// `FLOW kind` marks a sink, and in a case that has any, `GUARD kind` marks every guard.
fn check(cases: &str) {
    let mut wrong = Vec::new();
    for case in cases.split("#### ").skip(1) {
        let (title, project) = (case.lines().next().unwrap(), project(case));
        let found = analysis(&project, &Libraries::built_in());
        assert!(found.faults.is_empty(), "{title}: {:?}", found.faults);
        let mut actual = BTreeSet::new();
        for flow in &found.flows {
            let sink = flow.steps.last().unwrap();
            actual.insert(format!("{}:{} FLOW {}", sink.file, sink.line, flow.kind.name()));
        }
        for guard in found.guards.iter().filter(|_| case.contains(" GUARD ")) {
            let line = LineIndex::new(&project[&guard.file]).line_of(guard.span.start);
            actual.insert(format!("{}:{line} GUARD {}", guard.file, guard.flow.kind.name()));
        }
        let mut expected = BTreeSet::new();
        for (path, text) in &project {
            for (number, line) in (1..).zip(text.lines()) {
                let mark = line.find("FLOW ").or(line.find("GUARD "));
                expected.extend(mark.map(|at| format!("{path}:{number} {}", &line[at..])));
            }
        }
        wrong.extend(expected.difference(&actual).map(|it| format!("{title}: missing {it}")));
        wrong.extend(actual.difference(&expected).map(|it| format!("{title}: unexpected {it}")));
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn data_is_followed_through_javascript() {
    check(include_str!("javascript.txt"));
}

#[test]
fn data_is_followed_through_python() {
    check(include_str!("python.txt"));
}

#[test]
fn a_guard_counts_only_where_it_holds_and_for_what_it_stops() {
    check(include_str!("guards.txt"));
}

#[test]
fn a_flow_lists_its_steps_from_the_source_to_the_sink() {
    let text = r#"=== app.js
const { list } = require("./shell");
exports.get = (req, res) => {
  const { folder } = req.query;
  list(folder);
};
=== shell.js
exports.list = (name) => {
  const command = "ls " + name;
  require("child_process").exec(command);
};"#;
    let flow = analysis(&project(text), &Libraries::built_in()).flows.remove(0);
    let steps = flow.steps.iter().map(|step| format!("{}:{} {}", step.file, step.line, step.text));
    let expected = [
        "app.js:3 req.query.folder",
        "app.js:4 list(folder)",
        r#"shell.js:2 "ls " + name"#,
        r#"shell.js:3 require("child_process").exec(command)"#,
    ];
    assert_eq!(steps.collect::<Vec<_>>(), expected);
    assert_eq!((flow.origin, &*flow.sink), (Origin::Request, "`exec`"));
}

#[test]
fn a_guard_is_removed_in_the_way_that_harmless_values_take() {
    let code = r#"const fs = require("fs");
function must(name) { if (name.includes("/")) throw new Error(); }
exports.get = (req, res) => {
  const { a, b, c } = req.query;
  if (a.includes("..")) return;
  must(b);
  fs.rm(a);
  fs.rm(b);
  fs.rm(require("path").basename(c));
};"#;
    let found = analysis(&[("app.js".into(), code.into())].into(), &Libraries::built_in());
    let shown = found.guards.iter().map(|guard| match guard.removal {
        Removal::Unwrap(inner) => {
            format!("{} -> {}", &code[guard.span.range()], &code[inner.range()])
        }
        removal => format!("{} -> {removal:?}", &code[guard.span.range()]),
    });
    let expected = [
        r#"a.includes("..") -> Answer(false)"#,
        "must(b) -> Skip",
        r#"require("path").basename(c) -> c"#,
    ];
    assert_eq!(shown.collect::<Vec<_>>(), expected);
}
