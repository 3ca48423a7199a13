//! What is said of why a mutant survived.

use incisor_model::{Act, Clue, Engine, Lack, Level, Observation, Plain, Seen, Sighting, Why};

use crate::runner::{Call, Script, Test};
use crate::stage::{Ended, Stage, test};

fn clue(levels: &[&str]) -> Clue {
    let level = |(&code, lack): (&&str, _)| Level { code: code.into(), lack: Some(lack) };
    let levels = levels.iter().zip([Lack::Equal, Lack::True]).map(level).collect();
    Clue { levels, operands: vec!["a".into()], ..Clue::default() }
}

fn same(switch: u32, level: usize, values: &str) -> Sighting {
    let operands = vec![values.split(' ').map(Plain::of).collect()];
    Sighting { switch, level, operands, ..Sighting::default() }
}

fn differed(switch: u32, test: Option<u32>, mutated: &str) -> Sighting {
    Sighting { switch, test, differed: true, mutated: Plain::of(mutated), ..Sighting::default() }
}

/// Each of two suites has two tests, and all of them reach every mutant.
fn run(clues: Vec<Clue>, fault: impl Fn(&Call, &mut Observation) + Send + Sync + 'static) -> Ended {
    let stage = Stage::new(clues.len() as u32, 1);
    stage.write(".env", "PIN=246813");
    let blind = |covers: Vec<u32>| Test { uninfected: covers.clone(), ..test(&covers, &[]) };
    let suites = vec![vec![blind(Vec::from_iter(0..clues.len() as u32)); 2]; 2];
    let script = Script { suites, clues: (0..).zip(clues).collect(), ..Script::default() };
    stage.run(Engine::Fast, script.with(fault))
}

fn seen(run: &Ended, switch: usize) -> &Seen {
    run.verdict(switch).evidence.seen.as_ref().unwrap()
}

#[test]
fn up_to_four_values_are_shown_in_order_and_never_a_secret() {
    let run = run(vec![clue(&["a > 0"]); 4], |call, seen| {
        let values = if call.suite == "0.test" {
            ["10 9", "4 3 2", "7", "1"]
        } else {
            ["9 -1 2", "1 0", "246813", "x"]
        };
        seen.sightings =
            (0..).zip(values).map(|(switch, values)| same(switch, 0, values)).collect();
    });
    let shown = [0, 1, 2, 3].map(|switch| {
        let operand = &seen(&run, switch).operands[0];
        (Vec::from_iter(operand.values.iter().map(Plain::to_string)).join(" "), operand.more)
    });
    let expected = [("-1 2 9 10", false), ("1 2 3 4", true), ("7", true), ("1", true)];
    assert_eq!(shown, expected.map(|(values, more)| (values.into(), more)));
}

#[test]
fn the_widest_expression_that_any_suite_needed_is_named_if_it_is_short() {
    let (fits, long) = ("x".repeat(60), "x".repeat(61));
    let codes = ["a >\n    0 && b", &fits, &long, "`a`", "a == 246813"];
    let run = run(codes.map(|code| clue(&["a > 0", code])).into(), |call, seen| {
        seen.sightings =
            (0..5).map(|switch| same(switch, (call.suite == "0.test").into(), "1")).collect();
    });
    let named = [0, 1, 2, 3, 4].map(|switch| seen(&run, switch).code.as_deref());
    assert_eq!(named, [Some("a > 0 && b"), Some(&fits), None, None, Some("a == [$PIN]")]);
    assert_eq!((seen(&run, 0).lack, &seen(&run, 0).test), (Some(Lack::True), &None));
}

#[test]
fn the_first_difference_in_a_test_is_told_and_none_from_a_run_with_other_tests() {
    let run = run(vec![clue(&["a > 0"]); 3], |call, seen| {
        seen.sightings = match &*call.suite {
            "0.test" => {
                vec![differed(0, None, "1"), differed(1, Some(1), "246813"), same(2, 0, "1")]
            }
            _ => vec![differed(0, Some(1), "2"), differed(1, Some(0), "2"), same(2, 0, "1")],
        };
        if call.repeat == 2 {
            seen.tests.pop();
            seen.sightings.push(differed(2, Some(0), "3"));
        }
    });
    let told = |file: &str, mutated| Seen {
        test: Some("test 1".into()),
        file: Some(file.into()),
        mutated: Plain::of(mutated),
        ..Seen::default()
    };
    assert_eq!([seen(&run, 0), seen(&run, 1)], [&told("1.test", "2"), &told("0.test", "")]);
    assert_eq!(run.verdict(2).evidence.why, Some(Why::SameValue));
}

#[test]
fn the_place_to_add_to_is_a_test_and_best_one_in_a_file_named_after_the_source() {
    let skips = Clue { certain: Some(Act::Skips), ..Clue::default() };
    let run = run(vec![skips; 3], |call, seen| {
        let is_first = call.suite == "0.test";
        for test in &mut seen.tests {
            test.file = if is_first { "source/other.test" } else { "spec/source.test" }.into();
            test.covers.retain(|&switch| switch == 0 || (switch == 1 && is_first));
        }
        seen.covers = if is_first { vec![] } else { vec![1, 2] };
        seen.reached = Some(true);
    });
    let places = [0, 1, 2].map(|switch| {
        (seen(&run, switch).file.as_deref().unwrap(), seen(&run, switch).test.is_some())
    });
    assert_eq!(
        places,
        [("spec/source.test", true), ("source/other.test", true), ("spec/source.test", false)]
    );
}

#[test]
fn the_set_up_of_a_suite_of_several_files_is_placed_in_none() {
    let run = run(vec![Clue { certain: Some(Act::Skips), ..Clue::default() }], |_, seen| {
        (0..)
            .zip(&mut seen.tests)
            .for_each(|(at, test)| (test.file, test.covers) = (format!("{}.test", at), vec![]));
        seen.tests.extend(seen.tests.first().cloned());
        seen.covers = vec![0];
    });
    assert_eq!(seen(&run, 0), &Seen { skipped: true, ..Seen::default() });
    assert_eq!(run.covered_by[0], [". (imports, hooks and child processes)"]);
}

#[test]
fn no_value_is_called_the_same_while_some_tests_cannot_be_instrumented() {
    let run = run(vec![clue(&["a > 0"])], |call, seen| {
        (seen.sightings, seen.reads_source) = (vec![same(0, 0, "1")], call.suite == "1.test");
    });
    assert_eq!(run.verdict(0).evidence.why, Some(Why::Unknown));
}
