//! What a trial finds in its copy, and the terms of a plain run.

use std::fs;
use std::time::Duration;

use incisor_model::Status::{Killed, Survived};
use incisor_model::{Engine, Kind};
use incisor_protocol::Capabilities;

use crate::runner::{SOURCE, Script, spend};
use crate::stage::{ENGINES, Stage, fast, usual};

#[test]
fn what_a_trial_writes_is_undone_and_what_the_set_up_wrote_stays() {
    for engine in ENGINES {
        let script =
            Script { set_up: Some(|root| fs::write(root.join("seed"), "").unwrap()), ..usual() };
        let script = script.with(|call, _| {
            assert!(
                call.copy.join("seed").exists() != call.is_plain
                    && !call.copy.join("litter").exists()
            );
            fs::write(call.copy.join("litter"), "").unwrap();
        });
        let run = Stage::new(2, 1).run(engine, script);
        assert!(run.statuses() == [Killed, Survived] && run.story().matches("start").count() <= 1);
    }
}

#[test]
fn a_runner_whose_own_folder_was_emptied_starts_anew_and_one_that_cannot_hands_over() {
    for (starts, engine) in [(2, Engine::Fast), (1, Engine::Reference)] {
        let start = move |before, outline| {
            if before < starts { Ok(outline) } else { Err("no port".into()) }
        };
        let run = fast(Script { start: Some(Box::new(start)), ..usual() }.with(|call, _| {
            if call.mutant == Some(0) && call.repeat == 1 {
                let worker = call.copy.ancestors().find(|it| it.ends_with("fs")).unwrap();
                fs::remove_file(worker.with_file_name("own/intact")).unwrap();
            }
        }));
        assert!(run.story().contains("m0, stop, start"), "{}", run.story());
        assert_eq!(
            (run.statuses(), run.verdict(1).evidence.engine),
            (vec![Killed, Survived], engine)
        );
        let reason = run.verdict(1).evidence.fallback.as_deref();
        assert_eq!(reason, (engine == Engine::Reference).then_some("when instrumented, no port"));
    }
}

#[test]
fn the_files_that_tests_open_are_noted_and_those_that_the_engine_does_are_not() {
    for engine in ENGINES {
        let stage = Stage::new(1, 1);
        ["data", "seed", "litter"].iter().for_each(|name| stage.write(name, ""));
        let script = Script { set_up: Some(|root| drop(fs::read(root.join("seed")))), ..usual() };
        let run = stage.run(engine, script.with(|call, _| drop(fs::read(call.copy.join("data")))));
        let mut opened = Vec::from_iter(run.opened);
        opened.sort();
        assert_eq!(
            opened,
            if engine == Engine::Fast { ["data", "seed"] } else { ["data", SOURCE] }
        );
    }
}

#[test]
fn a_link_to_the_owners_tree_leads_into_the_copy() {
    let stage = Stage::new(1, 1);
    fs::create_dir_all(stage.path("venv/lib/python3.11/site-packages")).unwrap();
    stage.write("venv/pyvenv.cfg", "");
    let editable = "venv/lib/python3.11/site-packages/app.pth";
    stage.write(editable, &stage.path("").to_string_lossy());
    let script = usual().with(move |call, _| {
        assert_eq!(
            fs::read_to_string(call.copy.join(editable)).unwrap(),
            call.copy.to_string_lossy()
        );
    });
    assert_eq!(stage.run(Engine::Fast, script).statuses(), [Killed]);
}

#[test]
fn a_build_has_a_limit_of_its_own_and_does_not_count_as_time_of_the_tests() {
    for (timeout, slack) in [(1, 30), (40, 40)] {
        let mut stage = Stage::new(1, 1);
        stage.options.timeout = Duration::from_secs(timeout);
        let run = stage.run(
            Engine::Reference,
            usual().with(|call, seen| {
                let seconds = if call.mutant.is_some() { 100 } else { 7 - call.repeat as u64 };
                seen.building = Duration::from_secs(seconds);
                spend(seconds * 1000);
            }),
        );
        for (call, (limit, _)) in run.calls.iter().zip(&run.plain_terms) {
            assert_eq!(limit.as_secs(), if call.mutant.is_some() { 3 * 7 + slack } else { 600 });
        }
        assert_eq!(run.calls_with(Some(0))[0].time_limit.as_millis() as u64, 3 + timeout * 1000);
    }
}

#[test]
fn a_projects_own_limits_outrank_those_of_the_run() {
    let mut stage = Stage::new(1, 1);
    let mut own = stage.options.clone();
    (own.timeout, own.baseline_timeout) = (Duration::from_secs(2), Duration::from_secs(9));
    stage.own_options = Some(own);
    let run = stage.run(Engine::Reference, usual());
    let limits = run.calls.iter().map(|call| call.time_limit.as_secs());
    assert!(limits.eq(run.calls.iter().map(|call| if call.mutant.is_some() { 2 } else { 9 })));
}

#[test]
fn only_a_handmade_mutant_holds_the_runner_to_the_files_that_it_names() {
    for (kind, are_named) in [(Kind::Standard, false), (Kind::Declared, true)] {
        let mut stage = Stage::new(1, 1);
        stage.file.mutants[0].kind = kind;
        stage.file.mutants[0].expectation = are_named.then(Default::default);
        let run = stage.run(Engine::Reference, usual());
        assert!(run.statuses() == [Killed] && run.plain_terms.iter().all(|it| it.1 == are_named));
    }
}

#[test]
fn a_runner_without_switches_gets_plain_runs_and_no_notice_but_its_own() {
    let account = Some("It runs `jest`.");
    let run = fast(Script { capabilities: Some(Capabilities::PLAIN), account, ..usual() });
    assert!(
        run.calls.iter().all(|call| call.is_plain) && run.verdict(0).evidence.fallback.is_none()
    );
    assert_eq!(run.notices, ["It runs `jest`."]);
    assert_eq!(
        Stage::new(1, 1).run(Engine::Fast, Script { account, ..usual() }).notices,
        run.notices
    );
}
