//! Folds real mutants, whose verdicts come from marks in the code.

use std::collections::BTreeMap;

use incisor_model::{LineIndex, MutantIds, Report, RunFacts};
use incisor_syntax::{Options, mutations};
use serde_json::{Value, json};

use super::*;

/// A mutant is killed, unless the line that it starts on ends in `S` for survived or `N` for
/// unreached. With `S:text`, only the mutants that put that text in survive.
fn judged(path: &str, text: &str) -> Report {
    let (lines, mut ids) = (LineIndex::new(text), MutantIds::new(path, text));
    let mut mutants = Vec::new();
    for it in mutations(path, text, &Options::default()).unwrap() {
        let location = lines.location(it.span);
        let mark = lines.line(location.start.line).unwrap().rsplit(' ').next().unwrap();
        let status = match mark.split_once(':') {
            Some(("S", only)) if only == it.replacement => "Survived",
            None if mark == "S" => "Survived",
            None if mark == "N" => "NoCoverage",
            _ => "Killed",
        };
        mutants.push(json!({
            "id": ids.next(&it), "mutatorName": it.operator, "replacement": it.replacement,
            "location": location, "status": status, "item": it.item,
        }));
    }
    report(path, text, mutants)
}

fn report(path: &str, source: &str, mutants: Vec<Value>) -> Report {
    let files = json!({ path: { "language": "", "source": source, "mutants": mutants } });
    Report::new(RunFacts::default(), serde_json::from_value(files).unwrap(), BTreeMap::new())
}

/// In the order of the views, each gap's rank and the lines of its mutants.
fn outline(report: &Report) -> Vec<String> {
    let describe = |gap: &Gap<'_>| {
        let lines = || gap.mutants.iter().map(|it| it.location.start.line);
        format!("{:?} {}-{}", gap.rank, lines().min().unwrap(), lines().max().unwrap())
    };
    Gaps::of(report).0.iter().map(describe).collect()
}

const SCRIPT: &str = r#"function ship(order) {
  if (order.total >= 50 && // S
      order.weight < 9) return 0; // S
  if (order.express) { // S:{}
    order.fee = 5 * order.weight; // S
    notify(order, "fast"); // S
  }
  if (order.lost) throw new Error(
    "It is lost"); // S
  return order.fee + 1; // S:-
}
function unused(a) { // N
  if (a > 1) return [1]; // N
  return a.map((b) => b + 1); // N
}
function idle(a) { return a * 2; } // N
const towns = [ // S
  "Ely", // S
];
const limit = 60 * 1000; // S
const view = (a) => (
  <p className={a.on ? "on" : "off"}>{ // S
    a.count > 1 && "x"}</p>); // S
"#;

#[test]
fn a_condition_a_block_an_array_and_an_unreached_function_are_each_one_gap() {
    let mut found = outline(&judged("a.jsx", SCRIPT));
    assert!(found.is_sorted_by_key(|it| {
        ["Logic", "Setup", "Wordi"].iter().position(|rank| it.starts_with(rank))
    }));
    found.sort();
    let expected = "Logic 10-10, Logic 12-14, Logic 16-16, Logic 2-3, Logic 23-23, Logic 4-6, \
        Setup 20-20, Wording 17-18, Wording 22-22, Wording 9-9";
    assert_eq!(found.join(", "), expected);
}

#[test]
fn python_has_no_mutant_for_a_block_and_is_folded_all_the_same() {
    let text = r#"def pay(order):
    if order.late:  # S:False
        order.fee = fine(order)  # S
        order.save()  # S
    else:
        order.fee = rate(order)  # S
    if order.paid:
        return 1
    order.remind(2)  # N
    for item in order.items:  # N
        item.hold()  # N
def outer(f):
    def inner():
        return f(1)  # N
    return inner  # N
def other(a):
    return a + 1  # N
def find(key):
    row = query(
        "select name from users")  # S
    print("Found a user")  # S
"#;
    let mut found = outline(&judged("a.py", text));
    found.sort();
    let expected =
        "Detail 20-20, Logic 14-15, Logic 17-17, Logic 2-4, Logic 6-6, Logic 9-11, Wording 21-21";
    assert_eq!(found.join(", "), expected);
}

#[test]
fn in_rust_a_branch_that_can_be_skipped_is_one_gap_and_comes_before_unreached_code() {
    let text = "fn idle(a: u8) -> u8 {
    let b = a + 1; // N
    b * 2 // N
}
fn pay(order: &mut Order) {
    order.open();
    if order.late { // S:false
        order.fee += 2; // S
        order.save(); // S
    }
}
";
    assert_eq!(outline(&judged("a.rs", text)), ["Logic 7-9", "Logic 2-3"]);
}

#[test]
fn a_gap_keeps_its_id_when_lines_move_and_when_a_part_of_it_is_accepted() {
    let marks = |mut report: Report| {
        mark_gaps(&mut report);
        assert!(report.mutants().all(|(_, it)| it.gap.is_some() == it.status.is_undetected()));
        Vec::from_iter(report.mutants().filter_map(|(_, it)| it.gap.clone()))
    };
    let mut moved = judged("a.jsx", &format!("// A remark\nconst more = 1 + 2;\n{SCRIPT}"));
    moved.files.values_mut().flat_map(|it| &mut it.mutants).step_by(2).for_each(|it| {
        it.accepted = it.status.is_undetected().then(|| "known".into());
    });
    assert_eq!(marks(moved), marks(judged("a.jsx", SCRIPT)));
}

#[test]
fn a_security_mutant_leads_its_gap_and_a_declared_one_stands_alone() {
    let mut report = judged("a.jsx", SCRIPT);
    let mutants = &mut report.files.get_mut("a.jsx").unwrap().mutants;
    for (line, kind) in [(14, Kind::Security), (13, Kind::Declared)] {
        mutants.iter_mut().find(|it| it.location.start.line == line).unwrap().kind = kind;
    }
    assert_eq!(outline(&report)[..2], ["Security 12-14", "Declared 13-13"]);
    assert_eq!(Gaps::of(&report).0[0].lead().kind, Kind::Security);
}

#[test]
fn without_a_source_the_places_decide_and_ids_that_repeat_give_gaps_that_differ() {
    let mutant = |(first, last): (u32, u32)| {
        let location = json!({ "start": { "line": first, "column": 5 }, "end": { "line": last, "column": 9 } });
        json!({ "id": "", "mutatorName": "M", "replacement": "", "status": "Survived", "location": location })
    };
    let report =
        report("A.java", "", [(2, 6), (4, 4), (9, 9), (9, 9), (11, 11)].map(mutant).into());
    assert_eq!(outline(&report), ["Logic 2-4", "Logic 9-9", "Logic 11-11"]);
    assert_eq!(HashSet::<_>::from_iter(Gaps::of(&report).0.iter().map(|it| &it.id)).len(), 3);
}
