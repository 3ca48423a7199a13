//! Digests of what a run's tests could read, to tell later whether any of it has changed.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rayon::prelude::*;

use crate::skip::Folder;

pub struct Inputs {
    /// By path from the tree's root. Dependencies are not among them.
    pub files: BTreeMap<String, String>,
    /// One digest of all installed dependencies in the tree.
    pub dependencies: String,
    /// Where the tree's links lead, if that is outside it.
    pub linked: Vec<PathBuf>,
}

pub(crate) fn short(hash: blake3::Hash) -> String {
    hash.to_hex()[..24].to_owned()
}

/// Of the names, sizes and times of everything at or below these paths, other than caches.
pub fn stat_digest(paths: &[PathBuf]) -> String {
    let mut digest = blake3::Hasher::new();
    for path in paths {
        digest.update(below(&crate::paths::resolve(path)).as_bytes());
    }
    short(digest.finalize())
}

/// What a path holds, as far as that can be told without reading it. With a closing `/` it stands
/// for the names in a folder. `None` if it has changed `since`, so that an earlier reader may have
/// found something else.
pub fn stamp(path: &str, since: SystemTime) -> Option<String> {
    let Ok(found) = fs::metadata(path) else { return Some("absent".into()) };
    if !(found.is_file() || path.ends_with('/')) {
        return Some("present".into());
    }
    let changed = Duration::new(found.ctime().try_into().ok()?, found.ctime_nsec() as u32);
    (SystemTime::UNIX_EPOCH + changed < since)
        .then(|| format!("{:x} {:x} {:x}", found.ino(), found.len(), changed.as_nanos()))
}

fn below(path: &Path) -> blake3::Hash {
    let mut digest = blake3::Hasher::new();
    digest.update(path.as_os_str().as_bytes());
    match fs::symlink_metadata(path) {
        Ok(found) if !found.is_dir() => {
            let stamp = (found.len(), found.mtime(), found.mtime_nsec());
            digest.update(format!("{stamp:?}").as_bytes());
        }
        Ok(_) => {
            let entries = fs::read_dir(path).into_iter().flatten().flatten();
            let is_kept = |entry: &fs::DirEntry| {
                let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
                entry.file_name() != ".git"
                    && !(is_folder && Folder::at(&entry.path()) == Folder::Cache)
            };
            let mut children: Vec<_> = entries.filter(is_kept).map(|it| it.path()).collect();
            children.sort();
            for child in children.par_iter().map(|child| below(child)).collect::<Vec<_>>() {
                digest.update(child.as_bytes());
            }
        }
        Err(_) => {}
    }
    digest.finalize()
}
