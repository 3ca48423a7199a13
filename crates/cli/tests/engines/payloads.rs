//! Payload harnesses on real toolchains, and payload cases as killers of mutants.

use incisor_model::Status;

use crate::fixture::{Fixture, toolchain};

impl Fixture {
    /// No notice may come up, such as that another loader had to step in.
    #[track_caller]
    fn payloads(&self, exit_code: i32) -> String {
        let output = self.command("payloads").output().unwrap();
        assert_eq!(output.status.code(), Some(exit_code), "{output:?}");
        assert!(output.stderr.is_empty(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    }
}

#[test]
fn typescript_with_path_aliases_loads_through_each_toolchain() {
    for (tools, manifest) in [
        ("mocha-12", "{}"),
        ("jiti", r#"{"devDependencies": {"jiti": "*"}}"#),
        ("jest-29", "{}"),
        ("jest-29", r#"{"type": "module"}"#),
        ("mocha-10", "{}"),
    ] {
        let fixture = Fixture::js("payloads/typed", tools, "");
        fixture.write("package.json", manifest);
        println!("{tools}, {manifest}");
        fixture.payloads(0);
    }
}

#[test]
fn a_bun_project_loads_the_harness_with_bun() {
    let builds = std::fs::read_dir(toolchain("bun").join("node_modules/@oven")).unwrap();
    let bin = builds.map(|build| build.unwrap().path().join("bin")).min().unwrap();
    let mut fixture = Fixture::js("payloads/typed", "mocha-10", "bun test");
    fixture.write("tests/harness.ts", &format!("Bun.version;{}", fixture.read("tests/harness.ts")));
    let inherited = std::env::var_os("PATH").unwrap();
    let path = std::iter::once(bin).chain(std::env::split_paths(&inherited));
    fixture.env.push(("PATH", std::env::join_paths(path).unwrap()));
    fixture.payloads(0);
}

#[test]
fn vitest_and_vite_load_the_harness_with_their_config() {
    let config = "export default { resolve: { alias: { '~guard': '/src/guard.ts' } }, test: { environment: 'jsdom' } };";
    for (tools, loader) in [("vitest-2", "vitest"), ("vitest-5", "vitest"), ("vitest-3", "vite")] {
        let fixture = Fixture::js("payloads/typed", tools, "vitest");
        fixture.write("vite.config.js", config);
        let needs = if loader == "vitest" { "document.title;" } else { "" };
        let harness = format!("import '~guard';\n{needs}\n{}", fixture.read("tests/harness.ts"));
        fixture.write("tests/harness.ts", &harness);
        let table = fixture.read("incisor.toml");
        fixture.write("incisor.toml", &format!("{table}loader = '{loader}'"));
        fixture.payloads(0);
    }
}

#[test]
fn a_python_harness_gets_the_copy_ahead_of_an_installed_package() {
    let mut fixture = Fixture::new("payloads/python");
    fixture.write("../installed/shop.py", "def climbs(path): return False");
    fixture.env.push(("PYTHONPATH", fixture.root().with_file_name("installed").into()));
    fixture.payloads(0);
    fixture
        .write("src/shop/__init__.py", "def climbs(path): return None if path == 'a' else exit()");
    let printed = fixture.payloads(3);
    assert!(printed.contains("threw SystemExit") && printed.contains("returned NoneType"));
}

#[test]
fn the_rust_example_speaks_the_protocol() {
    let mut fixture = Fixture::new("../examples/payloads-rust");
    fixture.env.push(("CARGO_NET_OFFLINE", "true".into()));
    assert!(fixture.payloads(0).contains("3 cases on 1 target"));
}

#[test]
fn cases_kill_what_the_tests_miss_and_only_what_they_reach_is_tried() {
    let fixture = Fixture::js("payloads/mutants", "mocha-10", "node --test tests/other.test.js");
    let lean = "[mutate]\nexclude-operators = ['BlockStatement', 'ConditionalExpression', 'LogicalOperand', 'LogicalOperator', 'MethodExpression']";
    fixture.write("incisor.toml", &format!("{}{lean}", fixture.read("incisor.toml")));
    let fast = fixture.mutate("--kind standard");
    fast.agrees_with(&fixture.mutate("--kind standard --engine reference"));
    assert_eq!(fast.places(|it| it.status == Status::Survived), ["src/guard.js:4"]);
    assert_eq!(fast.places(|it| it.status == Status::NoCoverage), ["src/guard.js:9"]);
    let tests = &fast.report.test_files["tests/cases.json"].tests;
    for (name, place) in [("payload climbs", "src/guard.js:1"), ("payload stays", "src/guard.js:5")]
    {
        let test = tests.iter().find(|test| test.name == name).unwrap();
        assert_eq!(fast.places(|it| it.killed_by == [test.id]), [place]);
    }
    let (_, unreached) =
        fast.report.mutants().find(|it| it.1.status == Status::NoCoverage).unwrap();
    assert!(!fast.trace.contains(&unreached.id), "{}", fast.trace);
}
