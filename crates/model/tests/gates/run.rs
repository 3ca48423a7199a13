use incisor_model::{Expectation, Gate, REVERT_OPERATOR, Report};
use serde_json::{Value, json};

use crate::told;

/// Each word of `mutants` is a status, and then marks such as `Survived+declared`.
fn report(mutants: &str, facts: Value) -> Report {
    let place = json!({"line": 1, "column": 1});
    let mutant = |word: &str| {
        let has = |mark| word.split('+').any(|it| it == mark);
        json!({
            "id": "1", "replacement": "", "location": {"start": place, "end": place},
            "status": word.split('+').next(), "invalid": has("invalid"),
            "mutatorName": if has("revert") { REVERT_OPERATOR } else { "Other" },
            "kind": if has("declared") { "declared" } else { "standard" },
            "accepted": has("accepted").then_some("known"),
            "equivalent": has("equivalent").then(|| json!({"reason": "the same", "status": "Survived"})),
        })
    };
    let mutants: Vec<_> = mutants.split_whitespace().map(mutant).collect();
    let files = json!({"a.js": {"language": "javascript", "source": "", "mutants": mutants}});
    let (facts, files) = (serde_json::from_value(facts), serde_json::from_value(files));
    Report::new(facts.unwrap(), files.unwrap(), Default::default())
}

fn gate(mutants: &str, facts: Value) -> String {
    told(Gate::of_run(&report(mutants, facts)))
}

fn shard(count: u32, total: u32) -> Value {
    json!({"index": 1, "count": count, "plan": "", "total": total, "positions": []})
}

#[test]
fn only_accepted_survivors_may_remain() {
    for (mutants, expected) in [
        ("Killed", "0 no mutant went unnoticed"),
        ("Killed Survived+accepted", "0 no mutant went unnoticed but the 1 accepted"),
        ("Survived NoCoverage Survived+accepted", "1 no test noticed 2 mutants"),
    ] {
        assert_eq!(gate(mutants, json!({})), expected);
    }
}

#[test]
fn a_break_score_is_compared_unrounded() {
    for (least, expected) in [
        (66.6, "0 the score 66.7 reaches the break score 66.6"),
        (66.7, "1 the score 66.7, before rounding, is below the break score 66.7"),
        (70.0, "1 the score 66.7 is below the break score 70"),
    ] {
        assert_eq!(gate("Killed Timeout Survived", json!({"breakThreshold": least})), expected);
    }
}

#[test]
fn no_score_makes_up_for_a_declared_mutant_or_a_revert() {
    for (mutant, expected) in [
        ("Survived+declared", "1 1 declared mutant survived"),
        ("RuntimeError+declared+invalid", "1 1 declared mutant invalid"),
        ("CompileError+declared", "1 1 declared mutant did not compile"),
        ("RuntimeError+declared", "3 1 declared mutant inconclusive"),
        ("Survived+revert", "1 1 revert went unnoticed"),
        ("CompileError+revert", "3 1 revert could not be judged"),
        ("RuntimeError+revert+invalid", "3 1 revert could not be judged"),
        ("Killed+declared Killed+revert CompileError RuntimeError", "0 the score 100.0 reaches"),
    ] {
        let told = gate(&("Killed ".repeat(30) + mutant), json!({"breakThreshold": 0}));
        assert!(told.starts_with(expected) && !told.contains(';'), "{mutant}: {told}");
    }
}

#[test]
fn a_run_with_a_gap_never_passes_and_names_the_gap() {
    let chases = json!([{"unscanned": "it timed out"}, {}, {}]);
    for (mutants, facts, expected) in [
        ("Killed", json!({"void": "red.\n\noutput"}), "3 red"),
        ("Killed", json!({"interrupted": true}), "3 the run was interrupted"),
        ("Survived Pending", json!({"breakThreshold": 50}), "3 1 mutant not tried"),
        (
            "Killed Survived+accepted RuntimeError",
            json!({}),
            "3 1 of 3 mutants inconclusive, over 5%",
        ),
        (
            "Killed",
            json!({"unmeasured": [{"path": "b", "reason": ""}]}),
            "3 no verdicts for 1 file in scope",
        ),
        (
            "Killed",
            json!({"catchers": {"mutants": chases}}),
            "3 a detector gave no answer on 1 mutant",
        ),
        ("Ignored", json!({}), "3 no mutant could be scored"),
    ] {
        assert_eq!(gate(mutants, facts), expected);
    }
}

#[test]
fn a_changed_tree_voids_a_run() {
    let mut report = report("Survived", json!({}));
    report.incisor.tree.after.digest = "other".into();
    assert_eq!(told(Gate::of_run(&report)), "3 the working tree changed during the run");
}

#[test]
fn an_empty_run_passes_only_as_a_diff_or_as_one_shard_of_a_larger_run() {
    let since = json!({"since": {"revision": "main", "base": "1"}});
    let (empty, done) =
        ("3 the selection has no mutants", "0 this shard is done; `incisor merge` decides");
    assert_eq!(gate("", json!({})), empty);
    assert_eq!(gate("", since.clone()), "0 nothing to measure: no changed line has a mutant");
    assert_eq!(gate("CompileError", since), "3 no mutant could be scored");
    assert_eq!(gate("", json!({"shard": shard(2, 1)})), done);
    assert_eq!(gate("", json!({"shard": shard(2, 0)})), empty);
    assert_eq!(gate("Survived", json!({"shard": shard(2, 9), "breakThreshold": 50})), done);
}

#[test]
fn a_dry_run_fails_on_a_stale_find_and_on_nothing_to_list() {
    let listing = |mutants| told(Gate::of_listing(&report(mutants, json!({}))));
    assert_eq!(listing("Pending"), "0 ");
    assert_eq!(listing("RuntimeError+declared+invalid"), "1 1 declared mutant invalid");
    assert_eq!(listing(""), "3 the selection has no mutants");
}

#[test]
fn either_a_name_or_a_message_makes_a_declared_mutant_expect_a_failure() {
    let (none, text) = (Expectation::default, || Some(String::new()));
    assert!(Expectation { killed_by: text(), ..none() }.expects_a_failure());
    assert!(Expectation { fails_with: text(), ..none() }.expects_a_failure());
    assert!(!none().expects_a_failure());
}

#[test]
fn a_run_with_no_score_passes_if_no_survivor_was_left_or_the_rest_are_equivalent() {
    let survivors = || json!({"selection": "survivors"});
    assert_eq!(gate("", survivors()), "0 nothing to measure: no mutant went unnoticed last time");
    assert_eq!(gate("CompileError", survivors()), "3 no mutant could be scored");
    assert_eq!(
        gate("Ignored+equivalent Ignored", json!({})),
        "0 no mutant went unnoticed but equivalent ones"
    );
}
