//! A throw-away layer over one real folder, and the undoing of what a trial did in it.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs::{self, Metadata};
use std::io::{self, ErrorKind};
use std::os::fd::OwnedFd;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::mounts;
use super::transfer::{Budget, copy_entry, take_mode_and_owner};
use crate::files::{mode, remove, set_mode};

/// Marks a target folder of cargo, which it keeps up to date itself and is slow to fill.
const BUILD_FOLDER: &str = ".rustc_info.json";

pub(super) struct Layer {
    pub at: PathBuf,
    upper: PathBuf,
    /// The layer without what the view has mounted in it, so no repair can reach a real file.
    bare: OwnedFd,
    /// The upper folder as it was last left, by path in the view.
    known: BTreeMap<PathBuf, Stamp>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Stamp {
    inode: u64,
    changed: (i64, i64),
    modified: (i64, i64),
    size: u64,
    is_folder: bool,
}

/// How the outside differs from the real one when a trial begins, by what a set-up did there.
pub(super) struct Settled {
    store: PathBuf,
    /// Each path's copy in the store, or `None` if it is gone. A folder's copy is empty.
    entries: BTreeMap<PathBuf, Option<PathBuf>>,
    saved: usize,
}

impl Layer {
    pub fn new(at: PathBuf, upper: PathBuf, bare: OwnedFd) -> Self {
        Self { at, upper, bare, known: BTreeMap::new() }
    }

    /// Where we find the view's `path`.
    pub fn shown(&self, path: &Path) -> PathBuf {
        mounts::path_of(&self.bare).join(path.strip_prefix(&self.at).unwrap_or(path))
    }

    /// Whether a change in this folder can be kept. A user's layer cannot keep one below a folder
    /// of another user or group.
    pub fn can_change(&self, folder: &Path) -> bool {
        let shown = self.shown(folder);
        self.upper.join(folder.strip_prefix(&self.at).unwrap_or(folder)).is_dir()
            || fs::metadata(&shown).and_then(|found| set_mode(&shown, mode(&found))).is_ok()
    }

    pub fn settle(&mut self, settled: &mut Settled) -> io::Result<()> {
        let now = self.survey()?;
        for path in self.changes(&now, settled) {
            settled.save(&path, &self.shown(&path))?;
        }
        self.known = now;
        Ok(())
    }

    pub fn restore(&mut self, settled: &Settled, budget: &mut Budget) -> io::Result<()> {
        let now = self.survey()?;
        if now == self.known {
            return Ok(());
        }
        self.put_back(self.changes(&now, settled), settled, budget)
    }

    /// `paths` has each folder before what it holds, so nothing is reached through a new link.
    pub fn put_back(
        &mut self,
        paths: impl IntoIterator<Item = PathBuf>,
        settled: &Settled,
        budget: &mut Budget,
    ) -> io::Result<()> {
        let mut replaced: Option<PathBuf> = None;
        let mut folders = Vec::new();
        for path in paths {
            if replaced.as_ref().is_some_and(|outer| path.starts_with(outer)) {
                continue;
            }
            let shown = self.shown(&path);
            let wanted = settled.source(&path).and_then(|it| fs::symlink_metadata(it).ok());
            match (fs::symlink_metadata(&shown), wanted) {
                (Ok(found), Some(wanted)) if found.is_dir() && wanted.is_dir() => {
                    set_mode(&shown, mode(&found) | 0o700)?;
                    folders.push((shown, wanted));
                }
                _ => {
                    remove(&shown)?;
                    self.create(&path, settled, budget)?;
                    replaced = Some(path);
                }
            }
        }
        folders.iter().rev().try_for_each(|(shown, wanted)| take_mode_and_owner(shown, wanted))?;
        self.known = self.survey()?;
        Ok(())
    }

    fn create(&self, path: &Path, settled: &Settled, budget: &mut Budget) -> io::Result<()> {
        let Some(source) = settled.source(path).filter(|it| fs::symlink_metadata(it).is_ok())
        else {
            return Ok(());
        };
        let shown = self.shown(path);
        let found = copy_entry(&source, &shown, budget)?;
        if !found.is_dir() {
            return Ok(());
        }
        for name in settled.names_in(path) {
            self.create(&path.join(name), settled, budget)?;
        }
        take_mode_and_owner(&shown, &found)
    }

    fn changes(&self, now: &BTreeMap<PathBuf, Stamp>, settled: &Settled) -> BTreeSet<PathBuf> {
        let is_folder = |path: &Path| now.get(path).is_some_and(|it| it.is_folder);
        let gone = self.known.keys().filter(|path| !now.contains_key(*path));
        let mut changes: BTreeSet<PathBuf> =
            gone.filter(|path| path.parent().is_some_and(is_folder)).cloned().collect();
        for (path, stamp) in now.iter().filter(|&(path, it)| self.known.get(path) != Some(it)) {
            changes.insert(path.clone());
            // A folder that was removed and made again hides all that it held.
            if stamp.is_folder && *path != self.at {
                let shown = names_in(&self.shown(path));
                changes.extend(settled.names_in(path).difference(&shown).map(|it| path.join(it)));
            }
        }
        changes
    }

    fn survey(&self) -> io::Result<BTreeMap<PathBuf, Stamp>> {
        let top = Stamp::of(&fs::metadata(&self.upper)?);
        let mut found = BTreeMap::from([(self.at.clone(), top)]);
        let mut folders = vec![(self.upper.clone(), self.at.clone())];
        while let Some((upper, path)) = folders.pop() {
            for entry in fs::read_dir(upper)? {
                let entry = entry?;
                let (stamp, path) = (Stamp::of(&entry.metadata()?), path.join(entry.file_name()));
                if stamp.is_folder && entry.path().join(BUILD_FOLDER).exists() {
                    continue;
                }
                folders.extend(stamp.is_folder.then(|| (entry.path(), path.clone())));
                found.insert(path, stamp);
            }
        }
        Ok(found)
    }
}

impl Stamp {
    fn of(found: &Metadata) -> Self {
        Self {
            inode: found.ino(),
            changed: (found.ctime(), found.ctime_nsec()),
            modified: (found.mtime(), found.mtime_nsec()),
            size: found.len(),
            is_folder: found.is_dir(),
        }
    }
}

impl Settled {
    pub fn new(store: PathBuf) -> Self {
        Self { store, entries: BTreeMap::new(), saved: 0 }
    }

    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.entries.keys()
    }

    fn save(&mut self, path: &Path, shown: &Path) -> io::Result<()> {
        fs::create_dir_all(&self.store)?;
        self.saved += 1;
        let copy = self.store.join(self.saved.to_string());
        let copy = match copy_entry(shown, &copy, &mut { Budget::UNLIMITED }) {
            Ok(found) if found.is_dir() => {
                take_mode_and_owner(&copy, &found).map(|()| Some(copy))?
            }
            Ok(_) => Some(copy),
            // A socket goes with the process that made it.
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::Unsupported) => {
                None
            }
            Err(error) => return Err(error),
        };
        self.entries.insert(path.to_owned(), copy).flatten().map_or(Ok(()), |old| remove(&old))
    }

    /// What a trial is to find at `path`, given that its parent is a folder.
    fn source(&self, path: &Path) -> Option<PathBuf> {
        self.entries.get(path).cloned().unwrap_or_else(|| Some(path.to_owned()))
    }

    fn names_in(&self, folder: &Path) -> BTreeSet<OsString> {
        let below = self.entries.range(folder.to_owned()..).map(|(path, _)| path);
        let own =
            below.take_while(|it| it.starts_with(folder)).filter(|it| it.parent() == Some(folder));
        let mut names = names_in(folder);
        names.extend(own.filter_map(|path| path.file_name().map(OsString::from)));
        names
    }
}

fn names_in(folder: &Path) -> BTreeSet<OsString> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.file_name()).collect()
}
