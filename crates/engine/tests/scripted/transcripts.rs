//! Every trial that the engine makes in some situations, with its verdicts and their wording.
//!
//! The other tests say what must hold. These show what it costs, so that no trial comes or goes
//! unnoticed. `REGENERATE=1` writes the files anew.

use std::fmt::Write;
use std::path::Path;
use std::time::Duration;

use incisor_model::{Act, Clue, Ending, Engine, Lack, Level, Observation, Plain, Sighting};
use incisor_protocol::Placement;

use crate::runner::{Call, Script, Test, failure, spend};
use crate::stage::{Ended, Stage, test, usual};

fn trial(call: &Call) -> String {
    let mutant = call.mutant.map_or("--".into(), |it| format!("m{it}"));
    let suite = if call.is_plain { format!("plain {:?}", call.files) } else { call.suite.clone() };
    let tests = call.tests.as_ref().map_or("all".into(), |it| format!("{it:?}"));
    let flags =
        [(call.record, " record"), (call.bail, " bail")].map(|(is, it)| it.repeat(is.into()));
    let laps = call.lap_limit.map_or(String::new(), |it| format!(", {it} laps"));
    let hits = call.hit_limit.map_or(String::new(), |it| format!(", {it} hits"));
    let limit = call.time_limit.as_millis();
    format!("{mutant} {suite} {tests}{}, within {limit} ms{hits}{laps}", flags.concat())
}

fn transcript(run: &Ended) -> String {
    let (mut calls, mut lines) = (run.calls.iter(), Vec::new());
    for line in run.progress.iter().filter(|it| !it.starts_with("judged")) {
        lines.push(
            match line.starts_with("worker").then(|| line.splitn(3, '"').nth(2)).flatten() {
                Some(ending) => format!("  {}{ending}", trial(calls.next().unwrap())),
                None => line.clone(),
            },
        );
    }
    let mut text = String::new();
    for same in lines.chunk_by(|a, b| a == b) {
        let times = if same.len() > 1 { format!(" ({} times)", same.len()) } else { String::new() };
        writeln!(text, "{}{times}", same[0].trim_end()).unwrap();
    }
    for (at, verdict) in run.verdicts.iter().flatten().enumerate() {
        let evidence = &verdict.evidence;
        let facts = [
            run.killers[at].as_ref().map(|it| format!("by {it}")),
            verdict.reason.clone(),
            verdict.tests_completed.map(|it| format!("{it} passed")),
            (!verdict.other_killers.is_empty())
                .then(|| format!("{} more", verdict.other_killers.len())),
            Some(format!(
                "reached by {}",
                run.covered_by[at].join(" ").replace(".test test ", ":")
            )),
            evidence.fallback.as_ref().map(|it| format!("handed over: {it}")),
            evidence.explanation(),
        ];
        let facts = Vec::from_iter(facts.into_iter().flatten()).join("; ");
        writeln!(text, "m{at}: {:?}; {}", verdict.status, facts.trim_end()).unwrap();
    }
    run.idle.iter().for_each(|idle| writeln!(text, "idle: {idle:?}").unwrap());
    run.stop.iter().for_each(|stop| writeln!(text, "{stop:?}").unwrap());
    text
}

fn check(name: &str, mut stage: Stage, engine: Engine, script: Script) {
    (stage.options.trace, stage.options.timeout) = (true, Duration::from_millis(2));
    let text = transcript(&stage.run(engine, script));
    let path = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join(format!("tests/scripted/transcripts/{name}.txt"));
    if std::env::var_os("REGENERATE").is_some() {
        std::fs::write(&path, &text).unwrap();
    }
    assert!(text == std::fs::read_to_string(&path).unwrap(), "{name} is now:\n{text}");
}

fn fast(name: &str, mutants: u32, script: Script) {
    check(name, Stage::new(mutants, 1), Engine::Fast, script);
}

/// Eight tests, of which the later ones are quicker. The last mutant survives.
fn long() -> Script {
    let mut tests = vec![test(&[0, 1, 2, 3, 4], &[]); 6];
    (tests[0].kills, tests[2].kills, tests[5].kills) = (vec![3], vec![0, 1], vec![2]);
    tests.extend([test(&[4], &[]), Test::default()]);
    Script { suites: vec![tests], ms_per_test: 40, ..Script::default() }
}

fn timed(seen: &mut Observation) {
    (0..).zip(&mut seen.tests).for_each(|(at, test)| test.ms = 75.0 - 10.0 * f64::from(at));
}

fn fail(seen: &mut Observation, message: &str) {
    seen.failures.push(failure(0, 1, message));
}

#[test]
fn a_long_suite() {
    fast("long", 5, long().with(|_, seen| timed(seen)));
}

#[test]
fn a_runner_that_is_slow_to_start() {
    let script = long().with(|call, seen| {
        spend(if call.repeat == 3 { 50 } else { 49 });
        timed(seen);
        (seen.hits, seen.busy) = (2_000 + call.repeat as u64, Some(vec![(0, 20_000)]));
    });
    fast("slow-start", 5, script);
}

#[test]
fn a_runner_that_watches_shared_state() {
    let mut script = Script { watches: true, ..long() };
    let tests = &mut script.suites[0];
    (tests[1].change, tests[7].change) = (Some(Some("a".into())), Some(None));
    (tests[3].spoils, tests[4].covers, tests[6].covers) = (vec![1], vec![], vec![]);
    fast("watched", 5, script.with(|_, seen| timed(seen)));
}

#[test]
fn several_suites_with_code_that_runs_as_they_load() {
    let suites = vec![
        vec![test(&[0, 1], &[]), test(&[2], &[])],
        vec![test(&[0, 1, 2], &[]), test(&[0, 1, 2], &[0, 1]), Test::default()],
        vec![test(&[], &[]); 2],
    ];
    let script = Script { suites, ms_per_test: 30, ..Script::default() }.with(|call, seen| {
        seen.covers.extend((call.record && call.suite == "0.test").then_some(3));
        seen.reached = seen.reached.map(|it| it || call.mutant == Some(3));
    });
    fast("suites", 4, script);
}

#[test]
fn a_first_run_that_fails_by_chance() {
    let script = long().with(|call, seen| {
        if call.mutant.is_none() && [0, 1, 3, 8].contains(&call.repeat) {
            spend(7);
            fail(seen, "by chance");
        }
    });
    fast("flaky-start", 1, script);
}

#[test]
fn doubtful_results() {
    for (name, engine) in [("doubts", Engine::Fast), ("plain-doubts", Engine::Reference)] {
        let suites = vec![vec![test(&[0, 1, 2, 3, 4, 5], &[]), Test::default()]];
        let script = Script { suites, ..Script::default() }.with(|call, seen| match call.mutant {
            Some(0) if call.repeat < 2 => fail(seen, "EADDRINUSE"),
            Some(1) => seen.ending = Ending::CutShort("signal 9".into()),
            Some(2) => {
                (seen.ending, seen.output) = (Ending::BuildFailed("no".into()), "Killed".into())
            }
            Some(3) if call.repeat < 2 => seen.ending = Ending::BuildFailed("no".into()),
            Some(4) if call.repeat == 0 => seen.ending = Ending::TimeLimit,
            Some(5) => seen.ending = Ending::Crashed("it died".into()),
            _ => {}
        });
        check(name, Stage::new(6, 1), engine, script);
    }
}

#[test]
fn faults_that_come_and_stay_without_the_mutant_too() {
    type Fault = fn(&mut Observation);
    let faults: [(&str, Fault); 4] = [
        ("skips", |seen| seen.passed = Some(1)),
        ("unbuilt", |seen| seen.ending = Ending::BuildFailed("no registry".into())),
        ("stuck", |seen| seen.ending = Ending::TimeLimit),
        ("refused", |seen| fail(seen, "refused")),
    ];
    for (name, fault) in faults {
        let script = usual().with(move |call, seen| {
            if !call.is_plain && (call.mutant.is_some() || call.repeat > 6) {
                fault(seen);
            }
        });
        fast(name, 2, script);
    }
}

#[test]
fn hangs() {
    let endings = vec![(0, Ending::HitLimit), (1, Ending::HitLimit), (2, Ending::TimeLimit)];
    fast("hangs", 3, Script { endings, endless: vec![0], ..long() }.with(|_, seen| timed(seen)));
}

#[test]
fn a_full_matrix() {
    let mut stage = Stage::new(3, 1);
    stage.options.matrix = true;
    let suites =
        vec![vec![test(&[0, 1], &[0]), test(&[0, 2], &[0]), test(&[0, 1], &[]), test(&[2], &[])]];
    let script = Script {
        suites,
        endings: vec![(2, Ending::HitLimit)],
        endless: vec![2],
        ..Script::default()
    };
    check("matrix", stage, Engine::Fast, script);
}

#[test]
fn reasons() {
    let placement = || {
        let level = |code: &str| Level { code: code.into(), lack: Some(Lack::Equal) };
        let clue = |switch: u32| Clue {
            certain: (switch > 3).then_some(Act::ChangesValue),
            levels: vec![
                level("a >\n b"),
                level(if switch == 2 { "`a` > b" } else { "a > b && c" }),
            ],
            deciding: switch as usize % 2,
            operands: vec!["a".into(), "b".into()],
        };
        Ok(Placement { clues: (0..6).map(|it| (it, clue(it))).collect(), ..Placement::default() })
    };
    let suites = vec![vec![Test::default(), test(&[0, 1, 2, 3, 4, 5], &[])]];
    let script = Script { suites, placement: Some(placement), ..Script::default() };
    let script = script.with(|call, seen| {
        let values = |text: &str| Vec::from_iter(text.split(' ').map(Plain::of));
        let operands =
            vec![values(if call.repeat == 0 { "30 4 4" } else { "1 2 5 6" }), values("7 x")];
        let differed = |switch, level, test| {
            let (original, mutated) = (Plain::of("true"), Plain::of("false"));
            Sighting {
                switch,
                level,
                test,
                original,
                mutated,
                differed: true,
                ..Sighting::default()
            }
        };
        seen.sightings = vec![
            Sighting { switch: 0, operands, ..Sighting::default() },
            differed(1, 0, (call.repeat == 1).then_some(1)),
            differed(2, 1, Some(1)),
            differed(3, 1, None),
        ];
    });
    fast("reasons", 6, script);
}

#[test]
fn killers_that_were_never_repeated() {
    for (name, ms) in [("quick-killer", 0), ("slow-killer", 99)] {
        let script = long().with(move |call, seen| {
            spend(if call.tests.is_some() { ms } else { 0 });
            seen.tests.iter_mut().for_each(|test| test.ms = 200.0);
        });
        fast(name, 4, script);
    }
}

#[test]
fn a_test_that_fails_by_chance_in_controls() {
    let script = long().with(|call, seen| {
        let is_down = [2..6, 20..24, 40..44].iter().any(|it| it.contains(&call.repeat));
        if call.mutant.is_none() && is_down {
            fail(seen, "refused");
        }
    });
    check("flaky-controls", Stage::new(5, 1), Engine::Reference, script);
}
