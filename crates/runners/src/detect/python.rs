//! Finds the folder from which a Python file is tested, and with what.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use incisor_model::Result;

use crate::factory::Ecosystem;
use crate::process::ProjectFolder;
use crate::python::unittest::discovery;
use crate::python::{environment, read};
use crate::{Options, RunnerKind};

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

type Found = Option<(PathBuf, RunnerKind)>;

pub(super) struct Search<'a> {
    root: &'a Path,
    options: &'a Options,
    /// Listed for the first Python file.
    files: Option<Vec<String>>,
    /// By the nearest folder with tests, with a `manage.py`, and with options of its own.
    known: HashMap<(Option<PathBuf>, Option<PathBuf>, &'a Path), Found>,
}

/// How far a project shows that it is tested with pytest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Signs {
    None,
    /// It lists pytest, but unittest could run all its tests.
    Listed,
    /// Another runner would pass over some tests, or what they need.
    Needed,
}

impl<'a> Search<'a> {
    pub fn new(root: &'a Path, options: &'a Options) -> Self {
        Self { root, options, files: None, known: HashMap::new() }
    }

    pub fn find(&mut self, folder: &Path, configured: Option<RunnerKind>) -> Result<Found> {
        if self.files.is_none() {
            self.files = Some(incisor_host::list_files(self.root)?);
        }
        let is_django =
            |dir: &&Path| read(&self.root.join(dir).join("manage.py")).contains("django");
        let django = folder.ancestors().find(is_django).map(Path::to_owned);
        let options = self.options.at(folder);
        let key = (nearest(self.root, folder), django, options.folder.as_path());
        if let Some(found) = self.known.get(&key) {
            return Ok(found.clone());
        }
        let (tested, django) = (key.0.as_deref(), key.1.as_deref());
        let kind = configured.or_else(|| self.runner(tested, django, options));
        let found = kind.and_then(|kind| {
            let dir = match kind {
                RunnerKind::Django => django.map(Path::to_owned),
                RunnerKind::Pytest => tested.or(django).map(|package| {
                    // A package with options of its own is tested by itself.
                    let top = Some(self.workspace_of(package))
                        .filter(|it| it.starts_with(&options.folder));
                    top.unwrap_or(package).into()
                }),
                _ => tested.map(Path::to_owned),
            };
            Some((dir?, kind))
        });
        self.known.insert(key, found.clone());
        Ok(found)
    }

    fn files(&self) -> impl Iterator<Item = &Path> + Clone {
        self.files.iter().flatten().map(Path::new)
    }

    fn runner(
        &self,
        tested: Option<&Path>,
        django: Option<&Path>,
        options: &Options,
    ) -> Option<RunnerKind> {
        let outer = tested.into_iter().chain(django).min_by_key(|dir| dir.components().count())?;
        let outer =
            self.top_of(outer).filter(|_| !has_tests(&self.root.join(outer))).unwrap_or(outer);
        let dir = self.root.join(django.or(tested)?).components().collect();
        let project = ProjectFolder { root: self.root, dir, options };
        let has =
            |package| environment::find(&project).is_ok_and(|it| environment::has(&it, package));
        let args = &options.runner_args;
        let is_concerned = |file: &&Path| {
            file.starts_with(outer)
                || file
                    .parent()
                    .is_some_and(|dir| outer.starts_with(dir) || dir.ends_with("requirements"))
        };
        let signs = self.files().filter(is_concerned).map(|file| signs_in(self.root, file)).max();
        let signs = signs.unwrap_or(Signs::None);
        let is_pytest = if signs == Signs::Needed || args.iter().any(|it| it.starts_with("--ds")) {
            true
        } else if django.is_some() {
            // With no config, pytest-django learns of the settings only from this variable.
            signs == Signs::Listed
                && has("pytest_django")
                && std::env::var_os("DJANGO_SETTINGS_MODULE").is_some()
        } else {
            let mut names = self.files().filter(|it| it.starts_with(outer)).map(name_of);
            let states_unittest = args.is_empty() && !discovery::stated(&project.dir).is_empty();
            has("pytest") && names.any(is_pytests) && (signs == Signs::Listed || !states_unittest)
        };
        Some(match django {
            _ if is_pytest => RunnerKind::Pytest,
            Some(_) => RunnerKind::Django,
            None => RunnerKind::Unittest,
        })
    }

    /// The workspace that the package is a member of.
    fn top_of<'p>(&self, package: &'p Path) -> Option<&'p Path> {
        let member = self.root.join(package);
        package
            .ancestors()
            .skip(1)
            .find(|top| Ecosystem::Python.has_member(&self.root.join(top), &member))
    }

    /// The top of the package's workspace, if pytest is run there for all members; else the package.
    fn workspace_of<'p>(&self, package: &'p Path) -> &'p Path {
        let Some(top) = self.top_of(package) else { return package };
        let tests = self.files().filter(|it| it.starts_with(top) && is_pytests(name_of(it)));
        let has_own_config = |test: &Path| {
            test.ancestors()
                .take_while(|&dir| dir != top)
                .any(|dir| is_configured(&self.root.join(dir)))
        };
        // pytest refuses two test files that would be imported by one name.
        let mut homes = HashMap::new();
        let is_possible = tests.clone().all(|test| {
            let is_package = |dir: &&Path| self.root.join(dir).join("__init__.py").is_file();
            let home = test.ancestors().skip(1).find(|dir| !is_package(dir)).unwrap_or(top);
            let name = test.strip_prefix(home).ok().and_then(|it| it.iter().next());
            *homes.entry(name).or_insert(home) == home && !has_own_config(test)
        });
        let gains = tests.clone().any(|test| !test.starts_with(package));
        if gains && (is_possible || is_configured(&self.root.join(top))) { top } else { package }
    }
}

/// The nearest package that has tests; else the outermost folder that has; else the nearest package.
fn nearest(root: &Path, folder: &Path) -> Option<PathBuf> {
    let is_package = |dir: &&Path| Ecosystem::Python.is_package(&root.join(dir));
    let is_tested = |dir: &&Path| has_tests(&root.join(dir));
    let found = (folder.ancestors())
        .find(|dir| is_configured(&root.join(dir)) || (is_package(dir) && is_tested(dir)))
        .or_else(|| folder.ancestors().filter(is_tested).last())
        .or_else(|| folder.ancestors().find(is_package));
    found.map(Path::to_owned)
}

fn signs_in(root: &Path, file: &Path) -> Signs {
    let name = name_of(file);
    let holds_tests = is_test(name);
    let is_list = [".toml", ".ini", ".cfg", ".lock", "Pipfile"].iter().any(|it| name.ends_with(it))
        || file.to_string_lossy().contains("requirements");
    if !(holds_tests || is_list) {
        return Signs::None;
    }
    let text = read(&root.join(file));
    let is_for_pytest = |line: &str| {
        let is_bare_class =
            line.starts_with("class Test") && (!line.contains('(') || line.contains("(object)"));
        is_bare_class && !text.contains("TestCase")
            || ["def test", "async def test"].iter().any(|it| line.starts_with(it))
            || ["import pytest", "from pytest"].iter().any(|it| line.trim_start().starts_with(it))
    };
    if name == "conftest.py"
        || CONFIGS.iter().any(|(config, sign)| name == *config && text.contains(sign))
        || (holds_tests && text.lines().any(is_for_pytest))
    {
        Signs::Needed
    } else if is_list && text.contains("pytest") {
        Signs::Listed
    } else {
        Signs::None
    }
}

fn is_configured(dir: &Path) -> bool {
    CONFIGS
        .iter()
        .any(|(name, sign)| dir.join(name).is_file() && read(&dir.join(name)).contains(sign))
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

fn name_of(file: &Path) -> &str {
    file.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

/// Whether pytest would collect it without being told.
fn is_pytests(name: &str) -> bool {
    name.strip_suffix(".py").is_some_and(|it| it.starts_with("test_") || it.ends_with("_test"))
}

fn is_test(name: &str) -> bool {
    is_pytests(name) || ["conftest.py", "tests.py", "test.py"].contains(&name)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::python::tests::{options, project};

    const CASE: &str = "class TestA(unittest.TestCase): ...";
    const PYTEST: &str = "=== env/lib/python3/site-packages/pytest/__init__.py";

    /// As in "pytest in libs/a".
    fn found(folder: &str, files: &str) -> String {
        let dir = project(&format!("=== env/bin/python\n=== env/pyvenv.cfg\n{files}"));
        let options = Options { python: Some("env".into()), ..options() };
        let found = Search::new(dir.path(), &options).find(folder.as_ref(), None).unwrap();
        found.map_or("none".into(), |(dir, kind)| format!("{} in {}", kind.name(), dir.display()))
    }

    #[test]
    fn tests_that_unittest_can_run_need_no_pytest() {
        let plain = format!("=== pyproject.toml\n=== tests/test_a.py\n{CASE}");
        assert_eq!(found("a", &plain), "unittest in ");
        assert_eq!(found("a", &format!("{plain}\n=== uv.lock\npytest")), "unittest in ");
        assert_eq!(found("a", &format!("{plain}\n{PYTEST}")), "pytest in ");
        let stated = "=== tox.ini\ncommands = python -m unittest {posargs}";
        assert_eq!(found("a", &format!("{plain}\n{PYTEST}\n{stated}")), "unittest in ");
        assert_eq!(found("", &format!("=== tests.py\n{CASE}\n{PYTEST}")), "unittest in ");
        for sign in ["=== conftest.py", "=== pytest.ini", "def test_b(): ...", "import pytest"] {
            assert_eq!(found("a", &format!("{plain}\n{sign}")), "pytest in ", "{sign}");
        }
        assert_eq!(found("", "=== test_a.py\nclass TestA:"), "pytest in ");
    }

    #[test]
    fn django_runs_its_own_tests_whatever_other_projects_use() {
        let site = format!("=== web/manage.py\ndjango\n=== web/a/tests.py\n{CASE}");
        assert_eq!(found("web/a", &format!("{site}\n=== other/conftest.py")), "django in web");
        assert_eq!(found("web/a", &format!("{site}\n=== pytest.ini")), "pytest in ");
    }

    #[test]
    fn a_workspace_is_tested_from_its_top_where_pytest_can_run_there() {
        let with = |top: &str, more: &str| {
            let members =
                "=== a/pyproject.toml\n=== b/pyproject.toml\n=== a/tests/test_a.py\nimport pytest";
            let workspace = "=== pyproject.toml\n[tool.uv.workspace]\nmembers = ['*']";
            found("a/src", &format!("{workspace}\n{top}\n{members}\n{more}"))
        };
        assert_eq!(with("", ""), "pytest in a");
        assert_eq!(with("", "=== b/tests/test_b.py"), "pytest in ");
        assert_eq!(with("", "=== b/tests/test_a.py"), "pytest in a");
        assert_eq!(with("", "=== b/tests/test_b.py\n=== b/pytest.ini"), "pytest in a");
        assert_eq!(with("[tool.pytest.ini_options]", "=== b/tests/test_a.py"), "pytest in ");
        let untested = "=== pyproject.toml\n[tool.uv.workspace]\nmembers = ['*']\n=== a/pyproject.toml\n\
                        === b/pyproject.toml\n=== b/test_b.py\nimport pytest";
        assert_eq!(found("a/src", untested), "pytest in ");
    }
}
