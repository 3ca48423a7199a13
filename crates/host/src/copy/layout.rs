//! Puts nodes on disk, and tells whether what is on disk still matches them.

use std::borrow::Cow;
use std::fs::{self, File, Metadata};
use std::io;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use incisor_model::Result;
use rayon::prelude::*;

use super::Master;
use super::node::{Children, Content, Node, Stamp};
use super::store::{apply, write_new};
use crate::files::{Context, mode, set_mode};

pub(super) struct Layout {
    pub master: Arc<Master>,
    /// The folder that stands for `/`.
    pub base: PathBuf,
}

impl Layout {
    /// Creates the whole mirror, with overlays for the folders that are lent.
    pub fn create_all(&self) -> Result<()> {
        let mut top = self.master.top.clone();
        let overlays = self.master.overlays.iter().filter_map(|(place, overlay)| {
            let at = place.strip_prefix("/").ok()?;
            Some((at, overlay, self.master.top.get(at)?))
        });
        let overlays: Vec<_> = overlays.collect();
        overlays.iter().for_each(|(at, ..)| top.set(at, Some(Node::folder(Children::new()))));
        self.create(&self.base, &top)?;
        overlays.iter().enumerate().try_for_each(|(number, (at, overlay, node))| {
            let (path, layers) = (self.base.join(at), self.base.with_extension(number.to_string()));
            overlay.mount(self, node, &path, &layers).or_else(|_| {
                // Some file systems cannot lie under an overlay.
                with_writable_parent(&path, || {
                    fs::remove_dir(&path).context("remove", &path)?;
                    self.create(&path, node)
                })
            })
        })
    }

    /// Creates `node`, and all below it, at a free `path`.
    pub fn create(&self, path: &Path, node: &Node) -> Result<()> {
        match node {
            Node::Special => Ok(()),
            Node::Link(target) => symlink(target, path),
            Node::File { stamp, content } => self.create_file(path, content, *stamp),
            Node::Folder { stamp, children } => {
                fs::create_dir(path).context("create", path)?;
                (children.par_iter())
                    .try_for_each(|(name, child)| self.create(&path.join(name), child))?;
                File::open(path).and_then(|folder| apply(&folder, *stamp))
            }
        }
        .context("create", path)
    }

    pub fn create_file(&self, path: &Path, content: &Content, stamp: Stamp) -> io::Result<()> {
        let store = &self.master.store;
        match content {
            Content::Private { slot, .. } => store.copy(&store.path(*slot), path, stamp).map(drop),
            Content::Shared { slot, .. } => store.share(*slot, path, stamp),
            Content::Lent { original, .. } => store.copy(original, path, stamp).map(drop),
            _ => write_new(path, &self.bytes(content)?, stamp),
        }
    }

    /// Whether the file at `path` holds `content`: by size, and if `closely` then byte by byte.
    pub fn holds(&self, path: &Path, found: &Metadata, content: &Content, closely: bool) -> bool {
        let same_bytes = || match (self.bytes(content), fs::read(path)) {
            (Ok(expected), Ok(actual)) => expected == actual,
            _ => false,
        };
        found.is_file()
            && match content {
                Content::Private { size, .. }
                | Content::Shared { size, .. }
                | Content::Lent { size, .. } => found.len() == *size && (!closely || same_bytes()),
                _ => same_bytes(),
            }
    }

    fn bytes<'a>(&self, content: &'a Content) -> io::Result<Cow<'a, [u8]>> {
        Ok(match content {
            Content::Private { slot, .. } => fs::read(self.master.store.path(*slot))?.into(),
            Content::Shared { original, .. } | Content::Lent { original, .. } => {
                fs::read(original)?.into()
            }
            Content::Launcher(text) => {
                self.master.moves.rewrite(text, &self.base).map_or(text.into(), Cow::Owned)
            }
            Content::Literal(bytes) => bytes.into(),
        })
    }
}

/// Runs `change` on the entry at `path`, opening a read-only parent folder for that long.
pub(super) fn with_writable_parent<T>(
    path: &Path,
    change: impl FnOnce() -> Result<T>,
) -> Result<T> {
    let parent = path.parent().unwrap_or(path);
    let before = mode(&fs::symlink_metadata(parent).context("read", parent)?);
    if before & 0o700 == 0o700 {
        return change();
    }
    set_mode(parent, before | 0o700).context("open", parent)?;
    let changed = change();
    set_mode(parent, before).context("close", parent)?;
    changed
}
