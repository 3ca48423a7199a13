//! The variables of a process in a copy, with every way into the owner's tree led to the copy.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, OnceLock};

use incisor_model::Result;

use crate::copy::Master;
use crate::files::Context;
use crate::platform::Places;
use crate::{git, paths};

/// They name folders in the home, and move with it.
const IN_HOME: [&str; 5] =
    ["HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"];
/// These stay, as cargo would take another path for other code and compile it all again.
const TOOLCHAIN_HOMES: [(&str, &str); 2] = [("CARGO_HOME", ".cargo"), ("RUSTUP_HOME", ".rustup")];

pub(crate) struct Environment {
    master: Arc<Master>,
    is_in_place: bool,
    /// Looked for when the first process starts.
    linked: OnceLock<Vec<LinkedCommand>>,
}

/// A command on `PATH` that is a link into the tree, as `npm link` makes.
struct LinkedCommand {
    link: PathBuf,
    target: PathBuf,
}

impl Environment {
    pub fn new(master: Arc<Master>, is_in_place: bool) -> Self {
        Self { master, is_in_place, linked: OnceLock::new() }
    }

    /// Whether any process has been given it.
    pub fn is_used(&self) -> bool {
        self.linked.get().is_some()
    }

    pub fn is_in_place(&self) -> bool {
        self.is_in_place
    }

    pub fn repoint(&self, value: &OsStr, places: &Places) -> OsString {
        let moves = Some(&self.master.moves).filter(|_| !self.is_in_place);
        let rewritten = moves.and_then(|moves| moves.rewrite(value.as_bytes(), &places.base));
        rewritten.map_or_else(|| value.into(), OsString::from_vec)
    }

    /// `given` holds variables to set, or with `None` to remove.
    pub fn apply(
        &self,
        command: &mut Command,
        given: &[(OsString, Option<OsString>)],
        places: &Places,
    ) -> Result<()> {
        let survey = || if self.is_in_place { vec![] } else { linked_commands(&self.master.root) };
        let linked = self.linked.get_or_init(survey);
        for (name, value) in std::env::vars_os() {
            let moved = self.repoint(&value, places);
            command.envs((moved != value).then_some((name, moved)));
        }
        for name in git::REPOSITORY_VARIABLES {
            command.env_remove(name);
        }
        command.env("TMPDIR", places.temp_dir());
        if let Some(home) = &self.master.home {
            move_home(command, home, places);
        }
        for (name, value) in given {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        let path = given.iter().rfind(|(name, _)| name == "PATH").map(|(_, value)| value.clone());
        if let Some(path) = path.unwrap_or_else(|| std::env::var_os("PATH")) {
            command.env("PATH", with_linked(self.repoint(&path, places), linked, places)?);
        }
        Ok(())
    }
}

/// Puts a link into the copy just before each one into the tree.
fn with_linked(path: OsString, linked: &[LinkedCommand], places: &Places) -> Result<OsString> {
    let mut folders = Vec::new();
    for folder in std::env::split_paths(&path) {
        for (number, LinkedCommand { link, target }) in linked.iter().enumerate() {
            let Some(name) = link.file_name().filter(|_| link.parent() == Some(&folder)) else {
                continue;
            };
            let own = places.private.join(format!("linked/{number}"));
            if !own.exists() {
                let target = paths::under(&places.base, target);
                let made = fs::create_dir_all(&own).and_then(|()| symlink(target, own.join(name)));
                made.context("create", &own)?;
            }
            folders.push(own);
        }
        folders.push(folder);
    }
    Ok(std::env::join_paths(folders).unwrap_or(path))
}

fn move_home(command: &mut Command, home: &Path, places: &Places) {
    for name in IN_HOME {
        let folder = std::env::var_os(name).map(|it| paths::resolve(it.as_ref()));
        let inside = folder.filter(|folder| folder.starts_with(home));
        command.envs(inside.map(|folder| (name, paths::under(&places.base, &folder))));
    }
    for (name, folder) in TOOLCHAIN_HOMES.map(|(name, folder)| (name, home.join(folder))) {
        command
            .envs((std::env::var_os(name).is_none() && folder.is_dir()).then_some((name, folder)));
    }
}

fn linked_commands(tree: &Path) -> Vec<LinkedCommand> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let outside =
        std::env::split_paths(&path).filter(|it| it.is_absolute() && !it.starts_with(tree));
    let mut linked = Vec::new();
    for folder in outside {
        let leads_in = paths::resolve(&folder).starts_with(tree);
        for entry in fs::read_dir(&folder).into_iter().flatten().flatten() {
            let link = entry.path();
            if (leads_in || entry.file_type().is_ok_and(|kind| kind.is_symlink()))
                && let Ok(target) = link.canonicalize()
                && target.starts_with(tree)
            {
                linked.push(LinkedCommand { link, target });
            }
        }
    }
    linked
}
