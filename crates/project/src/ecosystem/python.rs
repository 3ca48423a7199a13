//! Python: uv workspaces, and what each file is for.

use std::path::Path;
use std::sync::LazyLock;

use incisor_model::Globs;
use regex::Regex;

use super::Facts;
use crate::layout::names::{self, Names, among, import_word};
use crate::layout::{Guess, Layout, Role};
use crate::path::{ancestors, join, split};

pub const FACTS: Facts = Facts {
    name: "Python",
    manifests: &["pyproject.toml", "setup.py", "setup.cfg"],
    managers: &[
        ("uv.lock", "uv"),
        ("poetry.lock", "poetry"),
        ("pdm.lock", "pdm"),
        ("pyproject.toml", "pip"),
        ("setup.py", "pip"),
        ("requirements.txt", "pip"),
        ("setup.cfg", "pip"),
    ],
    marks: &["Pipfile", "manage.py", "pytest.ini", "tox.ini"],
    has_member,
    guess,
};

const TOP_FOLDERS: &Names = &[(Role::Tooling, "scripts testing")];
/// Only outside a package, since `app/setup.py` may well be source.
const TOOLING_FILES: &str = "setup noxfile fabfile manage versioneer hatch_build pdm_build";
const SUSPECT_NAMES: &str = "factories fixtures mocks fakes stubs testutils";
const PYTEST_CONFIGS: [&str; 5] =
    ["pytest.ini", ".pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg"];

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the tests compile it")
}
static DECLARES_TESTS: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^\s*(async )?def test"));
static TEST_CASE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^class \w+\(.*TestCase\):"));
static ALEMBIC_REVISION: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^down_revision\b.*="));
/// A TOML list, or an INI value with the indented lines that continue it.
static PYTHON_FILES: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^python_files\s*=(\s*\[[^\]]*\]|.*(\n[ \t]+.*)*)"));

fn has_member(workspace: &Path, package: &Path) -> bool {
    let covers = |key: &str| {
        let text = incisor_host::read_text(&workspace.join("pyproject.toml")).ok()?;
        let manifest: toml::Table = text.parse().ok()?;
        let list = manifest.get("tool")?.get("uv")?.get("workspace")?.get(key)?.as_array()?;
        let rooted: Vec<_> =
            list.iter().filter_map(|it| Some(format!("./{}", it.as_str()?))).collect();
        Some(Globs::new(&rooted).ok()?.is_match(package.strip_prefix(workspace).ok()?.to_str()?))
    };
    covers("members") == Some(true) && covers("exclude") != Some(true)
}

fn guess(layout: &Layout<'_>, path: &str) -> Guess {
    let (folder, name) = split(path);
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem).to_ascii_lowercase();
    let text = layout.text(path);
    let beside = |name| layout.files.has(&join(folder, name));
    let is_named_test = stem.starts_with("test_") || stem.ends_with("_test") || stem == "tests";
    let may_be_test = || {
        is_named_test
            || stem.ends_with("_tests")
            || TEST_CASE.is_match(text)
            || is_listed_as_test(layout, path)
    };
    if stem == "conftest" || DECLARES_TESTS.is_match(text) && may_be_test() {
        return Guess::Sure(Role::Test);
    }
    match names::of_folders(layout, path, &[], TOP_FOLDERS) {
        Some(sure @ Guess::Sure(_)) => sure,
        _ if is_named_test => Guess::UnlessImported(Role::Test, import_word(path)),
        _ if ALEMBIC_REVISION.is_match(text) || stem == "env" && beside("script.py.mako") => {
            Guess::Sure(Role::Migration)
        }
        Some(likely) => likely,
        _ if stem.ends_with("_pb2")
            || stem.ends_with("_pb2_grpc")
            || names::says_generated(text) =>
        {
            Guess::Sure(Role::Generated)
        }
        _ if among(TOOLING_FILES, &stem) && !beside("__init__.py") && split(folder).1 != "src" => {
            Guess::UnlessImported(Role::Tooling, import_word(path))
        }
        _ => match folder.split('/').chain([&*stem]).find(|it| among(SUSPECT_NAMES, it)) {
            Some(word) => Guess::Suspect(word.into()),
            None if TEST_CASE.is_match(text) => Guess::Suspect(import_word(path)),
            None => Guess::Sure(Role::Source),
        },
    }
}

/// Whether `python_files` in a config of pytest above it names it.
fn is_listed_as_test(layout: &Layout<'_>, path: &str) -> bool {
    ancestors(path).filter(|folder| layout.is_top(folder)).any(|folder| {
        let texts = PYTEST_CONFIGS.iter().map(|name| layout.text(&join(folder, name)));
        let values = texts.filter_map(|text| Some(PYTHON_FILES.captures(text)?.get(1)?.as_str()));
        let words =
            values.flat_map(|it| it.split(|c: char| c.is_whitespace() || "[],\"'".contains(c)));
        let globs: Vec<_> =
            words.filter(|it| !it.is_empty()).map(|it| format!("**/{it}")).collect();
        Globs::new(&globs).is_ok_and(|globs| globs.is_match(path))
    })
}
