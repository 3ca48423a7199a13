//! Which verdicts a second run takes over.

use std::time::Duration;

use incisor_host::Read;
use incisor_model::Engine;
use incisor_model::Status::{Killed, Pending, Survived};
use incisor_protocol::Stop;

use crate::runner::{Script, failure};
use crate::stage::{ENGINES, Stage, test, usual};

const JOURNAL: &str = ".incisor/journal.jsonl";

/// Whether a second run, after `change`, does without trying a mutant.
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
    assert_eq!(is_marked, !second.has_tried_mutants());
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

#[test]
fn no_verdict_is_reused_on_tests_that_now_fail_and_all_are_once_they_pass_again() {
    for engine in ENGINES {
        let mut stage = Stage::new(2, 1);
        stage.keeps_journal = true;
        stage.run(engine, usual());
        let red = stage.run(engine, usual().with(|_, seen| seen.failures.push(failure(0, 0, ""))));
        assert!(matches!(red.stop, Some(Stop::Void(_))) && red.statuses() == [Pending; 2]);
        assert!(!stage.run(engine, usual()).has_tried_mutants());
    }
}

#[test]
fn a_test_that_is_no_longer_skipped_gets_its_turn() {
    for engine in ENGINES {
        let mut stage = Stage::new(2, 1);
        stage.keeps_journal = true;
        stage.run(engine, usual());
        let more = || Script {
            suites: vec![[usual().suites.concat(), vec![test(&[1], &[1])]].concat()],
            ..usual()
        };
        assert_eq!(stage.run(engine, more()).statuses(), [Killed; 2]);
        assert!(!stage.run(engine, more()).has_tried_mutants());
    }
}

#[test]
fn a_path_outside_the_tree_counts_by_what_the_tests_learnt_of_it() {
    for (read, is_listed, written, is_kept) in [
        ("contract", false, "contract", false),
        ("contract", false, "other", true),
        ("other", false, "other", false),
        ("", true, "other", false),
        ("", false, "other", true),
    ] {
        let (outside, mut stage) = (tempfile::tempdir().unwrap(), Stage::new(2, 1));
        std::fs::write(outside.path().join("contract"), "one").unwrap();
        let path = outside.path().join(read).components().collect();
        (stage.keeps_journal, stage.outside) = (true, vec![Read { path, is_listed }]);
        // A file's times go by the kernel's ticks.
        std::thread::sleep(Duration::from_millis(12));
        stage.run(Engine::Fast, usual());
        assert!(!stage.run(Engine::Fast, usual()).has_tried_mutants());
        std::fs::write(outside.path().join(written), "two").unwrap();
        let has_tried = stage.run(Engine::Fast, usual()).has_tried_mutants();
        assert_ne!(has_tried, is_kept, "{read:?}, {written:?}");
    }
}
