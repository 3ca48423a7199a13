//! One laid-out copy, and the state that it returns to after each trial.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsString;
use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use incisor_model::{Error, Result};

use super::Master;
use super::layout::{Layout, with_writable_parent};
use super::node::{Children, Content, Node, Stamp};
use super::store::write_new;
use crate::files::{Context, mode, remove, set_mode};
use crate::paths;
use crate::platform::Watch;
use crate::skip::{Folder, has_cache_name, is_installed};

/// Paths named `at` are relative to the mirror's base.
pub(crate) struct Mirror {
    layout: Layout,
    settled: Node,
    /// Without one, every check walks the whole mirror.
    watch: Option<Watch>,
    /// The second in which the last check began.
    checked: u64,
    /// The latest mtime given to each file that we wrote.
    written: HashMap<PathBuf, SystemTime>,
    /// How many of the master's mended files this mirror has reported.
    mended_seen: usize,
}

impl Mirror {
    pub fn create(master: Arc<Master>, base: PathBuf) -> Result<Mirror> {
        let mended_seen = crate::lock(&master.mended).len();
        let settled = master.top.clone();
        let layout = Layout { master, base };
        layout.create_all()?;
        let mut mirror = Mirror {
            layout,
            settled: settled.clone(),
            watch: Watch::new(),
            checked: second(SystemTime::now()),
            written: HashMap::new(),
            mended_seen,
        };
        mirror.watch_all(Path::new(""), &settled);
        Ok(mirror)
    }

    pub fn base(&self) -> &Path {
        &self.layout.base
    }

    pub fn master(&self) -> &Master {
        &self.layout.master
    }

    pub fn stop_watching(&mut self) {
        if let Some(watch) = self.watch.take() {
            watch.close();
        }
    }

    pub fn take_opened(&mut self) -> Option<Vec<PathBuf>> {
        let opened = self.watch.as_mut()?.take_opened()?;
        let is_watched = !is_installed(&self.master().root);
        is_watched.then(|| opened.iter().map(|at| self.absolute(at)).collect())
    }

    pub fn write(&mut self, path: &Path, bytes: &[u8]) -> Result<()> {
        let path = paths::resolve_parent(path);
        let root = paths::under(self.base(), &self.master().root);
        let (Some(parent), Ok(at)) = (
            path.parent().filter(|parent| parent.starts_with(root)),
            path.strip_prefix(self.base()),
        ) else {
            return Err(Error::input(
                format!(
                    "{}: the file is outside the project, or behind a link that leaves it",
                    path.display()
                ),
                "Only files inside the project can be changed in a copy.",
            ));
        };
        fs::create_dir_all(parent).context("create", parent)?;
        let before = fs::metadata(&path).map_or(Stamp::new(0o644), |found| Stamp::of(&found));
        let stamp = Stamp { modified: self.next_mtime(at, before.modified), ..before };
        replace(&path, || write_new(&path, bytes, stamp).context("write", &path))
    }

    pub fn settle(&mut self) -> Result<()> {
        let (touched, began) = self.touched();
        for at in &touched {
            if self.has_settled_parent(at) {
                let old = self.settled.get(at).cloned();
                let node = self.adopt(at, old.as_ref(), &touched)?;
                self.settled.set(at, node);
            }
        }
        self.checked = began;
        Ok(())
    }

    /// The absolute paths that `settle` or `restore` would now look at and find changed.
    pub fn written(&mut self) -> Vec<PathBuf> {
        let Some(touched) = self.watch.as_mut().and_then(Watch::peek_touched) else {
            return vec![self.base().to_owned()];
        };
        let is_changed = |at: &&PathBuf| {
            let (path, node) = (self.absolute(at), self.settled.get(at));
            match (node, fs::symlink_metadata(&path)) {
                (None, found) => found.is_ok_and(|found| !is_cache(&path, &found)),
                (Some(Node::Folder { .. }), found) => !found.is_ok_and(|found| found.is_dir()),
                (Some(node), found) => {
                    !found.is_ok_and(|it| self.is_intact(at, node, &it, &touched))
                }
            }
        };
        touched.iter().filter(is_changed).map(|at| self.absolute(at)).collect()
    }

    /// Returns the absolute paths that were wrong.
    pub fn restore(&mut self) -> Result<Vec<PathBuf>> {
        let (touched, began) = self.touched();
        let settled = self.settled.clone();
        let mut fixed = BTreeSet::new();
        // Parents sort first, so a folder that became a link is back before its files are tried.
        // The repairs raise events too; the next call finds those paths in order.
        for at in &touched {
            if self.has_settled_parent(at) {
                self.undo(at, settled.get(at), &touched, &mut fixed)?;
            }
        }
        self.checked = began;
        let mended = crate::lock(&self.layout.master.mended);
        fixed.extend(mended[self.mended_seen..].iter().cloned());
        self.mended_seen = mended.len();
        Ok(fixed.iter().map(|at| self.base().join(at)).collect())
    }

    fn touched(&mut self) -> (BTreeSet<PathBuf>, u64) {
        let began = second(SystemTime::now());
        let touched = self.watch.as_mut().and_then(Watch::touched);
        (touched.unwrap_or_else(|| BTreeSet::from([PathBuf::new()])), began)
    }

    /// Anything deeper is dealt with as part of the new folder that holds it.
    fn has_settled_parent(&self, at: &Path) -> bool {
        at.parent().is_none_or(|parent| self.settled.get(parent).and_then(Node::children).is_some())
    }

    fn undo(
        &mut self,
        at: &Path,
        node: Option<&Node>,
        touched: &BTreeSet<PathBuf>,
        fixed: &mut BTreeSet<PathBuf>,
    ) -> Result<()> {
        let path = self.absolute(at);
        match (node, fs::symlink_metadata(&path).ok()) {
            (None, None) => return Ok(()),
            (None, Some(found)) if is_cache(&path, &found) => return Ok(()),
            (None, Some(_)) => replace(&path, || Ok(()))?,
            (Some(Node::Folder { stamp, children }), Some(found)) if found.is_dir() => {
                if mode(&found) != stamp.mode {
                    set_mode(&path, stamp.mode).context("restore", &path)?;
                    fixed.insert(at.to_owned());
                }
                self.watch_one(at);
                for name in names_in(&path)?.iter().filter(|name| !children.contains_key(*name)) {
                    self.undo(&at.join(name), None, touched, fixed)?;
                }
                return (children.iter()).try_for_each(|(name, child)| {
                    self.undo(&at.join(name), Some(child), touched, fixed)
                });
            }
            (Some(node), Some(found)) if self.is_intact(at, node, &found, touched) => return Ok(()),
            (Some(Node::File { stamp, content }), _) if self.needs_new_mtime(at, content) => {
                let stamp = Stamp { modified: self.next_mtime(at, stamp.modified), ..*stamp };
                replace(&path, || {
                    self.layout.create_file(&path, content, stamp).context("restore", &path)
                })?;
            }
            (Some(node), _) => {
                self.mend_shared(at, node, touched)?;
                replace(&path, || self.layout.create(&path, node))?;
                self.watch_all(at, node);
            }
        }
        fixed.insert(at.to_owned());
        Ok(())
    }

    /// The node for what is at `at` now.
    fn adopt(
        &mut self,
        at: &Path,
        old: Option<&Node>,
        touched: &BTreeSet<PathBuf>,
    ) -> Result<Option<Node>> {
        let path = self.absolute(at);
        let Ok(found) = fs::symlink_metadata(&path) else { return Ok(None) };
        let stamp = Stamp::of(&found);
        Ok(if old.is_none() && is_cache(&path, &found) {
            None
        } else if old.is_some_and(|old| self.is_intact(at, old, &found, touched)) {
            old.cloned()
        } else if found.is_dir() {
            self.watch_one(at);
            let mut children = Children::new();
            for name in names_in(&path)? {
                let old = old.and_then(|old| old.get(name.as_ref()));
                let child = self.adopt(&at.join(&name), old, touched)?;
                children.extend(child.map(|child| (name, child)));
            }
            Some(Node::Folder { stamp, children: Arc::new(children) })
        } else if found.is_symlink() {
            Some(Node::Link(fs::read_link(&path).context("read", &path)?))
        } else if found.is_file() {
            let (slot, size) = self.master().store.keep(&path, stamp).context("copy", &path)?;
            let node = Node::File { stamp, content: Content::Private { slot, size } };
            if found.nlink() > 1 {
                // No longer the shared file, which another workspace may mend at any time.
                replace(&path, || self.layout.create(&path, &node))?;
            }
            Some(node)
        } else {
            Some(Node::Special)
        })
    }

    fn is_intact(
        &self,
        at: &Path,
        node: &Node,
        found: &Metadata,
        touched: &BTreeSet<PathBuf>,
    ) -> bool {
        let path = self.absolute(at);
        match node {
            Node::Folder { .. } => false,
            Node::Special => !(found.is_file() || found.is_dir() || found.is_symlink()),
            Node::Link(target) => fs::read_link(&path).is_ok_and(|actual| actual == *target),
            Node::File { stamp, content } => {
                let actual = Stamp::of(found);
                // An edit can keep size and mtime, but not ctime. Linking moves ctime as well.
                let recent = !matches!(content, Content::Shared { .. })
                    && found.ctime().unsigned_abs() + 1 >= self.checked;
                actual.mode == stamp.mode
                    && (actual.modified == stamp.modified
                        || self.written.get(at) == Some(&actual.modified))
                    && self.layout.holds(&path, found, content, recent || touched.contains(at))
            }
        }
    }

    /// Undoes writes that went through a hard link into the files that all workspaces share.
    fn mend_shared(&self, at: &Path, node: &Node, touched: &BTreeSet<PathBuf>) -> Result<()> {
        let Node::File { stamp, content: content @ Content::Shared { slot, original, .. } } = node
        else {
            let mut children = node.children().into_iter().flatten();
            return children
                .try_for_each(|(name, child)| self.mend_shared(&at.join(name), child, touched));
        };
        let master = self.master();
        let mut mended = crate::lock(&master.mended);
        let stored = master.store.path(*slot);
        let found = fs::metadata(&stored).context("read", &stored)?;
        if Stamp::of(&found) == *stamp
            && self.layout.holds(&stored, &found, content, touched.contains(at))
        {
            return Ok(());
        }
        if !fs::metadata(original).is_ok_and(|found| Stamp::of(&found) == *stamp) {
            return Err(Error::unmeasured(
                format!(
                    "{}: changed during the run, so its copy cannot be restored",
                    original.display()
                ),
                "Run again, and leave the dependencies alone until the run ends.",
            ));
        }
        let bytes = fs::read(original).context("read", original)?;
        master.store.refill(*slot, &bytes, *stamp).context("restore", original)?;
        mended.push(at.to_owned());
        Ok(())
    }

    /// With its old mtime, a restored source would look older than what was built from our edit.
    fn needs_new_mtime(&self, at: &Path, content: &Content) -> bool {
        self.written.contains_key(at) && !matches!(content, Content::Shared { .. })
    }

    /// Python trusts a `.pyc` by size and whole-second mtime, so no second is used twice.
    fn next_mtime(&mut self, at: &Path, current: SystemTime) -> SystemTime {
        let latest = self.written.get(at).map_or(current, |&written| written.max(current));
        let next = SystemTime::now().max(UNIX_EPOCH + Duration::from_secs(second(latest) + 1));
        self.written.insert(at.to_owned(), next);
        next
    }

    fn watch_all(&mut self, at: &Path, node: &Node) {
        let Some(children) = node.children() else { return };
        self.watch_one(at);
        for (name, child) in children.iter().filter(|(_, child)| child.children().is_some()) {
            self.watch_all(&at.join(name), child);
        }
    }

    fn watch_one(&mut self, at: &Path) {
        if self.watch.as_mut().is_some_and(|watch| !watch.add(&self.layout.base, at)) {
            self.stop_watching();
        }
    }

    /// Without the trailing `/` of a join with nothing, which would follow a link.
    fn absolute(&self, at: &Path) -> PathBuf {
        if at.as_os_str().is_empty() { self.base().to_owned() } else { self.base().join(at) }
    }
}

fn replace(path: &Path, create: impl FnOnce() -> Result<()>) -> Result<()> {
    with_writable_parent(path, || {
        remove(path).context("remove", path)?;
        create()
    })
}

fn names_in(dir: &Path) -> Result<Vec<OsString>> {
    let entries = fs::read_dir(dir).context("list", dir)?;
    Ok(entries.flatten().map(|entry| entry.file_name()).collect())
}

fn is_cache(path: &Path, found: &Metadata) -> bool {
    has_cache_name(path) || (found.is_dir() && Folder::at(path) == Folder::Cache)
}

fn second(time: SystemTime) -> u64 {
    time.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs()
}
