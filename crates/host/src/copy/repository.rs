//! Gives a copy a git repository of its own, which borrows the owner's objects to read them.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use incisor_model::Result;

use super::node::{Children, Content, Node, Stamp};
use super::store::Store;
use crate::files::{Context, entries};
use crate::paths;
use crate::tree::if_readable;

/// What linked worktrees have in common.
const COMMON: &[&str] = &["info", "packed-refs", "refs", "reftable", "shallow"];
/// Copied files have new inodes, which git would otherwise take for edits and read again.
const SETTINGS: &str = "[core]\nbare = false\nfsmonitor = false\ncheckStat = minimal\n\
    trustCtime = false\n[gc]\nauto = 0\n[maintenance]\nauto = false\n";
/// The first would aim the copy's git at the owner's files; the rest are set again above.
const DROPPED_KEYS: &[&str] = &["worktree", "bare", "fsmonitor", "checkStat", "trustCtime", "auto"];

/// `dot_git` is a folder, or in a worktree or submodule a file that names one. `borrow` says where
/// the copy finds the folder of objects.
pub(super) fn capture(
    dot_git: &Path,
    store: &Store,
    borrow: &dyn Fn(&Path) -> PathBuf,
) -> Result<Option<Node>> {
    let own = follow(dot_git, "gitdir:").unwrap_or_else(|| paths::resolve(dot_git));
    let common = follow(&own.join("commondir"), "").unwrap_or_else(|| own.clone());
    if !own.join("HEAD").is_file() {
        // Not a repository: a fixture perhaps, or a pointer to one that is gone.
        return if dot_git.is_dir() { plain_copy(&own, store) } else { Ok(None) };
    }
    let is_checkout_state = |name: &OsStr| {
        name == "HEAD" || name == "index" || name.as_bytes().starts_with(b"sharedindex.")
    };
    let state = entries(&own).filter(|path| path.file_name().is_some_and(is_checkout_state));
    let mut children = copy_all(COMMON.iter().map(|name| common.join(name)).chain(state), store)?;

    let config = fs::read(common.join("config")).unwrap_or_default();
    children.insert("config".into(), literal(config_for_copy(&config)));
    let objects = borrow(&common.join("objects"));
    let alternates = literal([objects.as_os_str().as_bytes(), b"\n"].concat());
    children.insert("objects".into(), holding("info", holding("alternates", alternates)));
    Ok(Some(Node::folder(children)))
}

/// The path that a pointer file holds after `prefix`.
fn follow(pointer: &Path, prefix: &str) -> Option<PathBuf> {
    let text = fs::read(pointer).ok()?;
    let target = OsStr::from_bytes(text.strip_prefix(prefix.as_bytes())?.trim_ascii());
    Some(paths::resolve(&pointer.parent()?.join(target)))
}

fn config_for_copy(config: &[u8]) -> Vec<u8> {
    let kept = config.split_inclusive(|&byte| byte == b'\n').filter(|line| {
        let key = line.split(|&byte| byte == b'=').next().unwrap_or_default();
        !DROPPED_KEYS.iter().any(|name| key.trim_ascii().eq_ignore_ascii_case(name.as_bytes()))
    });
    kept.flatten().copied().chain(*b"\n").chain(SETTINGS.bytes()).collect()
}

fn plain_copy(path: &Path, store: &Store) -> Result<Option<Node>> {
    let Ok(found) = fs::metadata(path) else { return Ok(None) };
    if found.is_dir() {
        return Ok(Some(Node::folder(copy_all(entries(path), store)?)));
    }
    if !found.is_file() {
        return Ok(None);
    }
    let stamp = Stamp::of(&found);
    let kept = if_readable(store.keep(path, stamp)).context("copy", path)?;
    Ok(kept.map(|(slot, size)| Node::File { stamp, content: Content::Private { slot, size } }))
}

fn copy_all(paths: impl Iterator<Item = PathBuf>, store: &Store) -> Result<Children> {
    let mut children = Children::new();
    for path in paths {
        children.extend(path.file_name().map(OsString::from).zip(plain_copy(&path, store)?));
    }
    Ok(children)
}

fn literal(bytes: Vec<u8>) -> Node {
    Node::File { stamp: Stamp::new(0o644), content: Content::Literal(bytes) }
}

fn holding(name: &str, child: Node) -> Node {
    Node::folder(Children::from([(name.into(), child)]))
}
