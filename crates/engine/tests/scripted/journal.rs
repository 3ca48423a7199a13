//! Which verdicts a second run takes over.

use std::time::Duration;

use incisor_model::Engine;
use incisor_model::Status::{Killed, Survived};

use crate::stage::{Stage, usual};

const JOURNAL: &str = ".incisor/journal.jsonl";

/// Whether a second run, after `change`, does without running a test.
fn is_reused(change: impl FnOnce(&mut Stage)) -> bool {
    let mut stage = Stage::new(2, 1);
    stage.keeps_journal = true;
    stage.write("notes.md", "");
    stage.write("a.helper", "");
    let first = stage.run(Engine::Fast, usual());
    change(&mut stage);
    let second = stage.run(Engine::Fast, usual());
    assert_eq!((second.statuses(), &second.killers), (vec![Killed, Survived], &first.killers));
    let is_marked = second.verdicts.iter().flatten().all(|verdict| verdict.evidence.reused);
    assert_eq!(is_marked, second.calls.is_empty());
    is_marked
}

#[test]
fn verdicts_outlive_a_change_to_a_file_that_no_test_reads() {
    assert!(is_reused(|_| {}));
    assert!(is_reused(|stage| stage.write("notes.md", "More.")));
}

#[test]
fn they_do_not_outlive_a_new_file_a_runners_own_input_or_a_setting() {
    assert!(!is_reused(|stage| stage.write("new.md", "")));
    assert!(!is_reused(|stage| stage.write("a.helper", "changed")));
    assert!(!is_reused(|stage| stage.options.timeout = Duration::from_secs(7)));
}

#[test]
fn half_a_last_line_is_dropped_and_a_damaged_journal_is_set_aside() {
    let edit = |stage: &Stage, change: &dyn Fn(String) -> String| {
        stage.write(JOURNAL, &change(std::fs::read_to_string(stage.path(JOURNAL)).unwrap()));
    };
    assert!(is_reused(|stage| edit(stage, &|text| text + "[\"0123")));
    assert!(!is_reused(|stage| edit(stage, &|text| text.replace("Survived", "Killed"))));
}
