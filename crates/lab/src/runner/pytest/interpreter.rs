//! Finds the Python that the project's tests run with.

use std::path::{Path, PathBuf};

use incisor_host::find_program;
use incisor_model::{Error, Result};

use crate::runner::Site;

const ENVIRONMENT_FOLDERS: [&str; 2] = [".venv", "venv"];

/// Its links are not followed, since the path is what selects a virtual environment.
pub(crate) fn find(site: &Site<'_>) -> Result<PathBuf> {
    if let Some(named) = &site.settings.python {
        return configured(site.root, named);
    }
    let active =
        |variable| std::env::var_os(variable).filter(|it| !it.is_empty()).map(PathBuf::from);
    let homes = site.dir.ancestors().take_while(|dir| dir.starts_with(site.root));
    let own = homes.flat_map(|dir| ENVIRONMENT_FOLDERS.map(|name| dir.join(name)));
    let mut environments =
        active("VIRTUAL_ENV").into_iter().chain(own).chain(active("CONDA_PREFIX"));
    (environments.find_map(|it| in_environment(&it)))
        .or_else(|| find_program("python3"))
        .or_else(|| find_program("python"))
        .ok_or_else(|| {
            Error::input(
                format!("{}: found no Python interpreter", site.dir.display()),
                "Activate the project's environment, create one in .venv, or set `python` under [mutate] in incisor.toml.",
            )
        })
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
