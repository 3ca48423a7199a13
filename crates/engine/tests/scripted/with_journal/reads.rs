//! What the journal learns of the files that the tests read, and when it is kept at all.

use std::fs::{self, File};

use incisor_model::Engine;
use incisor_model::Status::{Killed, Survived};

use crate::runner::Script;
use crate::stage::{ENGINES, Stage, usual};

const JOURNAL: &str = ".incisor/journal.jsonl";

fn stage() -> Stage {
    let mut stage = Stage::new(2, 1);
    stage.keeps_journal = true;
    ["data", "plain", "seed", "wrapper", "notes"].iter().for_each(|name| stage.write(name, ""));
    stage
}

fn reading() -> Script {
    let script = Script {
        set_up: Some(|root| drop(fs::read(root.join("seed")))),
        prepared_from: vec!["wrapper".into()],
        ..usual()
    };
    script.with(|call, _| {
        drop(fs::read(call.copy.join(if call.is_plain { "plain" } else { "data" })))
    })
}

#[test]
fn a_verdict_rests_on_what_its_own_engines_runs_have_read() {
    for (engine, read) in [
        (Engine::Fast, ["data", "seed", "wrapper"]),
        (Engine::Reference, ["plain", "wrapper", "wrapper"]),
    ] {
        let stage = stage();
        stage.run(engine, reading());
        for name in ["data", "plain", "seed", "wrapper", "notes"] {
            stage.write(name, "changed");
            assert_eq!(
                stage.run(engine, reading()).reused(),
                [!read.contains(&name); 2],
                "{engine:?}, {name}"
            );
        }
    }
}

#[test]
fn nothing_is_written_twice_however_many_trials_and_runs_there_are() {
    for engine in ENGINES {
        let mut stage = stage();
        stage.outside = vec![incisor_host::Read { path: "/no/such".into(), is_listed: false }];
        for _ in 0..2 {
            stage.run(engine, reading());
            let text = fs::read_to_string(stage.path(JOURNAL)).unwrap();
            let lines = std::collections::HashSet::<_>::from_iter(text.lines());
            assert_eq!(lines.len(), text.lines().count(), "{text}");
        }
    }
}

#[test]
fn a_fresh_run_reuses_nothing_and_keeps_what_it_finds() {
    let mut stage = stage();
    for (is_fresh, is_reused) in [(true, false), (false, true), (true, false)] {
        stage.is_fresh = is_fresh;
        let run = stage.run(Engine::Fast, usual());
        assert_eq!((run.reused(), run.heard.is_empty()), (vec![is_reused; 2], is_reused));
        assert!(
            run.progress
                .ends_with(&["started 2", "judged Killed", "judged Survived"].map(String::from))
        );
    }
}

#[test]
fn a_verdict_is_of_one_edit_and_not_only_of_its_place() {
    let mut stage = stage();
    stage.run(Engine::Fast, usual());
    stage.file.mutants[1].mutation.operator = "Another";
    let run = stage.run(Engine::Fast, usual());
    assert_eq!((run.reused(), &run.heard[..]), (vec![true, false], &["m1 Survived".into()][..]));
    let charged = run.timings.stages.iter().filter_map(|cost| cost.mutants);
    assert_eq!(charged.sum::<u64>(), 1, "a verdict that is reused costs nothing");
}

#[test]
fn a_run_goes_on_without_a_journal_that_is_in_use_or_cannot_be_made() {
    let (held, blocked) = (stage(), stage());
    held.run(Engine::Fast, usual());
    let lock = File::open(held.path(".incisor/journal.lock")).unwrap();
    lock.try_lock().unwrap();
    blocked.write(".incisor", "a file");
    for (stage, notice) in [(held, "in another run's use"), (blocked, "No verdict is kept")] {
        let run = stage.run(Engine::Fast, usual());
        assert!(run.tells(notice) && run.has_tried_mutants(), "{:?}", run.notices);
        assert_eq!(run.statuses(), [Killed, Survived]);
    }
}

#[test]
fn the_journal_serves_a_clone_in_another_place() {
    let (first, second) = (stage(), stage());
    first.run(Engine::Fast, usual());
    fs::rename(first.path(".incisor"), second.path(".incisor")).unwrap();
    assert_eq!(second.run(Engine::Fast, usual()).reused(), [true; 2]);
}

#[test]
fn an_edit_during_a_run_to_a_file_that_no_test_reads_costs_no_verdict() {
    let mut stage = stage();
    stage.closing = |journal| journal.distrust(&["notes".into()]);
    stage.run(Engine::Fast, usual());
    assert_eq!(stage.run(Engine::Fast, usual()).reused(), [true; 2]);
}
