//! A project's own `test` script decides what runs, whatever shape it has.

use incisor_model::Status;
use serde_json::{Value, json};

use crate::fixture::{Fixture, toolchain};
use crate::verdicts::Verdicts;

const UNCHECKED: [&str; 2] = ["src/price.js:3", "src/price.js:4"];

fn shop(scripts: Value) -> Fixture {
    let fixture = Fixture::js("scripts/shop", "scripts", "");
    fixture.write("package.json", &json!({ "version": "1.2.3", "scripts": scripts }).to_string());
    fixture
}

fn on_both_engines(fixture: &Fixture) -> Verdicts {
    let run = fixture.mutate_on(1, "--no-report");
    run.agrees_with(&fixture.mutate_on(1, "--no-report --engine reference"));
    run
}

#[test]
fn every_runner_takes_part_with_the_environment_that_the_script_gives_it() {
    let mut fixture = shop(json!({
        "pretest": "npm run lint && tsc --noEmit",
        "lint": "! grep -q 'net / rate' src/price.js",
        "test": "run-s unit integration",
        "unit": "export WANTED_STORE=$(echo test)-$npm_package_version$CI; dotenv -e .env.test -- c8 --100 mocha test/total.js",
        "integration": "cd test && NODE_OPTIONS=--no-warnings nyc --check-coverage --lines 100 mocha refund.js",
    }));
    fixture.env.push(("CI", "".into()));
    fixture.write(".env.test", "STORE=test-1.2.3");
    let run = fixture.mutate_on(1, "");
    run.misses(&UNCHECKED)
        .hands_over(0)
        .notices(&["runs run-s, dotenv, mocha. Left out: lint, tsc."]);
    assert_eq!(Vec::from_iter(run.report.test_files.keys()), ["test/refund.js", "test/total.js"]);

    // The wrapper has read this file, and no test has.
    fixture.write(".env.test", "STORE=real");
    fixture.mutate_on(1, "").is_void("$ npm test");
}

#[test]
fn a_build_runs_on_the_instrumented_code_and_refuses_what_its_compiler_refuses() {
    let fixture = shop(json!({
        "pretest": "tsc",
        "test": "FROM=dist mocha test/total.js",
        "posttest": "rm -r dist && cp -r src packed",
    }));
    std::fs::remove_file(fixture.path("src/price.js")).unwrap();
    let code = "export const total = (a: number, b: number) => a + b;\n\
                export const points = (): 1 | true => true;";
    fixture.write("src/price.ts", code);
    let options = json!({ "outDir": "dist", "module": "commonjs", "types": [], "lib": ["es5"] });
    let config = json!({ "compilerOptions": options, "include": ["src"] });
    fixture.write("tsconfig.json", &config.to_string());
    let run = on_both_engines(&fixture);
    run.misses(&[]).hands_over(0).notices(&["runs tsc, mocha"]);
    assert_eq!(run.places(|it| it.status == Status::CompileError), ["src/price.ts:2"]);
}

#[test]
fn declarations_are_written_for_later_steps_but_their_errors_kill_nothing() {
    let tsc =
        "tsc --allowJs --checkJs --declaration --emitDeclarationOnly --lib es5 --outDir types";
    let fixture =
        shop(json!({ "test": format!("{tsc} src/price.js && ls types/price.d.ts && mocha") }));
    fixture.write("src/price.js", &(fixture.read("src/price.js") + "void (0).illTyped;"));
    fixture.mutate_on(1, "").misses(&UNCHECKED).hands_over(0);
}

#[test]
fn a_step_that_is_no_known_runner_is_never_dropped() {
    let executes = shop(json!({ "test": "mocha test/total.js && node test/refund.js" }));
    on_both_engines(&executes).misses(&UNCHECKED);

    let reads = shop(json!({ "test": "mocha && grep -q 'net / heads' src/price.js" }));
    on_both_engines(&reads).misses(&UNCHECKED[..1]);

    let needs_output = shop(json!({ "test": "mocha >out.txt && grep -q passing out.txt" }));
    on_both_engines(&needs_output).misses(&UNCHECKED).hands_over(4);
}

#[test]
fn a_runner_finds_the_files_as_they_were_when_the_script_started_it() {
    let fixture = shop(json!({
        "test": "echo STORE=a >.env && WANTED_STORE=a node --env-file=.env --test test/total.js \
                 && echo STORE=b >.env && node --test test/refund.js",
    }));
    let notices = ["the script changes .env between its runners"];
    on_both_engines(&fixture).misses(&UNCHECKED).notices(&notices);
}

#[test]
fn any_other_runner_gets_switches_and_tells_what_it_does_not_reach() {
    let ava = "require('ava')('all', (t) => { require('./test/total'); require('./test/refund'); t.pass(); });";
    for script in
        ["npm ci && c8 --100 ava all.test.js", "node test/total.js && node test/refund.js"]
    {
        let fixture = shop(json!({ "test": script }));
        fixture.write("all.test.js", ava);
        fixture.write("node_modules/.keep", "");
        let run = on_both_engines(&fixture);
        run.misses(&UNCHECKED).hands_over(0);
        assert_eq!(run.places(|it| it.status == Status::NoCoverage), UNCHECKED[1..], "{script}");
    }
}

#[test]
fn a_start_that_is_killed_is_tried_again() {
    let mut fixture = shop(json!({ "test": "mocha --require ./once.js" }));
    let mark = fixture.path("../marks/started");
    fixture.write("../marks/.keep", "");
    fixture.env.push(("INCISOR_WRITABLE", mark.parent().unwrap().into()));
    let once = format!(
        "const fs = require('fs');\nif (!fs.existsSync({mark:?})) {{ fs.writeFileSync({mark:?}, ''); process.kill(process.pid, 9); }}"
    );
    fixture.write("once.js", &once);
    fixture.mutate_on(1, "src").misses(&UNCHECKED).hands_over(0);
    assert!(mark.exists());
}

fn workspace(manager: &str, test: Option<&str>) -> Fixture {
    let mut fixture = Fixture::js("scripts/workspace", "scripts", "");
    let mut manifest = json!({ "name": "shop", "private": true, "workspaces": ["packages/*"] });
    manifest["packageManager"] = manager.into();
    manifest["scripts"] = test.map_or(json!({}), |line| json!({ "test": line }));
    fixture.write("package.json", &manifest.to_string());
    fixture.write("pnpm-workspace.yaml", "packages: ['packages/*']\nlinkWorkspacePackages: true");
    fixture.write(".gitignore", "dist\nnode_modules\n.turbo");
    fixture.write("yarn.lock", "");
    fixture.env.push(("YARN_ENABLE_IMMUTABLE_INSTALLS", "0".into()));
    let name = manager.split('@').next().unwrap();
    let local = toolchain("scripts/node_modules/.bin").join(name);
    let mut install = std::process::Command::new(if local.exists() { local } else { name.into() });
    install.arg("install").current_dir(fixture.root()).env("npm_config_offline", "true");
    let installed = install.envs(fixture.env.iter().cloned()).output().unwrap();
    assert!(installed.status.success(), "{installed:?}");
    fixture
}

#[test]
fn a_mutant_meets_the_tests_of_the_packages_that_load_its_build() {
    for (manager, test) in [
        ("npm@10.0.0", "turbo run test"),
        ("pnpm@10.34.10", "pnpm -r build && pnpm -r test"),
        (
            "yarn@4.19.0",
            "yarn workspace money build && yarn workspaces foreach -A --exclude shop run test",
        ),
    ] {
        println!("{test}");
        let run = workspace(manager, Some(test)).mutate_on(1, "");
        run.misses(&["packages/money/src/index.js:3"]).hands_over(0);
        let files = ["packages/api/test/quote.js", "packages/money/test/cents.js"];
        assert_eq!(Vec::from_iter(run.report.test_files.keys()), files);
    }
}

#[test]
fn a_project_table_gives_one_package_its_own_build_and_arguments() {
    let fixture = workspace("npm@10.0.0", None);
    fixture.write("packages/api/test/red.js", "throw 1;");
    let tables = "[[project]]\npath = 'packages/money'\nbuild = 'npm run build'\n\
                  [[project]]\npath = 'packages/api'\nrunner-args = ['test/quote.js']";
    fixture.write("incisor.toml", &(fixture.read("incisor.toml") + tables));
    on_both_engines(&fixture).misses(&["packages/money/src/index.js:3"]).hands_over(0);
}

#[test]
fn the_first_vitest_that_is_served_keeps_its_snapshots_without_ci_being_set() {
    let mut fixture = Fixture::js("scripts/shop", "vitest-2.0", "vitest --watch false -u");
    fixture.env.extend([("CI", "".into()), ("UPDATE_SNAPSHOT", "1".into())]);
    fixture.write("src/price.js", "export const total = (net, tax) => net + tax;");
    fixture.write("vitest.config.js", "export default { test: { update: true } }");
    let test = "import { expect, test } from 'vitest'; import { total } from './src/price.js';\n\
                test.skipIf(process.env.CI)('a', () => expect(total(3, 2)).toMatchInlineSnapshot('5'));";
    fixture.write("a.test.js", test);
    on_both_engines(&fixture).misses(&[]).hands_over(0);
}
