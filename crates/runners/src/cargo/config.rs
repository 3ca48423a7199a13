//! Cargo's own settings, which lie outside the manifests.

use std::env::consts::{ARCH, OS};
use std::fs;
use std::path::{Path, PathBuf};

use toml::Table;

use super::download;

/// Those that cargo would read in this folder, if they exist.
pub(super) fn files(dir: &Path) -> impl Iterator<Item = PathBuf> {
    let [home, _] = download::homes();
    let folders = dir.ancestors().map(|dir| dir.join(".cargo")).chain([home]);
    folders.flat_map(|folder| [folder.join("config.toml"), folder.join("config")])
}

/// Whether a program is set to start the test programs of a target that is named like this system.
/// Cargo prefers it to the relay, which shows, but nextest would drop it in silence.
pub(super) fn has_runner_for_this_system(dir: &Path) -> bool {
    let is_ours = |target: &str| {
        let target = target.to_lowercase().replace("darwin", "macos");
        target.starts_with(ARCH) && target.contains(OS)
    };
    let in_file = |file: PathBuf| {
        let config: Table = fs::read_to_string(file).ok()?.parse().ok()?;
        let mut targets = config.get("target")?.as_table()?.iter();
        Some(targets.any(|(name, settings)| is_ours(name) && settings.get("runner").is_some()))
    };
    let in_variable = |name: &str| {
        name.strip_prefix("CARGO_TARGET_").is_some_and(|it| is_ours(it) && it.ends_with("_RUNNER"))
    };
    files(dir).any(|file| in_file(file) == Some(true))
        || std::env::vars_os().any(|(name, _)| in_variable(&name.to_string_lossy()))
}
