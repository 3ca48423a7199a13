//! A throw-away home in each copy. Its entries are links to the user's, so tools find their settings.

use std::fs;
use std::path::{Path, PathBuf};

use super::node::{Children, Node};
use crate::scratch;

/// Programs make their own folders in these.
const SHARED_FOLDERS: [&str; 5] = [".cache", ".config", ".local", ".local/share", ".local/state"];
/// A program's own folder is made a real one if it has no more entries than this, as some programs
/// will not empty a link.
const MOST_ENTRIES: usize = 32;

pub(super) fn add(top: &mut Node, home: &Path, writable: &[PathBuf]) {
    let mut ancestors: Vec<PathBuf> = home.ancestors().map(Path::to_owned).collect();
    ancestors.reverse();
    let shared = SHARED_FOLDERS.map(|name| home.join(name));
    let is_real = |path: &Path| writable.iter().any(|it| path.starts_with(it));
    for folder in ancestors.iter().chain(&shared).filter(|it| !is_real(it)) {
        open(top, folder, || Some(links_in(folder)));
    }
    let holds_real = |path: &Path| is_real(path) || writable.iter().any(|it| it.starts_with(path));
    let is_hidden =
        |path: &PathBuf| path.file_name().is_some_and(|it| it.as_encoded_bytes()[0] == b'.');
    let own = entries(home).filter(is_hidden).chain(shared.iter().flat_map(|it| entries(it)));
    for folder in own.filter(|it| !holds_real(it)) {
        open(top, &folder, || small_folder(&folder, &mut { MOST_ENTRIES }));
    }
}

/// Puts `node` in the place of the link to a real folder.
fn open(top: &mut Node, folder: &Path, node: impl FnOnce() -> Option<Node>) {
    let at = folder.strip_prefix("/").unwrap_or(folder);
    if matches!(top.get(at), Some(Node::Link(target)) if target == folder)
        && is_folder(folder)
        && let Some(node) = node()
    {
        top.set(at, Some(node));
    }
}

fn links_in(folder: &Path) -> Node {
    let link = |path: PathBuf| Some((path.file_name()?.to_owned(), Node::Link(path)));
    Node::folder(entries(folder).filter_map(link).collect())
}

fn small_folder(folder: &Path, left: &mut usize) -> Option<Node> {
    let mut children = Children::new();
    for path in entries(folder) {
        *left = left.checked_sub(1)?;
        let name = path.file_name()?.to_owned();
        children.insert(
            name,
            if is_folder(&path) { small_folder(&path, left)? } else { Node::Link(path) },
        );
    }
    Some(Node::folder(children))
}

fn is_folder(path: &Path) -> bool {
    fs::symlink_metadata(path).is_ok_and(|found| found.is_dir())
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    crate::entries(folder).filter(|path| scratch::run_id(path).is_none())
}
