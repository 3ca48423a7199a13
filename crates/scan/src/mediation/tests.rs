//! The tables are in `cases/`. A line `--- VERDICT name` starts a case, whose text goes after
//! that of the table's last shared file; `=== path` starts another file.

use rayon::prelude::*;

use super::{Rule, Symbol};
use crate::catalog::built_in;
use crate::{Detection, Settings, Sources, State, lay_out};

fn rule(operations: &str, guards: &str) -> Rule {
    let symbols = |list: &str| {
        let parts = list.split_whitespace().filter_map(|it| it.split_once('#'));
        parts.map(|(file, name)| Symbol { file: file.into(), name: name.into() }).collect()
    };
    Rule {
        id: "r".into(),
        operations: symbols(operations),
        guards: symbols(guards),
        entry_points: Vec::new(),
    }
}

fn scanner(rules: Vec<Rule>) -> impl Fn(&str) -> Detection + Sync {
    scanner_with(&Settings { mediation: rules, ..Settings::default() })
}

fn scanner_with(settings: &Settings) -> impl Fn(&str) -> Detection + Sync + use<> {
    let all = built_in(settings).unwrap();
    let detector = all.into_iter().find(|it| it.about().id == "complete-mediation").unwrap();
    move |project: &str| {
        let files = project.strip_prefix("=== ").unwrap().split("\n=== ");
        let files = files.map(|file| file.split_once('\n').unwrap_or((file, "")));
        let files: Vec<_> = files.map(|(path, text)| (path, text.to_owned())).collect();
        let folder = lay_out(files.iter().map(|(path, text)| (*path, text))).unwrap();
        let scope = files.iter().map(|(path, _)| path.to_string()).collect();
        detector.run(&Sources::new(folder.path(), Vec::new(), scope))
    }
}

/// The table's first two lines list the operations and the guards.
fn check_table(table: &str) {
    let (head, cases) = table.split_once("\n--- ").unwrap();
    let [operations, guards, shared] = head.splitn(3, '\n').collect::<Vec<_>>()[..] else {
        panic!()
    };
    let scan = scanner(Vec::from_iter((!guards.is_empty()).then(|| rule(operations, guards))));
    let fault = |case: &str| {
        let (title, text) = case.split_once('\n').unwrap();
        let Detection { state, findings, .. } = scan(&format!("{shared}\n{text}\n"));
        let branches = match state {
            State::Ran if findings.is_empty() => "clean",
            State::Ran => "found",
            _ => "doubt",
        };
        let texts: Vec<_> = findings.iter().map(|it| &it.text).collect();
        (!title.starts_with(branches)).then(|| format!("{title}: {state:?} {texts:?}"))
    };
    let faults: Vec<_> =
        Vec::from_iter(cases.split("\n--- ")).into_par_iter().filter_map(fault).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn script_paths_are_guarded_only_if_the_guard_surely_passed() {
    check_table(include_str!("cases/script.txt"));
}

#[test]
fn python_paths_are_guarded_only_if_the_guard_surely_passed() {
    check_table(include_str!("cases/python.txt"));
}

#[test]
fn without_rules_only_the_odd_one_out_is_reported() {
    check_table(include_str!("cases/siblings.txt"));
}

#[test]
fn a_global_guard_counts_for_the_requests_that_surely_pass_it() {
    check_table(include_str!("cases/globals.txt"));
}

#[test]
fn without_rules_a_global_guard_explains_a_missing_one() {
    check_table(include_str!("cases/conventions.txt"));
}

#[test]
fn a_guard_that_is_named_for_mutants_serves_guesses_and_rules() {
    let project = "=== door.py\ndef bouncer(u):\n  if not u.ok: raise No\ndef drop_order(): pass
=== a.py\nfrom door import *\ndef a(u): bouncer(u); drop_order()\ndef b(u): bouncer(u); drop_order()
def c(u): drop_order()";
    let scan = |guard: &str, mediation| {
        let settings = Settings { guards: vec![guard.into()], mediation, ..Settings::default() };
        let Detection { state, findings, .. } = scanner_with(&settings)(project);
        (state == State::Ran, findings.iter().map(|it| it.line).collect::<Vec<_>>())
    };
    let open_rule = || vec![rule("door.py#drop_order", "")];
    assert_eq!(scan("bouncer", Vec::new()), (true, vec![4]));
    assert_eq!(scan("other", Vec::new()), (true, vec![]));
    assert_eq!(scan("bouncer", open_rule()), (true, vec![4]));
    assert_eq!(scan("other", open_rule()), (false, vec![]));
}

#[test]
fn code_that_leads_back_to_itself_gets_a_verdict() {
    check_table(include_str!("cases/rings.txt"));
}

const LAYERS: &str = "=== db.js\nexport function drop() {}\nexport function own() {}
=== jobs/run.js\nimport { wipe } from '../service.js'\nexport function nightly() {\n  wipe()\n}
=== routes/a.js\nimport { wipe } from '../service.js'\nimport { own } from '../db.js'
export function handle() { own(); inner() }\nexport function inner() { wipe() }
=== service.js\nimport { drop } from './db.js'\nexport function wipe() { drop() }";

#[test]
fn a_finding_shows_the_path_from_the_entry_point() {
    let findings = scanner(vec![rule("db.js#drop", "db.js#own")])(LAYERS).findings;
    let steps = findings.iter().flat_map(|it| &it.path);
    let steps: Vec<_> = steps.map(|it| format!("{}:{} {}", it.file, it.line, it.text)).collect();
    let expected = [
        "jobs/run.js:2 enters at `nightly`",
        "jobs/run.js:3 calls `wipe`",
        "service.js:2 calls `drop`",
    ];
    assert_eq!(steps, expected);
}

#[test]
fn entry_points_narrow_the_paths_and_must_match_something() {
    let scan = |glob: &str| {
        let entry_points = vec![glob.into()];
        let found = scanner(vec![Rule { entry_points, ..rule("db.js#drop", "db.js#own") }])(LAYERS);
        (found.state == State::Ran, found.findings.len())
    };
    assert_eq!(
        ["routes/**", "jobs", "service.js", "no/**"].map(scan),
        [(true, 0), (true, 1), (true, 1), (false, 0)]
    );
}

#[test]
fn a_symbol_that_is_not_there_is_never_clean() {
    for (operation, guard) in [("db.js#gone", "db.js#own"), ("db.js#drop", "gone.js#own")] {
        let Detection { state, findings, .. } = scanner(vec![rule(operation, guard)])(LAYERS);
        assert!(
            matches!(state, State::Unreliable(why) if why.contains("gone")) && findings.is_empty()
        );
    }
}

#[test]
fn long_chains_of_calls_and_operators_are_followed() {
    let calls: String = (0..40)
        .map(|at| format!("function f{at}(g) {{ f{}(() => g()); f{0}(g) }}\n", at + 1))
        .collect();
    let text = format!(
        "=== a.js\nfunction drop() {{}}\nfunction own() {{}}\n{calls}function f40() {{ return drop(){} }}",
        " + 1".repeat(3000)
    );
    let found = scanner(vec![rule("a.js#drop", "a.js#own")])(&text);
    assert_eq!((found.state, found.findings.len()), (State::Ran, 1));
}

/// `link` is repeated with `@` for its number and `#` for the one before. `end` has the last.
fn scan_chain(path: &str, start: &str, link: &str, end: &str, links: usize) -> Detection {
    let numbered = |text: &str, at: usize| {
        text.replace('@', &at.to_string()).replace('#', &(at - 1).to_string()) + "\n"
    };
    let chain: String = (1..=links).map(|at| numbered(link, at)).collect();
    let head = match path {
        "a.py" => "import wrap\ndef drop(): pass\ndef own(): raise Error",
        _ => "import wrap from 'wrap'\nfunction drop() {}\nfunction own() { throw 1 }",
    };
    let text = format!("=== {path}\n{head}\n{start}\n{chain}{}", numbered(end, links));
    scanner(vec![rule(&format!("{path}#drop"), &format!("{path}#own"))])(&text)
}

#[test]
fn long_chains_diamonds_and_wide_unions_are_followed() {
    let leaf = "const a0 = () => drop()";
    for (path, start, link, end, links) in [
        ("a.js", leaf, "const a@ = a#", "a@()", 2000),
        ("a.js", leaf, "function a@() { a#() }", "a@()", 2000),
        ("a.js", leaf, "const a@ = wrap(a#, a#)", "a@()", 60),
        ("a.js", leaf, "const a@ = x ? wrap(a#) : wrap(a#, 1)", "a@()", 60),
        ("a.js", "let a = () => drop()", "if (x) a = () => @", "a()", 2000),
        ("a.js", "class A0 { m() { drop() } }", "class A@ extends A# {}", "new A@().m()", 300),
        ("a.py", "def a0(): drop()", "def a@(): a#()", "a@()", 2000),
        ("a.py", "class A0:\n  def m(s): drop()", "class A@(A#, A#): pass", "A@().m()", 300),
    ] {
        let found = scan_chain(path, start, link, end, links);
        assert_eq!((found.state, found.findings.is_empty()), (State::Ran, false), "{link}");
    }
}

#[test]
fn code_that_outgrows_the_budget_is_never_clean() {
    let route = "wrap.get('/', a@)";
    for link in ["const a@ = [...a#, ...a#]", "const a@ = [a#, a#]"] {
        let found = scan_chain("a.js", "const a0 = [() => own()]", link, route, 60);
        assert!(
            matches!(&found.state, State::Unreliable(it) if it.starts_with("no path was checked")),
            "{found:?}"
        );
    }
}
