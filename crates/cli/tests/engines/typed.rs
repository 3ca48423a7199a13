//! The type check against real compilers, and the script blocks of real components.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use incisor_model::{LineIndex, Status};

use crate::fixture::{Fixture, toolchain};
use crate::verdicts::Verdicts;

impl Fixture {
    fn typed(name: &str, major: u32) -> Self {
        let fixture = Self::js(&format!("typed/{name}"), "vitest-4", "vitest run");
        let compiler = toolchain("typescript").join(format!("node_modules/typescript-{major}"));
        fs::create_dir_all(fixture.path("node_modules/.bin")).unwrap();
        symlink(compiler, fixture.path("node_modules/typescript")).unwrap();
        symlink("../typescript/bin/tsc", fixture.path("node_modules/.bin/tsc")).unwrap();
        fixture
    }

    #[track_caller]
    fn is_refused_with(&self, words: &str) {
        let output = self.command("mutate").output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && said.contains(words), "{said}");
    }
}

/// Each as the mutant's place, then the file and code of the error.
fn refusals(run: &Verdicts) -> Vec<String> {
    let refused = run.report.mutants().filter(|(_, it)| it.status == Status::CompileError);
    let describe = |(path, mutant): (&str, &incisor_model::MutantResult)| {
        let (file, rest) = mutant.status_reason.as_ref().unwrap().split_once('(').unwrap();
        let code = rest.split([' ', ':']).find(|word| word.starts_with("TS")).unwrap();
        format!("{path}:{} {file} {code}", mutant.location.start.line)
    };
    refused.map(describe).collect()
}

const REFUSED_BY_THE_BUILD: [&str; 3] = [
    "src/price.ts:1 src/user.ts TS2339",
    "src/price.ts:3 src/price.ts TS18048",
    "src/price.ts:4 src/price.ts TS6133",
];

#[test]
fn a_build_by_tsc_refuses_the_same_mutants_as_it_does_plain_edits() {
    let fixture = Fixture::typed("built", 5);
    let fast = fixture.mutate("");
    assert_eq!(refusals(&fast), REFUSED_BY_THE_BUILD, "{}", fast.trace);
    fast.is_whole().misses(&["src/price.ts:5"]).hands_over(0);

    let text = fixture.read("src/price.ts");
    for (path, mutant) in fast.report.mutants().filter(|(_, it)| it.status != Status::Ignored) {
        let span = LineIndex::new(&text).span(mutant.location).unwrap();
        fixture.write(path, &span.splice(&text, &mutant.replacement));
        let mut tsc = Command::new(fixture.path("node_modules/.bin/tsc"));
        tsc.args(["--project", "tsconfig.build.json", "--noUnusedParameters"]);
        let said = String::from_utf8(tsc.current_dir(fixture.root()).output().unwrap().stdout);
        let refusal =
            mutant.status_reason.as_deref().filter(|_| mutant.status == Status::CompileError);
        assert_eq!(said.unwrap().lines().next(), refusal);
    }
}

#[test]
fn a_file_that_meets_its_own_types_through_an_import_is_not_refused_for_that() {
    let fixture = Fixture::typed("built", 5);
    fixture.write(
        "src/node.ts",
        "import { isRoot } from './tree.js';
        export class Node { private up = 0; isTop(): boolean { return isRoot(this) && this.up < 1; } }",
    );
    fixture.write(
        "src/tree.ts",
        "import type { Node } from './node.js';
        export const isRoot = (node: Node): boolean => Boolean(node);",
    );
    let run = fixture.mutate_on(1, "src/node.ts");
    assert!(run.report.mutants().count() > 2 && refusals(&run).is_empty(), "{}", run.trace);
}

#[test]
fn a_build_by_a_native_compiler_refuses_them_too() {
    let run = Fixture::typed("built", 7).mutate("");
    assert_eq!(refusals(&run), REFUSED_BY_THE_BUILD, "{}", run.trace);
    run.misses(&["src/price.ts:5"]).hands_over(0);
}

#[test]
fn a_build_that_checks_no_types_refuses_nothing() {
    let fixture = Fixture::typed("built", 7);
    let config = fixture.read("incisor.toml").replace("--noUnusedParameters", "--noCheck");
    fixture.write("incisor.toml", &config);
    fixture.mutate("src/price.ts:3").misses(&["src/price.ts:3"]);
}

#[test]
fn the_check_follows_references_reads_javascript_and_overlooks_old_errors() {
    let run = Fixture::typed("referenced", 6).mutate("");
    let refused = ["app/main.js:4 app/main.js TS2741", "core/limits.ts:1 app/main.js TS2339"];
    assert_eq!(refusals(&run), refused, "{}", run.trace);
    run.misses(&["core/limits.ts:2"]);
}

#[test]
fn a_native_compiler_checks_each_mutant_in_its_nearest_project() {
    let run = Fixture::typed("referenced", 7).mutate("app core/limits.ts:2");
    assert_eq!(refusals(&run), ["app/main.js:4 app/main.js TS2741"], "{}", run.trace);
    run.misses(&["core/limits.ts:2"]);
}

#[test]
fn a_check_that_cannot_be_made_says_what_is_missing() {
    let fixture = Fixture::typed("built", 5);
    fixture.write("incisor.toml", "[mutate]\ntypecheck = true\n");
    fixture.write("tsconfig.json", r#"{ "extends": "./absent.json" }"#);
    fixture.is_refused_with("tsconfig.json: Cannot read file");
    fs::remove_file(fixture.path("tsconfig.json")).unwrap();
    fixture.is_refused_with("no tsconfig.json includes");
    fs::remove_dir_all(fixture.path("node_modules")).unwrap();
    fixture.is_refused_with("typescript is not installed");
}

#[test]
fn vue_and_svelte_components_meet_their_mutants() {
    let run = Fixture::js("typed/components", "components", "vitest run").mutate("");
    run.is_whole().misses(&["src/Counter.svelte:8", "src/Price.vue:11"]).hands_over(2);
}
