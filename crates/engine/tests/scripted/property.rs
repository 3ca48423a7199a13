//! Whatever the script, each verdict is the one that it implies, also after any edits.

use fastrand::Rng;
use incisor_model::{Ending, Engine, Status, Switch};

use crate::runner::{Script, Test};
use crate::stage::{ENGINES, Stage};
use crate::with_journal::edits;

const SCRIPTS: u64 = 60;
const MUTANTS: u32 = 8;

fn some_of(random: &mut Rng, switches: &[Switch], in_ten: u8) -> Vec<Switch> {
    switches.iter().copied().filter(|_| random.u8(..10) < in_ten).collect()
}

fn script(seed: u64) -> Script {
    let (random, all) = (&mut Rng::with_seed(seed), Vec::from_iter(0..MUTANTS));
    let stuck = some_of(random, &all, 1);
    let test = |random: &mut Rng, at| {
        let covers = some_of(random, &all, 3);
        let (kills, spoils) = (some_of(random, &covers, 2), some_of(random, &covers, 1));
        let change = (random.u8(..5) == 0).then(|| random.bool().then(|| "digest".into()));
        let mut uninfected = some_of(random, &covers, 3);
        uninfected.retain(|it| ![&kills, &spoils, &stuck].iter().any(|list| list.contains(it)));
        let needs_the_first = at > 0 && random.u8(..4) == 0;
        Test { covers, uninfected, kills, spoils, needs_the_first, change, detours: Vec::new() }
    };
    let suite = |random: &mut Rng| (0..random.usize(1..6)).map(|at| test(random, at)).collect();
    let suites = (0..random.usize(1..4)).map(|_| suite(random)).collect();
    let endings = [Ending::HitLimit, Ending::TimeLimit, Ending::Crashed("signal 11".into())];
    let stuck = stuck.iter().copied();
    let endings = stuck.map(|switch| (switch, random.choice(&endings).unwrap().clone())).collect();
    let unplaced = some_of(random, &all, 1);
    let endless = some_of(random, &all, 5);
    Script {
        suites,
        endings,
        endless,
        unplaced,
        watches: random.bool(),
        needs_a_count: random.bool(),
        ..Script::default()
    }
}

fn implied(script: &Script, switch: Switch, engine: Engine) -> Status {
    let tests = || script.suites.iter().flatten();
    let is_covered = tests().any(|test| test.covers.contains(&switch));
    let spoils_another =
        |suite: &Vec<Test>| suite.iter().rev().skip(1).any(|it| it.spoils.contains(&switch));
    if is_covered && script.endings.iter().any(|&(stuck, _)| stuck == switch) {
        Status::Timeout
    } else if tests().any(|test| test.kills.contains(&switch))
        || script.suites.iter().any(spoils_another)
    {
        Status::Killed
    } else if is_covered || engine == Engine::Reference || script.unplaced.contains(&switch) {
        Status::Survived
    } else {
        Status::NoCoverage
    }
}

#[test]
fn each_verdict_is_the_one_that_the_script_implies() {
    for (seed, engine) in (0..SCRIPTS).flat_map(|seed| ENGINES.map(|engine| (seed, engine))) {
        let script = script(seed);
        let expected: Vec<_> =
            (0..MUTANTS).map(|switch| implied(&script, switch, engine)).collect();
        let suites = script.suites.clone();
        let mut stage = Stage::new(MUTANTS, 1 + seed as usize % 3);
        // Whether or not that is so.
        stage.unrelated = (0..seed % 4).map(|suite| format!("{suite}.test")).collect();
        let run = stage.run(engine, script);
        assert_eq!(
            run.statuses(),
            expected,
            "seed {seed}, {engine:?}: {suites:?}\n{:?}",
            run.verdicts
        );
    }
}

/// What a test does depends on its own version, and on those of the functions that it runs.
fn test_of(at: usize, version: u64, bodies: &[u64]) -> Test {
    let mut own = Rng::with_seed(at as u64 * 1000 + version);
    let all = 0..bodies.len() as u32;
    let covers = Vec::from_iter(all.clone().filter(|_| own.u8(0..3) == 0));
    let detours = Vec::from_iter(covers.iter().map(|&it| (it, own.u32(all.clone()))));
    let seed = own.u64(..u64::MAX / 2);
    let kills = detours.iter().filter(|(mutant, detour)| {
        let ran: u64 = covers.iter().chain([detour]).map(|&it| bodies[it as usize]).sum();
        Rng::with_seed(seed + u64::from(*mutant) * 1000 + ran).u8(0..3) > 0
    });
    Test { kills: kills.map(|it| it.0).collect(), covers, detours, ..Test::default() }
}

#[test]
fn after_random_edits_the_verdicts_are_those_of_a_fresh_run() {
    let (mut kept, mut undone) = (0, 0);
    for seed in 0..3 {
        let (mut random, mut stage) = (Rng::with_seed(seed), edits::stage(8));
        let (mut bodies, mut tests, mut last) = (vec![0; 8], vec![0; 3], Vec::new());
        for step in 0..10 {
            let (body, test) = (random.usize(..8), random.usize(..tests.len()));
            match random.u8(0..5) {
                0 => tests.push(0),
                1 => tests[test] += 1,
                _ => {
                    bodies[body] += 1;
                    stage.edit_body(body);
                }
            }
            let lines = tests.iter().enumerate().map(|(at, it)| format!("test {at}: {it}\n"));
            stage.write(edits::TESTS, &lines.collect::<String>());
            let all = tests.iter().enumerate().map(|(at, &version)| test_of(at, version, &bodies));
            let all = Vec::from_iter(all);
            stage.keeps_journal = false;
            let fresh = stage.run(Engine::Fast, edits::script(all.clone())).statuses();
            stage.keeps_journal = true;
            let run = stage.run(Engine::Fast, edits::script(all));
            assert_eq!(run.statuses(), fresh, "seed {seed}, step {step}");
            kept += run.reused().iter().filter(|it| **it).count();
            undone += last
                .iter()
                .zip(&fresh)
                .filter(|it| it == &(&Status::Killed, &Status::Survived))
                .count();
            last = fresh;
        }
    }
    assert!(kept > 20 && undone > 3, "{kept} kills were kept, and {undone} undone");
}
