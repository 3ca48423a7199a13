//! Cargo: the ways in which a mutation tester can go wrong on Rust.

use incisor_model::{Engine, MutantResult, Status};

use crate::fixture::Fixture;
use crate::verdicts::Verdicts;

/// Each mutant costs the reference engine a build, so most fixtures leave these out.
const WHOLESALE: &str = r#"["FunctionBody", "ConditionalExpression",
    "NumberLiteral", "StringLiteral", "MethodExpression", "CallExpression"]"#;

fn fixture(name: &str, excluded: &str) -> Fixture {
    let mut fixture = Fixture::new(&format!("cargo/{name}"));
    fixture.write("incisor.toml", &format!("[mutate]\nexclude-operators = {excluded}\n"));
    fixture.env.push(("XDG_CACHE_HOME", fixture.root().with_file_name("cache").into()));
    fixture
}

fn with_status(run: &Verdicts, status: Status) -> Vec<String> {
    run.places(|mutant| mutant.status == status)
}

fn with_reason(run: &Verdicts, words: &str) -> Vec<String> {
    run.places(|mutant| mutant.status_reason.as_ref().is_some_and(|it| it.contains(words)))
}

#[test]
fn a_workspace_is_tested_through_its_programs_and_code_that_is_not_built_is_ignored() {
    let mut fixture = fixture("workspace", WHOLESALE);
    let shared_target = fixture.root().with_file_name("shared-target");
    fixture.env.push(("CARGO_TARGET_DIR", shared_target.clone().into()));
    let run = fixture.mutate("");
    run.agrees_with(&fixture.reference()).misses(&[]).hands_over(0).notices(&[]);
    assert_eq!(
        with_status(&run, Status::Killed),
        ["rules/src/lib.rs:5", "rules/src/lib.rs:9", "src/main.rs:17"]
    );
    assert_eq!(
        with_reason(&run, r#"#[cfg(feature = "extra")]"#),
        ["src/extra.rs:2", "src/main.rs:15"]
    );

    let run = fixture.mutate("-- --features extra");
    run.misses(&["src/extra.rs:2"]).hands_over(0);
    assert_eq!(with_reason(&run, "Not compiled"), ["src/main.rs:17"]);
    assert!(!shared_target.exists() && !fixture.path("target").exists());
    assert_eq!((fixture.processes(), fixture.copies()), (vec![], vec![]));
}

#[test]
fn code_that_a_feature_would_build_cannot_pass_but_code_for_another_platform_can() {
    let fixture = fixture("features", WHOLESALE);
    let unmeasured = |run: &Verdicts| {
        Vec::from_iter(run.report.incisor.unmeasured.iter().map(|it| it.path.clone()))
    };
    let gated = ["src/bin/tool.rs", "src/hidden.rs", "src/lib.rs", "src/tax/rate.rs"];
    // The second run finds the journal of the first.
    for run in [fixture.mutate(""), fixture.mutate(""), fixture.reference()] {
        assert_eq!((unmeasured(&run), run.exit_code), (gated.map(String::from).into(), Some(3)));
        assert_eq!(with_reason(&run, "#[cfg(windows)]"), ["src/console.rs:2"]);
        assert!(run.report.incisor.unmeasured[3].reason.contains(r#"feature = "tax""#));
    }
    let run = fixture.mutate("-- --all-features");
    assert_eq!((unmeasured(&run), run.exit_code), (vec![], Some(0)), "{}", run.trace);
    assert_eq!(with_reason(&run, "Not compiled"), ["src/console.rs:2", "src/lib.rs:35"]);
}

#[test]
fn a_const_fn_is_switched_unless_the_compiler_evaluates_it() {
    let fixture = fixture("const-fn", WHOLESALE);
    let run = fixture.mutate("");
    run.is_whole().misses(&["src/lib.rs:20"]).notices(&[]);
    let is_plain =
        |it: &MutantResult| it.evidence.as_ref().is_some_and(|it| it.engine == Engine::Reference);
    assert_eq!(run.places(is_plain), ["src/lib.rs:8", "src/lib.rs:12", "src/lib.rs:20"]);

    let refusal =
        "/// ```compile_fail\n/// const _: () = assert!(evaluated::is_one(0));\n/// ```\n";
    let code = "pub const fn is_one(n: u8) -> bool {\n    n == 1\n}\n";
    fixture.write("src/lib.rs", &format!("{refusal}{code}#[test]\nfn runs() {{}}\n"));
    fixture.mutate("").misses(&[]).hands_over(1);
}

#[test]
fn nextest_gives_each_test_a_process_and_chooses_the_tests() {
    let fixture = fixture("nextest", WHOLESALE);
    let (run, reference) = (fixture.mutate(""), fixture.reference());
    run.agrees_with(&reference).misses(&["src/lib.rs:8"]).hands_over(0).notices(&[]);
    assert_eq!(run.report.incisor.test_commands["."], ["cargo", "nextest", "run"]);
    for run in [run, reference] {
        assert_eq!(with_reason(&run, "the tool is silent"), ["src/main.rs:2"]);
        assert!(run.report.test_files.contains_key("tests/tool.rs"));
    }

    fixture.write("incisor.toml", "[mutate]\nrunner = 'cargo'\n");
    fixture.mutate("src/lib.rs:4").is_void("the tests fail with no mutant in place");
}

#[test]
fn a_script_or_a_runner_around_nextests_tests_is_not_dropped() {
    let fixture = fixture("nextest", WHOLESALE);
    let config = fixture.read(".config/nextest.toml");
    let script = "[scripts.setup.seed]\ncommand = 'true'\n";
    let scripted = format!("experimental = ['setup-scripts']\n{config}{script}");
    fixture.write(".config/nextest.toml", &scripted);
    fixture.mutate("src/lib.rs:4").misses(&[]).notices(&["nextest's config has scripts"]);

    fixture.write(".config/nextest.toml", &config);
    let system = format!("{}-unknown-linux-gnu", std::env::consts::ARCH);
    fixture.write(".cargo/config.toml", &format!("[target.{system}]\nrunner = 'env'\n"));
    fixture.mutate("src/lib.rs:4").misses(&[]).notices(&["a target runner"]);
}

#[test]
fn no_setting_makes_insta_accept_a_mutant() {
    let mut fixture = fixture("snapshots", WHOLESALE);
    fixture.env.push(("INSTA_UPDATE", "always".into()));
    fixture.write(".config/insta.yaml", "behavior:\n  force_pass: true\n");
    let run = fixture.mutate("");
    run.agrees_with(&fixture.reference()).misses(&[]).hands_over(0);
}

#[test]
fn doctests_kill_whether_or_not_rustdoc_merges_them() {
    let fixture = fixture("doctests", WHOLESALE);
    let reference = fixture.reference();
    for edition in ["2021", "2024"] {
        fixture.write("Cargo.toml", &fixture.read("Cargo.toml").replace("2021", edition));
        fixture
            .mutate("")
            .agrees_with(&reference)
            .misses(&["src/lib.rs:24"])
            .hands_over(0)
            .notices(&[]);
    }
}

#[test]
fn doctests_run_though_a_denied_lint_would_refuse_a_switch() {
    let fixture = fixture("doctests", WHOLESALE);
    let later = "pub fn later(at: std::time::Instant, by: u64) -> std::time::Instant {\n    at + std::time::Duration::from_secs(by * 2)\n}\n";
    let checked = "/// ```\n/// assert_eq!(checked::rest(7), 1);\n/// ```\npub fn rest(days: u32) -> u32 {\n    days % 2\n}\n";
    fixture
        .write("Cargo.toml", "[package]\nname = 'checked'\nversion = '0.1.0'\nedition = '2021'\n");
    fixture.write("src/lib.rs", &format!("#![deny(warnings)]\n{later}{checked}"));
    let run = fixture.mutate_on(1, "src/lib.rs:3,9");
    let is_switched = |it: &MutantResult| {
        it.status == Status::Killed && it.evidence.as_ref().unwrap().engine == Engine::Fast
    };
    assert!(run.places(is_switched).contains(&"src/lib.rs:9".into()), "{}", run.trace);
}

#[test]
fn an_endless_constant_is_refused_as_cargo_refuses_it() {
    let fixture = fixture("strict", r#"["AssignmentStatement"]"#);
    let constant = "const TOP: u8 = {\n let mut at = 1;\n while at < 9 {\n at += 1;\n }\n at\n };";
    fixture.write(
        "src/lib.rs",
        &format!("pub fn top() -> u8 {{ {constant} TOP }}\n#[test]\nfn runs() {{}}"),
    );
    let run = fixture.mutate_on(1, "src/lib.rs:4");
    assert!(!with_reason(&run, "taking a long time").is_empty(), "{}", run.trace);
    // A step of two ends, and nothing looks at the result.
    run.misses(&["src/lib.rs:4"]);
}

#[test]
fn an_edit_that_a_denied_lint_refuses_is_no_survivor() {
    let fixture = fixture("strict", "[]");
    let run = fixture.mutate("");
    run.agrees_with(&fixture.reference()).misses(&[]).hands_over(1);
    assert_eq!(with_status(&run, Status::CompileError), ["src/lib.rs:4"]);
    assert_eq!(with_status(&run, Status::Killed), ["src/lib.rs:8"]);
    assert_eq!(with_reason(&run, "mutants::skip"), ["src/lib.rs:13"; 3]);
}

#[test]
fn constants_memos_moves_and_endless_code_get_the_verdict_of_a_plain_edit() {
    let fixture = fixture("language", WHOLESALE);
    let config = fixture.read("incisor.toml") + "timeout = 1\n";
    fixture.write("incisor.toml", &config);
    let run = fixture.mutate("");
    run.is_whole().misses(&[]).hands_over(3);
    assert_eq!(with_status(&run, Status::CompileError).len(), 4, "{}", run.trace);
    assert_eq!(with_reason(&run, "time limit"), ["src/lib.rs:38"]);
    assert_eq!(with_reason(&run, "overflowed its stack"), ["src/lib.rs:47"]);
}

#[test]
fn code_that_runs_in_the_build_is_built_again_and_paths_lead_into_each_copy() {
    let fixture = fixture("build-time", WHOLESALE);
    fixture.write("app/incisor.toml", &fixture.read("incisor.toml"));
    fixture.commit_all();
    let run = fixture.mutate("-C app");
    run.agrees_with(&fixture.mutate("-C app --engine reference")).hands_over(1).notices(&[]);
    assert_eq!(with_status(&run, Status::Killed), ["macros/src/lib.rs:5", "src/lib.rs:2"]);
}

#[test]
fn a_dependency_of_benchmarks_alone_is_not_compiled() {
    let fixture = fixture("strict", "[]");
    let manifest = fixture.read("Cargo.toml") + "\n[dev-dependencies]\nstopwatch = \"1\"\n";
    fixture.write("Cargo.toml", &manifest);
    fixture.write("benches/speed.rs", "use stopwatch as _;\n");
    let sources =
        "[source.crates-io]\nreplace-with = 'local'\n[source.local]\ndirectory = 'vendor'\n";
    fixture.write(".cargo/config.toml", sources);
    fixture
        .write("vendor/stopwatch/Cargo.toml", "[package]\nname = 'stopwatch'\nversion = '1.0.0'\n");
    fixture.write("vendor/stopwatch/.cargo-checksum.json", r#"{"files":{}}"#);
    fixture.write("vendor/stopwatch/src/lib.rs", "compile_error!(\"it was compiled\");\n");
    let mut cargo = std::process::Command::new("cargo");
    assert!(
        cargo
            .args(["generate-lockfile", "-q"])
            .current_dir(fixture.root())
            .status()
            .unwrap()
            .success()
    );
    let run = fixture.mutate("src/lib.rs:8");
    assert_eq!(with_status(&run, Status::Killed), ["src/lib.rs:8"], "{}", run.trace);
}

#[test]
fn a_dependency_that_the_user_has_compiled_is_not_compiled_again() {
    let mut fixture = fixture("strict", "[]");
    fixture.write("Cargo.toml", &(fixture.read("Cargo.toml") + "\n[dependencies]\nslow = \"1\"\n"));
    let vendor = fixture.root().with_file_name("vendor");
    let sources = "[source.crates-io]\nreplace-with = 'local'\n[source.local]\ndirectory";
    fixture.write(".cargo/config.toml", &format!("{sources} = '{}'\n", vendor.display()));
    fixture.write("../vendor/slow/Cargo.toml", "[package]\nname = 'slow'\nversion = '1.0.0'\n");
    fixture.write("../vendor/slow/.cargo-checksum.json", r#"{"files":{}}"#);
    fixture.write("../vendor/slow/src/lib.rs", "");
    fixture
        .write("../vendor/slow/build.rs", r#"fn main() { std::env::var("AGAIN").unwrap_err(); }"#);
    let mut cargo = std::process::Command::new("cargo");
    cargo.args(["build", "-q"]).current_dir(fixture.root()).env_remove("CARGO_TARGET_DIR");
    assert!(cargo.status().unwrap().success());
    fixture
        .env
        .extend([("AGAIN", "1".into()), ("CARGO_TARGET_DIR", fixture.path("target").into())]);
    let run = fixture.mutate("src/lib.rs:8");
    assert_eq!(with_status(&run, Status::Killed), ["src/lib.rs:8"], "{}", run.trace);
}

#[test]
fn code_that_does_not_build_voids_the_run() {
    let fixture = fixture("strict", "[]");
    fixture.write("src/lib.rs", "pub fn broken() -> bool {\n    missing()\n}\n");
    fixture.mutate("").is_void("the build fails with no mutant in place");
}

#[test]
fn a_missing_cargo_is_named_with_the_remedy() {
    let fixture = fixture("strict", "[]");
    let output = fixture.command("mutate").env("PATH", fixture.scratch()).output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(said.contains("cargo is not on PATH") && said.contains("rustup.rs"), "{said}");
    assert_eq!(output.status.code(), Some(2));
}
