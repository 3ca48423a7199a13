//! Finds the Python that the project's tests run with.

use std::fs;
use std::path::{Path, PathBuf};

use incisor_host::find_program;
use incisor_model::{Error, Result};

use crate::process::ProjectFolder;

const ENVIRONMENT_FOLDERS: [&str; 2] = [".venv", "venv"];

/// Its links are not followed, since the path is what selects a virtual environment.
pub(crate) fn find(project: &ProjectFolder<'_>) -> Result<PathBuf> {
    if let Some(named) = &project.options.python {
        return configured(project.root, named);
    }
    let active =
        |variable| std::env::var_os(variable).filter(|it| !it.is_empty()).map(PathBuf::from);
    let homes = project.dir.ancestors().take_while(|dir| dir.starts_with(project.root));
    let own = homes.flat_map(|dir| ENVIRONMENT_FOLDERS.map(|name| dir.join(name)));
    let mut environments =
        active("VIRTUAL_ENV").into_iter().chain(own).chain(active("CONDA_PREFIX"));
    (environments.find_map(|it| in_environment(&it)))
        .or_else(|| find_program("python3"))
        .or_else(|| find_program("python"))
        .ok_or_else(|| {
            Error::input(
                format!("{}: found no Python interpreter", project.dir.display()),
                "Activate the project's environment, create one in .venv, or set `python` under [mutate] in incisor.toml.",
            )
        })
}

/// The interpreter itself, and the folders of its packages.
pub(super) fn installed_with(python: &Path) -> Vec<PathBuf> {
    let user = std::env::home_dir().map(|home| home.join(".local"));
    let prefixes = python.ancestors().nth(2).map(Path::to_owned).into_iter().chain(user);
    let versions = prefixes.flat_map(|it| fs::read_dir(it.join("lib"))).flatten().flatten();
    let packages =
        |dir: fs::DirEntry| ["site-packages", "dist-packages"].map(|it| dir.path().join(it));
    let mut tools: Vec<_> = versions.flat_map(packages).filter(|dir| dir.is_dir()).collect();
    tools.sort();
    tools.extend(python.canonicalize());
    tools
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
