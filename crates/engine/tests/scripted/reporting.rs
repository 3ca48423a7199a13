//! What a run tells of its progress and its time.

use std::time::Duration;

use incisor_engine::Clock;
use incisor_model::Stage::{
    Baseline, Controls, Copy, Instrument, Others, Survivors, Timeouts, TreeCheck,
};
use incisor_model::{Ending, Engine, Status};

use crate::runner::Script;
use crate::stage::{Stage, fast, usual};

#[test]
fn each_phase_and_each_verdict_is_told_once() {
    let judged = ["started 2", "judged Killed", "judged Survived"];
    let phases = ["Copying and instrumenting", "Running the tests, and recording coverage"];
    let unmutated = ["Running the tests as they are"];
    assert_eq!(fast(usual()).progress, [&phases[..], &judged, &unmutated].concat());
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
