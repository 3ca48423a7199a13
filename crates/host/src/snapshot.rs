//! The guard on the owner's tree: a record of it to compare before and after a run.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ffi::OsStr;
use std::fs::{self, File, Metadata};
use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use incisor_model::{Result, TreeState};
use rayon::prelude::*;

use crate::files::{Context, mode};
use crate::inputs::{of_unowned, short, without_root};
use crate::skip::is_installed;
use crate::tree::if_readable;
use crate::{Inputs, Tree, git, listing, paths};

#[derive(Debug, Clone)]
pub struct Snapshot {
    git_status: Option<Vec<String>>,
    /// By path from the root.
    entries: BTreeMap<Vec<u8>, Fingerprint>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
enum Fingerprint {
    /// One of the owner's own files.
    Content {
        hash: blake3::Hash,
        mode: u32,
    },
    /// An ignored file or a dependency, of which there are too many to read.
    Stat {
        size: u64,
        modified: (i64, i64),
        inode: u64,
        mode: u32,
    },
    Link(PathBuf),
}

impl Snapshot {
    pub(crate) fn take(tree: &Tree) -> Result<Snapshot> {
        let (git_status, entries) = rayon::join(
            || tree.in_git.then(|| git::status(tree.root())).transpose(),
            || {
                let owned = listing::owned_files(tree.root(), tree.in_git)?.into_iter().collect();
                let streams = [identity(io::stdout().as_fd()), identity(io::stderr().as_fd())];
                Walk { tree, owned, streams }.folder(tree.root())
            },
        );
        Ok(Snapshot { git_status: git_status?, entries: entries?.into_iter().collect() })
    }

    pub fn state(&self) -> TreeState {
        let mut digest = blake3::Hasher::new();
        for (path, fingerprint) in &self.entries {
            if let Fingerprint::Content { hash, mode } = fingerprint {
                let executable = u8::from(mode & 0o100 != 0);
                digest.update(path).update(&[0, executable]).update(hash.as_bytes());
            }
        }
        TreeState { git_status: self.git_status.clone(), digest: digest.finalize().to_string() }
    }

    pub fn inputs(&self, tree: &Tree) -> Inputs {
        let (mut files, mut linked) = (BTreeMap::new(), BTreeSet::new());
        let mut dependencies = blake3::Hasher::new();
        let unowned = self.entries.iter().filter_map(|(name, fingerprint)| match fingerprint {
            Fingerprint::Stat { size, .. } => Some((Path::new(OsStr::from_bytes(name)), *size)),
            _ => None,
        });
        let mut unowned = of_unowned(tree, &Vec::from_iter(unowned)).into_iter();
        for (name, fingerprint) in &self.entries {
            let path = Path::new(OsStr::from_bytes(name));
            // The rights of others depend on the umask.
            let with = |digest: &[u8], mode: u32| [digest, &[(mode >> 6 & 0o7) as u8]].concat();
            let described = match fingerprint {
                Fingerprint::Content { hash, mode } => with(hash.as_bytes(), *mode),
                Fingerprint::Stat { mode, .. } => match unowned.next().flatten() {
                    Some(digest) => with(&digest, *mode),
                    None => continue,
                },
                Fingerprint::Link(to) => {
                    without_root(to.as_os_str().as_bytes().into(), tree.root())
                }
            };
            if is_installed(path) {
                dependencies.update(name).update(&[0]).update(&described);
            } else {
                let digest = short(blake3::hash(&described));
                files.insert(String::from_utf8_lossy(name).into_owned(), digest);
            }
            if let Fingerprint::Link(_) = fingerprint {
                let target = paths::resolve(&tree.root().join(path));
                let is_outside =
                    !target.starts_with(tree.root()) && !tree.root().starts_with(&target);
                linked.extend(is_outside.then_some(target));
            }
        }
        let (dependencies, linked) = (short(dependencies.finalize()), Vec::from_iter(linked));
        Inputs { files, dependencies, linked }
    }

    /// Whether the file at this path from the root is the owner's own work, which git does not ignore.
    pub fn owns(&self, path: &str) -> bool {
        matches!(self.entries.get(path.as_bytes()), Some(Fingerprint::Content { .. }))
    }

    /// The paths, from the root and sorted, that were edited, created, deleted or staged.
    pub fn changes_since(&self, before: &Snapshot) -> Vec<String> {
        let mut changed = BTreeSet::new();
        for (one, other) in [(self, before), (before, self)] {
            let differing =
                one.entries.iter().filter(|(path, found)| other.entries.get(*path) != Some(found));
            changed.extend(differing.map(|(path, _)| String::from_utf8_lossy(path).into_owned()));

            let known: HashSet<_> = other.git_status.iter().flatten().collect();
            let restaged = (one.git_status.iter().flatten())
                .filter(|line| !known.contains(line))
                .filter_map(|line| line.get(3..)?.rsplit(" -> ").next())
                .map(|path| path.trim_matches('"'))
                .filter(|path| one.entries.contains_key(path.as_bytes()));
            changed.extend(restaged.map(str::to_owned));
        }
        changed.into_iter().collect()
    }
}

struct Walk<'a> {
    tree: &'a Tree,
    owned: HashSet<PathBuf>,
    /// Device and inode of our stdout and stderr, which may be redirected into the tree.
    streams: [Option<(u64, u64)>; 2],
}

impl Walk<'_> {
    fn folder(&self, dir: &Path) -> Result<Vec<(Vec<u8>, Fingerprint)>> {
        let Some(contents) = self.tree.contents(dir)? else { return Ok(Vec::new()) };
        let found: Result<Vec<_>> = (contents.entries.par_iter())
            .filter(|(path, _)| !path.ends_with(".git"))
            .map(|(path, found)| {
                if found.is_dir() {
                    return self.folder(path);
                }
                let name = path.strip_prefix(self.tree.root()).unwrap_or(path);
                let fingerprint =
                    if_readable(self.fingerprint(path, found)).context("read", path)?;
                let named = |fingerprint| (name.as_os_str().as_bytes().to_vec(), fingerprint);
                Ok(fingerprint.flatten().map(named).into_iter().collect())
            })
            .collect();
        Ok(found?.into_iter().flatten().collect())
    }

    fn fingerprint(&self, path: &Path, found: &Metadata) -> io::Result<Option<Fingerprint>> {
        Ok(if self.streams.contains(&Some((found.dev(), found.ino()))) {
            None
        } else if found.is_symlink() {
            Some(Fingerprint::Link(fs::read_link(path)?))
        } else if self.owned.contains(path) {
            let hash = blake3::Hasher::new().update_reader(File::open(path)?)?.finalize();
            Some(Fingerprint::Content { hash, mode: mode(found) })
        } else if path.extension().is_some_and(|extension| extension == "log") {
            None
        } else {
            Some(Fingerprint::Stat {
                size: found.len(),
                modified: (found.mtime(), found.mtime_nsec()),
                inode: found.ino(),
                mode: mode(found),
            })
        })
    }
}

fn identity(stream: BorrowedFd) -> Option<(u64, u64)> {
    let found = File::from(stream.try_clone_to_owned().ok()?).metadata().ok()?;
    Some((found.dev(), found.ino()))
}
