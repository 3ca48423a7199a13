//! A dependency folder that copies see through an overlay.

use std::fs;
use std::path::{Path, PathBuf};

use incisor_model::Result;

use super::layout::Layout;
use super::node::Node;
use crate::files::{Context, set_mode};
use crate::platform::overlay;

pub(super) struct Overlay {
    pub original: PathBuf,
    /// The entries, from the folder, that a copy must have in another form or not at all.
    pub patches: Vec<PathBuf>,
}

impl Overlay {
    /// Makes the empty folder `at` show `node`. `layers` is a free path beside the mirror.
    pub fn mount(&self, layout: &Layout, node: &Node, at: &Path, layers: &Path) -> Result<()> {
        let (upper, work) = (layers.join("upper"), layers.join("work"));
        for folder in [&upper, &work] {
            fs::create_dir_all(folder).context("create", folder)?;
        }
        // In order, a folder that is patched whole comes before what it holds.
        let mut patches: Vec<&Path> = self.patches.iter().map(PathBuf::as_path).collect();
        patches.sort_unstable();
        patches.dedup_by(|inner, outer| inner.starts_with(outer));
        for patch in &patches {
            let path = upper.join(patch);
            path.parent().map_or(Ok(()), fs::create_dir_all).context("create", &path)?;
            match node.get(patch) {
                Some(node) => layout.create(&path, node)?,
                None => overlay::hide(&path).context("create", &path)?,
            }
        }
        let parents = patches.iter().flat_map(|patch| patch.ancestors().skip(1));
        for parent in parents.chain([Path::new("")]) {
            if let Some(Node::Folder { stamp, .. }) = node.get(parent) {
                set_mode(&upper.join(parent), stamp.mode).context("create", &upper)?;
            }
        }
        overlay::mount(&self.original, &upper, &work, at).context("mount", at)
    }
}
