//! A run of one file: a loop in what it imports, and a red test that has nothing to do with it.

use incisor_model::Status;

use crate::fixture::Fixture;
use crate::pytest;

#[test]
fn an_imported_loop_is_proven_endless_and_an_unrelated_red_test_is_left_out() {
    for (fixture, file, line) in [
        (Fixture::js("node/related", "jiti", "node --test"), "ruler.js", 4),
        (pytest::fixture("related", "9"), "ruler.py", 5),
    ] {
        let run = fixture.mutate_on(1, file);
        run.is_whole().hands_over(0).notices(&["load none of the mutated code"]);
        let timeouts = run.places(|it| it.status == Status::Timeout);
        assert_eq!(timeouts, [format!("{file}:{line}")], "{}", run.trace);
        assert!(!run.places(|it| it.status == Status::NoCoverage).is_empty());
    }
}
