//! Tells JavaScript and TypeScript source from tests, config and build output.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use super::globs::{below, folders_above, join};
use super::layout::Role;

/// As in `cart.test.ts` or `cart-test.js`.
const TEST_MARKS: &[&str] = &["test", "tests", "spec", "test-d", "spec-d", "e2e-spec", "e2e", "cy"];
const TEST_SUFFIXES: &[&str] = &["-test", "_test", "_spec"];
const TEST_FOLDERS: &[&str] = &["test", "tests", "__test__", "__tests__", "__mocks__", "e2e"];
/// Names that mean tests at the top of a package, and may mean anything further down.
const TOP_TEST_FOLDERS: &[&str] = &["spec", "specs", "test-d", "cypress", "playwright"];

const AUXILIARY_MARKS: &[&str] =
    &["stories", "story", "bench", "benchmark", "fixture", "fixtures", "mock", "mocks", "min"];
const AUXILIARY_FOLDERS: &[&str] = &[
    "fixtures",
    "__fixtures__",
    "__snapshots__",
    "__stories__",
    "testdata",
    "test-utils",
    "test-helpers",
    "bench",
    "benchmark",
    "benchmarks",
    "node_modules",
    "bower_components",
    "third_party",
    "third-party",
    "vendored",
];
const TOP_AUXILIARY_FOLDERS: &[&str] = &[
    "dist",
    "build",
    "coverage",
    "out",
    "vendor",
    "stories",
    "storybook-static",
    "examples",
    "playground",
];
/// Compared with everything but letters removed, so `setup-tests` and `setupTests` are one name.
const SET_UP_NAMES: &[&str] = &[
    "setuptest",
    "setuptests",
    "testsetup",
    "testssetup",
    "setupjest",
    "jestsetup",
    "setupvitest",
    "vitestsetup",
    "globalsetup",
    "globalteardown",
    "testutils",
    "testhelpers",
];
/// Tools whose files, such as `vitest.workspace.ts`, are config wherever they are.
const TOOLS: &[&str] = &[
    "vitest",
    "vite",
    "jest",
    "karma",
    "playwright",
    "cypress",
    "webpack",
    "rollup",
    "babel",
    "eslint",
];
const TOOL_FILE_MARKS: &[&str] = &["config", "conf", "workspace", "setup", "shared", "preset"];
const TOP_CONFIG_NAMES: &[&str] = &["gulpfile", "gruntfile", "jakefile", "dangerfile"];
/// Where compilers put a copy of `src`, and people put hand-written code too.
const COMPILED_FOLDERS: &[&str] = &["lib", "es", "esm", "cjs", "umd"];
/// Nobody writes code whose lines are this long on average.
const MINIFIED_LINE_LENGTH: usize = 1000;

pub struct Layout<'a> {
    root: &'a Path,
    files: HashSet<&'a str>,
    /// The root, and every folder with a `package.json`.
    packages: HashSet<&'a str>,
    out_dirs: Vec<String>,
}

impl<'a> Layout<'a> {
    pub fn new(root: &'a Path, files: &'a [String]) -> Self {
        let mut packages = HashSet::from([""]);
        let mut out_dirs = Vec::new();
        for path in files {
            let (folder, name) = split(path);
            if name == "package.json" {
                packages.insert(folder);
            } else if name.starts_with("tsconfig") && name.ends_with(".json") {
                out_dirs.extend(out_dir(root, path));
            }
        }
        Self { root, files: files.iter().map(String::as_str).collect(), packages, out_dirs }
    }

    pub fn role(&self, path: &str) -> Role {
        let (folder, name) = split(path);
        let name = name.to_ascii_lowercase();
        let stem = name.rsplit_once('.').map_or(&*name, |(stem, _)| stem);
        let base = stem.split('.').next().unwrap_or(stem);
        let marked = |marks: &[&str]| stem.split('.').skip(1).any(|mark| marks.contains(&mark));
        let at_top = self.packages.contains(folder);
        let letters: String = stem.chars().filter(char::is_ascii_alphabetic).collect();

        if marked(TEST_MARKS) || TEST_SUFFIXES.iter().any(|suffix| stem.ends_with(suffix)) {
            Role::Test
        } else if self.is_in(path, TEST_FOLDERS, TOP_TEST_FOLDERS)
            || matches!(stem, "test" | "tests")
            || at_top && stem.starts_with("test-")
        {
            Role::AmongTests
        } else if marked(AUXILIARY_MARKS)
            || self.is_in(path, AUXILIARY_FOLDERS, TOP_AUXILIARY_FOLDERS)
            || SET_UP_NAMES.contains(&&*letters)
            || TOOLS.contains(&base) && marked(TOOL_FILE_MARKS)
            || at_top && (marked(&["config", "conf"]) || TOP_CONFIG_NAMES.contains(&base))
            || at_top && matches!(stem, "bench" | "benchmark")
            || self.is_compiled(path)
        {
            Role::Auxiliary
        } else {
            Role::Source
        }
    }

    fn is_in(&self, path: &str, anywhere: &[&str], at_top: &[&str]) -> bool {
        folders_above(path).map(split).any(|(parent, name)| {
            let among = |names: &[&str]| names.iter().any(|known| known.eq_ignore_ascii_case(name));
            among(anywhere) || among(at_top) && self.packages.contains(parent)
        })
    }

    fn is_compiled(&self, path: &str) -> bool {
        let Some((stem, "js" | "mjs" | "cjs" | "jsx")) = path.rsplit_once('.') else {
            return false;
        };
        self.out_dirs.iter().any(|folder| below(path, folder).is_some())
            || self.has_original(stem)
            || self.looks_generated(path)
    }

    /// Whether the same module is there as TypeScript beside it, or in its package's `src`.
    fn has_original(&self, stem: &str) -> bool {
        const TYPED: &[&str] = &["ts", "tsx", "mts", "cts"];
        let exists = |stem: &str, extensions: &[&str]| {
            extensions.iter().any(|extension| self.files.contains(&*format!("{stem}.{extension}")))
        };
        let declared = exists(stem, &["d.ts", "d.mts", "d.cts"]);
        let mut packages = folders_above(stem).filter(|folder| self.packages.contains(folder));
        exists(stem, TYPED)
            || packages.any(|package| {
                let in_src = |rest: &str| {
                    join(package, &format!("src/{rest}")).is_some_and(|twin| exists(&twin, TYPED))
                };
                let inside = below(stem, package).unwrap_or(stem);
                let first = inside.split('/').next().unwrap_or(inside);
                let mut tails = inside.match_indices('/').take(2).map(|(at, _)| &inside[at + 1..]);
                first != "src"
                    && (declared && in_src(inside)
                        || COMPILED_FOLDERS.contains(&first) && tails.any(in_src))
            })
    }

    fn looks_generated(&self, path: &str) -> bool {
        let Ok(text) = fs::read_to_string(self.root.join(path)) else { return false };
        let last_line = text.trim_end().lines().next_back().unwrap_or_default();
        last_line.starts_with("//# sourceMappingURL=")
            || text.len() > MINIFIED_LINE_LENGTH * text.lines().count()
    }
}

fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

/// `None` also where the output is mixed in with the source.
fn out_dir(root: &Path, tsconfig: &str) -> Option<String> {
    let mut text = fs::read_to_string(root.join(tsconfig)).ok()?;
    json_strip_comments::strip(&mut text).ok()?;
    let config: serde_json::Value =
        serde_json::from_str(text.trim_start_matches('\u{feff}')).ok()?;
    let written = config.pointer("/compilerOptions/outDir")?.as_str()?;
    let folder = join(split(tsconfig).0, &written.replace("${configDir}", ".").replace('\\', "/"))?;
    below(tsconfig, &folder).is_none().then_some(folder)
}
