//! Several projects in one repository.

use std::collections::BTreeSet;

use crate::fixture::{Fixture, toolchain};

#[test]
fn each_file_is_tested_by_its_own_projects_runner_and_one_with_none_is_not_measured() {
    let mut fixture = Fixture::new("several");
    fixture.env.push(("VIRTUAL_ENV", toolchain("pytest/9").into()));
    fixture.env.push(("XDG_CACHE_HOME", fixture.root().with_file_name("cache").into()));
    fixture.write("stray/alone.js", "export const alone = true;");
    let run = fixture.mutate("--break 0");
    run.misses(&["service/flags.py:2"]).hands_over(0);

    let top = |path: &str| path.split('/').next().unwrap().to_owned();
    let mut killers = BTreeSet::new();
    for (path, mutant) in run.report.mutants() {
        let files = run.report.test_files.iter();
        let killing = files
            .filter(|(_, file)| file.tests.iter().any(|test| mutant.killed_by.contains(&test.id)));
        killers.extend(killing.map(|(file, _)| format!("{} by {}", top(path), top(file))));
    }
    assert_eq!(Vec::from_iter(killers), ["core by core", "service by service", "web by web"]);
    assert_eq!(
        (run.report.incisor.unmeasured[0].path.as_str(), run.exit_code),
        ("stray/alone.js", Some(3))
    );
}
