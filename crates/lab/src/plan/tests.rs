//! Planning, tried on real folders.

use incisor_model::Outcome;
use tempfile::TempDir;

use super::*;

const CODE: &str =
    "export const a = true;\nexport const b = true;\nexport const c = () => {\n  return a;\n};\n";

struct Project(TempDir, Settings);

impl Project {
    fn with(paths: &str) -> Self {
        let project = Self(tempfile::tempdir().unwrap(), Settings::default());
        paths.split_whitespace().for_each(|path| project.write(path, CODE));
        project
    }

    fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        let path = self.0.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    fn plan(&self, cwd: &str, arguments: &str) -> Result<Plan> {
        let root = self.0.path().canonicalize().unwrap();
        let paths: Vec<_> = arguments.split_whitespace().map(str::to_owned).collect();
        plan(&root, &root.join(cwd), &paths, &self.1, &mut drop)
    }

    fn files(&self, cwd: &str, arguments: &str) -> String {
        let files = self.plan(cwd, arguments).unwrap().files;
        files.into_iter().map(|file| file.path).collect::<Vec<_>>().join(" ")
    }
}

#[test]
fn tests_config_and_build_output_are_not_source() {
    let source = "bin/a.js lib/own.js libs/p/src/a.ts src/a.ts src/app.config.ts src/build/x.ts \
                  src/context/c.ts src/examples/e.ts src/latest.ts src/setup.ts src/spec/parse.ts src/v4/b.ts";
    let project = Project::with(&format!(
        "{source} src/a.test.ts src/A.Spec.tsx src/__tests__/h.ts src/__mocks__/m.ts test/x.js \
         src/fixtures/f.ts e2e/x.ts src/a.stories.tsx src/benchmarks/b.ts src/setupTests.ts \
         vitest.config.ts .eslintrc.js .storybook/main.js dist/a.js libs/p/build/a.js \
         libs/p/tsup.config.ts vendor/v.js src/x.min.js emitted/z.js lib/esm/a.js v4/b.js src/a.js \
         bench/b.js src/a.bench.ts examples/basic/a.ts libs/p/playground/a.ts"
    ));
    project.write("libs/p/package.json", "{}");
    project.write("v4/package.json", "{}");
    project.write("v4/b.d.ts", "");
    project.write("mapped.js", format!("{CODE}//# sourceMappingURL=mapped.js.map\n"));
    project
        .write("tsconfig.json", "{ // out\n \"compilerOptions\": {\"outDir\": \"./emitted\",},}");
    assert_eq!(project.files("", ""), source);
}

#[test]
fn include_narrows_and_exclude_wins_and_neither_lets_tests_in() {
    let mut project = Project::with("src/a.ts src/a.test.ts src/gen/g.ts tool.js dist/d.js");
    project.1.include = vec!["./src/**".into(), "dist".into()];
    project.1.exclude = vec!["src\\gen".into()];
    assert_eq!(project.files("", ""), "dist/d.js src/a.ts");
    assert_eq!(project.files("", "."), "dist/d.js src/a.ts");
    assert_eq!(project.files("", "tool.js src/a.ts src/gen/g.ts"), "src/a.ts tool.js");
    assert_eq!(project.files("", "src/gen/g.ts"), "src/gen/g.ts");
}

#[test]
fn arguments_start_from_the_current_folder_and_leave_tests_out() {
    let project = Project::with("src/a.ts src/a.test.ts src/[id]/b.ts src/__tests__/h.ts c.ts");
    assert_eq!(project.files("src", "a.ts a.test.ts __tests__"), "src/a.ts");
    assert_eq!(project.files("src", "*.ts ..\\c.ts"), "c.ts src/a.ts");
    assert_eq!(project.files("src", "[id]/b.ts"), "src/[id]/b.ts");
    assert_eq!(project.files("", "src/"), "src/[id]/b.ts src/a.ts");
}

#[test]
fn a_range_takes_the_mutants_wholly_within_it_under_their_usual_ids() {
    let project = Project::with("a.ts");
    let mutants = |arguments| project.plan("", arguments).unwrap().files.remove(0).mutants;
    let all = mutants("a.ts");
    assert_eq!(mutants("a.ts:2-4"), all[1..2]);
    assert_eq!(mutants("a.ts:2:18"), all[1..2]);
    assert_eq!(mutants("a.ts:1,2 a.ts:3-99"), all);
    assert_eq!(mutants("a.ts:1 a.ts"), all);
}

#[test]
fn an_argument_that_selects_nothing_is_bad_input() {
    let project = Project::with("a.ts a.test.ts test/h.ts");
    for argument in
        ["b.ts", "*.js", "a.test.ts", "test", "..", "a.ts:0", "a.ts:3-2", "a.ts:6", ".:1"]
    {
        let error = project.plan("", argument).unwrap_err();
        assert_eq!(error.outcome, Outcome::BadInput);
        assert!(error.message.starts_with(argument), "{error}");
    }
}

#[test]
fn a_file_that_cannot_be_understood_is_named_with_the_place() {
    let project = Project::with("good.ts");
    project.write("broken.ts", "\nconst = 1;");
    project.write("odd.ts", b"\xff\xfea");
    let plan = project.plan("", "").unwrap();
    assert_eq!(plan.files.len(), 1);
    assert!(plan.unmeasured[0].reason.starts_with("does not parse at 2:7"), "{plan:?}");
    assert_eq!(plan.unmeasured[1].reason, "starts as UTF-16, but is not");
}

#[test]
fn a_guard_that_stops_a_flow_from_another_file_gets_a_mutant_that_says_so() {
    let store = "const fs = require('fs');
const plain = (text) => /^\\w+$/.test(text);
exports.load = (name) => {
  const fine = plain(name);
  return fine ? fs.readFileSync(name) : '';
};
";
    for text in [store.to_owned(), format!("\u{feff}{}", store.replace('\n', "\r\n"))] {
        let project = Project::with("");
        project.write("store.js", &text);
        project.write(
            "app.js",
            "exports.get = (req, res) => require('./store').load(req.query.file);",
        );
        let plan = project.plan("", "store.js").unwrap();
        let explained = plan.mutants().filter_map(|(_, mutant)| {
            let expectation = mutant.expectation.as_ref()?;
            let edit = (&text[mutant.mutation.span.range()], &*mutant.mutation.replacement);
            let words =
                expectation.description.as_deref().filter(|it| it.starts_with("Without"))?;
            Some((edit, expectation.class.as_deref()?, words))
        });
        let words =
            "Without this check `req.query.file` reaches `readFileSync`, and no test notices";
        assert_eq!(explained.collect::<Vec<_>>(), [(("fine", "true"), "CWE-22", words)]);
    }
}
