//! How many workers there are, which of them runs what, and what they are spared if they cannot meet.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex, OnceLock};

use incisor_host::lock;
use incisor_model::Status::{Killed, Survived, Timeout};
use incisor_model::{Confinement, Ending, Engine};
use incisor_protocol::{Capabilities, Outline};

use crate::runner::{Call, Script, failure, spend, wait_until};
use crate::stage::{Ended, Stage, test, uncounted, usual};

fn copies<'a>(calls: impl IntoIterator<Item = &'a Call>) -> usize {
    HashSet::<_>::from_iter(calls.into_iter().map(|call| &call.copy)).len()
}

fn count(run: &Ended, event: &str) -> usize {
    run.events.iter().filter(|it| *it == event).count()
}

/// How often it came before the first trial of a mutant.
fn count_early(run: &Ended, event: &str) -> usize {
    let early = run.events.iter().take_while(|it| !it.contains('m'));
    early.filter(|it| *it == event).count()
}

fn outlined(change: fn(Outline) -> Outline) -> Script {
    Script { start: Some(Box::new(move |_, outline| Ok(change(outline)))), ..uncounted() }
}

#[test]
fn there_are_no_more_workers_than_mutants_and_they_are_confined_if_that_is_asked() {
    let mut stage = Stage::new(2, 3);
    let run = stage.run(Engine::Fast, usual());
    assert_eq!((count(&run, "start"), run.confinement), (2, Confinement::None));
    stage.options.confine = true;
    let run = stage.run(Engine::Reference, usual());
    assert!(copies(&run.calls) == 2 && run.confinement != Confinement::None);
}

#[test]
fn a_few_mutants_of_a_lone_suite_are_left_to_the_worker_that_has_loaded_it() {
    let two_suites = Script { suites: vec![vec![test(&[0], &[])]; 2], ..Script::default() };
    for (stage, script, stops) in [
        (Stage::apart(8), usual(), 1),
        (Stage::apart(9), usual(), 0),
        (Stage::apart(2), two_suites, 0),
        (Stage::new(2, 2), usual(), 0),
    ] {
        let run = stage.run(Engine::Fast, script);
        assert_eq!(count_early(&run, "stop"), stops, "{}", run.story());
    }
}

#[test]
fn a_suite_is_repeated_by_the_worker_that_loaded_it_or_by_all_if_they_could_fight() {
    for (stage, workers) in [(Stage::apart(2), 1), (Stage::new(2, 2), 2)] {
        let suites = vec![vec![test(&[0], &[])]; 2];
        let run = stage.run(Engine::Fast, Script { suites, meeting: Some(0), ..Script::default() });
        let of = |suite: &str| copies(run.baseline().iter().filter(|call| call.suite == suite));
        assert_eq!([of("0.test"), of("1.test")], [workers; 2]);
    }
}

#[test]
fn an_idle_worker_makes_the_plain_run_that_counts_the_tests() {
    let mut lone = Stage::apart(2);
    lone.options.jobs = 1;
    let two_suites = Script { suites: vec![vec![test(&[0, 1], &[])]; 2], ..uncounted() };
    for (stage, script, early) in [
        (Stage::apart(2), uncounted(), 1),
        (Stage::apart(2), two_suites, 0),
        (Stage::apart(2), outlined(|it| Outline { is_accounted_for: true, ..it }), 0),
        (Stage::apart(2), outlined(|it| Outline { incomplete: Some("of types".into()), ..it }), 0),
        (Stage::new(2, 2), uncounted(), 0),
        (lone, uncounted(), 0),
    ] {
        let run = stage.run(Engine::Fast, script);
        assert_eq!(count_early(&run, "plain --"), early, "{}", run.story());
        assert!(early == 0 || count(&run, "plain --") == 1, "{}", run.story());
    }
}

#[test]
fn if_that_run_fails_the_tests_are_checked_again_later() {
    let plain_runs = AtomicUsize::new(0);
    let script = uncounted().with(move |call, seen| {
        if call.is_plain && plain_runs.fetch_add(1, SeqCst) == 0 {
            seen.failures.push(failure(0, 0, "once"));
        }
    });
    let run = Stage::apart(2).run(Engine::Fast, script);
    assert!(run.statuses() == [Killed, Survived] && run.notices.is_empty(), "{run:#?}");
    assert!(count(&run, "plain --") > 1);
}

#[test]
fn a_plain_baseline_is_shared_unless_workers_could_fight_or_have_to_build() {
    let building = Capabilities { needs_build: true, ..Capabilities::INTERPRETED };
    for (is_apart, has_build, capabilities, is_shared) in [
        (true, false, None, true),
        (false, false, None, false),
        (true, true, None, false),
        (true, false, Some(building), false),
    ] {
        let mut stage = Stage::new(2, 2);
        (stage.keeps_journal, stage.keeps_workers_apart, stage.options.has_build) =
            (true, is_apart, has_build);
        let script = || Script { capabilities, ..usual() };
        let cut = script().with(|call, seen| {
            if call.mutant == Some(1) {
                seen.ending = Ending::CutShort("signal 9".into());
            }
        });
        stage.run(Engine::Reference, cut);
        // One verdict is kept, so the tests are checked before the other mutant is judged.
        let run = stage.run(Engine::Reference, script());
        let baselines = run.progress.iter().filter(|line| line.contains("as they are")).count();
        assert_eq!(
            (run.statuses(), baselines),
            (vec![Killed, Survived], if is_shared { 1 } else { 2 })
        );
    }
}

/// All mutants but the last, which has no switch, end so. Returns how many copies make the plain
/// baseline, and how many have those mutants. After a lone baseline, eight wait for each other.
fn copies_for_hangs(stage: &Stage, ending: Ending) -> (usize, usize) {
    let hangs = stage.file.mutants.len() as u32 - 1;
    let endings = (0..hangs).map(|switch| (switch, ending.clone())).collect();
    let suites = vec![vec![test(&Vec::from_iter(0..hangs), &[])]];
    let is_a_wait = move |call: &Call| call.is_plain && call.mutant.is_some_and(|it| it < hangs);
    let (waiting, baselines) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let script = Script { suites, endings, unplaced: vec![hangs], ..Script::default() };
    let run = stage.run(
        Engine::Fast,
        script.with(move |call, _| {
            if is_a_wait(call) {
                waiting.fetch_add(1, SeqCst);
                wait_until(|| hangs < 8 || baselines.load(SeqCst) > 5 || waiting.load(SeqCst) >= 8);
            } else if call.is_plain && waiting.load(SeqCst) == 0 {
                baselines.fetch_add(1, SeqCst);
            }
        }),
    );
    assert_eq!(run.statuses(), [vec![Timeout; hangs as usize], vec![Survived]].concat());
    let plain = || run.calls.iter().filter(|call| call.is_plain);
    (
        copies(plain().take_while(|call| call.mutant.is_none())),
        copies(plain().filter(|call| is_a_wait(call))),
    )
}

#[test]
fn four_mutants_for_each_worker_wait_out_their_hangs_side_by_side() {
    assert_eq!(copies_for_hangs(&Stage::apart(10), Ending::TimeLimit), (1, 8));
    for (stage, ending) in [
        (Stage::apart(4), Ending::MemoryLimit),
        (Stage::apart(3), Ending::TimeLimit),
        (Stage::new(4, 2), Ending::TimeLimit),
    ] {
        assert!(matches!(copies_for_hangs(&stage, ending), (2, 1..=2)));
    }
}

#[test]
fn a_hang_needs_no_idle_machine_where_workers_cannot_meet() {
    for engine in [Engine::Fast, Engine::Reference] {
        let mut stage = Stage::apart(1);
        stage.options.trace = true;
        let run = stage.run(engine, Script { endings: vec![(0, Ending::TimeLimit)], ..usual() });
        assert_eq!((run.statuses(), run.calls_with(Some(0)).len()), (vec![Timeout], 2));
        assert!(!run.progress.concat().contains(", alone"));
    }
}

#[test]
fn repeats_go_on_while_they_are_quick_and_once_more_if_a_worker_may_have_met_no_one() {
    // What the first repeat takes on one worker and on the other, and what later ones take.
    for (is_apart, first, later, rounds) in [
        (false, [99, 99], 99, 3),
        (false, [100, 100], 100, 2),
        (false, [300, 200], 1, 1),
        (false, [301, 200], 50, 2),
        (false, [301, 200], 49, 4),
        (true, [301, 200], 1, 1),
    ] {
        let (slower, runs) = (OnceLock::new(), Mutex::new(HashMap::new()));
        let script = usual().with(move |call, _| {
            let worker = usize::from(*slower.get_or_init(|| call.copy.clone()) != call.copy);
            let round = *lock(&runs).entry(worker).and_modify(|round| *round += 1).or_insert(0);
            spend([1, first[worker], later][round.min(2)] - 1);
        });
        let mut stage = Stage::new(2, 2);
        stage.keeps_workers_apart = is_apart;
        assert_eq!(
            stage.run(Engine::Reference, script).baseline().len(),
            2 * (1 + rounds),
            "{first:?}, {later}"
        );
    }
}

#[test]
fn the_one_worker_of_a_serial_project_starts_anew_after_the_others_have_stopped() {
    let run = Stage::new(2, 2).run(Engine::Fast, outlined(|it| Outline { serial: true, ..it }));
    assert_eq!(run.events[..5], ["start", "start", "stop", "stop", "start"]);
}

#[test]
fn workers_that_cannot_meet_repeat_their_suites_side_by_side() {
    let (runs, repeating) = (AtomicUsize::new(0), Arc::new(Mutex::new(HashSet::new())));
    let has_waited_in_vain = Arc::new(AtomicBool::new(false));
    let in_vain = Arc::clone(&has_waited_in_vain);
    let suites = vec![vec![test(&[0], &[])]; 2];
    let script = Script { suites, meeting: Some(0), ..Script::default() }.with(move |call, _| {
        if call.record
            && runs.fetch_add(1, SeqCst) >= 2
            && lock(&repeating).insert(call.suite.clone())
        {
            wait_until(|| lock(&repeating).len() == 2);
            in_vain.fetch_or(lock(&repeating).len() < 2, SeqCst);
        }
    });
    Stage::apart(2).run(Engine::Fast, script);
    assert!(!has_waited_in_vain.load(SeqCst));
}
