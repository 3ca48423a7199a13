//! Folders in the user's cache, which outlive a run.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::Duration;

use incisor_host::{cache_home, entries};

const KEPT_UNUSED: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// A folder that no other copy, of this run or another, uses meanwhile. It may not exist yet.
pub(crate) struct KeptFolder {
    pub path: PathBuf,
    _lock: File,
}

impl KeptFolder {
    /// One of the project's folders for `tool`. `None` where there is no cache outside the tree at `root`.
    pub fn claim(tool: &str, root: &Path, project: &Path) -> Option<Self> {
        let home = cache_home().filter(|home| !home.starts_with(root))?;
        Self::claim_in(&home.join("incisor").join(tool), project)
    }

    pub fn claim_in(home: &Path, project: &Path) -> Option<Self> {
        let key = blake3::hash(project.as_os_str().as_encoded_bytes()).to_hex();
        evict(home);
        first_free(home, &key[..16]).map(|(path, lock)| Self { path, _lock: lock })
    }
}

fn first_free(dir: &Path, key: &str) -> Option<(PathBuf, File)> {
    fs::create_dir_all(dir).ok()?;
    for number in 0u32.. {
        let path = dir.join(format!("{key}-{number}"));
        // Creating it anew also marks it as used.
        let lock = File::create(path.with_extension("lock")).ok()?;
        match lock.try_lock() {
            Ok(()) => return Some((path, lock)),
            Err(TryLockError::WouldBlock) => {}
            Err(TryLockError::Error(_)) => break,
        }
    }
    None
}

/// The lock files stay, as another run may be about to take one.
fn evict(dir: &Path) {
    let age = |path: &Path| path.metadata().ok()?.modified().ok()?.elapsed().ok();
    for folder in entries(dir).filter(|path| path.is_dir()) {
        let lock = folder.with_extension("lock");
        if age(&lock).is_some_and(|age| age > KEPT_UNUSED)
            && let Ok(lock) = File::open(lock)
            && lock.try_lock().is_ok()
        {
            // What is left takes only space.
            incisor_host::remove(&folder).ok();
        }
    }
}
