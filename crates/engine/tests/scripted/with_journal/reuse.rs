//! Verdicts that outlive a change to some suites, and journals that cannot be trusted.

use std::fs;

use incisor_model::Status::{Killed, Survived};
use incisor_model::{Ending, Engine};
use incisor_protocol::{LeftOut, Placement};

use crate::runner::{Script, failure};
use crate::stage::{Ended, Stage, test, usual};

const JOURNAL: &str = ".incisor/journal.jsonl";

fn stage(mutants: u32) -> Stage {
    let mut stage = Stage::new(mutants, 1);
    stage.keeps_journal = true;
    ["0.test.js", "1.test.js", "notes.md"].iter().for_each(|name| stage.write(name, ""));
    stage
}

/// Suite 0 kills the first mutant, suite 1 misses the second, and both miss the third. The fourth
/// hangs in suite 0. Each suite loads a file of its own.
fn two_suites() -> Script {
    let suites = vec![vec![test(&[0, 2, 3], &[0])], vec![test(&[1, 2], &[])]];
    let script = Script {
        suites,
        endings: vec![(3, Ending::HitLimit)],
        endless: vec![3],
        ..Script::default()
    };
    script.with(|call, seen| seen.modules = vec![format!("{}.js", call.suite)])
}

/// Which verdicts of `usual` a second run takes over, with that run.
fn again(stage: &mut Stage, change: impl FnOnce(&mut Stage)) -> Ended {
    stage.run(Engine::Fast, usual());
    change(stage);
    stage.run(Engine::Fast, usual())
}

#[test]
fn a_change_to_one_suite_keeps_the_verdicts_of_the_others() {
    let stage = stage(4);
    let first = stage.run(Engine::Fast, two_suites());
    for (file, expected) in [
        ("notes.md", [true; 4]),
        ("1.test.js", [true, false, false, false]),
        ("0.test.js", [false, true, false, false]),
        ("new.spec.js", [true, true, true, false]),
        ("new.js", [false; 4]),
    ] {
        stage.write(file, "changed");
        let run = stage.run(Engine::Fast, two_suites());
        assert_eq!((run.reused(), run.statuses()), (expected.into(), first.statuses()), "{file}");
        assert_eq!((&run.killers, &run.covered_by), (&first.killers, &first.covered_by));
        assert_eq!(run.has_tried_mutants(), file != "notes.md");
        let (now, then) = (run.verdict(2), first.verdict(2));
        assert_eq!((now.tests_completed, &now.suites), (then.tests_completed, &then.suites));
    }
}

#[test]
fn a_kept_verdict_goes_if_other_suites_reach_its_mutant_now() {
    let stage = stage(4);
    stage.run(Engine::Fast, two_suites());
    stage.write("2.test.js", "");
    let mut script = two_suites();
    script.suites[0][0] = test(&[2, 3], &[]);
    script.suites.push(vec![test(&[0, 1], &[1])]);
    let run = stage.run(Engine::Fast, script);
    assert_eq!(run.reused(), [false, false, true, false]);
    assert_eq!(run.statuses()[..2], [Survived, Killed]);
}

#[test]
fn a_kept_verdict_goes_if_its_suite_has_more_tests_now() {
    let stage = stage(4);
    stage.run(Engine::Fast, two_suites());
    stage.write("0.test.js", "changed");
    let mut script = two_suites();
    script.suites[1].push(test(&[1], &[1]));
    assert_eq!(stage.run(Engine::Fast, script).statuses()[1], Killed);
}

#[test]
fn nothing_is_kept_past_a_new_test_file_or_a_build_whose_reads_are_unknown() {
    let run = again(&mut stage(2), |stage| stage.write("new.test.js", ""));
    assert_eq!(run.reused(), [false; 2]);
    let mut built = stage(2);
    built.options.has_build = true;
    assert_eq!(again(&mut built, |stage| stage.write("notes.md", "x")).reused(), [false; 2]);
    assert_eq!(again(&mut built, |_| {}).reused(), [true; 2]);
}

#[test]
fn a_projects_own_results_are_no_change() {
    let stage = stage(2);
    stage.run(Engine::Fast, usual());
    for (name, text, is_own) in [
        ("mutation-score.json", "", true),
        ("old.json", r#"{"framework":{"name":"incisor"}}"#, true),
        ("old.txt", r#"{"framework":{"name":"incisor"}}"#, false),
        ("data.json", "{}", false),
    ] {
        stage.write(name, text);
        assert_eq!(stage.run(Engine::Fast, usual()).reused(), [is_own; 2], "{name}");
    }
}

#[test]
fn a_flaky_test_is_remembered_until_any_file_changes() {
    let stage = stage(2);
    let script = usual().with(|call, seen| {
        if call.mutant.is_none() && call.repeat % 2 == 1 {
            seen.failures.push(failure(0, 1, "by chance"));
        }
    });
    stage.run(Engine::Fast, script);
    for _ in 0..2 {
        let run = stage.run(Engine::Fast, usual());
        assert_eq!((run.reused(), run.flaky), (vec![true; 2], vec!["0.test test 1".into()]));
    }
    stage.write("notes.md", "mended");
    let run = stage.run(Engine::Fast, usual());
    assert_eq!((run.reused(), run.flaky), (vec![false; 2], vec![]));
}

#[test]
fn a_gap_in_the_measurement_is_found_anew_each_time() {
    let placement = || {
        let ignored = vec![LeftOut { switch: 0, reason: String::new(), gap: Some("gap".into()) }];
        Ok(Placement { ignored, ..Placement::default() })
    };
    let stage = stage(1);
    for _ in 0..2 {
        let run = stage.run(Engine::Fast, Script { placement: Some(placement), ..usual() });
        assert!(run.verdict(0).gap.is_some());
    }
}

#[test]
fn a_void_run_or_an_edit_during_a_run_leaves_nothing_to_reuse() {
    let mut stage = stage(2);
    stage.closing = |journal| journal.discard();
    assert_eq!(again(&mut stage, |_| {}).reused(), [false; 2]);
    stage.closing = |journal| journal.distrust(&["source.txt".into()]);
    assert_eq!(again(&mut stage, |_| {}).reused(), [false; 2]);
}

#[test]
fn a_journal_that_cannot_be_used_is_set_aside_with_the_reason() {
    let line =
        |json: &str| format!("[\"{}\",{json}]\n", &blake3::hash(json.as_bytes()).to_hex()[..8]);
    let stage = stage(2);
    stage.run(Engine::Fast, usual());
    let text = fs::read_to_string(stage.path(JOURNAL)).unwrap();
    let without = |kind: &str| {
        text.split_inclusive('\n').filter(|it| !it.contains(&format!(",{{\"{kind}\":"))).collect()
    };
    let end = text.lines().count() + 1;
    for (damaged, reason) in [
        (line(r#"{"version":2}"#), "has format 2".into()),
        (without("test"), "lacks lines".into()),
        (without("group"), "lacks lines".into()),
        (
            text.clone() + &line(r#"{"flaky":{"group":"none","test":0}}"#),
            format!("that line {end} rests"),
        ),
        (text.clone() + "[\"0123\n", format!("is damaged at line {end}")),
        (text.clone() + "0123", format!("is damaged at line {end}")),
        (line(r#"{"version":1}"#) + "[", "is damaged at line 2".into()),
    ] {
        stage.write(JOURNAL, &damaged);
        let run = stage.run(Engine::Fast, usual());
        assert!(run.tells(&reason), "{reason}: {:?}", run.notices);
        assert_eq!(fs::read_to_string(stage.path(&format!("{JOURNAL}.corrupt"))).unwrap(), damaged);
    }
}
