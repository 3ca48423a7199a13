//! Finds the folder from which pytest tests a Python file.

use std::path::{Path, PathBuf};

use crate::pytest::MANIFESTS;

/// Files that configure pytest, if they hold this text.
const CONFIGS: [(&str, &str); 7] = [
    ("pytest.ini", ""),
    (".pytest.ini", ""),
    ("pytest.toml", ""),
    (".pytest.toml", ""),
    ("pyproject.toml", "[tool.pytest"),
    ("tox.ini", "[pytest]"),
    ("setup.cfg", "[tool:pytest]"),
];

/// The nearest package that has tests; else the outermost folder that has; else the nearest package.
pub(super) fn find(root: &Path, folder: &Path) -> Option<PathBuf> {
    let is_package = |dir: &&Path| MANIFESTS.iter().any(|name| root.join(dir).join(name).is_file());
    let is_tested = |dir: &&Path| has_tests(&root.join(dir));
    let found = (folder.ancestors())
        .find(|dir| is_configured(&root.join(dir)) || (is_package(dir) && is_tested(dir)))
        .or_else(|| folder.ancestors().filter(is_tested).last())
        .or_else(|| folder.ancestors().find(is_package));
    found.map(Path::to_owned)
}

pub(super) fn find_django(root: &Path, folder: &Path) -> Option<PathBuf> {
    let is_home = |dir: &&Path| mentions(&root.join(dir).join("manage.py"), "django");
    folder.ancestors().find(is_home).map(Path::to_owned)
}

/// Django's own runner would pass over tests that are written for pytest.
pub(super) fn shows_pytest(root: &Path, runner_args: &[String]) -> bool {
    let shows = |path: &String| {
        let (file, name) = (root.join(path), path.rsplit('/').next().unwrap_or(path));
        let is_list =
            [".toml", ".ini", ".cfg", ".lock", "Pipfile"].iter().any(|it| name.ends_with(it))
                || path.contains("requirements");
        let holds_tests = is_test(name) || name == "tests.py";
        name == "conftest.py"
            || name.contains("pytest")
            || ((is_list || holds_tests) && mentions(&file, "pytest"))
            || (holds_tests && mentions(&file, "\ndef test"))
    };
    runner_args.iter().any(|arg| arg.starts_with("--ds"))
        || incisor_host::list_files(root).map_or(true, |files| files.iter().any(shows))
}

fn mentions(file: &Path, sign: &str) -> bool {
    std::fs::read(file).is_ok_and(|bytes| incisor_model::plain_text(bytes).contains(sign))
}

fn is_configured(dir: &Path) -> bool {
    CONFIGS.iter().any(|(name, sign)| mentions(&dir.join(name), sign))
}

/// Beside the code, in a folder of tests, or among the files of a package right below.
fn has_tests(dir: &Path) -> bool {
    let entries = |dir: &Path| std::fs::read_dir(dir).into_iter().flatten().flatten();
    let holds_tests = |dir: &Path| {
        let is_python = |path: &Path| path.extension().is_some_and(|it| it == "py");
        let folders = ["test", "tests", "testing"].map(|name| dir.join(name));
        let mut inside = folders.iter().flat_map(|it| ignore::Walk::new(it).flatten());
        entries(dir).any(|entry| is_test(&entry.file_name().to_string_lossy()))
            || inside.any(|entry| is_python(entry.path()))
    };
    let below = entries(dir).chain(entries(&dir.join("src"))).map(|entry| entry.path());
    holds_tests(dir)
        || below.filter(|it| it.join("__init__.py").is_file()).any(|it| holds_tests(&it))
}

fn is_test(name: &str) -> bool {
    name.strip_suffix(".py")
        .is_some_and(|it| it.starts_with("test_") || it.ends_with("_test") || it == "conftest")
}
