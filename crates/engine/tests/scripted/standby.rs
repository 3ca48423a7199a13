//! A run that is made ready first, and then waits for a test file to be saved.

use std::fs;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use incisor_engine::{Save, Standby};
use incisor_model::Engine;
use incisor_model::Status::{Killed, NoCoverage, Pending, Survived};
use incisor_protocol::{Outline, Stop};

use crate::runner::{Script, Test, failure};
use crate::stage::{Ended, Stage, test};

fn stage(jobs: usize) -> Stage {
    let mut stage = Stage::apart(3);
    stage.options.jobs = jobs;
    ["0.test", "1.test", "helper"].iter().for_each(|name| stage.write(name, "old"));
    stage
}

/// The first suite kills the first mutant. The second reaches the others, and kills the second.
fn script() -> Script {
    let suites = vec![vec![test(&[0], &[0])], vec![test(&[1, 2], &[1])]];
    Script { suites, needs_a_count: true, ..Script::default() }
}

/// The second suite is expected, and these `files` are saved.
fn save(stage: &Stage, script: Script, files: &[&str], mutants: &[&str]) -> Ended {
    let wait = || {
        let files = files.iter().map(|&path| (path.into(), b"new".into())).collect();
        Some(Save { files, mutants: mutants.iter().map(|&id| id.into()).collect() })
    };
    stage.run_with(Engine::Fast, script, Some(&Standby::new("1.test", &wait)))
}

#[test]
fn only_the_saved_suite_runs_on_the_wanted_mutants_in_their_order() {
    let run = save(&stage(1), script(), &["1.test"], &["m2", "unknown", "m1"]);
    assert_eq!(run.heard, ["m2 Survived", "m1 Killed"]);
    assert_eq!(
        run.story(),
        r#"start, warm up 1.test, narrow to ["1.test"], --, m2, m1, --, m1, stop"#
    );
    assert!(run.calls.iter().all(|call| call.suite == "1.test") && run.verdicts[0].is_none());
}

#[test]
fn all_suites_run_if_any_saved_file_is_not_one() {
    for (files, expected) in [
        (&["1.test"][..], NoCoverage),
        (&["1.test", "0.test"], Killed),
        (&["1.test", "helper"], Killed),
    ] {
        assert_eq!(save(&stage(1), script(), files, &["m0"]).statuses()[0], expected, "{files:?}");
    }
}

#[test]
fn every_copy_has_the_saved_text_for_good_and_the_tree_does_not() {
    let stage = stage(1);
    let script = Script { unplaced: vec![1], ..script() }.with(|call, _| {
        assert_eq!(fs::read_to_string(call.copy.join("1.test")).unwrap(), "new");
    });
    let run = save(&stage, script, &["1.test"], &["m1"]);
    assert_eq!((run.statuses()[1], run.verdict(1).evidence.engine), (Killed, Engine::Reference));
    assert_eq!(fs::read_to_string(stage.path("1.test")).unwrap(), "old");
}

#[test]
fn a_runner_starts_anew_if_it_has_loaded_a_saved_file_other_than_by_looking_at_a_suite() {
    let both: fn(&std::path::Path) =
        |root| drop(["helper", "1.test"].map(|name| fs::read(root.join(name))));
    for (set_up, warm_up, saved, starts) in [
        (None, None, "helper", 1),
        (None, Some(both), "helper", 2),
        (None, Some(both), "1.test", 1),
        (Some(both), None, "1.test", 2),
    ] {
        let run = save(&stage(1), Script { set_up, warm_up, ..script() }, &[saved], &["m2"]);
        assert_eq!(run.story().matches("start").count(), starts, "{saved}: {}", run.story());
    }
}

#[test]
fn the_run_is_called_off_if_it_cannot_serve_the_save() {
    let mut together = stage(1);
    together.keeps_workers_apart = false;
    let prepared = Script { prepared_from: vec!["helper".into()], ..script() };
    let unwanted = Standby::new("unknown.test", &|| None);
    for (run, story) in [
        (save(&together, script(), &["1.test"], &["m1"]), "start, stop"),
        (save(&stage(1), Script::default(), &["1.test"], &["m1"]), "start, stop"),
        (save(&stage(1), prepared, &["helper"], &["m1"]), "start, warm up 1.test, stop"),
        (stage(1).run_with(Engine::Fast, script(), Some(&unwanted)), "start, warm up 0.test, stop"),
    ] {
        assert_eq!(run.story(), story);
        assert!(matches!(run.stop, Some(Stop::Interrupted)) && run.statuses() == [Pending; 3]);
    }
}

#[test]
fn what_the_fast_engine_cannot_serve_is_left_to_the_next_run() {
    let script = Script { placement: Some(|| Err("it broke".into())), ..script() };
    let run = save(&stage(1), script, &["1.test"], &["m1"]);
    assert!(run.stop.is_none() && run.events.is_empty(), "{run:#?}");
}

#[test]
fn the_save_is_waited_for_once_and_kept() {
    let waits = AtomicUsize::new(0);
    let wait = || {
        waits.fetch_add(1, SeqCst);
        Some(Save { files: vec![("1.test".into(), Vec::new())], mutants: vec!["m1".into()] })
    };
    let standby = Standby::new("1.test", &wait);
    assert!(standby.save().is_none());
    let run = stage(2).run_with(Engine::Fast, script(), Some(&standby));
    assert_eq!((waits.load(SeqCst), &standby.save().unwrap().mutants[..]), (1, &["m1".into()][..]));
    let first_runs = run.calls.iter().filter(|call| call.history.is_empty() && call.record);
    assert_eq!((run.statuses()[1], first_runs.count()), (Killed, 2), "each worker loads the suite");
}

#[test]
fn the_tests_that_reach_a_mutant_have_the_last_word_if_no_code_outside_them_does() {
    for (outside, trials) in [(vec![], 1), (vec![2], 2)] {
        let mut script = Script { ms_per_test: 8, ..script() };
        script.suites[1].resize(20, Test::default());
        let script = script.with(move |_, seen| seen.covers.clone_from(&outside));
        let run = save(&stage(1), script, &["1.test"], &["m2"]);
        assert_eq!((run.statuses()[2], run.calls_with(Some(2)).len()), (Survived, trials));
    }
}

#[test]
fn no_plain_run_counts_the_tests() {
    let lone = Script {
        start: Some(Box::new(|_, it| Ok(Outline { suites: vec!["1.test".into()], ..it }))),
        ..script()
    };
    let lone =
        lone.with(|call, seen| seen.failures.extend(call.is_plain.then(|| failure(0, 0, ""))));
    let run = save(&stage(2), lone, &["1.test"], &["m2"]);
    assert!(run.stop.is_none() && run.plain_terms.is_empty());
}
