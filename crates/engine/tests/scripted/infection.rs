//! Tests in which a mutant does just what the original does.

use incisor_model::Status::{Killed, Survived};
use incisor_model::{Act, Clue, Engine, Lack, Level, Plain, Sighting, Why};
use incisor_protocol::Placement;

use crate::runner::{Script, Test};
use crate::stage::{Stage, fast, test};

fn blind(covers: &[u32]) -> Test {
    Test { uninfected: covers.into(), ..test(covers, &[]) }
}

#[test]
fn a_mutant_that_infects_no_test_survives_without_a_trial() {
    let suites = vec![vec![blind(&[0, 1])], vec![test(&[1], &[1])]];
    let run = fast(Script { suites, ..Script::default() });
    assert_eq!(run.statuses(), [Survived, Killed]);
    assert_eq!(run.covered_by[0], ["0.test test 0"]);
    assert_eq!(run.verdict(0).evidence.engine, Engine::Fast);
    assert!(run.calls_with(Some(0)).is_empty());
    assert!(run.calls_with(Some(1)).iter().all(|call| call.suite == "1.test"));
}

#[test]
fn a_test_that_was_infected_in_any_run_is_tried() {
    for infected_in in [0, 1] {
        let script = Script {
            suites: vec![vec![Test { kills: vec![0], ..blind(&[0]) }]],
            ..Script::default()
        };
        let script = script.with(move |call, seen| {
            if call.repeat == infected_in {
                seen.tests.iter_mut().for_each(|test| test.uninfected.clear());
            }
        });
        assert_eq!(Stage::new(1, 1).run(Engine::Fast, script).statuses(), [Killed]);
    }
}

#[test]
fn a_survivor_has_the_reason_that_every_suite_bears_out() {
    let placement = || {
        let clue = |switch| Clue {
            certain: (switch == 3).then_some(Act::Skips),
            levels: vec![Level { code: "total > 50".into(), lack: Some(Lack::Equal) }],
            operands: vec!["total".into(), "50".into()],
            ..Clue::default()
        };
        Ok(Placement { clues: (0..4).map(|it| (it, clue(it))).collect(), ..Placement::default() })
    };
    let suites = vec![vec![test(&[0, 1, 2, 3], &[])], vec![test(&[0, 1, 2], &[])]];
    let script = Script { suites, placement: Some(placement), ..Script::default() };
    let script = script.with(|call, seen| {
        let same = |switch, total| {
            let operands = vec![vec![Plain::of(total)], vec![Plain::of("50")]];
            Sighting { switch, operands, ..Sighting::default() }
        };
        let (original, mutated) = (Plain::of("0"), Plain::of("5"));
        let differed = Sighting { differed: true, test: Some(0), original, mutated, ..same(1, "") };
        seen.sightings = match call.suite.as_str() {
            "0.test" => vec![same(0, "90"), same(1, "90"), same(2, "90")],
            _ => vec![same(0, "10"), differed],
        };
    });
    let run = Stage::new(4, 1).run(Engine::Fast, script);
    let evidence = [0, 1, 2, 3].map(|it| &run.verdict(it).evidence);
    let reasons = [Why::SameValue, Why::Unchecked, Why::Unknown, Why::Unchecked];
    assert_eq!(evidence.map(|it| it.why), reasons.map(Some));
    let [same, differed, unknown, skipped] =
        evidence.map(|it| it.explanation().unwrap_or_default());
    assert_eq!((&*same, &*unknown), ("`total` was 10 and 90, never 50: add a case to 0.test", ""));
    assert!(differed.contains("(1.test) this gave 5 instead of 0"), "{differed}");
    assert!(skipped.contains("(0.test) this was left out"), "{skipped}");
}
