//! Vitest: the ways in which a mutation tester can go wrong, on every major version.

use std::os::unix::fs::symlink;

use incisor_model::Status;

use crate::fixture::Fixture;
use crate::verdicts::Verdicts;

const MAJORS: [u32; 4] = [2, 3, 4, 5];
/// Vitest has had two ways of loading modules, each in two majors. Slow fixtures get one pair.
const ONE_OF_EACH_LOADER: [u32; 2] = [3, 5];
const THE_OTHER_PAIR: [u32; 2] = [2, 4];
/// It starts quickest, and the reference engine starts it for every mutant.
const REFERENCE_MAJOR: u32 = 5;

pub fn fixture(name: &str, major: u32) -> Fixture {
    Fixture::js(&format!("vitest/{name}"), &format!("vitest-{major}"), "vitest run")
}

/// `check` lists each mutant that a plain run misses.
fn on_majors(
    majors: &[u32],
    make: impl Fn(u32) -> Fixture,
    check: impl Fn(&Verdicts) -> &Verdicts,
) {
    for &major in majors {
        println!("Vitest {major}");
        let fixture = make(major);
        check(fixture.mutate_on(if major == REFERENCE_MAJOR { 2 } else { 1 }, "").is_whole());
        assert_eq!((fixture.processes(), fixture.copies()), (vec![], vec![]));
    }
}

fn on_each(majors: &[u32], name: &str, check: impl Fn(&Verdicts) -> &Verdicts) {
    on_majors(majors, |major| fixture(name, major), check);
}

/// The reference engine takes three test processes for a kill, so few fixtures get it.
fn agree(name: &str, check: impl Fn(&Verdicts) -> &Verdicts) {
    let reference = fixture(name, REFERENCE_MAJOR).mutate_on(1, "--engine reference");
    on_each(&THE_OTHER_PAIR, name, |run| check(run.agrees_with(&reference)));
}

#[test]
fn links_and_aliases_into_the_owners_tree_lead_to_the_mutant() {
    let make = |major| {
        let fixture = fixture("links", major);
        let root = fixture.root();
        let config =
            fixture.read("vitest.config.js").replace("PROJECT_ROOT", root.to_str().unwrap());
        fixture.write("vitest.config.js", &config);
        fixture.write("../tsconfig.base.json", "{}");
        fixture.write(".gitignore", ".env\nnode_modules\n");
        fixture.write(".env", "KEY=1\n");
        fixture.write("node_modules/.keep", "");
        symlink(root.join("packages/linked"), root.join("node_modules/linked")).unwrap();
        fixture.commit_all();
        fixture
    };
    on_majors(&ONE_OF_EACH_LOADER, make, |run| {
        run.misses(&["packages/linked/index.js:2"]).hands_over(0)
    });
}

#[test]
fn an_alias_that_cannot_be_rewritten_meets_the_mutants_or_voids_the_run() {
    let fixture = fixture("test-order", 3);
    let backwards: String = fixture.root().to_str().unwrap().chars().rev().collect();
    let root = format!("[...{backwards:?}].reverse().join('')");
    let config =
        format!("export default {{ resolve: {{ alias: {{ '../src': {root} + '/src' }} }} }}");
    fixture.write("vitest.config.js", &config);
    fixture.mutate("").misses(&["src/counter.js:3"]);
    fixture.mutate("--no-confine --fresh").is_void("from your working tree");
    fixture.mutate("--no-confine --engine reference").is_void("from your working tree");
}

#[test]
fn code_that_runs_at_load_or_is_remembered_meets_each_mutant_afresh() {
    on_each(&ONE_OF_EACH_LOADER, "load-time", |run| {
        run.misses(&["src/memo.js:3", "src/memo.js:8"]).hands_over(0);
        run.notices(&["Node itself loads a mutated module"])
    });
}

#[test]
fn a_test_that_needs_an_earlier_one_is_no_killer() {
    on_each(&ONE_OF_EACH_LOADER, "test-order", |run| {
        let reason = run.report.mutants().find_map(|(_, it)| it.evidence.as_ref()?.explanation());
        let reason = reason.unwrap_or_default();
        assert!(
            reason.contains("fails when run alone") && reason.contains("0 instead of 2"),
            "{reason}"
        );
        run.misses(&["src/counter.js:3"]).hands_over(0)
    });
}

#[test]
fn mutants_reach_child_processes_threads_and_the_global_setup() {
    on_each(&ONE_OF_EACH_LOADER, "other-processes", |run| {
        run.misses(&["src/child.js:2"]).hands_over(1)
    });
}

#[test]
fn failures_outside_any_test_kill_and_snapshots_stay_as_they_are() {
    agree("misreading", |run| {
        assert_eq!(run.places(|mutant| mutant.status == Status::NoCoverage), ["src/values.js:6"]);
        run.misses(&["src/values.js:6"]).hands_over(0)
    });
}

#[test]
fn what_one_trial_leaves_behind_does_not_reach_the_next() {
    on_each(&THE_OTHER_PAIR, "leftovers", |run| {
        run.misses(&["src/effects.js:1", "src/effects.js:3", "src/effects.js:6"]).hands_over(0)
    });
}

#[test]
fn projects_environments_setup_files_and_mocks_are_honoured() {
    on_each(&MAJORS, "projects", |run| run.misses(&["src/tax.js:2"]).hands_over(0).notices(&[]));
}

#[test]
fn instrumentation_does_not_change_the_program() {
    let in_references = ["src/references.js:7", "src/references.js:14"];
    let in_script = ["src/script.cjs:4", "src/script.cjs:9", "src/script.cjs:9"];
    on_each(&THE_OTHER_PAIR, "instrumentation", |run| {
        run.misses(&[&in_references[..], &in_script].concat()).hands_over(1).notices(&[])
    });
}

#[test]
fn tests_of_built_output_meet_the_mutant() {
    on_each(&[REFERENCE_MAJOR], "built", |run| run.misses(&["src/sum.js:2"]).hands_over(0));
}

#[test]
fn a_test_that_reads_the_source_gets_the_plain_edit() {
    on_each(&[REFERENCE_MAJOR], "source-text", |run| {
        run.misses(&["src/values.js:3"])
            .hands_over(2)
            .notices(&["test/raw.test.js, test/text.test.js"])
    });
}

#[test]
fn a_survivor_is_confirmed_across_files_that_share_their_modules() {
    on_each(&[REFERENCE_MAJOR], "shared-modules", |run| run.misses(&[]).hands_over(1));
}

#[test]
fn threads_are_served_like_forks_and_a_vm_pool_falls_back() {
    let run = fixture("test-order", 3).mutate("-- --pool threads");
    run.misses(&["src/counter.js:3"]).hands_over(0);
    let run = fixture("matrix", REFERENCE_MAJOR).mutate("-- --pool vmThreads");
    run.misses(&[]).hands_over(1).notices(&["vmThreads"]);
}

#[test]
fn loops_memory_and_output_without_end_are_timeouts_and_leave_no_process() {
    let fixture = fixture("runaway", REFERENCE_MAJOR);
    let run = fixture.mutate("");
    // Only the loop has a proof.
    run.is_whole().misses(&[]).hands_over(3);
    assert_eq!(run.report.tallies().of(Status::Timeout), 4);
    assert_eq!(fixture.processes(), [""; 0]);
}

#[test]
fn a_fight_over_a_port_is_no_kill() {
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let mut fixture = fixture("fixed-port", REFERENCE_MAJOR);
    fixture.env.push(("FIXED_PORT", port.to_string().into()));
    // In namespaces, each worker has the port to itself.
    fixture.env.push(("INCISOR_NAMESPACES", "0".into()));
    let survivors = ["src/values.js:2", "src/values.js:3", "src/values.js:4"];
    fixture.mutate("").is_whole().misses(&survivors).notices(&["runs alone"]);
}

#[test]
fn a_flaky_test_kills_nothing() {
    let mut fixture = fixture("flaky", REFERENCE_MAJOR);
    fixture.env.push(("RUN_COUNTER", fixture.root().with_file_name("counter").into()));
    fixture.env.push(("INCISOR_WRITABLE", fixture.path("..").into()));
    let run = fixture.mutate("");
    run.misses(&["src/values.js:2", "src/values.js:3", "src/values.js:4"])
        .notices(&["one worker", "fails two runs in five"]);
    assert_eq!(run.places(|mutant| mutant.status == Status::Killed), ["src/values.js:1"]);
}

#[test]
fn a_red_or_empty_baseline_voids_the_run_and_shows_the_runners_output() {
    let fixture = fixture("test-order", 3);
    fixture.mutate("-- -t matches-nothing").is_void("no test ran");
    fixture.write(
        "test/red.test.js",
        "import { test } from 'vitest'; test('t', () => { throw new Error('telltale') })",
    );
    fixture.mutate("").is_void("fail with no mutant").is_void("telltale");
}

#[test]
fn an_unknown_major_falls_back_with_a_notice() {
    let fixture = fixture("shared-modules", REFERENCE_MAJOR);
    let real = fixture.path("../node_modules/vitest").canonicalize().unwrap();
    fixture.write(
        "node_modules/vitest/package.json",
        r#"{"version":"99.0.0","type":"module","main":"index.js"}"#,
    );
    fixture.write(
        "node_modules/vitest/index.js",
        &format!("export * from {:?}", real.join("dist/index.js")),
    );
    fixture
        .write("node_modules/vitest/vitest.mjs", &format!("import {:?}", real.join("vitest.mjs")));
    fixture.mutate("").misses(&[]).hands_over(1).notices(&["this is 99.0.0"]);
}

#[test]
fn a_project_whose_dependencies_are_not_installed_is_told_so() {
    let fixture = fixture("test-order", 3);
    std::fs::remove_file(fixture.path("../node_modules")).unwrap();
    let output = fixture.command("mutate").output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(
        message.contains("vitest is not installed") && message.contains("npm install"),
        "{message}"
    );
    assert_eq!(output.status.code(), Some(2));
}

#[test]
fn a_declared_mutant_is_killed_only_by_the_test_and_the_message_that_it_names() {
    let fixture = fixture("misreading", REFERENCE_MAJOR);
    let declare = |id, replace, more| {
        format!(
            "[[mutant]]\nid = '{id}'\nfile = 'src/values.js'\nfind = '1 + 2'\nreplace = '{replace}'\n{more}\n"
        )
    };
    let config = [
        declare(
            "as-intended",
            "4",
            "killed-by = 'has a snapshot'\nfails-with = 'mismatched'\ntests = ['test/values.test.js']",
        ),
        declare("syntax-error", "4 +", "killed-by = 'has a snapshot'"),
        declare("other-message", "4", "fails-with = 'no such words'"),
    ];
    fixture.write("incisor.toml", &config.concat());
    let run = fixture.mutate("--kind declared --break 0");
    let statuses: Vec<Status> = run.report.mutants().map(|(_, mutant)| mutant.status).collect();
    assert_eq!(
        (statuses, run.exit_code),
        (vec![Status::Killed, Status::Survived, Status::Survived], Some(1))
    );
}

#[test]
fn the_full_matrix_names_every_killer_and_the_tests_that_check_nothing() {
    let run = fixture("matrix", REFERENCE_MAJOR).mutate("--matrix");
    let tests = &run.report.test_files["test/sum.test.js"].tests;
    let names = |ids: &[_]| {
        tests
            .iter()
            .filter(|test| ids.contains(&test.id))
            .map(|test| &*test.name)
            .collect::<Vec<_>>()
    };
    let (_, mutant) = run.report.mutants().find(|(_, it)| it.status == Status::Killed).unwrap();
    assert_eq!(names(&mutant.killed_by), ["checks", "checks too, but comes second"]);
    assert_eq!(names(run.report.incisor.idle_tests.as_ref().unwrap()), ["checks nothing"]);
}

#[test]
fn type_tests_run_only_for_the_mutants_that_other_tests_miss() {
    let fixture = fixture("type-tests", REFERENCE_MAJOR);
    std::fs::create_dir_all(fixture.path("node_modules/.bin")).unwrap();
    let compiler = crate::fixture::toolchain("typescript/node_modules/typescript-5/bin/tsc");
    symlink(compiler, fixture.path("node_modules/.bin/tsc")).unwrap();
    fixture.mutate_on(1, "-- --typecheck").misses(&["src/flags.ts:3"]).hands_over(2);
}

#[test]
fn importing_the_process_module_does_not_cost_a_worker() {
    let fixture = fixture("test-order", 3);
    let source = fixture.read("src/counter.js") + "\nexport { stdin } from \"node:process\";\n";
    fixture.write("src/counter.js", &source);
    let trace = fixture.command("mutate --trace --jobs 1").output().unwrap().stderr;
    let trace = String::from_utf8(trace).unwrap();
    let (trials, fresh) = (trace.matches(".js\", ").count(), trace.matches(".js\", fresh").count());
    assert!(trials > 4 && fresh == 1, "{trace}");
}
