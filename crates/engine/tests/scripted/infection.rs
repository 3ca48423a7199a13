//! Tests in which a mutant does just what the original does.

use incisor_model::Engine;
use incisor_model::Status::{Killed, Survived};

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
