//! Digests of what a run's tests could read, to tell later whether any of it has changed. They rest
//! on content, so they outlive a new clone, a new install and a move of the tree.

use std::collections::BTreeMap;
use std::fs::{self, Metadata};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::SystemTime;

use incisor_model::among;
use rayon::prelude::*;

use crate::digests::{Digest, Digests, by_stat, has_changed_before};
use crate::files::{OUTPUT_DIR, cache_home};
use crate::paths::Moves;
use crate::skip::{Folder, has_cache_name, is_installed};
use crate::{Tree, entries};

/// The stamp of a path at which there is nothing.
pub const ABSENT: &str = "absent";
const STORE: &str = "digests.bin";
const OUTSIDE_STORE: &str = "outside-digests.bin";
/// Of data that is neither the owner's work nor a dependency, so many bytes are read at most. The
/// largest files then go by their stat data.
const MOST_DATA: u64 = 1 << 30;
/// Installers' notes to themselves, which hold the time, or digests of scripts that hold a path.
const BOOKKEEPING: &str = ".modules.yaml .pnpm-workspace-state.json .pnpm-workspace-state-v1.json";
const BOOKKEEPING_OF_WHEELS: &str = "RECORD uv_cache.json uv_build.json";

/// Of programs and libraries. The first tree that is looked at decides where they are kept.
static OUTSIDE: OnceLock<Digests> = OnceLock::new();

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

/// `bytes` with every mention of the tree's root made the same, wherever the tree is.
pub fn without_root(bytes: Vec<u8>, root: &Path) -> Vec<u8> {
    let may_name_it = match (std::str::from_utf8(&bytes), root.to_str()) {
        (Ok(text), Some(root)) => text.contains(root),
        _ => false,
    };
    if !may_name_it {
        return bytes;
    }
    let mut moves = Moves::default();
    moves.add(root, Path::new("/root"));
    moves.rewrite(&bytes, Path::new("\0")).unwrap_or(bytes)
}

/// For files of the tree that are not the owner's work, by path from its root, with their sizes.
/// `None` for one that no test depends on.
pub(crate) fn of_unowned(tree: &Tree, files: &[(&Path, u64)]) -> Vec<Option<Digest>> {
    let folder = tree.root().join(tree.project_folder()).join(OUTPUT_DIR);
    let store = Digests::kept_in(folder.is_dir().then(|| folder.join(STORE)));
    OUTSIDE.get_or_init(|| {
        // All of a user's projects can share them, but that is no reason to make a folder in the home.
        let shared =
            cache_home().map(|it| it.join("incisor")).filter(|it| !it.starts_with(tree.root()));
        let mut folders = shared.into_iter().chain([folder]);
        Digests::kept_in(folders.find(|it| it.is_dir()).map(|it| it.join(OUTSIDE_STORE)))
    });
    let largest = largest_read(files.iter().copied());
    let digest = |&(name, size): &(&Path, u64)| {
        let path = tree.root().join(name);
        let found = fs::symlink_metadata(&path).ok().filter(|_| !is_bookkeeping(&path))?;
        if !found.is_file() || size > largest && !is_installed(name) {
            return Some(by_stat(&path, &found));
        }
        let edit = |bytes| without_prompt(name, without_root(bytes, tree.root()));
        Some(store.of(&path, &found, Some(&edit)))
    };
    let digests = files.par_iter().map(digest).collect();
    store.save();
    digests
}

/// Of all that is at or below these paths, other than caches.
pub fn content_digest(paths: &[PathBuf]) -> String {
    let files: Vec<_> = paths.iter().flat_map(|path| below(path)).collect();
    let largest = largest_read(files.iter().map(|(path, found)| (&**path, found.len())));
    combine(&files, |path, found| match found.len() <= largest || is_installed(path) {
        true => outside().of(path, found, None),
        false => by_stat(path, found),
    })
}

/// The same, but an installed package goes by its files' names and sizes. What the tests read of it
/// gets a [`stamp`].
pub fn tools_digest(paths: &[PathBuf]) -> String {
    let files: Vec<_> = paths.iter().flat_map(|it| below(&crate::paths::resolve(it))).collect();
    combine(&files, |path, found| {
        match is_installed(path) || path.iter().any(|it| it == "dist-packages") {
            true => u128::from(found.len()).to_le_bytes(),
            false => outside().of(path, found, None),
        }
    })
}

/// What a path holds. With a closing `/` it stands for the names in a folder. `None` if it has
/// changed `since`, so that an earlier reader may have found something else.
pub fn stamp(path: &str, since: SystemTime) -> Option<String> {
    let Ok(found) = fs::metadata(path) else { return Some(ABSENT.into()) };
    let mut digest = blake3::Hasher::new();
    if path.ends_with('/') {
        let mut names = Vec::from_iter(entries(path.as_ref()).filter(|it| !has_cache_name(it)));
        names.sort();
        for name in names.iter().filter_map(|it| it.file_name()) {
            digest.update(name.as_bytes()).update(&[0]);
        }
    } else if !found.is_file() {
        return Some("present".into());
    } else if found.len() > MOST_DATA {
        digest.update(&by_stat(path.as_ref(), &found));
    } else {
        digest.update(&outside().of(path.as_ref(), &found, None)).update(&rights(&found));
    }
    has_changed_before(&fs::metadata(path).ok()?, since).then(|| short(digest.finalize()))
}

/// Spares later runs reading the files outside the tree again.
pub fn keep_digests() {
    outside().save();
}

/// Of this very program.
pub fn own_digest() -> Option<String> {
    // That link holds even if an upgrade has replaced the file.
    let link = Some(PathBuf::from("/proc/self/exe")).filter(|it| it.exists());
    let path = link.or_else(|| std::env::current_exe().ok())?;
    Some(short(blake3::hash(&outside().of(&path, &fs::metadata(&path).ok()?, None))))
}

fn outside() -> &'static Digests {
    OUTSIDE.get_or_init(|| Digests::kept_in(None))
}

/// The size up to which files can be read within the budget for data.
fn largest_read<'a>(files: impl Iterator<Item = (&'a Path, u64)>) -> u64 {
    let mut sizes = Vec::from_iter(files.filter(|it| !is_installed(it.0)).map(|it| it.1));
    sizes.sort_unstable();
    let mut sum = 0u64;
    let first_over = sizes.into_iter().find(|&size| {
        sum = sum.saturating_add(size);
        sum > MOST_DATA
    });
    first_over.map_or(u64::MAX, |size| size - 1)
}

fn is_bookkeeping(path: &Path) -> bool {
    let (name, folder) = (path.file_name().unwrap_or_default().to_string_lossy(), path.parent());
    folder.is_some_and(|folder| {
        let is_for_a_shell =
            || name.to_lowercase().starts_with("activate") && folder.ends_with("bin");
        among(BOOKKEEPING, &name) && folder.ends_with("node_modules")
            || among(BOOKKEEPING_OF_WHEELS, &name)
                && folder.extension().is_some_and(|it| it == "dist-info")
            || is_for_a_shell() && folder.with_file_name("pyvenv.cfg").exists()
    })
}

/// A virtual environment may be named after the folder of the clone.
fn without_prompt(path: &Path, bytes: Vec<u8>) -> Vec<u8> {
    if !path.ends_with("pyvenv.cfg") {
        return bytes;
    }
    let lines = bytes.split_inclusive(|&byte| byte == b'\n');
    lines.filter(|line| !line.starts_with(b"prompt")).flatten().copied().collect()
}

/// Those of the owner alone, as the others' depend on the umask.
fn rights(found: &Metadata) -> [u8; 1] {
    [(found.mode() >> 6 & 0o7) as u8]
}

fn combine(
    files: &[(PathBuf, Metadata)],
    of_file: impl Fn(&Path, &Metadata) -> Digest + Sync,
) -> String {
    let of_one = |(path, found): &(PathBuf, Metadata)| {
        let mut digest = blake3::Hasher::new();
        digest.update(path.as_os_str().as_bytes()).update(&[0]).update(&rights(found));
        if found.is_file() {
            digest.update(&of_file(path, found));
        } else if let Ok(target) = fs::read_link(path) {
            digest.update(target.as_os_str().as_bytes());
        }
        *digest.finalize().as_bytes()
    };
    short(blake3::hash(files.par_iter().map(of_one).collect::<Vec<_>>().as_flattened()))
}

/// All but folders, in order of path.
fn below(path: &Path) -> Vec<(PathBuf, Metadata)> {
    match fs::symlink_metadata(path) {
        Ok(found) if !found.is_dir() => vec![(path.to_owned(), found)],
        Ok(_) => {
            let is_kept = |entry: &fs::DirEntry| {
                let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
                entry.file_name() != ".git"
                    && !is_bookkeeping(&entry.path())
                    && !(is_folder && Folder::at(&entry.path()) == Folder::Cache)
            };
            let entries = fs::read_dir(path).into_iter().flatten().flatten();
            let mut children: Vec<_> = entries.filter(is_kept).map(|it| it.path()).collect();
            children.sort();
            children.par_iter().flat_map_iter(|child| below(child)).collect()
        }
        Err(_) => Vec::new(),
    }
}
