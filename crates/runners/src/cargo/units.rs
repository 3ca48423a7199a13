//! What the compiler was given for each crate of the workspace, as the relay noted it.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use incisor_host::entries;

use super::build_folder::BuildFolder;

pub(super) struct Units {
    pub all: Vec<Unit>,
}

pub(super) struct Unit {
    pub cfg: HashSet<String>,
    /// Canonical.
    files: HashSet<PathBuf>,
    /// The variables that its code read while it was compiled, as `NAME=value`.
    variables: Vec<String>,
}

impl Units {
    pub fn read(build_folder: &BuildFolder) -> Self {
        let read = |note: PathBuf| {
            let note = fs::read_to_string(note).ok()?;
            let (listing, cfg) = note.split_once('\n')?;
            let listing = fs::read_to_string(listing).ok()?;
            let files = listing.lines().filter_map(|line| line.strip_suffix(':'));
            let place =
                |file: &str| build_folder.metadata.workspace_root.join(file.replace("\\ ", " "));
            let variables = listing.lines().filter_map(|line| line.strip_prefix("# env-dep:"));
            Some(Unit {
                cfg: cfg.lines().map(String::from).collect(),
                files: files.filter_map(|file| place(file).canonicalize().ok()).collect(),
                variables: variables.map(String::from).collect(),
            })
        };
        Self { all: entries(&build_folder.dir.join("units")).filter_map(read).collect() }
    }

    /// The path is canonical.
    pub fn compiling(&self, file: &Path) -> impl Iterator<Item = &Unit> {
        self.all.iter().filter(move |unit| unit.files.contains(file))
    }

    /// Whether the programs hold a path that is meant for one copy, which is under `base`. What
    /// doctests read is not listed.
    pub fn bake_paths_in(&self, base: &str) -> bool {
        let mut variables = self.all.iter().flat_map(|unit| &unit.variables);
        let is_moved = !base.is_empty();
        variables
            .any(|it| (is_moved && it.contains(base)) || it.starts_with("CARGO_TARGET_TMPDIR="))
            || (is_moved && self.texts().any(|text| text.contains("env!(\"CARGO_MANIFEST_")))
    }

    pub fn texts(&self) -> impl Iterator<Item = String> {
        let files: HashSet<&PathBuf> = self.all.iter().flat_map(|unit| &unit.files).collect();
        files.into_iter().filter_map(|file| fs::read_to_string(file).ok())
    }
}
