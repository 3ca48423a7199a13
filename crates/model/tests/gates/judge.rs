use incisor_model::{Ending, Failure, Judgement, Observation, judge};

fn failure(name: &str) -> Failure {
    Failure { name: name.into(), ..Failure::default() }
}

fn judged(ending: Ending, passed: Option<u32>, failed: &[&str]) -> Judgement {
    let failures = failed.iter().map(|name| failure(name)).collect();
    let seen = Observation { ending, passed, failures, ..Observation::default() };
    judge(&seen, |failure| failure.name == "flaky")
}

#[test]
fn a_run_of_no_tests_is_not_a_pass() {
    assert_eq!(judged(Ending::Finished, Some(0), &[]), Judgement::Empty);
    assert_eq!(judged(Ending::Finished, Some(1), &[]), Judgement::Passed);
}

#[test]
fn a_plain_command_passes_by_its_exit_status_alone() {
    assert_eq!(judged(Ending::Finished, None, &[]), Judgement::Passed);
}

#[test]
fn a_flaky_test_neither_kills_nor_passes_nor_hides_a_real_failure() {
    assert_eq!(judged(Ending::Finished, Some(3), &["flaky"]), Judgement::Flaked);
    let both = judged(Ending::Finished, Some(0), &["flaky", "real"]);
    assert_eq!(both, Judgement::Failed(failure("real")));
}

#[test]
fn a_run_that_was_stopped_is_not_judged_by_the_tests_it_got_through() {
    assert_eq!(judged(Ending::HitLimit, Some(3), &["real"]), Judgement::Runaway);
    let crashed = Ending::Crashed("signal 11".into());
    for ending in [Ending::TimeLimit, Ending::MemoryLimit, Ending::OutputLimit, crashed] {
        assert!(matches!(judged(ending, Some(3), &[]), Judgement::Stuck(_)));
    }
    let unbuilt = judged(Ending::BuildFailed("E1".into()), None, &["real"]);
    assert_eq!(unbuilt, Judgement::Unbuildable("E1".into()));
}
