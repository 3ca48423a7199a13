//! Watch mode's first look, on workers that were started before the save.

use crate::fixture::Fixture;
use crate::watching::Watching;

/// `other` is a second test file. Both miss `>=` until `killing` is added to `test`.
fn a_saved_test_kills_before_any_copy_is_made(
    fixture: &Fixture,
    test: &str,
    other: &str,
    killing: &str,
) {
    let text = fixture.read(test);
    fixture.write(other, &text);
    let mut watching = Watching::start(fixture.command("mutate --watch --trace --jobs 1"));
    let is_kept_ready = watching.until("Waiting for a save").contains("Confined by namespaces");
    if is_kept_ready {
        watching.until("ready for a save");
    }
    fixture.write("saving.tmp", &format!("{text}{killing}\n"));
    std::fs::rename(fixture.path("saving.tmp"), fixture.path(test)).unwrap();
    let look = watching.until("still unnoticed");
    assert!(look.contains("Killed") && look.replace('_', " ").contains("at the limit"), "{look}");
    assert!(!look.contains(other), "{look}");
    // A run that is made after the save also counts the tests, in a plain run.
    assert!(!is_kept_ready || !look.contains("all of \"\""), "{look}");
    watching.interrupt();
    assert_eq!((fixture.copies(), fixture.processes()), (vec![], vec![]));
}

#[test]
fn on_vitest() {
    let fixture = Fixture::js("watch/vitest", "vitest-4", "vitest run");
    let killing = "test('at the limit', () => expect(isLarge(100)).toBe(false));";
    a_saved_test_kills_before_any_copy_is_made(&fixture, "size.test.js", "other.test.js", killing);
}

#[test]
fn on_pytest() {
    let fixture = crate::pytest::python_fixture("watch/pytest", "9");
    let killing = "def test_at_the_limit(): assert not is_large(100)";
    a_saved_test_kills_before_any_copy_is_made(&fixture, "test_size.py", "test_other.py", killing);
}
