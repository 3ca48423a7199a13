//! What the compiler was given for each crate of the workspace, as the relay noted it.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use incisor_model::Switch;
use incisor_protocol::{Target, by_file};
use incisor_syntax::rust::{Condition, conditions};

use super::build_folder::BuildFolder;
use super::cache::entries;

const UNCOMPILED: &str = "No target that `cargo test` builds compiles this file";

pub(super) struct Units(Vec<Unit>);

struct Unit {
    cfg: HashSet<String>,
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
        Self(entries(&build_folder.dir.join("units")).filter_map(read).collect())
    }

    /// The targets that no crate compiles, each with the reason. `root` is the copy's.
    pub fn left_out(&self, root: &Path, targets: &[Target<'_>]) -> Vec<(Switch, String)> {
        let mut left_out = Vec::new();
        // With no notes at all, nothing is known.
        for (file, mutations) in by_file(targets).into_iter().filter(|_| !self.0.is_empty()) {
            let Ok(path) = root.join(&file.path).canonicalize() else { continue };
            let units: Vec<&Unit> =
                self.0.iter().filter(|unit| unit.files.contains(&path)).collect();
            let conditions = conditions(&file.text).unwrap_or_default();
            for (switch, mutation) in mutations {
                let unmet = |unit: &&Unit| {
                    let fails =
                        |it: &&Condition| !it.cfg.holds(&|option| unit.cfg.contains(option));
                    conditions.iter().filter(|it| it.span.contains(mutation.span)).find(fails)
                };
                let Some(unmet) = units.iter().map(unmet).collect::<Option<Vec<_>>>() else {
                    continue;
                };
                let reason = unmet.iter().min_by_key(|it| it.attribute.start).map_or(
                    UNCOMPILED.into(),
                    |it| {
                        let words: Vec<&str> =
                            file.text[it.attribute.range()].split_whitespace().collect();
                        format!("Not compiled, because of {}", words.join(" "))
                    },
                );
                left_out.push((switch, reason));
            }
        }
        left_out
    }

    /// Whether the programs hold a path that is meant for one copy, which is under `base`. What
    /// doctests read is not listed.
    pub fn bake_paths_in(&self, base: &str) -> bool {
        let mut variables = self.0.iter().flat_map(|unit| &unit.variables);
        let is_moved = !base.is_empty();
        variables
            .any(|it| (is_moved && it.contains(base)) || it.starts_with("CARGO_TARGET_TMPDIR="))
            || (is_moved && self.texts().any(|text| text.contains("env!(\"CARGO_MANIFEST_")))
    }

    pub fn texts(&self) -> impl Iterator<Item = String> {
        let files: HashSet<&PathBuf> = self.0.iter().flat_map(|unit| &unit.files).collect();
        files.into_iter().filter_map(|file| fs::read_to_string(file).ok())
    }
}
