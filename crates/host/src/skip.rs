//! Tells the owner's work from dependency folders and from caches that tools rebuild.

use std::ffi::OsStr;
use std::path::Path;

const CACHES: &[&str] = &[
    crate::files::OUTPUT_DIR,
    ".DS_Store",
    ".eslintcache",
    ".mypy_cache",
    ".nyc_output",
    ".parcel-cache",
    ".pytest_cache",
    ".ruff_cache",
    ".stryker-tmp",
    ".turbo",
    "__pycache__",
];
const CACHES_IN_NODE_MODULES: &[&str] = &[".cache", ".tmp", ".vite", ".vite-temp", ".vitest"];
/// Cargo leaves the second in a `target` folder that it did not create, and so did not tag.
const CACHE_MARKERS: &[&str] = &["CACHEDIR.TAG", ".rustc_info.json"];
const VENV_MARKER: &str = "pyvenv.cfg";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Folder {
    Plain,
    Dependencies,
    Cache,
}

impl Folder {
    pub fn at(path: &Path) -> Folder {
        Folder::judge(path, |name| path.join(name).exists())
    }

    /// For callers that have listed the folder already; `holds` tells whether it has an entry.
    pub fn judge(path: &Path, holds: impl Fn(&str) -> bool) -> Folder {
        if has_cache_name(path) {
            Folder::Cache
        } else if path.ends_with("node_modules") || holds(VENV_MARKER) {
            Folder::Dependencies
        } else if CACHE_MARKERS.iter().any(|marker| holds(marker)) {
            Folder::Cache
        } else {
            Folder::Plain
        }
    }
}

/// Whether it is part of a dependency, by its path alone.
pub fn is_installed(path: &Path) -> bool {
    path.iter().any(|part| part == "node_modules" || part == "site-packages")
}

/// Vim's swap files and Emacs's locks, which change while their owner merely types.
fn is_of_an_editor(name: &OsStr) -> bool {
    matches!(
        name.as_encoded_bytes(),
        [b'.', _, .., b'.', b's', b'w', b'm'..=b'p' | b'x'] | [b'.', b'#', _, ..]
    )
}

pub(crate) fn has_cache_name(path: &Path) -> bool {
    let among = |names: &[&str], name: &OsStr| names.iter().any(|known| name == *known);
    path.file_name().is_some_and(|name| {
        among(CACHES, name)
            || is_of_an_editor(name)
            || (among(CACHES_IN_NODE_MODULES, name)
                && path.parent().is_some_and(|parent| parent.ends_with("node_modules")))
    })
}
