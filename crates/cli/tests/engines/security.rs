//! Security mutants: each fixture tests who gets in, and forgets some other guarantee.

use std::collections::BTreeSet;

use crate::fixture::{Fixture, toolchain};

fn misses(fixture: &Fixture, places: &[&str]) {
    let reference = fixture.mutate("--kind security --engine reference");
    let run = fixture.mutate("--kind security --fresh");
    run.agrees_with(&reference).misses(places).hands_over(0);
}

#[test]
fn javascript_tests_miss_an_escape_and_an_entry_of_a_deny_list() {
    misses(
        &Fixture::new("security/node"),
        &["src/notes.js:1", "src/notes.js:7", "src/notes.js:11"],
    );
}

#[test]
fn python_tests_miss_an_escape_and_the_owner_and_the_binding_in_a_query() {
    let mut fixture = Fixture::new("security/pytest");
    fixture.env.push(("VIRTUAL_ENV", toolchain("pytest/9").into()));
    misses(&fixture, &["notes.py:13", "notes.py:13", "notes.py:14"]);
}

#[test]
fn rust_tests_miss_an_escape() {
    let mut fixture = Fixture::new("security/cargo");
    fixture.env.push(("XDG_CACHE_HOME", fixture.root().with_file_name("cache").into()));
    misses(&fixture, &["src/lib.rs:9", "src/lib.rs:14"]);
}

#[test]
fn ids_do_not_depend_on_the_kinds_and_a_shared_edit_is_a_security_mutant() {
    let fixture = Fixture::new("security/node");
    let ids = |kinds: &str| -> BTreeSet<String> {
        let run = fixture.mutate(&format!("--dry-run {kinds}"));
        run.report.mutants().map(|(_, mutant)| mutant.id.clone()).collect()
    };
    let (standard, security, both) = (ids("--kind standard"), ids("--kind security"), ids(""));
    assert!(both.is_superset(&security) && both.is_subset(&(&standard | &security)));
    // The clause's condition made false, and the call of the guard removed.
    assert_eq!(standard.difference(&both).count(), 2);
}
