//! Python: which mutants there are, and that each switch behaves as its edit, in a real interpreter.

use std::io::Write;
use std::process::{Command, Stdio};

use incisor_model::{LineIndex, Mutation, Span};
use incisor_syntax::{Options, instrument, mutations};
use serde_json::json;

const PROGRAMS: &str = include_str!("programs.txt");

fn all(text: &str) -> Vec<Mutation> {
    mutations("a.py", text, &Options::default()).unwrap()
}

fn describe(text: &str, mutation: &Mutation) -> String {
    let Mutation { span, replacement, operator, ignored, .. } = mutation;
    let line = LineIndex::new(text).line_of(span.start);
    let ignored = ignored.as_ref().map(|reason| format!(" [{reason}]")).unwrap_or_default();
    format!("{line} {operator}: «{}» to «{replacement}»{ignored}", &text[span.range()])
}

/// Returns the mutations that got no switch. `compare.py` checks the rest.
fn compare(cases: &[(String, Vec<Mutation>)]) -> Vec<String> {
    let mut unplaced = Vec::new();
    let mut case = |(text, mutations): &(String, Vec<Mutation>)| {
        let numbered: Vec<_> = (0..).zip(mutations).collect();
        let done = instrument("a.py", text, &numbered, "pass").unwrap();
        let mutant = |&(switch, it): &(u32, &Mutation)| {
            let placed = done.unplaced.iter().all(|&(other, _)| other != switch);
            unplaced.extend((!placed).then(|| describe(text, it)));
            json!([describe(text, it), it.span.splice(text, &it.replacement), placed])
        };
        let mutants: Vec<_> = numbered.iter().map(mutant).collect();
        json!({ "text": text, "instrumented": done.text, "mutants": mutants })
    };
    let input = json!(cases.iter().map(&mut case).collect::<Vec<_>>()).to_string();
    let mut python = Command::new("python3");
    python.args(["-c", include_str!("compare.py")]).stdin(Stdio::piped());
    let mut python = python.spawn().unwrap();
    python.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    assert!(python.wait().unwrap().success());
    unplaced
}

#[test]
fn every_switch_behaves_as_its_edit_whatever_the_layout() {
    let layouts = |text: &str| {
        let windows = format!("\u{feff}{}", text.replace("    ", "\t").replace('\n', "\r\n"));
        [text.to_owned(), windows].map(|text| (text.clone(), all(&text)))
    };
    let cases: Vec<_> = PROGRAMS.split("---\n").flat_map(layouts).collect();
    let mut unplaced = compare(&cases);
    unplaced.sort();
    unplaced.dedup();
    insta::assert_snapshot!("unplaced", unplaced.join("\n"));
}

#[test]
fn edits_that_no_operator_makes_are_switched_or_returned() {
    let text = "\
def guard(f):
    return lambda: ['guarded', f()]
@guard
def view():
    seen = 1
    with open('/dev/null') as file:
        if seen: out.append(1); out.append(2)
        else:
            out.append('''a
  b''')
    only = 2
    return 3
out.append(view())
";
    let edits = [
        ("@guard\n", ""),
        ("if seen: out.append(1); out.append(2)\n        else:", "if True:"),
        ("with open('/dev/null') as file:", "for file in 'ab':"),
        ("out.append(1); ", ""),
        ("    only = 2\n", ""),
        ("return 3", "yield 3"),
    ];
    let mutation = |(old, new): (&str, &str)| {
        let start = text.find(old).unwrap() as u32;
        let span = Span::new(start, start + old.len() as u32);
        Mutation { span, replacement: new.into(), operator: "Any", item: "".into(), ignored: None }
    };
    let unplaced = compare(&[(text.into(), [edits.map(mutation).to_vec(), all(text)].concat())]);
    assert_eq!(unplaced, ["11 Any: «    only = 2\n» to «»", "12 Any: «return 3» to «yield 3»"]);
}

#[test]
fn the_mutants_of_a_file_are_these() {
    let text = include_str!("sample.txt");
    let listed: Vec<_> = all(text).iter().map(|it| describe(text, it)).collect();
    insta::assert_snapshot!("mutants", listed.join("\n"));
}

#[test]
fn a_syntax_error_is_reported_with_its_place() {
    let error = mutations("a.py", "a = 1\ndef f(:\n", &Options::default()).unwrap_err();
    assert_eq!(error.offset, 12);
}
