//! JavaScript and TypeScript: npm, pnpm and Yarn workspaces, and what each file is for.

use std::path::Path;
use std::sync::LazyLock;

use incisor_host::read_text;
use incisor_model::{Globs, minimatch};
use incisor_syntax::outline::Node;
use regex::Regex;
use serde_json::Value;

use super::Facts;
use crate::layout::names::{self, Names, among, import_word, role_of};
use crate::layout::{Guess, Layout, Role};
use crate::path::{ancestors, below, join, split};

pub const FACTS: Facts = Facts {
    name: "JavaScript",
    manifests: &["package.json"],
    managers: &[
        ("pnpm-lock.yaml", "pnpm"),
        ("yarn.lock", "yarn"),
        ("bun.lock", "bun"),
        ("bun.lockb", "bun"),
        ("package-lock.json", "npm"),
        ("package.json", "npm"),
    ],
    marks: &[],
    has_member,
    guess,
};

pub const DEPENDENCY_LISTS: [&str; 4] =
    ["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"];
const FOLDERS: &Names =
    &[(Role::Example, "bench benchmark benchmarks"), (Role::Generated, "generated")];
const TOP_FOLDERS: &Names =
    &[(Role::AmongTests, "test-d playwright"), (Role::Tooling, "stories playground")];
const SUSPECT_FOLDERS: &str = "mock mocks stubs fakes testing test-support";
/// As in `cart.test.ts`.
const MARKS: &Names = &[
    (Role::Test, "test tests spec test-d spec-d e2e-spec e2e cy"),
    (Role::TestSupport, "fixture fixtures mock mocks"),
    (Role::Example, "stories story bench benchmark"),
    (Role::Generated, "gen generated"),
    (Role::Built, "min bundle"),
];
/// Compared with everything but letters removed, so `setup-tests` and `setupTests` are one name.
const SET_UP_NAMES: &str = "setuptest setuptests testsetup testssetup setupjest jestsetup \
    setupvitest vitestsetup globalsetup globalteardown testutils testhelpers";
/// Tools whose files, such as `vitest.workspace.ts`, are config wherever they are.
const TOOLS: &str = "vitest vite jest karma playwright cypress webpack rollup babel eslint";
const TOOL_FILE_MARKS: &str = "config conf workspace setup shared preset";
const TOP_CONFIG_NAMES: &str = "gulpfile gruntfile jakefile dangerfile";
/// Where compilers put a copy of `src`, and people put hand-written code too.
const COMPILED_FOLDERS: &str = "lib es esm cjs umd";
const TEST_LIBRARIES: &str = "vitest node:test bun:test @jest/globals mocha ava tape tap uvu \
    @playwright/test sinon nock supertest msw msw/node";
/// Where a runner's config lists its test files.
const TEST_LISTS: [(&str, &str); 5] = [
    ("package.json", "/jest/testMatch"),
    ("jest.config.", "/testMatch"),
    ("vitest.config.", "/test/include"),
    ("vite.config.", "/test/include"),
    (".mocharc.", "/spec"),
];
const CONFIG_EXTENSIONS: [&str; 8] = ["", "js", "mjs", "cjs", "ts", "mts", "cts", "json"];
/// A size in bytes, and a mean length of line. No person writes such a file.
const BUNDLE: (usize, usize) = (20_000, 200);
const MINIFIED_LINE: usize = 1000;
static OUTERMOST_TEST: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?m)^(describe|it|test|suite)(\.\w+)*\(\s*['"`]"#).expect("the tests compile it")
});

fn has_member(workspace: &Path, package: &Path) -> bool {
    let relative = package.strip_prefix(workspace).ok().and_then(Path::to_str);
    let covers = |glob: &str| {
        let globs = Globs::new(&[format!("./{glob}")]);
        globs.is_ok_and(|it| relative.is_some_and(|path| it.is_match(path)))
    };
    let globs = member_globs(workspace).unwrap_or_default();
    globs.iter().any(|glob| !glob.starts_with('!') && covers(glob))
        && !globs.iter().filter_map(|glob| glob.strip_prefix('!')).any(covers)
}

/// A manifest that cannot be read declares nothing. Its own tool will say what is wrong with it.
pub fn member_globs(folder: &Path) -> Option<Vec<String>> {
    let read = |name| read_text(&folder.join(name)).ok();
    let pnpm = read("pnpm-workspace.yaml").and_then(|it| serde_saphyr::from_str::<Value>(&it).ok());
    let workspaces = pnpm.or_else(|| {
        serde_json::from_str::<Value>(&read("package.json")?).ok()?.get("workspaces").cloned()
    })?;
    serde_json::from_value(workspaces.get("packages").unwrap_or(&workspaces).clone()).ok()
}

fn guess(layout: &Layout<'_>, path: &str) -> Guess {
    let (folder, name) = split(path);
    let name = name.to_ascii_lowercase();
    let stem = name.rsplit_once('.').map_or(&*name, |(stem, _)| stem);
    let (base, marks) = stem.split_once('.').unwrap_or((stem, ""));
    let marked = |list| marks.split('.').any(|mark| among(list, mark));
    let by_mark = marks.split('.').find_map(|mark| role_of(MARKS, mark));
    let at_top = layout.is_top(folder);
    let letters: String = stem.chars().filter(char::is_ascii_alphabetic).collect();
    let unless_imported = |role| Guess::UnlessImported(role, import_word(path));

    let by_folder = match names::of_folders(layout, path, FOLDERS, TOP_FOLDERS) {
        Some(Guess::UnlessImported(..)) if is_route(folder, base) => None,
        other => other,
    };
    match (by_mark, by_folder) {
        (Some(Role::Test), _) => Guess::Sure(Role::Test),
        (_, Some(sure @ Guess::Sure(_))) => sure,
        _ if declares_tests(layout, path) || is_listed_as_test(layout, path) => {
            Guess::Sure(Role::Test)
        }
        _ if ["-test", "_test", "_spec"].iter().any(|end| stem.ends_with(end)) => {
            unless_imported(Role::Test)
        }
        (Some(role @ (Role::Generated | Role::Built)), _) => Guess::Sure(role),
        _ if is_template(layout, path) => Guess::Sure(Role::Template),
        _ if is_built(layout, path, stem) => Guess::Sure(Role::Built),
        (_, Some(Guess::UnlessImported(Role::Generated, _))) => Guess::Sure(Role::Generated),
        (_, Some(likely)) => likely,
        _ if is_generated(layout.text(path)) => Guess::Sure(Role::Generated),
        (Some(role), _) => unless_imported(role),
        _ if among("test tests", stem) || at_top && stem.starts_with("test-") => {
            unless_imported(Role::AmongTests)
        }
        _ if among(SET_UP_NAMES, &letters) => unless_imported(Role::TestSupport),
        _ if among(TOOLS, base) && marked(TOOL_FILE_MARKS) => Guess::Sure(Role::Tooling),
        _ if at_top
            && (marked("config conf") || among(TOP_CONFIG_NAMES, base) || base.is_empty()) =>
        {
            unless_imported(Role::Tooling)
        }
        _ if at_top && among("bench benchmark", stem) => unless_imported(Role::Example),
        _ => match folder.split('/').find(|it| among(SUSPECT_FOLDERS, it)) {
            Some(word) => Guess::Suspect(word.into()),
            None if imports_test_library(layout, path) => Guess::Suspect(import_word(path)),
            None => Guess::Sure(Role::Source),
        },
    }
}

/// A framework loads these by their place, so nothing imports them.
fn is_route(folder: &str, base: &str) -> bool {
    let mut from_router = folder.split('/').skip_while(|it| !among("app routes pages", it));
    let is_example = folder.split('/').take_while(|it| !among("app routes pages", it));
    let is_example = { is_example }.any(|it| among("example examples fixtures test tests e2e", it));
    !is_example
        && from_router.next().is_some()
        && (base.starts_with('+') || among("page route layout", base))
}

/// Whether its outermost code calls `test("…")` or the like, and that name is a runner's.
fn declares_tests(layout: &Layout<'_>, path: &str) -> bool {
    OUTERMOST_TEST.captures(layout.text(path)).is_some_and(|call| {
        let is_global =
            |(node, _): &(Node, u32)| matches!(node, Node::Global(it) if *it == call[1]);
        layout.graph.outline(path).is_some_and(|module| module.nodes.iter().any(is_global))
            || imports_test_library(layout, path)
    })
}

fn imports_test_library(layout: &Layout<'_>, path: &str) -> bool {
    let is_library = |it: &str| among(TEST_LIBRARIES, it) || it.starts_with("@testing-library/");
    let quoted = layout.text(path).split(['"', '\'']);
    let imports = || layout.graph.outline(path).into_iter().flat_map(|it| &it.imports);
    { quoted }.any(is_library) && imports().any(|it| !it.is_type_only && is_library(&it.specifier))
}

/// Whether the config of a runner above it names it as a test file.
fn is_listed_as_test(layout: &Layout<'_>, path: &str) -> bool {
    ancestors(path).filter(|folder| layout.is_top(folder)).any(|folder| {
        let inside = below(path, folder).unwrap_or(path);
        let patterns = layout.test_patterns(folder, || test_patterns(layout, folder));
        let decide = |pattern: &String| {
            let glob = pattern.trim_start_matches('!').trim_start_matches("<rootDir>/");
            minimatch::matches(glob.trim_start_matches("./"), inside)
                .then(|| !pattern.starts_with('!'))
        };
        patterns.iter().rev().find_map(decide).unwrap_or(false)
    })
}

fn test_patterns(layout: &Layout<'_>, folder: &str) -> Vec<String> {
    let mut patterns = Vec::new();
    for ((start, pointer), end) in
        TEST_LISTS.iter().flat_map(|it| CONFIG_EXTENSIONS.map(|end| (it, end)))
    {
        let name = format!("{start}{end}");
        let text = layout.text(&join(folder, &name));
        let config = match name.ends_with(".json") {
            true => serde_json::from_str(text).ok(),
            false => incisor_syntax::exported_literal(text).ok(),
        };
        // With another base, the same pattern would name other files.
        let is_moved = |it: &Value| {
            [
                "/rootDir",
                "/jest/rootDir",
                "/root",
                "/test/root",
                "/test/dir",
                "/roots",
                "/jest/roots",
            ]
            .iter()
            .any(|key| it.pointer(key).is_some())
        };
        match config.filter(|it| !is_moved(it)).as_ref().and_then(|it| it.pointer(pointer)) {
            Some(Value::Array(all)) => {
                patterns.extend(all.iter().filter_map(Value::as_str).map(String::from))
            }
            Some(Value::String(one)) => patterns.push(one.clone()),
            _ => {}
        }
    }
    patterns
}

fn is_generated(text: &str) -> bool {
    names::says_generated(text) || text.len() > MINIFIED_LINE * text.lines().count()
}

/// One of Django or Jinja that has a script's extension, and is no script as it stands.
fn is_template(layout: &Layout<'_>, path: &str) -> bool {
    path.ends_with(".js")
        && path.split('/').any(|folder| folder == "templates")
        && ["{%", "{{"].iter().any(|tag| layout.text(path).contains(tag))
        && layout.graph.outline(path).is_none()
}

fn is_compiled(layout: &Layout<'_>, path: &str) -> bool {
    let last_line = layout.text(path).trim_end().lines().next_back().unwrap_or_default();
    last_line.starts_with("//# sourceMappingURL=") || layout.graph.is_in_out_dir(path)
}

/// A package as it is published often has only what the compiler wrote, which is then its source.
fn lacks_sources(layout: &Layout<'_>, path: &str) -> bool {
    layout.graph.main_file(path).is_some_and(|(package, main)| {
        let has_folder = |name| layout.files.root().join(package).join(name).is_dir();
        is_compiled(layout, main) && !has_folder("src") && !has_folder("source")
    })
}

fn is_built(layout: &Layout<'_>, path: &str, name: &str) -> bool {
    let Some((stem, "js" | "mjs" | "cjs" | "jsx")) = path.rsplit_once('.') else { return false };
    let text = layout.text(path);
    name.ends_with("-min")
        || name.ends_with("-bundle")
        || text.len() >= BUNDLE.0.max(BUNDLE.1 * text.lines().count())
        || is_chunk(text)
        || is_compiled(layout, path) && !lacks_sources(layout, path)
        || has_original(layout, stem)
}

/// A piece of a bundle, however small, by how Rollup's or webpack's output starts.
fn is_chunk(text: &str) -> bool {
    let first = text.lines().next().unwrap_or_default();
    ["}from\"./", "import\"./"].iter().any(|import| first.contains(import))
        || first.starts_with("/******/")
        || first.starts_with('(')
            && (first.contains("webpackJsonp") || first.contains("webpackChunk"))
}

/// Whether the same module is there as TypeScript beside it, or in its package's `src`.
fn has_original(layout: &Layout<'_>, stem: &str) -> bool {
    const TYPED: &[&str] = &["ts", "tsx", "mts", "cts"];
    let exists = |stem: &str, extensions: &[&str]| {
        extensions.iter().any(|extension| layout.files.has(&format!("{stem}.{extension}")))
    };
    let declared = exists(stem, &["d.ts", "d.mts", "d.cts"]);
    exists(stem, TYPED)
        || ancestors(stem).filter(|folder| layout.is_top(folder)).any(|package| {
            let in_src = |rest: &str| exists(&join(package, &format!("src/{rest}")), TYPED);
            let inside = below(stem, package).unwrap_or(stem);
            let first = inside.split('/').next().unwrap_or(inside);
            let mut tails = inside.match_indices('/').take(2).map(|(at, _)| &inside[at + 1..]);
            first != "src"
                && (declared && in_src(inside)
                    || among(COMPILED_FOLDERS, first) && tails.any(in_src))
        })
}
