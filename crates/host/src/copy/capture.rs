//! Reads the owner's tree once, so that every workspace of a run starts from the same content.

use std::collections::BTreeMap;
use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError, RwLock};

use incisor_model::Result;
use rayon::prelude::*;

use super::node::{Children, Content, Node, Stamp};
use super::overlay::Overlay;
use super::store::Store;
use super::{home, repository};
use crate::files::Context;
use crate::paths::{self, Moves};
use crate::skip::{Folder, has_cache_name};
use crate::tree::if_readable;
use crate::{Tree, interrupt, scratch};

const LARGEST_LAUNCHER: u64 = 1 << 20;

pub(crate) struct Master {
    /// The root of the owner's tree.
    pub root: PathBuf,
    pub moves: Moves,
    /// Stands for `/`: the tree at its absolute path, amid links to its surroundings.
    pub(super) top: Node,
    pub(super) store: Store,
    /// By place.
    pub(super) overlays: BTreeMap<PathBuf, Overlay>,
    /// What tests may read in the owner's tree: git's objects, dependencies, and what no copy holds.
    pub readable: Vec<PathBuf>,
    /// The user's home, if each copy has one that stands in for it.
    pub home: Option<PathBuf>,
    /// The shared files mended so far, by path in a mirror.
    pub(super) mended: Mutex<Vec<PathBuf>>,
}

/// How the copies will be used.
pub(crate) struct Usage<'a> {
    /// Dependency folders are only listed, for overlays to show.
    pub lends: bool,
    /// Each is shown at the tree's own path, amid its real surroundings. The tree itself is here then.
    pub original: Option<&'a Path>,
    /// A home folder for them to stand in for, apart from the paths that tests really write to.
    pub home: Option<(PathBuf, &'a [PathBuf])>,
}

impl Master {
    pub fn capture(tree: &Tree, store_dir: &Path, usage: Usage<'_>) -> Result<Master> {
        let root = tree.root();
        let store = Store::create(store_dir.to_owned()).context("create", store_dir)?;
        let mut moves = Moves::default();
        moves.add(root, root);
        for (alias, real) in &tree.aliases {
            moves.add(alias, real);
        }
        let capture = Capture {
            tree,
            store: &store,
            moves: RwLock::new(moves),
            overlays: usage.lends.then(Mutex::default),
            original: usage.original,
            readable: Mutex::default(),
        };
        let found = fs::metadata(root).context("read", root)?;
        let mut top = (capture.folder(root, root, &found, false)?)
            .unwrap_or_else(|| Node::folder(Children::new()));
        for (inner, ancestor) in root.ancestors().zip(root.ancestors().skip(1)) {
            let mut children = match usage.original {
                Some(_) => Children::new(),
                None => capture.surroundings(ancestor, inner)?,
            };
            children.insert(inner.file_name().unwrap_or_default().to_owned(), top);
            top = Node::folder(children);
        }
        let home = usage.home.map(|(home, writable)| {
            home::add(&mut top, &home, writable);
            home
        });
        let readable = capture.readable.into_inner().unwrap_or_default();
        let moves = capture.moves.into_inner().unwrap_or_else(PoisonError::into_inner);
        let overlays =
            capture.overlays.and_then(|overlays| overlays.into_inner().ok()).unwrap_or_default();
        let (root, mended) = (root.to_owned(), Mutex::default());
        Ok(Master { root, moves, top, store, overlays, readable, home, mended })
    }
}

/// In its methods `path` is where an entry really is, and `place` is where the mirror puts it.
/// The two differ inside a dependency folder that is reached through a link.
struct Capture<'a> {
    tree: &'a Tree,
    store: &'a Store,
    moves: RwLock<Moves>,
    overlays: Option<Mutex<BTreeMap<PathBuf, Overlay>>>,
    original: Option<&'a Path>,
    readable: Mutex<Vec<PathBuf>>,
}

impl Capture<'_> {
    fn entry(
        &self,
        path: &Path,
        place: &Path,
        found: &Metadata,
        shared: bool,
    ) -> Result<Option<Node>> {
        if path.ends_with(".git") {
            repository::capture(path, self.store, &|objects| self.borrow(objects))
        } else if found.is_dir() {
            self.folder(path, place, found, shared)
        } else if found.is_file() {
            if_readable(self.file(path, found, shared)).context("copy", path)
        } else if !shared && self.original.is_none() && self.leads_to_outside_dependencies(path) {
            self.dependencies(path)
        } else {
            Ok(self.link(path, place))
        }
    }

    fn folder(
        &self,
        path: &Path,
        place: &Path,
        found: &Metadata,
        shared: bool,
    ) -> Result<Option<Node>> {
        interrupt::check()?;
        let Some(contents) = self.tree.contents(path)? else {
            self.keep_readable(path);
            return Ok(None);
        };
        if !shared && contents.kind == Folder::Dependencies {
            self.keep_readable(path);
            self.lend(path, place);
        }
        let excluded = contents.skipped.iter().filter(|it| !has_cache_name(it) && !it.is_symlink());
        excluded.for_each(|path| self.keep_readable(path));
        let shared = shared || contents.kind == Folder::Dependencies;
        let is_lent = shared && self.overlays.is_some();
        // Python is given another folder for these, and they are too many to hide one by one.
        let hidden = contents.skipped.iter().filter(|it| is_lent && !it.ends_with("__pycache__"));
        hidden.filter_map(|it| it.file_name()).for_each(|name| self.patch(&place.join(name)));
        let children: Result<Children> = (contents.entries.par_iter())
            .filter_map(|(child, inner)| {
                let name = child.file_name()?;
                let place = place.join(name);
                let is_cache = shared && has_cache_name(&place);
                let node =
                    if is_cache { Ok(None) } else { self.entry(child, &place, inner, shared) };
                if is_lent && !node.as_ref().is_ok_and(|it| shows_through(it, child, inner, found))
                {
                    self.patch(&place);
                }
                Some(node.transpose()?.map(|node| (name.to_owned(), node)))
            })
            .collect();
        Ok(Some(Node::Folder { stamp: Stamp::of(found), children: Arc::new(children?) }))
    }

    /// Where a copy finds a repository's `objects`.
    fn borrow(&self, objects: &Path) -> PathBuf {
        self.keep_readable(objects);
        match (self.original, objects.strip_prefix(self.tree.root())) {
            (Some(original), Ok(inside)) => original.join(inside),
            _ => objects.to_owned(),
        }
    }

    fn keep_readable(&self, path: &Path) {
        crate::lock(&self.readable).push(path.to_owned());
    }

    fn lend(&self, original: &Path, place: &Path) {
        if let Some(mut overlays) = self.overlays.as_ref().and_then(|overlays| overlays.lock().ok())
        {
            overlays.insert(
                place.to_owned(),
                Overlay { original: original.into(), patches: Vec::new() },
            );
        }
    }

    fn patch(&self, place: &Path) {
        if let Some(mut overlays) = self.overlays.as_ref().and_then(|overlays| overlays.lock().ok())
        {
            for (folder, overlay) in overlays.iter_mut() {
                overlay.patches.extend(place.strip_prefix(folder).map(Path::to_owned));
            }
        }
    }

    fn file(&self, path: &Path, found: &Metadata, shared: bool) -> std::io::Result<Node> {
        let stamp = Stamp::of(found);
        let is_moved = shared && self.original.is_none();
        if is_moved && found.len() <= LARGEST_LAUNCHER && may_be_launcher(path) {
            let text = fs::read(path)?;
            if !text.contains(&0) && self.moves().rewrite(&text, Path::new("/")).is_some() {
                return Ok(Node::File { stamp, content: Content::Launcher(text) });
            }
        }
        if shared && self.overlays.is_some() {
            let content = Content::Lent { size: found.len(), original: path.to_owned() };
            return Ok(Node::File { stamp, content });
        }
        let (slot, size) = self.store.keep(path, stamp)?;
        let content = if shared {
            Content::Shared { slot, size, original: path.to_owned() }
        } else {
            Content::Private { slot, size }
        };
        Ok(Node::File { stamp, content })
    }

    /// A link to something that the mirror holds becomes relative; any other, absolute.
    fn link(&self, path: &Path, place: &Path) -> Option<Node> {
        let next = paths::resolve_parent(&path.parent()?.join(fs::read_link(path).ok()?));
        let mirrored = |target: &Path| {
            let is_ancestor = self.tree.root().starts_with(target);
            self.moves().place_of(target).or_else(|| is_ancestor.then(|| target.to_owned()))
        };
        Some(Node::Link(match mirrored(&next).or_else(|| mirrored(&paths::resolve(&next))) {
            Some(target) => paths::relative(place.parent()?, &target),
            None => next,
        }))
    }

    fn leads_to_outside_dependencies(&self, link: &Path) -> bool {
        let root = self.tree.root();
        let outside = |real: PathBuf| !real.starts_with(root) && !root.starts_with(real);
        link.is_dir()
            && Folder::at(link) == Folder::Dependencies
            && link.canonicalize().is_ok_and(outside)
    }

    /// Copies a dependency folder from outside the tree: through a link, writes would reach the
    /// original, and its links back into the tree would load unmutated code.
    fn dependencies(&self, place: &Path) -> Result<Option<Node>> {
        let real = paths::resolve(place);
        let found = fs::metadata(&real).context("read", &real)?;
        self.moves.write().unwrap_or_else(PoisonError::into_inner).add(&real, place);
        self.lend(&real, place);
        self.folder(&real, place, &found, true)
    }

    /// The entries of `ancestor` other than `inner`, which leads on to the tree.
    fn surroundings(&self, ancestor: &Path, inner: &Path) -> Result<Children> {
        let mut children = Children::new();
        for entry in fs::read_dir(ancestor).into_iter().flatten().flatten() {
            let (name, path) = (entry.file_name(), entry.path());
            // Through a link to an outer `.git`, tests could commit to that repository.
            if path == inner || name == ".git" || scratch::run_id(&path).is_some() {
                continue;
            }
            let node = if name == "node_modules" && self.leads_to_outside_dependencies(&path) {
                self.dependencies(&path)?
            } else if entry.file_type().is_ok_and(|kind| kind.is_symlink()) {
                self.link(&path, &path)
            } else {
                Some(Node::Link(path))
            };
            children.extend(node.map(|node| (name, node)));
        }
        Ok(children)
    }

    fn moves(&self) -> std::sync::RwLockReadGuard<'_, Moves> {
        self.moves.read().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Whether an overlay shows the entry at `path` just as a copy is to have it.
fn shows_through(node: &Option<Node>, path: &Path, found: &Metadata, parent: &Metadata) -> bool {
    match node {
        Some(Node::File { content: Content::Lent { .. }, .. }) => true,
        Some(Node::Link(target)) => fs::read_link(path).is_ok_and(|actual| actual == *target),
        // It does not show what is mounted inside the folder.
        Some(Node::Folder { .. }) => found.dev() == parent.dev() && !path.ends_with(".git"),
        _ => false,
    }
}

/// Whether installers are known to write absolute paths into such a file.
fn may_be_launcher(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    path.parent().is_some_and(|parent| parent.ends_with(".bin") || parent.ends_with("bin"))
        || [".pth", ".egg-link", "pyvenv.cfg"].iter().any(|ending| name.ends_with(ending))
        || name.starts_with("__editable__")
        || name.starts_with("_editable_")
}
