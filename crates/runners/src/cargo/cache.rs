//! Target folders that outlive a run, so that dependencies are compiled once.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use incisor_host::entries;
use incisor_model::Result;

use crate::kept::KeptFolder;
use crate::shim::scratch_error;

/// A target folder that no other copy, of this run or another, uses meanwhile.
pub(super) struct TargetDir {
    pub path: PathBuf,
    /// The names of the project's own packages.
    local: HashSet<String>,
    _kept: Option<KeptFolder>,
}

impl TargetDir {
    /// `fallback` serves for this run only, where there is no cache folder to write to.
    pub fn claim(root: &Path, project: &Path, fallback: PathBuf) -> Self {
        let kept = KeptFolder::claim("cargo", root, project);
        let path = kept.as_ref().map_or(fallback, |kept| kept.path.clone());
        Self { path, local: HashSet::new(), _kept: kept }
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

/// Of `NAME-HASH`, with any extension.
pub(super) fn name_and_hash(path: &Path) -> Option<(String, String)> {
    let (name, hash) = path.file_name()?.to_str()?.split('.').next()?.rsplit_once('-')?;
    Some((name.into(), hash.into()))
}
