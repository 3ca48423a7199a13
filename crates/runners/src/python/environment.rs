//! Finds the Python that the project's tests run with.

use std::fs;
use std::path::{Path, PathBuf};

use incisor_host::find_program;
use incisor_model::{Error, Result};

use super::{managers, read};
use crate::process::ProjectFolder;

/// Of several in one folder, the earlier is taken. Only the first two need no `pyvenv.cfg`.
const USUAL_NAMES: [&str; 4] = [".venv", "venv", "env", ".env"];
/// Folders of environments, as direnv and the like keep them.
const STORES: [&str; 6] = [".direnv", ".venvs", "venvs", ".envs", "envs", ".pixi/envs"];
/// These also hold environments for linters, docs and other versions of Python.
const TASK_STORES: [&str; 2] = [".tox", ".nox"];

pub(super) type Variables<'a> = &'a dyn Fn(&str) -> Option<PathBuf>;

/// Its links are not followed, since the path is what selects a virtual environment.
pub(crate) fn find(project: &ProjectFolder<'_>) -> Result<PathBuf> {
    if let Some(named) = &project.options.python {
        return configured(project.root, named);
    }
    let variable =
        |name: &str| std::env::var_os(name).filter(|it| !it.is_empty()).map(PathBuf::from);
    let on_path = || find_program("python3").or_else(|| find_program("python"));
    let for_tasks = || {
        let mut found = in_stores(&project.dir, &TASK_STORES).into_iter().rev();
        found.find_map(|it| in_environment(&it).filter(|python| has_a_runner(python)))
    };
    (search(project.root, &project.dir, &variable))
        .or_else(|| on_path().filter(|python| has_a_runner(python)))
        .or_else(for_tasks)
        .or_else(on_path)
        .ok_or_else(|| {
            Error::input(
                format!("{}: found no Python interpreter", project.dir.display()),
                "Activate the project's environment, create one in .venv, or set `python` under [mutate] in incisor.toml.",
            )
        })
}

fn search(root: &Path, dir: &Path, variable: Variables<'_>) -> Option<PathBuf> {
    let top = root.ancestors().find(|it| it.join(".git").exists()).unwrap_or(root);
    let homes = || dir.ancestors().take_while(|it| it.starts_with(top));
    let for_uv = homes().filter(|it| it.join("uv.lock").is_file());
    let for_uv = for_uv.filter_map(|it| Some(it.join(variable("UV_PROJECT_ENVIRONMENT")?)));
    let own = homes().flat_map(|home| {
        let mut marked = folders_in(home);
        marked.retain(|it| it.join("pyvenv.cfg").is_file());
        let is_usual = |it: &PathBuf| USUAL_NAMES.iter().any(|name| it.ends_with(name));
        let (usual, unusual): (Vec<_>, _) = fittest_first(marked).into_iter().partition(is_usual);
        let named = USUAL_NAMES[..2].iter().map(|name| home.join(name)).collect();
        [named, usual, managers::poetry(home, variable), managers::pipenv(home, variable), unusual]
            .concat()
    });
    let stored = homes().flat_map(|home| fittest_first(in_stores(home, &STORES)));
    let active = variable("VIRTUAL_ENV").into_iter();
    active
        .chain(for_uv)
        .chain(own)
        .chain(variable("CONDA_PREFIX"))
        .chain(stored)
        .find_map(|it| in_environment(&it))
}

fn in_stores(home: &Path, stores: &[&str]) -> Vec<PathBuf> {
    stores.iter().flat_map(|store| folders_in(&home.join(store))).collect()
}

fn fittest_first(mut environments: Vec<PathBuf>) -> Vec<PathBuf> {
    environments.sort_by_cached_key(|it| !has_a_runner(&it.join("bin/python")));
    environments
}

fn has_a_runner(python: &Path) -> bool {
    has(python, "pytest") || has(python, "django")
}

/// Sorted.
pub(super) fn folders_in(dir: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(dir).into_iter().flatten().flatten();
    let mut folders: Vec<_> = entries.map(|it| it.path()).filter(|it| it.is_dir()).collect();
    folders.sort();
    folders
}

/// The folders of an interpreter's packages.
pub(super) fn sites(python: &Path) -> Vec<PathBuf> {
    let Some(prefix) = python.ancestors().nth(2) else { return Vec::new() };
    let marker = prefix.join("pyvenv.cfg");
    let config = read(&marker);
    let setting = |name: &str| {
        let mut pairs = config.lines().filter_map(|line| line.split_once('='));
        pairs.find(|(key, _)| key.trim() == name).map(|(_, value)| value.trim())
    };
    let mut prefixes = vec![prefix.to_owned()];
    if !marker.exists() || setting("include-system-site-packages") == Some("true") {
        prefixes.extend(setting("home").and_then(|it| Path::new(it).parent()).map(Path::to_owned));
        // Debian's Python has what pip installs there.
        prefixes.extend(prefixes.iter().any(|it| it == "/usr").then(|| "/usr/local".into()));
        prefixes.extend(std::env::home_dir().map(|home| home.join(".local")));
    }
    // pyenv's script on `PATH` stands for one of its versions.
    if python.parent().is_some_and(|it| it.ends_with("shims")) {
        prefixes.extend(folders_in(&prefix.join("versions")));
    }
    prefixes.iter().flat_map(|it| sites_under(it)).collect()
}

fn sites_under(prefix: &Path) -> Vec<PathBuf> {
    let versions = folders_in(&prefix.join("lib")).into_iter();
    let sites = versions.flat_map(|dir| ["site-packages", "dist-packages"].map(|it| dir.join(it)));
    sites.filter(|dir| dir.is_dir()).collect()
}

pub(crate) fn has(python: &Path, package: &str) -> bool {
    sites(python).iter().any(|site| site.join(package).is_dir())
}

fn configured(root: &Path, named: &str) -> Result<PathBuf> {
    let path: PathBuf = root.join(named.replace('\\', "/")).components().collect();
    (in_environment(&path))
        .or_else(|| path.is_file().then_some(path))
        .or_else(|| find_program(named).filter(|_| !named.contains('/')))
        .ok_or_else(|| {
            Error::input(
                format!("incisor.toml: python = {named:?} is neither an interpreter nor a virtual environment"),
                "Name one, by its path from the project's root.",
            )
        })
}

fn in_environment(dir: &Path) -> Option<PathBuf> {
    ["bin/python", "bin/python3"].map(|name| dir.join(name)).into_iter().find(|it| it.is_file())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::python::tests::project;

    /// The environment that is found from `repo/app`, among those `made`. `TOP` stands for the
    /// folder above the repository, which is also the home.
    fn found(made: &[&str], files: &str, variables: &[(&str, &str)]) -> String {
        let dir = project("=== repo/.git/HEAD\n=== repo/app/a.py");
        let top = dir.path().canonicalize().unwrap();
        let app = top.join("repo/app");
        let hash = managers::poetry_hash(&app);
        let fill = |text: &str| text.replace("TOP", top.to_str().unwrap()).replace("HASH", &hash);
        let environments =
            made.iter().map(|it| format!("=== {it}/pyvenv.cfg\n=== {it}/bin/python\n"));
        crate::python::tests::write(&top, &fill(&(environments.collect::<String>() + files)));
        let variable = |name: &str| {
            let mut all = variables.iter().chain(&[("HOME", "TOP")]);
            all.find(|(known, _)| *known == name).map(|(_, value)| fill(value).into())
        };
        let python = search(&app, &app, &variable).unwrap_or_default();
        let environment = python.ancestors().nth(2).and_then(|it| it.strip_prefix(&top).ok());
        environment.map_or("none".into(), |it| it.display().to_string().replace(&hash, "HASH"))
    }

    #[test]
    fn an_environment_is_found_by_any_name_up_to_the_top_of_the_repository() {
        for place in ["repo/app/env", "repo/app/py312", "repo/.venv", "repo/.direnv/python-3.12"] {
            assert_eq!(found(&[place, ".venv"], "", &[]), place);
        }
        assert_eq!(found(&[".venv", "repo/other/.venv", "repo/.tox/lint"], "", &[]), "none");
        let pytest = "=== repo/app/b/lib/python3/site-packages/pytest/a.py";
        assert_eq!(found(&["repo/app/a", "repo/app/b"], pytest, &[]), "repo/app/b");
        assert_eq!(found(&["repo/app/env", "on"], "", &[("VIRTUAL_ENV", "TOP/on")]), "on");
    }

    #[test]
    fn uv_poetry_and_pipenv_keep_theirs_where_they_are_told() {
        let for_uv = [("UV_PROJECT_ENVIRONMENT", "e/uv")];
        assert_eq!(found(&["repo/e/uv", "repo/.venv"], "=== repo/uv.lock", &for_uv), "repo/e/uv");

        let made = ["store/app-HASH-py3.9", "store/app-HASH-py3.12", "store/app-other-py3.13"];
        let config = "=== repo/app/poetry.toml\nvirtualenvs.path = '~/store'\n";
        assert_eq!(found(&made, config, &[]), made[1]);
        let in_use = "=== store/envs.toml\n[app-HASH]\nminor = '3.9'";
        assert_eq!(found(&made, in_use, &[("POETRY_VIRTUALENVS_PATH", "TOP/store")]), made[0]);
        let usual = "cache/virtualenvs/app-HASH-py3.12";
        assert_eq!(found(&[usual], "", &[("POETRY_CACHE_DIR", "TOP/cache")]), usual);

        let made = [".local/share/virtualenvs/a", ".local/share/virtualenvs/b"];
        let note = "=== .local/share/virtualenvs/b/.project\nTOP/repo/app";
        assert_eq!(found(&made, note, &[]), made[1]);
        assert_eq!(found(&made, "=== repo/app/.venv\na", &[]), made[0]);
    }
}
