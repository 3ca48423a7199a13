//! Finds the project that a folder belongs to.

use std::path::{Path, PathBuf};

use incisor_model::{Error, Result};

use crate::Ecosystem;

pub const CONFIG_FILE: &str = "incisor.toml";

/// The nearest folder with a config; else the nearest package, or the workspace that it is a
/// member of; else the repository; else `dir`. The search never leaves the repository.
pub fn find_root(dir: &Path) -> Result<PathBuf> {
    let unusable = |why: &dyn std::fmt::Display| {
        Error::input(format!("{}: {why}", dir.display()), "Name a folder of the project.")
    };
    let dir = dir.canonicalize().map_err(|error| unusable(&error))?;
    if !dir.is_dir() {
        return Err(unusable(&"not a folder"));
    }
    let repository = dir.ancestors().find(|folder| folder.join(".git").exists());
    let upwards = || {
        dir.ancestors().take_while(|folder| repository.is_none_or(|top| folder.starts_with(top)))
    };

    if let Some(configured) = upwards().find(|folder| folder.join(CONFIG_FILE).exists()) {
        return Ok(configured.to_owned());
    }
    let mut from_package =
        upwards().skip_while(|folder| !Ecosystem::ALL.iter().any(|it| it.is_package(folder)));
    let root = match from_package.next() {
        Some(package) => {
            from_package.fold(package, |root, up| if has_member(up, root) { up } else { root })
        }
        None => repository.unwrap_or(&dir),
    };
    Ok(root.to_owned())
}

fn has_member(workspace: &Path, package: &Path) -> bool {
    Ecosystem::ALL.iter().any(|it| it.has_member(workspace, package))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn root_from(start: &str, files: &[(&str, &str)]) -> String {
        let top = tempfile::tempdir().unwrap();
        for (path, text) in [(".git/HEAD", "")].iter().chain(files) {
            let path = top.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        fs::create_dir_all(top.path().join(start)).unwrap();
        let root = find_root(&top.path().join(start)).unwrap();
        root.strip_prefix(top.path().canonicalize().unwrap()).unwrap().display().to_string()
    }

    #[test]
    fn a_config_outranks_a_nearer_manifest_but_not_from_outside_the_repository() {
        let files = [("a/incisor.toml", ""), ("a/b/package.json", "{}")];
        assert_eq!(root_from("a/b/src", &files), "a");
        assert_eq!(root_from("a/b/src", &[files[0], files[1], ("a/b/.git", "")]), "a/b");
    }

    #[test]
    fn a_package_belongs_to_the_workspace_that_lists_it() {
        for workspace in [
            ("w/package.json", r#"{"workspaces": ["./libs/*", "!libs/own"]}"#),
            ("w/package.json", "\u{feff}{\"workspaces\": {\"packages\": [\"libs/a/\"]}}"),
            ("w/pnpm-workspace.yaml", "packages:\n  - 'libs/**' # all\n  - '!**/own'\n"),
            ("w/Cargo.toml", "[workspace]\nexclude = ['libs/own']"),
        ] {
            let files = [workspace, ("w/libs/a/Cargo.toml", ""), ("w/libs/own/Cargo.toml", "")];
            assert_eq!(root_from("w/libs/a/src", &files), "w", "{workspace:?}");
            assert_eq!(root_from("w/libs/own", &files), "w/libs/own", "{workspace:?}");
        }
    }

    #[test]
    fn without_a_manifest_the_repository_is_the_project() {
        assert_eq!(root_from("deep/down", &[]), "");
    }
}
