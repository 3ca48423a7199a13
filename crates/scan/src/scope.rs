//! Chooses the files in which findings are sought.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use incisor_host::{closed_folders, list_files};
use incisor_model::{Error, Globs, Result};
use incisor_project::path::{below, join};
use incisor_project::{Files, Layout};

use crate::definition::is_definition;
use crate::{Settings, Sources};

pub struct Scope {
    pub sources: Sources,
    /// Left out by default, not by the config.
    pub skipped: Vec<String>,
    /// Folders that would be in scope, if they could be read.
    pub closed: Vec<String>,
}

/// `named` holds absolute paths; with none, the whole project is meant.
pub fn choose(root: &Path, named: &[PathBuf], settings: &Settings) -> Result<Scope> {
    let mut files: BTreeSet<String> = list_files(root)?.into_iter().collect();
    let mut starts = Vec::new();
    for path in named {
        starts.push(admit(root, path, &mut files)?);
    }
    if starts.is_empty() {
        starts.push(String::new());
    }

    let (include, exclude) = (Globs::new(&settings.include)?, Globs::new(&settings.exclude)?);
    let read = Files::new(root, files.iter().cloned());
    let layout = Layout::new(&read);
    // `None` for a file that was not asked for, and `false` for one that is skipped by default.
    let is_in_scope = |file: &str| {
        // The nearest path that the user named. What would skip that path skips nothing below it.
        let start = starts.iter().filter(|it| holds(it, file)).max_by_key(|it| it.len())?;
        let is_excluded = exclude.covers(file) && (start.is_empty() || !exclude.covers(start));
        if start != file && (is_excluded || is_definition(file, settings)) {
            return None;
        }
        let is_meant = start == file || !layout.role(&join(start, "-")).ships();
        Some(is_meant || include.covers(file) || layout.role(file).ships())
    };
    let (mut scope, mut skipped) = (BTreeSet::new(), Vec::new());
    for file in &files {
        match is_in_scope(file) {
            Some(true) => _ = scope.insert(file.clone()),
            Some(false) => skipped.push(file.clone()),
            None => {}
        }
    }
    let is_helper = |file: &&String| {
        let is_named = |start: &String| {
            holds(start, file) && (start == *file || layout.is_helper(&join(start, "-")))
        };
        layout.is_helper(file) && !include.covers(file) && !starts.iter().any(is_named)
    };
    let helpers = scope.iter().filter(is_helper).cloned().collect();
    let mut closed = closed_folders(root);
    closed.retain(|folder| is_in_scope(&join(folder, "-")) == Some(true));
    let sources = Sources::new(root, files.into_iter().collect(), scope).withholding(exclude);
    Ok(Scope { sources: sources.with_helpers(helpers), skipped, closed })
}

/// Tells the files that a scan of the whole project would cover.
pub fn shipped<'a>(files: &'a Files, settings: &Settings) -> impl Fn(&str) -> bool + use<'a> {
    let layout = Layout::new(files);
    let [include, exclude] =
        [&settings.include, &settings.exclude].map(|it| Globs::new(it).unwrap_or_default());
    move |file| !exclude.covers(file) && (include.covers(file) || layout.role(file).ships())
}

/// The path from the root. Its files join the project even if git ignores them.
fn admit(root: &Path, path: &Path, files: &mut BTreeSet<String>) -> Result<String> {
    let fail = |why: String, remedy| Error::input(format!("{}: {why}", path.display()), remedy);
    let slashed = PathBuf::from(path.to_string_lossy().replace('\\', "/"));
    let real = (path.canonicalize().or_else(|_| slashed.canonicalize()))
        .map_err(|it| fail(it.to_string(), "Name a file or folder, from the current folder."))?;
    let relative = real.strip_prefix(root).map_err(|_| {
        let why = format!("outside the project at {}", root.display());
        fail(why, "Run incisor in that path's project, or name it with -C DIR.")
    })?;
    let start = relative.to_string_lossy().into_owned();
    if real.is_file() {
        files.insert(start.clone());
    } else if !start.is_empty() && !files.iter().any(|file| holds(&start, file)) {
        files.extend(list_files(&real)?.iter().map(|file| format!("{start}/{file}")));
    }
    Ok(start)
}

fn holds(start: &str, file: &str) -> bool {
    start == file || below(file, start).is_some()
}
