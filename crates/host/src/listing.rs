//! Lists the files that are the owner's own work.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use incisor_model::{Error, Result};

use crate::git;
use crate::skip::{Folder, has_cache_name};

/// Tracked and untracked files that git does not ignore: relative, `/`-separated and sorted.
/// Links, dependency folders and caches are left out. What cannot be read is listed, so that the
/// attempt fails aloud.
pub fn list_files(project: &Path) -> Result<Vec<String>> {
    let project = open_project(project)?;
    let files = owned_files(&project, git::top_level(&project).is_some())?;
    let mut names: Vec<String> = files
        .iter()
        .filter_map(|file| Some(file.strip_prefix(&project).ok()?.to_string_lossy().into_owned()))
        .collect();
    names.sort();
    // During a merge git lists a file once for each side.
    names.dedup();
    Ok(names)
}

/// The bytes of one of [`list_files`], or why they cannot be had.
pub fn read_listed(project: &Path, name: &str) -> std::result::Result<Vec<u8>, String> {
    fs::read(project.join(name)).map_err(|error| match name.contains(char::REPLACEMENT_CHARACTER) {
        true => "its name is not UTF-8, so rename it".into(),
        false => error.to_string(),
    })
}

/// The folders that git does not ignore and this user may not list, from `project`.
pub fn closed_folders(project: &Path) -> Vec<String> {
    let is_closed = |it: &PathBuf| fs::read_dir(it).is_err_and(|error| is_denied(&error));
    let closed = owned_folders(project).filter(is_closed);
    closed.filter_map(|it| Some(it.strip_prefix(project).ok()?.to_string_lossy().into())).collect()
}

/// `project`, and the folders in it that git does not ignore.
pub(crate) fn owned_folders(project: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let found = walk(project).git_global(true).git_exclude(true).parents(true).build().flatten();
    let folders = found.filter(|it| it.file_type().is_some_and(|kind| kind.is_dir()));
    folders.map(ignore::DirEntry::into_path)
}

fn is_denied(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::PermissionDenied
}

/// The real path of a project folder that can be read.
pub(crate) fn open_project(project: &Path) -> Result<PathBuf> {
    fs::read_dir(project).and_then(|_| project.canonicalize()).map_err(|error| {
        Error::input(
            format!("{}: cannot read the project folder: {error}", project.display()),
            "Run incisor inside the project, or name its folder with -C.",
        )
    })
}

/// The same files as [`list_files`], as absolute paths in no order.
pub(crate) fn owned_files(dir: &Path, in_git: bool) -> Result<Vec<PathBuf>> {
    if !in_git {
        return Ok(walk_without_git(dir));
    }
    let mut judged = HashMap::new();
    let mut files = Vec::new();
    for entry in git::entries(dir)? {
        let path = dir.join(entry);
        let mut folders = path.ancestors().skip(1).take_while(|folder| *folder != dir);
        let owned = folders.all(|folder| {
            *judged.entry(folder.to_owned()).or_insert_with(|| is_owned_folder(folder))
        });
        if !owned || has_cache_name(&path) {
            continue;
        }
        if fs::symlink_metadata(&path).map_or_else(|error| is_denied(&error), |it| it.is_file()) {
            files.push(path);
        } else if path.join(".git").exists() && is_owned_folder(&path) {
            let is_checkout = git::top_level(&path).is_some_and(|top| top == path);
            files.extend(owned_files(&path, is_checkout)?);
        }
    }
    Ok(files)
}

fn is_owned_folder(path: &Path) -> bool {
    !path.is_symlink() && Folder::at(path) == Folder::Plain
}

fn walk(dir: &Path) -> ignore::WalkBuilder {
    let mut walk = ignore::WalkBuilder::new(dir);
    walk.standard_filters(false).git_ignore(true).require_git(false).filter_entry(|entry| {
        let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
        entry.file_name() != ".git"
            && !has_cache_name(entry.path())
            && (!is_folder || is_owned_folder(entry.path()))
    });
    walk
}

fn walk_without_git(dir: &Path) -> Vec<PathBuf> {
    let entries = walk(dir).build().flatten();
    let files = entries.filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
    files.map(ignore::DirEntry::into_path).collect()
}
