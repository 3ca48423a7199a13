//! Copies and moves files for the monitor, never through a link, and never without end.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{MetadataExt, lchown, symlink};
use std::path::Path;

use rustix::io::Errno;

use crate::files::{mode, set_mode};

pub(super) struct Budget {
    entries: u64,
    bytes: u64,
}

impl Budget {
    pub const UNLIMITED: Self = Self { entries: u64::MAX, bytes: u64::MAX };

    fn spend(&mut self, bytes: u64) -> io::Result<()> {
        let left = self.entries.checked_sub(1).zip(self.bytes.checked_sub(bytes));
        (self.entries, self.bytes) = left.ok_or(ErrorKind::FileTooLarge)?;
        Ok(())
    }
}

impl Default for Budget {
    /// About what starting a worker anew costs.
    fn default() -> Self {
        Self { entries: 2_000, bytes: 256 << 20 }
    }
}

/// Copies a file or a link, or makes an empty folder that is open to its owner.
pub(super) fn copy_entry(from: &Path, to: &Path, budget: &mut Budget) -> io::Result<Metadata> {
    let found = fs::symlink_metadata(from)?;
    budget.spend(found.len())?;
    if found.is_symlink() {
        symlink(fs::read_link(from)?, to)?;
    } else if found.is_dir() {
        fs::create_dir(to)?;
    } else if found.is_file() {
        let (mut source, mut target) = (File::open(from)?, File::create_new(to)?);
        io::copy(&mut source, &mut target)?;
        target.set_modified(found.modified()?)?;
        take_mode_and_owner(to, &found)?;
    } else {
        return Err(ErrorKind::Unsupported.into());
    }
    Ok(found)
}

pub(super) fn take_mode_and_owner(path: &Path, model: &Metadata) -> io::Result<()> {
    if rustix::process::geteuid().is_root() {
        lchown(path, Some(model.uid()), Some(model.gid()))?;
    }
    set_mode(path, mode(model))
}

fn copy_all(from: &Path, to: &Path, budget: &mut Budget) -> io::Result<()> {
    let found = copy_entry(from, to, budget)?;
    if !found.is_dir() {
        return Ok(());
    }
    for entry in fs::read_dir(from)? {
        let name = entry?.file_name();
        copy_all(&from.join(&name), &to.join(&name), budget)?;
    }
    take_mode_and_owner(to, &found)
}

pub(super) fn rename(from: &Path, to: &Path) -> Result<(), Errno> {
    match rustix::fs::rename(from, to) {
        Err(Errno::XDEV) => {
            by_copy(from, to, |draft| rustix::fs::rename(draft, to))?;
            crate::remove(from).map_err(|error| errno_of(&error))
        }
        other => other,
    }
}

pub(super) fn link(from: &Path, to: &Path) -> Result<(), Errno> {
    match rustix::fs::link(from, to) {
        Err(Errno::XDEV) => by_copy(from, to, |draft| rustix::fs::link(draft, to)),
        other => other,
    }
}

fn by_copy(
    from: &Path,
    to: &Path,
    finish: impl FnOnce(&Path) -> Result<(), Errno>,
) -> Result<(), Errno> {
    let draft = to.with_file_name(".incisor-transfer");
    let copied = copy_all(from, &draft, &mut Budget::default());
    let finished = copied.map_err(|error| errno_of(&error)).and_then(|()| finish(&draft));
    let _ = crate::remove(&draft);
    finished
}

/// Too much to copy is what the kernel would have said in the first place.
fn errno_of(error: &io::Error) -> Errno {
    Errno::from_io_error(error).unwrap_or(Errno::XDEV)
}
