//! The owner's tree: which folder it is, and which of its entries count.

use std::fs::{self, Metadata};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use incisor_model::{Globs, Result};

use crate::files::Context;
use crate::skip::{Folder, has_cache_name};
use crate::{Snapshot, git, listing, paths};

/// What gets copied and guarded: the git top level, else the project folder.
#[derive(Debug, Clone)]
pub struct Tree {
    root: PathBuf,
    project: PathBuf,
    excluded: Globs,
    pub(crate) in_git: bool,
    /// Other spellings of folders in the tree, through links, each with its real path.
    pub(crate) aliases: Vec<(PathBuf, PathBuf)>,
}

/// The files, folders and links of one folder, without caches and excluded paths.
pub(crate) struct Contents {
    pub kind: Folder,
    pub entries: Vec<(PathBuf, Metadata)>,
    pub skipped: Vec<PathBuf>,
}

impl Tree {
    /// `copy_exclude` holds globs, relative to `project`, of paths to neither copy nor guard.
    pub fn containing(project: &Path, copy_exclude: &[String]) -> Result<Tree> {
        let real = listing::open_project(project)?;
        let top = git::top_level(&real);
        let root = top.clone().unwrap_or_else(|| real.clone());
        let spellings =
            [std::path::absolute(project).ok(), std::env::var_os("PWD").map(Into::into)];
        let aliases = (spellings.iter().flatten())
            .flat_map(|spelling| spelling.ancestors())
            .filter(|alias| alias.is_absolute() && !alias.starts_with(&root))
            .map(|alias| (alias.components().collect(), paths::resolve(alias)))
            .filter(|(_, real)| real.starts_with(&root))
            .collect();
        let excluded = Globs::new(copy_exclude)?;
        Ok(Tree { root, project: real, excluded, in_git: top.is_some(), aliases })
    }

    /// Just this folder, whatever holds it.
    pub fn of_folder(folder: &Path) -> Result<Tree> {
        let root = listing::open_project(folder)?;
        let (excluded, aliases) = (Globs::default(), Vec::new());
        Ok(Tree { project: root.clone(), root, excluded, in_git: false, aliases })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The way from the root to the project.
    pub fn project_folder(&self) -> &Path {
        self.project.strip_prefix(&self.root).unwrap_or(Path::new(""))
    }

    pub fn snapshot(&self) -> Result<Snapshot> {
        Snapshot::take(self)
    }

    /// `None` for a folder that is a cache, has vanished, or is closed to this user.
    pub(crate) fn contents(&self, dir: &Path) -> Result<Option<Contents>> {
        let listed = fs::read_dir(dir).and_then(Iterator::collect::<io::Result<Vec<_>>>);
        let Some(listed) = if_readable(listed).context("list", dir)? else { return Ok(None) };
        let names: Vec<_> = listed.iter().map(fs::DirEntry::file_name).collect();
        let kind = if self.project.starts_with(dir) {
            Folder::Plain
        } else {
            Folder::judge(dir, |wanted| names.iter().any(|name| name == wanted))
        };
        if kind == Folder::Cache {
            return Ok(None);
        }
        let (entries, skipped): (_, Vec<_>) = (listed.iter())
            .filter_map(|entry| Some((entry.path(), entry.metadata().ok()?)))
            .filter(|(_, found)| found.is_file() || found.is_dir() || found.is_symlink())
            .partition(|(path, _)| !self.skips(path));
        let skipped = skipped.into_iter().map(|(path, _)| path).collect();
        Ok(Some(Contents { kind, entries, skipped }))
    }

    fn skips(&self, path: &Path) -> bool {
        let excluded = || {
            !self.excluded.is_empty()
                && self.excluded.is_match(&paths::relative(&self.project, path).to_string_lossy())
        };
        (has_cache_name(path) || excluded()) && !self.project.starts_with(path)
    }
}

/// What this user cannot read, their tests cannot read either, so it is no error to go without.
pub(crate) fn if_readable<T>(attempt: io::Result<T>) -> io::Result<Option<T>> {
    match attempt {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::PermissionDenied) => {
            Ok(None)
        }
        other => other.map(Some),
    }
}
