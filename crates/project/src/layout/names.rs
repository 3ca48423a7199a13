//! The names of folders and files that mean the same in every language.

use std::sync::LazyLock;

use regex::Regex;

use super::{Guess, Layout, Role};
use crate::path::{ancestors, join, split};

/// Names in any letter case, separated by spaces.
pub type Names = [(Role, &'static str)];

/// No application has a route or a module of these names.
const CERTAIN: &Names = &[
    (Role::AmongTests, "__test__ __tests__ __mocks__"),
    (Role::TestSupport, "__fixtures__ __snapshots__ __stories__"),
    (
        Role::Vendored,
        "node_modules bower_components third_party third-party vendored _vendor site-packages \
         .yarn .tox .venv",
    ),
    (Role::Built, ".next .nuxt .output .svelte-kit"),
    (Role::Generated, "__generated__"),
];
const CERTAIN_AT_THE_TOP: &Names = &[
    (Role::AmongTests, "test tests e2e"),
    (Role::Vendored, "vendor"),
    (Role::Built, "dist build out coverage target storybook-static"),
];
const LIKELY: &Names = &[
    (Role::AmongTests, "test tests e2e cypress unit_tests integration_tests"),
    (Role::TestSupport, "fixtures testdata test-data test_data test-utils test-helpers"),
    (Role::Migration, "migrations"),
];
const LIKELY_AT_THE_TOP: &Names = &[
    (Role::AmongTests, "spec specs"),
    (Role::TestSupport, "mocks"),
    (
        Role::Example,
        "example examples sample samples demo demos doc docs docs_src bench benches benchmark \
         benchmarks fuzz",
    ),
];
/// As in `tests_e2e` and `integration-tests`.
const KINDS_OF_TESTS: &str = "e2e unit integration functional acceptance smoke regression";
/// As in `compose.test.yml`.
const MARKS: &Names = &[
    (Role::Test, "test spec test-d e2e e2e-spec cy"),
    (Role::Example, "stories bench"),
    (Role::Built, "min bundle"),
];
/// How much of a file's start may say that a tool wrote it.
const HEADER_LINES: usize = 12;
static GENERATED_HEADER: LazyLock<Regex> = LazyLock::new(|| {
    let sign = r"@generated\b|(auto-?|automatically )generated (by|file|code|from)|\bgenerated\b.*do not (edit|modify)|file (is|was) (auto-?|automatically )generated|do not (edit|modify) this file";
    Regex::new(&format!(r"(?i)^\s*(//|/?\*|#|<!--).*({sign})")).expect("the tests compile it")
});

pub fn among(list: &str, name: &str) -> bool {
    list.split_ascii_whitespace().any(|it| it.eq_ignore_ascii_case(name))
}

pub fn role_of(names: &Names, name: &str) -> Option<Role> {
    names.iter().find(|(_, list)| among(list, name)).map(|(role, _)| *role)
}

fn is_kind_of_tests(folder: &str) -> bool {
    let is_pair = |noun, kind| among("test tests", noun) && among(KINDS_OF_TESTS, kind);
    folder
        .split_once(['-', '_'])
        .is_some_and(|(one, other)| is_pair(one, other) || is_pair(other, one))
}

pub fn of_any_file(layout: &Layout<'_>, path: &str) -> Option<Guess> {
    let (stem, extension) = split(path).1.rsplit_once('.').unwrap_or_default();
    let by_name = match stem.rsplit_once('.').and_then(|(_, mark)| role_of(MARKS, mark)) {
        None if among("example sample", extension) => Some(Role::Example),
        None if extension == "go" && stem.ends_with("_test") => Some(Role::Test),
        marked => marked,
    };
    by_name.map(Guess::Sure).or_else(|| of_folders(layout, path, &[], &[]))
}

/// By the folders around a file. A language may add likely names, for any depth and for the top.
pub fn of_folders(layout: &Layout<'_>, path: &str, more: &Names, top: &Names) -> Option<Guess> {
    let mut likely = None;
    for folder in ancestors(path).filter(|folder| !folder.is_empty()) {
        let (parent, name) = split(folder);
        let has = |file: &str| layout.files.has(&join(folder, file));
        let at_top = |names| role_of(names, name).filter(|_| layout.is_top(parent));
        let is_served = parent.split('/').any(|it| among("static public assets", it));
        let certain = role_of(CERTAIN, name)
            // A build writes no Python package straight into its folder.
            .or(at_top(CERTAIN_AT_THE_TOP).filter(|it| *it != Role::Built || !has("__init__.py")))
            .or((name == "vendor" && is_served || has("pyvenv.cfg")).then_some(Role::Vendored))
            // A cell of a corpus holds its defect on purpose.
            .or(layout.cells.contains(folder).then_some(Role::TestSupport));
        if let Some(role) = certain {
            return Some(Guess::Sure(role));
        }
        // Django finds an app by its name in the settings, with no import.
        if !has("apps.py") {
            let role = (role_of(LIKELY, name).or(role_of(more, name)))
                .or(is_kind_of_tests(name).then_some(Role::AmongTests))
                .or(at_top(LIKELY_AT_THE_TOP).or(at_top(top)))
                .or((name.starts_with('.') && layout.is_top(parent)).then_some(Role::Tooling));
            let guess = role.map(|role| (role, name.trim_start_matches('.')));
            // What ships must not hide what does not: `examples/.config/a.js` is an example.
            likely = guess.filter(|(it, _)| !it.ships()).or(likely).or(guess);
        }
    }
    let is_numbered = split(path).1.starts_with(|it: char| it.is_ascii_digit());
    likely.map(|(role, word)| match role {
        Role::Migration if is_numbered => Guess::Sure(role),
        _ => Guess::UnlessImported(role, word.into()),
    })
}

/// Whether a comment at its start says that a tool wrote it.
pub fn says_generated(text: &str) -> bool {
    text.lines().take(HEADER_LINES).any(|line| GENERATED_HEADER.is_match(line))
}

/// The word that an import of this module has to spell.
pub fn import_word(path: &str) -> String {
    let (folder, name) = split(path);
    let stem = name.trim_start_matches('.').split('.').next().unwrap_or(name);
    if matches!(stem, "index" | "__init__") { split(folder).1 } else { stem }.into()
}
