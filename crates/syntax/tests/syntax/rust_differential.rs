//! The compiler itself decides whether a Rust edit builds, and whether its switch does the same.

use std::fs;
use std::path::Path;
use std::process::Command;

use incisor_model::Mutation;
use incisor_syntax::{Options, mutations, rust};

use crate::support::describe;

const PROGRAM: &str = include_str!("rust_program.txt");
/// The operators whose edits should compile without knowledge of types.
const OPERATORS: [&str; 6] = [
    "AssignmentStatement",
    "CallExpression",
    "LogicalOperand",
    "MethodExpression",
    "NumberLiteral",
    "StringLiteral",
];
const MAIN: &str = "
thread_local!(static ACTIVE: std::cell::Cell<Option<u32>> = Default::default());
fn pick(switches: &[u32]) -> usize {
    switches.iter().position(|&it| Some(it) == ACTIVE.get()).map_or(0, |at| at + 1)
}
fn compare(switch: Option<u32>, plain: fn() -> String) {
    ACTIVE.set(switch);
    let [plain, switched] = [plain, switched::run].map(|run| std::panic::catch_unwind(run).ok());
    assert_eq!(plain, switched, \"switch {switch:?}\");
    println!(\"{}\", plain == Some(original::run()));
}";

fn mutants() -> Vec<Mutation> {
    let mut all = mutations("lib.rs", PROGRAM, &Options::default()).unwrap();
    all.retain(|it| OPERATORS.contains(&it.operator));
    all
}

#[test]
fn statements_calls_and_literals_get_these_mutants() {
    let listed: Vec<_> = mutants().iter().map(|it| describe(PROGRAM, it)).collect();
    insta::assert_snapshot!("mutants", listed.join("\n"));
}

#[test]
fn each_edit_compiles_and_behaves_as_its_switch() {
    let all = mutants();
    let numbered: Vec<_> = (0..).zip(&all).collect();
    let runtime = rust::Runtime { path: "crate::pick", is_const: false, taps: None };
    let switched = rust::switch(PROGRAM, &numbered, &[], runtime).unwrap();
    let unplaced: Vec<_> = switched.unplaced.iter().map(|it| &all[it.0 as usize].item).collect();
    assert_eq!(unplaced, ["LIMIT"]);

    let mut code =
        format!("{MAIN} mod original {{ {PROGRAM} }} mod switched {{ {} }}", switched.text);
    let mut calls = "compare(None, original::run);".to_owned();
    for switch in switched.branches.iter().map(|it| it.switch) {
        let Mutation { span, replacement, .. } = &all[switch as usize];
        code += &format!("mod plain_{switch} {{ {} }}", span.splice(PROGRAM, replacement));
        calls += &format!("compare(Some({switch}), plain_{switch}::run);");
    }
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join("rust_differential");
    let source = program.with_extension("rs");
    fs::write(&source, format!("{code} fn main() {{ {calls} }}")).unwrap();
    let run = |command: &mut Command| {
        let output = command.output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    };
    run(Command::new("rustc")
        .args(["--edition=2021", "-Awarnings", "-o"])
        .args([&program, &source]));
    let is_unnoticed = run(&mut Command::new(&program));
    assert!(is_unnoticed.matches("false").count() * 2 > all.len(), "{is_unnoticed}");
}
