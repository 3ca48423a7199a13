//! Node itself decides whether a switch does what the spliced edit does.

use std::io::Write;
use std::process::{Command, Stdio};

use incisor_model::{Mutation, Span};
use incisor_syntax::{Options, mutations};
use oxc_span::SourceType;
use serde_json::{Value, json};

use crate::support::{describe, is_valid, switch_all};

fn programs() -> impl Iterator<Item = (&'static str, &'static str)> {
    let programs = include_str!("programs.txt").strip_prefix("=== ").unwrap().split("\n=== ");
    programs.map(|program| program.split_once('\n').unwrap())
}

/// Returns the edits that were not placed, and for each program what the infection check saw.
fn assert_laws_hold(edits_of: impl Fn(&str) -> Vec<Mutation>) -> (Vec<String>, Value) {
    let (mut cases, mut unplaced) = (Vec::new(), Vec::new());
    for (name, text) in programs() {
        let edits = edits_of(text);
        let instrumented = switch_all("program.js", text, &edits);
        let mut mutants = Vec::new();
        for (id, edit) in (0..).zip(&edits) {
            let label = describe(text, edit);
            let refusal = instrumented.unplaced.iter().find(|(switch, _)| *switch == id);
            unplaced.extend(refusal.map(|(_, why)| format!("{name}, {label}: {why}")));
            let text = edit.span.splice(text, &edit.replacement);
            mutants.push(
                json!({ "id": id, "label": label, "text": text, "placed": refusal.is_none() }),
            );
        }
        cases.push(json!({ "name": name, "original": text, "instrumented": instrumented.text, "checks": instrumented.checks, "mutants": mutants }));
    }

    let mut node = Command::new("node")
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/syntax/compare.mjs"))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("these tests need Node.js on the PATH");
    node.stdin.take().unwrap().write_all(json!(cases).to_string().as_bytes()).unwrap();
    let result: Value = serde_json::from_slice(&node.wait_with_output().unwrap().stdout).unwrap();
    let faults: Vec<_> =
        result["faults"].as_array().unwrap().iter().flat_map(Value::as_str).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    let count = |key: &str| result[key].as_u64().unwrap();
    assert!(count("compared") > 400 && count("noticed") * 2 > count("compared"), "{result}");
    (unplaced, result["reasons"].clone())
}

#[test]
fn every_operator_behaves_the_same_switched_and_spliced() {
    let (unplaced, reasons) =
        assert_laws_hold(|text| mutations("program.js", text, &Options::default()).unwrap());
    insta::assert_snapshot!("unplaced", unplaced.join("\n"));
    let seen = reasons["values"].as_array().unwrap().iter().flat_map(Value::as_str);
    insta::assert_snapshot!("infection", Vec::from_iter(seen).join("\n"));
}

#[test]
fn edits_that_ignore_the_grammar_behave_the_same_switched_and_spliced() {
    assert_laws_hold(|text| {
        let mut edits = line_edits(text);
        edits.extend(word_edits(text));
        // A loop without its `tick()` would never end.
        edits.retain(|edit| {
            let edited = edit.span.splice(text, &edit.replacement);
            !text[edit.span.range()].contains("tick")
                && edited != text
                && is_valid(SourceType::script(), &format!("(function () {{{edited}\n}})"))
        });
        edits
    });
}

fn edit(start: usize, length: usize, replacement: String) -> Mutation {
    let span = Span::new(start as u32, (start + length) as u32);
    Mutation { span, replacement, operator: "Test", item: String::new(), ignored: None }
}

/// Deletes each line, swaps it with the next, and puts statements before it.
fn line_edits(text: &str) -> Vec<Mutation> {
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    let (mut edits, mut start) = (Vec::new(), 0);
    for (line, next) in lines.iter().zip(&lines[1..]) {
        edits.push(edit(start, line.len(), String::new()));
        edits.push(edit(start, line.len() + next.len(), format!("{}\n{line}", next.trim_end())));
        edits.push(edit(start, 0, "t(0)\n".into()));
        edits.push(edit(start, 0, "var outer;".into()));
        start += line.len();
    }
    edits
}

/// Replaces each word with expressions that bind loosely, or are more than a value.
fn word_edits(text: &str) -> Vec<Mutation> {
    const OTHERS: [&str; 7] = ["missing", "0 || t", "t, 1", "t?.call", "() => 1", "-1", "[t][0]"];
    let words = text.split(|it: char| !it.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let replace = |(word, other): (&str, &&str)| {
        edit(word.as_ptr().addr() - text.as_ptr().addr(), word.len(), (*other).into())
    };
    words.zip(OTHERS.iter().cycle()).map(replace).collect()
}
