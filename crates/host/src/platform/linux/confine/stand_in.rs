//! Under Landlock, a copy reaches its surroundings and the user's home through links. When a test
//! is about to write through one, a stand-in takes the link's place, until the copy is restored.

use std::fs;
use std::io;
use std::os::unix::fs::symlink;
use std::path::Path;

use rustix::fs::{CWD, RenameFlags, renameat_with};

use super::transfer::{self, Budget};
use crate::files::{mode, set_mode};
use crate::paths;
use crate::platform::Places;

/// Brings the way through `link` one step closer to staying in the copy. False if it cannot.
pub(super) fn advance(link: &Path, places: &Places) -> bool {
    let draft = link.with_file_name(".incisor-stand-in");
    // In one step, as the test's other threads may be reading.
    let exchange = || Ok(renameat_with(CWD, &draft, CWD, link, RenameFlags::EXCHANGE)?);
    let is_done = make(link, &draft, places).and_then(|()| exchange()).is_ok();
    crate::remove(&draft).is_ok() && is_done
}

fn make(link: &Path, draft: &Path, places: &Places) -> io::Result<()> {
    let next = |link: &Path| {
        io::Result::Ok(paths::resolve_parent(&link.with_file_name(fs::read_link(link)?)))
    };
    let real = next(link)?;
    if real.starts_with(&places.scratch) {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    // All ways to one file must meet at one stand-in: that at its own path in the copy.
    let place = paths::under(&places.base, &real);
    if place != link {
        return symlink(place, draft);
    }
    let found = fs::symlink_metadata(&real)?;
    if found.is_symlink() {
        symlink(paths::under(&places.base, &next(&real)?), draft)
    } else if found.is_dir() {
        fs::create_dir(draft)?;
        for entry in fs::read_dir(&real)? {
            let entry = entry?;
            symlink(entry.path(), draft.join(entry.file_name()))?;
        }
        set_mode(draft, mode(&found) | 0o700)
    } else {
        transfer::copy_entry(&real, draft, &mut Budget::default()).map(drop)
    }
}
