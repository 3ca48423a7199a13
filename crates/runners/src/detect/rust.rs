//! Finds the folder in which a Rust file is tested, and the tool that does it.

use std::path::{Path, PathBuf};

use incisor_model::Result;

use crate::RunnerKind;
use crate::cargo::{Manifest, NEXTEST_CONFIG};

/// nextest's config lies at the root of the workspace, which may be above `dir`.
pub(super) fn runner(root: &Path, dir: &Path) -> RunnerKind {
    let has_config = dir.ancestors().any(|dir| root.join(dir).join(NEXTEST_CONFIG).is_file());
    if has_config { RunnerKind::Nextest } else { RunnerKind::Cargo }
}

/// The workspace, if its tests take the file's package in; or else that package.
pub(super) fn find(root: &Path, folder: &Path) -> Result<Option<PathBuf>> {
    let mut package: Option<&Path> = None;
    for dir in folder.ancestors() {
        let Some(manifest) = Manifest::read(&root.join(dir))? else { continue };
        if manifest.is_workspace() {
            let member = package.and_then(|package| package.strip_prefix(dir).ok());
            let apart = member.is_some_and(|member| !manifest.tests_member(member));
            return Ok(package.filter(|_| apart).or(Some(dir)).map(PathBuf::from));
        }
        package = package.or(Some(dir));
    }
    Ok(package.map(PathBuf::from))
}
