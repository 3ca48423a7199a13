//! The run's own copy of every file's bytes, kept in numbered slots.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use super::node::Stamp;
use crate::files::set_mode;

/// Slots are spread over folders, since threads that create files in one folder take turns.
const SHELVES: usize = 16;

pub(super) struct Store {
    dir: PathBuf,
    next_slot: AtomicUsize,
    reflinks: AtomicBool,
}

impl Store {
    pub fn create(dir: PathBuf) -> io::Result<Store> {
        (0..SHELVES).try_for_each(|shelf| fs::create_dir_all(dir.join(shelf.to_string())))?;
        Ok(Store { dir, next_slot: AtomicUsize::new(0), reflinks: AtomicBool::new(true) })
    }

    pub fn path(&self, slot: usize) -> PathBuf {
        self.dir.join(format!("{}/{slot}", slot % SHELVES))
    }

    /// Copies `file` in, and returns its slot and size.
    pub fn keep(&self, file: &Path, stamp: Stamp) -> io::Result<(usize, u64)> {
        let slot = self.next_slot.fetch_add(1, Ordering::Relaxed);
        Ok((slot, self.copy(file, &self.path(slot), stamp)?))
    }

    /// Copies to a path that must not exist yet, and returns the size.
    pub fn copy(&self, from: &Path, to: &Path, stamp: Stamp) -> io::Result<u64> {
        let mut source = File::open(from)?;
        if self.reflinks.load(Ordering::Relaxed) {
            if reflink_copy::reflink(from, to).is_ok() {
                let clone = File::open(to)?;
                apply(&clone, stamp)?;
                return Ok(clone.metadata()?.len());
            }
            self.reflinks.store(false, Ordering::Relaxed);
        }
        let mut target = File::create_new(to)?;
        let size = io::copy(&mut source, &mut target)?;
        apply(&target, stamp)?;
        Ok(size)
    }

    /// Hard-links a slot to `to`, or copies it on a file system that refuses.
    pub fn share(&self, slot: usize, to: &Path, stamp: Stamp) -> io::Result<()> {
        fs::hard_link(self.path(slot), to).or_else(|error| match error.kind() {
            ErrorKind::AlreadyExists => Err(error),
            _ => self.copy(&self.path(slot), to, stamp).map(drop),
        })
    }

    /// Overwrites a slot in place, which mends every hard link to it.
    pub fn refill(&self, slot: usize, bytes: &[u8], stamp: Stamp) -> io::Result<()> {
        let path = self.path(slot);
        if !fs::read(&path).is_ok_and(|held| held == bytes) {
            set_mode(&path, 0o600)?;
            fs::write(&path, bytes)?;
        }
        apply(&File::open(&path)?, stamp)
    }
}

/// Writes to a path that must not exist yet, so that no link is ever followed.
pub(super) fn write_new(path: &Path, bytes: &[u8], stamp: Stamp) -> io::Result<()> {
    let mut file = File::create_new(path)?;
    file.write_all(bytes)?;
    apply(&file, stamp)
}

pub(super) fn apply(file: &File, stamp: Stamp) -> io::Result<()> {
    file.set_modified(stamp.modified)?;
    file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(stamp.mode))
}
