//! Target folders that outlive a run, so that dependencies are compiled once.

use std::collections::HashSet;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::Duration;

use incisor_model::Result;

use crate::shim::scratch_error;

const KEPT_UNUSED: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// A target folder that no other copy, of this run or another, uses meanwhile.
pub(super) struct TargetDir {
    pub path: PathBuf,
    /// The names of the project's own packages.
    local: HashSet<String>,
    _lock: Option<File>,
}

impl TargetDir {
    /// `fallback` serves for this run only, where there is no cache folder to write to.
    pub fn claim(root: &Path, project: &Path, fallback: PathBuf) -> Self {
        let key = blake3::hash(project.as_os_str().as_encoded_bytes()).to_hex();
        let home = cache_home().filter(|home| !home.starts_with(root));
        let home = home.map(|home| home.join("incisor/cargo"));
        let free = home.inspect(|home| evict(home)).and_then(|home| first_free(&home, &key[..16]));
        let (path, lock) = free.map_or((fallback, None), |(path, lock)| (path, Some(lock)));
        Self { path, local: HashSet::new(), _lock: lock }
    }

    /// Comes before any build, since a run that was killed has left its mutants here.
    pub fn clear_of(&mut self, local: HashSet<String>) -> Result<()> {
        self.local = local;
        self.purge().map_err(|error| scratch_error(&self.path, &error))
    }

    /// Removes all that was built from the project's own code.
    fn purge(&self) -> std::io::Result<()> {
        let profiles = entries(&self.path).flat_map(|dir| entries(&dir).chain([dir]));
        for profile in profiles.filter(|dir| dir.join(".fingerprint").is_dir()) {
            let hashes: HashSet<String> = entries(&profile.join(".fingerprint"))
                .filter_map(|unit| name_and_hash(&unit))
                .filter_map(|(name, hash)| self.local.contains(&name).then_some(hash))
                .collect();
            for folder in ["deps", "build", ".fingerprint"] {
                entries(&profile.join(folder))
                    .filter(|it| name_and_hash(it).is_some_and(|(_, hash)| hashes.contains(&hash)))
                    .try_for_each(|it| incisor_host::remove(&it))?;
            }
            let programs = entries(&profile).filter(|it| it.is_file());
            (programs.chain(["incremental", "examples"].map(|name| profile.join(name))))
                .try_for_each(|it| incisor_host::remove(&it))?;
        }
        incisor_host::remove(&self.path.join("tmp"))
    }
}

impl Drop for TargetDir {
    fn drop(&mut self) {
        // The next claim tries again.
        self.purge().ok();
    }
}

fn cache_home() -> Option<PathBuf> {
    let named =
        std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|dir| dir.is_absolute());
    named.or_else(|| Some(std::env::home_dir()?.join(".cache")))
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

pub(super) fn entries(dir: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(dir).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// Of `NAME-HASH`, with any extension.
fn name_and_hash(path: &Path) -> Option<(String, String)> {
    let (name, hash) = path.file_name()?.to_str()?.split('.').next()?.rsplit_once('-')?;
    Some((name.into(), hash.into()))
}
