//! What a copy should hold, as a tree in memory.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use crate::files::mode;

pub(super) type Children = BTreeMap<OsString, Node>;

#[derive(Debug, Clone)]
pub(super) enum Node {
    /// Workspaces share `children` until one of them settles a change.
    Folder {
        stamp: Stamp,
        children: Arc<Children>,
    },
    File {
        stamp: Stamp,
        content: Content,
    },
    Link(PathBuf),
    /// A socket or fifo that set-up made. It is left in place, but cannot be made again.
    Special,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Stamp {
    pub mode: u32,
    pub modified: SystemTime,
}

#[derive(Debug, Clone)]
pub(super) enum Content {
    /// In the store; each workspace gets a real copy.
    Private {
        slot: usize,
        size: u64,
    },
    /// In the store; each workspace gets a hard link. Damage is mended from `original`.
    Shared {
        slot: usize,
        size: u64,
        original: PathBuf,
    },
    /// Read from the owner's own file, through an overlay.
    Lent {
        size: u64,
        original: PathBuf,
    },
    /// Text that names the owner's tree; each workspace gets it with its own path.
    Launcher(Vec<u8>),
    Literal(Vec<u8>),
}

impl Stamp {
    pub fn of(found: &Metadata) -> Stamp {
        Stamp { mode: mode(found), modified: found.modified().unwrap_or(SystemTime::UNIX_EPOCH) }
    }

    pub fn new(mode: u32) -> Stamp {
        Stamp { mode, modified: SystemTime::now() }
    }
}

impl Node {
    pub fn folder(children: Children) -> Node {
        Node::Folder { stamp: Stamp::new(0o755), children: Arc::new(children) }
    }

    pub fn children(&self) -> Option<&Children> {
        match self {
            Node::Folder { children, .. } => Some(children),
            _ => None,
        }
    }

    pub fn get(&self, path: &Path) -> Option<&Node> {
        path.iter().try_fold(self, |node, name| node.children()?.get(name))
    }

    /// Replaces or removes the node at `path`, provided that its parent is a known folder.
    pub fn set(&mut self, path: &Path, node: Option<Node>) {
        let mut names = path.iter();
        match (names.next(), self, node) {
            (None, this, Some(node)) => *this = node,
            (Some(name), Node::Folder { children, .. }, node) => {
                let children = Arc::make_mut(children);
                if names.as_path().as_os_str().is_empty() {
                    children.remove(name);
                    children.extend(node.map(|node| (name.to_owned(), node)));
                } else if let Some(child) = children.get_mut(name) {
                    child.set(names.as_path(), node);
                }
            }
            _ => {}
        }
    }
}
