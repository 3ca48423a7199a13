use incisor_model::Ruling::{self, Accept, Reject};
use incisor_model::{Answered, Case, PayloadRun, Removal};

use crate::told;

fn case(id: &str, expected: Ruling) -> Case {
    let (payload, note, place) = Default::default();
    Case { id: id.into(), target: "url".into(), expected, payload, note, place }
}

/// Each pair is what a case expects, and what the guard answered.
fn run(answers: &[(Ruling, Option<Ruling>)]) -> PayloadRun {
    let answered = |&(expected, answer): &(Ruling, Option<Ruling>)| Answered {
        case: case("a", expected),
        answer: answer.ok_or("it threw".into()),
    };
    let answers = answers.iter().map(answered).collect();
    PayloadRun { targets: vec!["url".into()], answers, ..PayloadRun::default() }
}

const RIGHT: [(Ruling, Option<Ruling>); 2] = [(Reject, Some(Reject)), (Accept, Some(Accept))];

#[test]
fn a_wrong_ruling_fails_and_an_error_is_no_rejection() {
    assert_eq!(told(run(&RIGHT).gate()), "0 2 cases on 1 target got the right verdict");
    for (answer, expected, complaint) in [
        (
            Some(Accept),
            "1 1 case got the wrong verdict",
            "expected reject, but the guard accepted it",
        ),
        (None, "3 1 case ended in an error", "it threw"),
    ] {
        let run = run(&[RIGHT[0], RIGHT[1], (Reject, answer)]);
        assert_eq!(told(run.gate()), expected);
        let complaints: Vec<_> = run.answers.iter().filter_map(Answered::complaint).collect();
        assert_eq!(complaints, [complaint]);
    }
}

#[test]
fn a_target_needs_cases_of_both_kinds() {
    for (answers, lack) in
        [(&RIGHT[..1], "no accept case"), (&RIGHT[1..], "no reject case"), (&[], "no cases")]
    {
        assert_eq!(run(answers).rows()[0].lacks(), Some(lack));
    }
    let run = PayloadRun { targets: vec!["path".into(), "url".into()], ..run(&RIGHT) };
    assert_eq!(told(run.gate()), "1 1 target without both a reject case and an accept case");
}

#[test]
fn a_case_that_was_deleted_or_weakened_needs_a_reason() {
    let today = [case("rejects", Reject), case("accepts", Accept)];
    let deleted = |id, was| Removal::of(id, was, &today, None).map(|it| it.deleted);
    assert_eq!([deleted("gone", Accept), deleted("accepts", Reject)], [Some(true), Some(false)]);
    assert_eq!([deleted("rejects", Accept), deleted("accepts", Accept)], [None, None]);
    let gate = |reason| {
        let removals = Vec::from_iter(Removal::of("gone", Reject, &today, reason));
        told(PayloadRun { removals, ..run(&RIGHT) }.gate())
    };
    assert_eq!(gate(None), "1 1 case deleted or weakened without acknowledgement");
    assert!(gate(Some("a duplicate")).starts_with("0 "));
}

#[test]
fn a_changed_tree_voids_the_answers() {
    let mut run = run(&RIGHT);
    run.tree.changed.push("a.js".into());
    assert_eq!(told(run.gate()), "3 the working tree changed during the run");
}
