//! What the fast engine settles by itself, and what it hands to the reference engine.

use std::path::PathBuf;

use incisor_model::Status::{CompileError, Ignored, Killed, NoCoverage, Survived};
use incisor_model::{Ending, Engine, Why};
use incisor_protocol::{LeftOut, Outline, Placement, Stop};

use crate::runner::{Script, failure};
use crate::stage::{ENGINES, Ended, Stage, fast, test, usual};

/// Why each mutant was handed over, or nothing.
fn reasons(run: &Ended) -> Vec<&str> {
    let evidence = run.verdicts.iter().flatten().map(|it| &it.evidence);
    assert!(evidence.clone().all(|it| it.fallback.is_some() == (it.engine == Engine::Reference)));
    evidence.map(|it| it.fallback.as_deref().unwrap_or_default()).collect()
}

fn outlined(change: fn(Outline) -> Outline) -> Script {
    Script { start: Some(Box::new(move |_, outline| Ok(change(outline)))), ..usual() }
}

#[test]
fn a_sound_suite_hands_nothing_over_and_needs_no_notice() {
    let run = fast(usual());
    assert_eq!((reasons(&run), &run.notices, &run.idle), (vec!["", ""], &vec![], &None));
    assert_eq!([0, 1].map(|it| run.verdict(it).evidence.reached), [Some(true); 2]);
    assert_eq!([0, 1].map(|it| run.verdict(it).evidence.why), [None, Some(Why::Unknown)]);
    assert_eq!(run.covered_by, [vec!["0.test test 0", "0.test test 1"], vec!["0.test test 1"]]);
    assert_eq!(
        (run.verdict(1).tests_completed, &run.verdict(1).suites[..]),
        (Some(2), &["0.test".into()][..])
    );
}

#[test]
fn a_mutant_that_does_not_build_or_is_left_out_is_never_run() {
    let placement = || {
        let left_out = LeftOut { switch: 1, reason: "no feature".into(), gap: Some("gap".into()) };
        let unbuildable = vec![(0, "no such operator".into())];
        Ok(Placement { unbuildable, ignored: vec![left_out], ..Placement::default() })
    };
    for (engine, first) in ENGINES.into_iter().zip([CompileError, Killed]) {
        let run = Stage::new(2, 1).run(engine, Script { placement: Some(placement), ..usual() });
        assert_eq!(run.statuses(), [first, Ignored]);
        assert_eq!(run.verdict(1).gap.as_deref(), Some("gap"));
        assert_eq!(run.verdict(1).reason.as_deref(), Some("no feature"));
        assert!(run.calls_with(Some(1)).is_empty());
    }
}

#[test]
fn a_mutant_with_no_switch_or_one_that_runs_in_the_build_gets_plain_runs_alone() {
    let run = fast(Script { unplaced: vec![0], strays: vec![1], ..usual() });
    assert_eq!(run.statuses(), [Killed, Survived]);
    assert!(reasons(&run)[0] == "no place" && reasons(&run)[1].contains("runs in the build"));
    assert!(run.calls.iter().all(|call| call.is_plain || call.mutant.is_none()));
    assert_eq!(run.verdict(1).tests_completed, Some(2));
}

#[test]
fn only_an_unnoticed_mutant_is_confirmed_where_the_runner_has_doubts() {
    let placement = || {
        let unconfirmed = [0, 1].map(|it| (it, "a lint".into())).into();
        Ok(Placement { unconfirmed, ..Placement::default() })
    };
    let incomplete = |outline| Outline { incomplete: Some("of types".into()), ..outline };
    for (script, reason) in [
        (Script { placement: Some(placement), ..usual() }, "a lint"),
        (outlined(incomplete), "of types"),
        (
            outlined(|outline| Outline { shared: true, ..outline }),
            "the test files share their modules",
        ),
    ] {
        let run = fast(script);
        assert_eq!((run.statuses(), reasons(&run)), (vec![Killed, Survived], vec!["", reason]));
        assert_eq!(run.tells("gets a plain run too"), reason == "of types");
        // The fast engine's evidence stands, but no suite of its own decided the verdict.
        assert!(run.covered_by[1] == ["0.test test 1"] && run.verdict(1).suites.is_empty());
    }
}

#[test]
fn the_plain_run_has_the_last_word() {
    let script = outlined(|outline| Outline { shared: true, ..outline }).with(|call, seen| {
        if call.is_plain && call.mutant == Some(1) {
            seen.failures.push(failure(0, 1, "only here"));
        }
    });
    assert_eq!(fast(script).statuses(), [Killed, Killed]);
}

#[test]
fn a_survivor_that_did_not_run_or_whose_result_is_remembered_is_handed_over() {
    let run = fast(usual().with(|_, seen| seen.reached = Some(false)));
    assert!(reasons(&run)[0].is_empty() && reasons(&run)[1].contains("but not again"));
    let run = fast(with_a_second_suite().with(|call, seen| {
        if call.suite == "1.test" && call.mutant.is_some() {
            (seen.passed, seen.failures, seen.reached) = (Some(1), Vec::new(), Some(false));
        }
    }));
    assert_eq!(run.statuses(), [Killed, Killed]);
    assert!(reasons(&run)[0].is_empty() && reasons(&run)[1].contains("remembered"));
}

#[test]
fn a_trial_in_which_no_test_ran_decides_only_if_the_mutant_did() {
    for (reached, reason) in [(true, ""), (false, "no test ran")] {
        let run = fast(usual().with(move |call, seen| {
            if call.mutant == Some(1) && !call.is_plain {
                (seen.passed, seen.reached) = (Some(0), Some(reached));
            }
        }));
        assert_eq!((run.statuses(), reasons(&run)), (vec![Killed, Survived], vec!["", reason]));
    }
}

#[test]
fn tests_that_reach_nothing_are_remarked_on() {
    for (covers, is_remarked) in [(&[][..], true), (&[0], false)] {
        let run = fast(Script { suites: vec![vec![test(covers, &[])]], ..Script::default() });
        assert_eq!((run.statuses()[1], run.verdict(1).evidence.reached), (NoCoverage, Some(false)));
        assert_eq!(run.tells("No test reaches any mutant"), is_remarked);
        assert_eq!(reasons(&run), ["", ""]);
    }
    assert!(fast(Script { unplaced: vec![0, 1], ..usual() }).notices.is_empty());
}

#[test]
fn a_project_that_cannot_be_instrumented_or_started_goes_to_the_reference_engine() {
    let unbuilt = Script { placement: Some(|| Err("it broke".into())), ..usual() };
    let unstarted = Script { start: Some(Box::new(|_, _| Err("it broke".into()))), ..usual() };
    for run in [unbuilt, unstarted].map(fast) {
        assert_eq!((run.statuses(), reasons(&run)), (vec![Killed, Survived], vec!["it broke"; 2]));
        assert!(run.tells("cannot serve here: it broke"));
    }
}

#[test]
fn workers_that_cannot_start_or_may_not_run_side_by_side_are_dropped() {
    let start =
        |number, outline| if number == 0 { Err("the port is taken".into()) } else { Ok(outline) };
    let serial = || outlined(|outline| Outline { serial: true, ..outline });
    for (script, notice) in [
        (Script { start: Some(Box::new(start)), ..usual() }, "as for some the port is taken"),
        (serial(), "Using one worker"),
    ] {
        let mut stage = Stage::new(2, 2);
        stage.options.trace = true;
        let run = stage.run(Engine::Fast, script);
        assert!(run.statuses() == [Killed, Survived] && run.tells(notice), "{run:#?}");
        let has_run =
            |worker| run.progress.iter().any(|it| it.starts_with(worker) && it.contains("0.test"));
        assert_ne!(has_run("worker 0"), has_run("worker 1"));
    }
    assert!(fast(serial()).notices.is_empty());
    assert!(Stage::new(2, 2).run(Engine::Fast, usual()).notices.is_empty());
}

fn with_a_second_suite() -> Script {
    let mut script = usual();
    script.suites.push(vec![test(&[1], &[1])]);
    script
}

#[test]
fn a_suite_that_reads_the_source_or_fails_when_instrumented_gets_the_plain_edit() {
    let reads = with_a_second_suite().with(|call, seen| seen.reads_source = call.suite == "1.test");
    let fails = with_a_second_suite().with(|call, seen| {
        if call.suite == "1.test" {
            seen.tests.clear();
            seen.failures.push(failure(1, 0, "the text differs"));
        }
    });
    let fails_later = with_a_second_suite().with(|call, seen| {
        let is_due = call.suite == "1.test" && call.repeat > 1;
        seen.failures.extend(is_due.then(|| failure(1, 0, "used up")));
    });
    for run in [reads, fails, fails_later].map(fast) {
        assert_eq!(run.statuses(), [Killed, Killed]);
        assert_eq!(reasons(&run), ["", "some tests need the plain edit"]);
        assert!(run.tells("that the others miss: 1.test."));
        let mut plain = run.calls.iter().filter(|call| call.is_plain && call.mutant.is_some());
        assert!(plain.all(|call| call.files == [PathBuf::from("1.test")]));
    }
}

#[test]
fn such_a_suite_runs_among_all_the_others_if_it_fails_by_itself() {
    let run = fast(with_a_second_suite().with(|call, seen| {
        if call.suite == "1.test" || !call.files.is_empty() {
            seen.failures.push(failure(1, 0, "it needs the first"));
        }
    }));
    assert_eq!(run.statuses(), [Killed, Killed]);
    assert!(run.calls_with(Some(1)).iter().all(|call| call.files.is_empty()));

    let run = fast(with_a_second_suite().with(|call, seen| {
        if call.suite == "1.test" || call.is_plain {
            seen.ending = Ending::Crashed("always".into());
        }
    }));
    assert!(matches!(run.stop, Some(Stop::Void(_))) && run.calls_with(Some(0)).is_empty());
}

#[test]
fn a_suite_that_cannot_decide_gives_way_to_one_that_kills_and_a_stall_does_not() {
    for (ending, engine) in [
        (Ending::CutShort("signal 9".into()), Engine::Fast),
        (Ending::TimeLimit, Engine::Reference),
    ] {
        let suites = vec![vec![test(&[0], &[])], vec![test(&[0], &[0])]];
        let run = fast(Script { suites, ..Script::default() }.with(move |call, seen| {
            if call.suite == "0.test" && call.mutant.is_some() {
                seen.ending = ending.clone();
            }
        }));
        assert_eq!((run.statuses()[0], run.verdict(0).evidence.engine), (Killed, engine));
    }
}

#[test]
fn all_tests_get_the_plain_edit_if_such_a_suite_names_no_file_and_the_runners_stop_first() {
    let run = fast(with_a_second_suite().with(|call, seen| {
        if call.suite == "1.test" {
            seen.reads_source = true;
            seen.tests[0].file.clear();
        }
    }));
    assert_eq!(run.statuses(), [Killed, Killed]);
    assert!(
        run.calls.iter().all(|call| call.files.is_empty())
            && run.story().contains("stop, plain --, start")
    );
}

#[test]
fn a_mutant_that_only_such_a_suite_could_reach_is_not_remarked_on() {
    let suites = vec![vec![test(&[], &[])], vec![test(&[0], &[0])]];
    let run = fast(
        Script { suites, ..Script::default() }
            .with(|call, seen| seen.reads_source = call.suite == "1.test"),
    );
    assert!(run.statuses() == [Killed, Survived] && run.notices.len() == 1, "{run:#?}");
}

#[test]
fn a_mutant_that_the_plain_edit_cannot_build_is_no_survivor() {
    let run = fast(outlined(|outline| Outline { shared: true, ..outline }).with(|call, seen| {
        if call.is_plain && call.mutant.is_some() {
            seen.ending = Ending::BuildFailed("source.txt: unused".into());
        }
    }));
    assert_eq!(
        (run.statuses()[1], &run.covered_by[1][..]),
        (CompileError, &["0.test test 1".into()][..])
    );
}
