//! Jest, Mocha, node:test and Bun.

use std::fs;

use incisor_model::Status;

use crate::fixture::{Fixture, toolchain};
use crate::verdicts::Verdicts;

/// What the tests of a `traps` fixture miss: a value that nothing reads, and code that never runs.
const MISSED: &[&str] = &["src/values.js:6", "src/values.js:8"];

fn fixture(name: &str, tools: &str, manifest: serde_json::Value) -> Fixture {
    let mut fixture = Fixture::js(name, tools, "");
    fixture.env.push(("XDG_CACHE_HOME", fixture.root().with_file_name("cache").into()));
    fixture.write("package.json", &manifest.to_string());
    fixture
}

fn scripted(name: &str, tools: &str, script: &str) -> Fixture {
    fixture(name, tools, serde_json::json!({ "scripts": { "test": script } }))
}

/// The reference engine runs on the first fixture only, as it starts the runner for every mutant.
fn agree<const N: usize>(fixtures: [Fixture; N], check: impl Fn(&Verdicts) -> &Verdicts) {
    let reference = fixtures[0].mutate_on(1, "--engine reference");
    let killers = reference.report.test_files.values().flat_map(|file| &file.tests);
    assert!(killers.clone().count() > 0, "{}", reference.trace);
    assert!(killers.clone().all(|test| test.name != "(the test command)"), "{}", reference.trace);
    on_each(fixtures, |run| check(run.agrees_with(&reference)));
}

/// `check` lists each mutant that a plain run misses.
fn on_each<const N: usize>(fixtures: [Fixture; N], check: impl Fn(&Verdicts) -> &Verdicts) {
    for (fixture, jobs) in fixtures.into_iter().zip([2].into_iter().chain(std::iter::repeat(1))) {
        check(fixture.mutate_on(jobs, "").is_whole());
        assert_eq!((fixture.processes(), fixture.copies()), (vec![], vec![]));
    }
}

fn on_each_jest(name: &str, manifest: serde_json::Value) -> [Fixture; 2] {
    ["jest-30", "jest-29"].map(|tools| fixture(&format!("jest/{name}"), tools, manifest.clone()))
}

fn is_clear_of_the_traps(run: &Verdicts) -> &Verdicts {
    run.misses(MISSED).hands_over(0).notices(&[])
}

#[test]
fn jest_is_clear_of_load_time_memos_order_failed_imports_and_children() {
    agree(on_each_jest("traps", serde_json::json!({ "jest": {} })), is_clear_of_the_traps);
}

#[test]
fn jest_keeps_to_projects_set_ups_mocks_and_snapshots() {
    let fixtures = on_each_jest("projects", serde_json::json!({}));
    // Jest 30 refuses the header that Jest 29 writes.
    let snapshot = "test/__snapshots__/server.test.js.snap";
    let text =
        fixtures[0].read(snapshot).replace("goo.gl/fbAQLP", "jestjs.io/docs/snapshot-testing");
    fixtures[0].write(snapshot, &text);
    on_each(fixtures, |run| {
        run.misses(&["src/price.js:1", "src/values.js:4"]).hands_over(1).notices(&[])
    });
}

fn kill_messages(run: &Verdicts) -> Vec<String> {
    let killed = run.report.mutants().filter(|(_, it)| it.status == Status::Killed);
    killed.filter_map(|(_, it)| it.status_reason.clone()).collect()
}

#[test]
fn a_kept_jest_environment_looks_new_to_each_trial() {
    let manifest = serde_json::json!({ "jest": { "setupFiles": ["./test/setup.js"] } });
    for fixture in on_each_jest("kept", manifest) {
        let run = fixture.mutate_on(1, "src");
        let messages = kill_messages(run.is_whole().misses(&[]).hands_over(0).notices(&[]));
        assert_eq!(messages, ["Error: in a kept environment"; 3], "{}", run.trace);
    }
}

#[test]
fn jests_transforms_serve_later_runs_until_the_transformer_changes() {
    let manifest = serde_json::json!({ "jest": { "transform": { "js$": "./stamp.cjs" } } });
    let fixture = fixture("jest/kept", "jest-29", manifest);
    let stamp = "exports.process = (code) => ({ code: code.replace('STAMP', Math.random()) });";
    fixture.write("stamp.cjs", stamp);
    let test = "test('is on', () => { if (!require('../src/values.js').first()) throw 'STAMP'; });";
    fixture.write("test/values.test.js", test);
    let stamps = || kill_messages(&fixture.mutate_on(1, "--fresh src/values.js:1"));
    let first = stamps();
    // Where copies have paths of their own, nothing is kept.
    if fixture.path("../cache/incisor/jest").exists() {
        assert_eq!((first.len(), stamps()), (1, first.clone()));
    }
    fixture.write("stamp.cjs", &format!("{stamp} // Changed."));
    assert_ne!(stamps(), first);
}

#[test]
fn jest_runs_es_modules_when_the_script_gives_node_the_flag() {
    let script = "node --experimental-vm-modules ../node_modules/jest/bin/jest.js";
    let manifest = serde_json::json!({ "type": "module", "scripts": { "test": script } });
    on_each([fixture("jest/modules", "jest-30", manifest)], |run| {
        run.misses(&["src/name.js:2"]).hands_over(0)
    });
}

#[test]
fn what_ts_jest_refuses_is_a_compile_error() {
    let manifest = serde_json::json!({ "jest": { "preset": "ts-jest" } });
    on_each([fixture("jest/typed", "jest-30", manifest)], |run| {
        let refused = run.places(|mutant| mutant.status == Status::CompileError);
        assert_eq!(refused, ["src/values.ts:1", "src/values.ts:2"], "{}", run.trace);
        run.misses(&[]).hands_over(0).notices(&[])
    });
}

/// Each line of `lenient` has a mutant that the compiler would refuse under `strict`.
fn refused_lines(fixture: &Fixture) -> Vec<String> {
    let run = fixture.mutate_on(1, "");
    assert!(run.report.incisor.void.is_none(), "{}", run.trace);
    run.places(|mutant| mutant.status == Status::CompileError)
}

#[test]
fn ts_jest_refuses_only_the_errors_and_the_files_that_it_really_checks() {
    let diagnostics = serde_json::json!({ "ignoreCodes": ["TS2322"], "exclude": ["**/lax.ts"] });
    let transform = serde_json::json!({ "ts$": ["ts-jest", { "diagnostics": diagnostics }] });
    let manifest = serde_json::json!({ "jest": { "transform": transform } });
    let fixture = fixture("jest/lenient", "jest-30", manifest);
    assert_eq!(refused_lines(&fixture), ["src/checked.ts:2"]);
    fixture.write("test/all.test.ts", &(fixture.read("test/all.test.ts") + "void (0).absent;"));
    fixture.mutate_on(1, "src/checked.ts:2").is_void("TS2339");
}

#[test]
fn ts_node_refuses_by_its_own_options_however_it_is_registered() {
    let fixture = scripted("jest/lenient", "jest-29", "node -r ./setup.js --test test/all.test.ts");
    let options = "{ ignoreDiagnostics: [2322], compilerOptions: { strict: true } }";
    let setup = "Object.assign(globalThis, { test: require('node:test') });";
    fixture.write("setup.js", &format!("require('ts-node').register({options}); {setup}"));
    fixture.write("tsconfig.json", &fixture.read("tsconfig.json").replace("\"strict\": true,", ""));
    assert_eq!(refused_lines(&fixture), ["src/checked.ts:2", "src/lax.ts:1"]);
}

#[test]
fn a_test_file_that_is_killed_from_outside_decides_nothing() {
    let fixture = scripted("node/traps", "mocha-10", "node --test test/killed.js");
    fixture.write("src/on.js", "exports.on = true;");
    let test = "if (!require('../src/on.js').on) process.kill(process.pid, 'SIGKILL');";
    fixture.write("test/killed.js", test);
    let run = fixture.mutate_on(1, "src/on.js");
    assert_eq!(
        run.places(|it| it.status == Status::RuntimeError),
        ["src/on.js:1"],
        "{}",
        run.trace
    );
}

fn is_warm_mocha_trial(line: &str) -> bool {
    line.contains("the Mocha run") && !line.contains("fresh")
}

/// The runner's limit is far past incisor's own, after which a mutant would be handed over.
#[test]
fn a_call_that_is_never_answered_fails_at_once_and_a_slow_one_survives() {
    for (tools, script) in [
        ("mocha-12", "mocha --timeout 61234"),
        ("jest-30", "jest --testTimeout 61234"),
        ("vitest-2", "vitest run --globals --testTimeout 61234"),
        ("vitest-5", "vitest run --globals --testTimeout 61234"),
    ] {
        let fixture = scripted("unanswered", tools, script);
        if tools.starts_with("vitest") {
            fixture.write(
                "src/answer.js",
                &fixture.read("src/answer.js").replace("exports.", "export const "),
            );
            let test = fixture
                .read("test/answer.test.js")
                .replace("const { answer } = require(", "import { answer } from ");
            fixture.write("test/answer.test.js", &test.replacen(");", ";", 1));
        }
        let run = fixture.mutate_on(1, "src/answer.js:2-4");
        run.is_whole().misses(&["src/answer.js:4"]).hands_over(0);
        let failures = run.trace.lines().filter(|line| line.contains("Failed: "));
        let is_full = Vec::from_iter(failures.map(|line| line.contains("61234")));
        assert_eq!(is_full, [true, true, false, true, false], "{}", run.trace);
    }
}

#[test]
fn servers_sockets_and_threads_that_a_trial_leaves_cost_no_new_process() {
    let run = scripted("mocha/handles", "mocha-10", "mocha --exit").mutate_on(1, "src/app.js:6");
    run.is_whole().misses(&[]).hands_over(0).notices(&[]);
    assert_eq!(run.trace.matches("the Mocha run\", fresh").count(), 1, "{}", run.trace);
}

#[test]
fn mocha_is_clear_of_load_time_memos_order_failed_imports_and_children() {
    let make = |tools| scripted("mocha/traps", tools, "mocha test/*.test.js");
    agree(["mocha-10", "mocha-12"].map(make), |run| {
        assert!(run.trace.lines().any(is_warm_mocha_trial), "{}", run.trace);
        is_clear_of_the_traps(run)
    });
}

#[test]
fn mocha_keeps_to_its_config_and_hooks_with_typescript_in_either_module_system() {
    let make = |kind| {
        let script = "NODE_OPTIONS='--import tsx' mocha";
        let manifest = serde_json::json!({ "type": kind, "scripts": { "test": script } });
        fixture("mocha/hooks", "mocha-12", manifest)
    };
    let mut on_own_node = make("module");
    // It may be too old for hooks in the tests' own thread.
    on_own_node.env.push(("PATH", std::env::var_os("PATH").unwrap()));
    on_each([make("commonjs"), make("module"), on_own_node], |run| {
        assert!(run.trace.lines().any(is_warm_mocha_trial), "{}", run.trace);
        run.misses(&["src/name.ts:2"]).hands_over(0).notices(&[])
    });
}

#[test]
fn a_slow_endless_loop_is_stopped_long_before_the_time_limit() {
    let fixture = scripted("mocha/slow-loop", "mocha-10", "mocha");
    let excluded = r#""ArrowFunction", "BlockStatement", "CallExpression", "ConditionalExpression", "EqualityOperator""#;
    let config = format!("[mutate]\ntimeout = 20\nexclude-operators = [{excluded}]\n");
    fixture.write("incisor.toml", &config);
    let run = fixture.mutate("");
    assert_eq!(run.places(|it| it.status == Status::Timeout), ["src/loops.js:4"], "{}", run.trace);
    assert!(run.trace.contains("Runaway") && !run.trace.contains("Stuck"), "{}", run.trace);
}

#[test]
fn node_test_is_clear_of_load_time_memos_order_failed_imports_and_children() {
    let by_script = scripted("node/traps", "mocha-10", "node --test test/*.js");
    let mut by_imports = fixture("node/traps", "mocha-10", serde_json::json!({}));
    // The machine's own Node, which may be older than the one of the other tests.
    by_imports.env.push(("PATH", std::env::var_os("PATH").unwrap()));
    agree([by_script, by_imports], is_clear_of_the_traps);
}

#[test]
fn node_test_serves_trials_in_one_process_and_knows_what_each_test_reaches() {
    let script = "node --test test/*.js";
    let manifest = serde_json::json!({ "type": "module", "scripts": { "test": script } });
    let mut fixtures = [(); 2].map(|()| fixture("node/warm", "mocha-10", manifest.clone()));
    fixtures[1].env.push(("PATH", std::env::var_os("PATH").unwrap()));
    on_each(fixtures, |run| {
        let trials = || run.trace.lines().filter(|line| line.contains("of \"test/values.js\""));
        let fresh = trials().filter(|line| line.contains("fresh")).count();
        assert!(2 * fresh < trials().count(), "{}", run.trace);
        let tests = run.report.test_files.values().flat_map(|file| &file.tests);
        assert!(tests.into_iter().any(|it| it.name == "values > have parts"), "{}", run.trace);
        run.misses(&["src/values.js:6"]).hands_over(0)
    });
}

fn on_bun() -> Fixture {
    let fixture = Fixture::new("bun/traps");
    fixture.write("package.json", r#"{ "scripts": { "test": "bun test" } }"#);
    fixture.write("incisor.toml", "[mutate]\nexclude-operators = [\"ArrowFunction\"]\n");
    with_bun(fixture)
}

pub fn with_bun(mut fixture: Fixture) -> Fixture {
    // Install scripts are off, so the program is still in the package for this platform.
    let builds = fs::read_dir(toolchain("bun").join("node_modules/@oven")).unwrap();
    let bin = builds.map(|build| build.unwrap().path().join("bin")).min().unwrap();
    let inherited = std::env::var_os("PATH").unwrap();
    let path = std::env::join_paths(std::iter::once(bin).chain(std::env::split_paths(&inherited)));
    fixture.env.push(("PATH", path.unwrap()));
    fixture
}

#[test]
fn bun_is_clear_of_load_time_memos_order_failed_imports_and_children() {
    agree([on_bun()], is_clear_of_the_traps);
}

#[test]
fn a_bun_test_that_reads_the_source_gets_the_plain_edit() {
    let fixture = on_bun();
    fixture.write("src/on.js", "export const on = true;");
    for read in [
        "readFileSync(path, 'utf8')",
        "await readFile(path, 'utf8')",
        "await Bun.file(path).text()",
    ] {
        let imports =
            "import { readFileSync } from 'fs'; import { readFile } from 'node:fs/promises';";
        let test = format!("async () => expect({read}).not.toContain('on = false')");
        let text = format!("{imports} const path = 'src/on.js'; test('is on', {test});");
        fixture.write("test/text.test.js", &text);
        fixture.mutate_on(1, "src/on.js").is_whole().misses(&[]);
    }
}

#[test]
fn a_runner_that_is_not_installed_is_named_with_the_remedy() {
    for script in ["jest", "mocha"] {
        let fixture = Fixture::new("mocha/traps");
        fixture.write(
            "package.json",
            &serde_json::json!({ "scripts": { "test": script } }).to_string(),
        );
        let output = fixture.command("mutate").output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(2), "{message}");
        assert!(message.contains(&format!("{script} is not installed")), "{message}");
        assert!(message.contains("npm install"), "{message}");
    }
}
