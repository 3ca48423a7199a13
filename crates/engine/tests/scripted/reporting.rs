//! What a run tells of its progress and its time.

use std::time::Duration;

use incisor_engine::Clock;
use incisor_model::Stage::{
    Baseline, Controls, Copy, Instrument, Others, Survivors, Timeouts, TreeCheck,
};
use incisor_model::{Ending, Engine, Status};

use crate::runner::Script;
use crate::stage::{Stage, fast, uncounted, usual};

#[test]
fn each_phase_and_each_verdict_is_told_once() {
    let judged = ["started 2", "judged Killed", "judged Survived"];
    let phases = ["Copying and instrumenting", "Running the tests, and recording coverage"];
    let unmutated = ["Running the tests as they are"];
    assert_eq!(fast(uncounted()).progress, [&phases[..], &judged, &unmutated].concat());
    let plain = Stage::new(2, 1).run(Engine::Reference, usual());
    assert_eq!(plain.progress, [&unmutated[..], &judged].concat());
}

#[test]
fn the_trace_has_a_line_for_each_run() {
    let mut stage = Stage::new(2, 1);
    stage.options.trace = true;
    let run = stage.run(Engine::Fast, Script { endings: vec![(1, Ending::TimeLimit)], ..usual() });
    let lines = Vec::from_iter(run.progress.iter().filter(|line| line.starts_with("worker 0, ")));
    assert_eq!(lines.len(), run.calls.len());
    for (start, end) in [
        ("no mutant, all of \"0.test\", fresh, ", ": Passed"),
        ("m0, all of \"0.test\", ", ": Failed: test 0: expected otherwise"),
        (
            "m1, all of \"\", fresh, alone, ",
            "Stuck: the tests ran past their time limit: no output",
        ),
    ] {
        assert!(lines.iter().any(|it| it.contains(start) && it.ends_with(end)), "{lines:#?}");
    }
}

#[test]
fn a_run_is_charged_to_its_stages_and_its_floor_is_what_the_deciding_tests_take() {
    let mut stage = Stage::new(2, 2);
    stage.options.timings = true;
    let run = stage.run(
        Engine::Fast,
        usual().with(|_, seen| {
            seen.tests.iter_mut().zip([100_000.0, 400_000.0]).for_each(|(test, ms)| test.ms = ms);
        }),
    );
    let stages = Vec::from_iter(run.timings.stages.iter().map(|it| it.stage));
    let killed = incisor_model::Stage::Killed;
    assert_eq!(stages, [TreeCheck, Copy, Instrument, Baseline, Controls, killed, Survivors]);
    // The killer of one and the only test of the other, on two workers.
    assert!((250_000..260_000).contains(&run.timings.floor_ms.unwrap()), "{:?}", run.timings);
    assert!(run.verdicts.iter().flatten().all(|it| it.duration > Duration::ZERO));

    let plain = stage.run(Engine::Reference, usual()).timings;
    let stages = Vec::from_iter(plain.stages.iter().map(|it| it.stage));
    assert_eq!(stages, [TreeCheck, Copy, Baseline, Controls, killed, Survivors]);
    assert_eq!(plain.floor_ms, None);
}

#[test]
fn the_time_of_judging_is_shared_among_the_kinds_of_verdict() {
    let clock = Clock::start();
    assert_eq!(clock.enter(Others), TreeCheck);
    std::thread::sleep(Duration::from_millis(40));
    for (status, seconds) in [(Status::Timeout, 1), (Status::Timeout, 2), (Status::NoCoverage, 1)] {
        clock.judged(status, Duration::from_secs(seconds));
    }
    let [_, timeouts, others] = &clock.timings().stages[..] else { panic!() };
    assert_eq!(
        [timeouts, others].map(|it| (it.stage, it.mutants)),
        [(Timeouts, Some(2)), (Others, Some(1))]
    );
    assert!(others.ms >= 10 && timeouts.ms / 3 == others.ms, "{timeouts:?} {others:?}");
}

#[test]
fn no_secret_is_in_a_verdict_a_notice_or_the_trace() {
    let mut stage = Stage::new(2, 1);
    stage.options.trace = true;
    stage.write(".env", "PASSWORD=hunter2");
    let start = |_, outline| {
        Ok(incisor_protocol::Outline { incomplete: Some("of hunter2".into()), ..outline })
    };
    let script = Script { start: Some(Box::new(start)), ..usual() }.with(|_, seen| {
        seen.failures.iter_mut().for_each(|failure| failure.message = "got hunter2".into());
    });
    let run = stage.run(Engine::Fast, script);
    assert_eq!(run.verdict(0).reason.as_deref(), Some("got [$PASSWORD]"));
    assert_eq!(run.verdict(1).evidence.fallback.as_deref(), Some("of [$PASSWORD]"));
    assert!(!format!("{run:?}").contains("hunter2"));
}

#[test]
fn the_trace_says_how_many_tests_ran_and_the_floor_needs_asking_for() {
    let mut stage = Stage::new(1, 1);
    stage.options.trace = true;
    let slow = usual().with(|_, seen| seen.tests.iter_mut().for_each(|test| test.ms = 100_000.0));
    let run = stage.run(Engine::Fast, slow);
    assert!(run.progress.concat().contains("no mutant, 1 of \"0.test\", 1.0ms: Passed"));
    assert!(run.timings.floor_ms.unwrap() < 100_000);
}

#[test]
fn a_verdict_that_is_taken_back_is_heard_again_but_counted_once() {
    let run = fast(
        uncounted()
            .with(|call, seen| seen.passed = seen.passed.map(|it| it + u32::from(call.is_plain))),
    );
    assert_eq!(
        run.heard.join(", "),
        "m0 Killed, m1 Survived, m0 Pending, m1 Pending, m0 Killed, m1 Survived"
    );
    assert_eq!(run.progress.iter().filter(|line| line.starts_with("judged")).count(), 2);
    assert!(run.timings.stages.iter().all(|cost| cost.stage != Others));
}

#[test]
fn the_floor_counts_a_killer_once_no_test_of_a_hang_and_all_tests_of_a_suite_that_loads_a_survivor()
{
    let mut stage = Stage::new(3, 1);
    stage.options.timings = true;
    let script = Script { endings: vec![(1, Ending::HitLimit)], endless: vec![1], ..usual() };
    let run = stage.run(
        Engine::Fast,
        script.with(|call, seen| {
            for (test, ms) in seen.tests.iter_mut().zip([1e6, 1e7]) {
                test.ms = ms;
                test.covers.push(2);
            }
            (seen.covers, seen.reached) = (if call.record { vec![2] } else { vec![] }, Some(true));
        }),
    );
    assert_eq!(run.statuses(), [Status::Killed, Status::Timeout, Status::Survived]);
    assert_eq!(run.timings.floor_ms.unwrap() / 100_000, 120);
}
