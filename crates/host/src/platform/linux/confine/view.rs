//! A worker's view of the file system. The copy is at the project's own path. All else is
//! read-only, under throw-away layers wherever the user could write.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use rustix::mount::{MountFlags, MountPropagationFlags, UnmountFlags};
use rustix::thread::{LinkNameSpaceType, UnshareFlags};
use tempfile::TempDir;

use super::calls::Effect;
use super::files::{is_permitted, is_writable};
use super::layer::{Layer, Settled};
use super::transfer::{Budget, copy_entry, take_mode_and_owner};
use super::{Shared, harmless_devices, lock, mounts};
use crate::paths;
use crate::platform::overlay::{self, mount_points, privileged};
use crate::platform::system::unchecked::unshare;

const MOST_LAYERS: usize = 64;
const KERNEL_SETTINGS: [&str; 4] = ["/proc/sys", "/proc/sysrq-trigger", "/proc/irq", "/proc/bus"];

pub(super) struct View {
    shared: Arc<Shared>,
    /// The real folders that it has as they are, by path in the view.
    grants: Vec<(PathBuf, PathBuf)>,
    namespace: OnceLock<File>,
    state: Mutex<State>,
    /// Holds the layers' own folders.
    dir: TempDir,
}

#[derive(Default)]
struct State {
    layers: Vec<Layer>,
    real_mounts: BTreeSet<PathBuf>,
    mounts: BTreeSet<PathBuf>,
    tried: BTreeSet<PathBuf>,
    has_lost_a_mount: bool,
}

/// A layer that is yet to be attached.
pub(super) struct Draft {
    at: PathBuf,
    upper: PathBuf,
    mount: OwnedFd,
}

impl View {
    /// Also makes the layers that it starts with. Any other is added when a write needs it.
    pub fn new(shared: Arc<Shared>, lent: &[PathBuf]) -> io::Result<(Self, Vec<Draft>)> {
        let places = &shared.places;
        let own = [&places.private, &places.temp].into_iter().chain(lent);
        let mut grants: Vec<_> =
            own.chain(shared.policy.writable()).map(|it| (it.clone(), it.clone())).collect();
        grants.push((places.tree.clone(), paths::under(&places.base, &places.tree)));
        grants.sort();
        let real_mounts: BTreeSet<PathBuf> = mount_points().into_iter().map(|it| it.1).collect();
        let state = State { mounts: real_mounts.clone(), real_mounts, ..State::default() };
        let dir = tempfile::tempdir_in(&places.worker)?;

        let mut usual: BTreeSet<PathBuf> = lock(&shared.layered).clone();
        let named = ["/", "/dev/shm", "/tmp", "/var/tmp"].map(PathBuf::from).into_iter();
        let near = [&places.tree, &places.scratch].into_iter().filter_map(|it| it.parent());
        let all = named.chain(std::env::home_dir()).chain(near.map(Path::to_owned));
        usual.extend(all.filter_map(|folder| folder.canonicalize().ok()));
        let view = Self { shared, grants, namespace: OnceLock::new(), state: state.into(), dir };
        let mut drafts: Vec<Draft> = Vec::new();
        for folder in usual.iter().filter(|it| view.grant_of(it).is_none()) {
            let state = &mut *lock(&view.state);
            let was_needed = lock(&view.shared.layered).contains(folder);
            for at in if was_needed { vec![folder.clone()] } else { state.candidates(folder) } {
                drafts.extend(view.draft(&at, state));
                if drafts.iter().any(|draft| draft.at == at) {
                    break;
                }
            }
        }
        drafts.sort_by(|a, b| a.at.cmp(&b.at));
        Ok((view, drafts))
    }

    /// Builds it in the calling thread's new mount namespace.
    pub fn assemble(&self, drafts: Vec<Draft>) -> io::Result<()> {
        let (places, state) = (&self.shared.places, &mut *lock(&self.state));
        let private = MountPropagationFlags::PRIVATE | MountPropagationFlags::REC;
        rustix::mount::mount_change("/", private)?;
        let _ = self.namespace.set(File::open("/proc/thread-self/ns/mnt")?);

        let sealed = |real: &Path, shut| {
            let mount = mounts::duplicate(real, true)?;
            mounts::seal(&mount, shut).map(|()| mount)
        };
        let mut shown = vec![
            (places.scratch.clone(), sealed(&places.scratch, true)?),
            (places.original.clone(), sealed(&places.tree, true)?),
        ];
        for device in harmless_devices() {
            shown.push((device.clone(), sealed(&device, false)?));
        }
        for (at, real) in &self.grants {
            shown.push((at.clone(), mounts::duplicate(real, true)?));
        }
        shown.sort_by(|a, b| a.0.cmp(&b.0));

        mounts::seal(File::open("/")?, true)?;
        for draft in drafts {
            self.attach(draft, state)?;
        }
        let flags = MountFlags::NOSUID | MountFlags::NOEXEC;
        if rustix::mount::mount("devpts", "/dev/pts", "devpts", flags, c"ptmxmode=0666").is_ok()
            && !Path::new("/dev/ptmx").is_symlink()
        {
            rustix::mount::mount_bind("/dev/pts/ptmx", "/dev/ptmx")?;
        }
        for (at, mount) in shown {
            mounts::attach(mount, &at)?;
            state.mounts.insert(at);
        }
        Ok(())
    }

    /// For once the namespace has its own `/proc`.
    pub fn seal_kernel_settings() -> io::Result<()> {
        for path in KERNEL_SETTINGS.map(Path::new).into_iter().filter(|it| it.exists()) {
            let mount = mounts::duplicate(path, true)?;
            mounts::seal(&mount, true)?;
            mounts::attach(mount, path)?;
        }
        Ok(())
    }

    /// False for a process that has gone on into a sandbox of its own.
    pub fn holds(&self, pid: u32) -> bool {
        let own = self.namespace.get().and_then(|it| it.metadata().ok());
        let theirs = fs::metadata(format!("/proc/{pid}/ns/mnt")).ok();
        own.zip(theirs).is_some_and(|(own, theirs)| own.ino() == theirs.ino())
    }

    /// Sees to it that a layer takes this change. False if none can, or the user may not make it.
    pub fn absorb(&self, effect: Effect, path: &Path) -> bool {
        let state = &mut *lock(&self.state);
        let is_folder = fs::symlink_metadata(path).is_ok_and(|found| found.is_dir());
        // Before it goes into a folder, `mkdir -p` tries to make it.
        let is_inside = is_folder && matches!(effect, Effect::Create | Effect::Attributes);
        let mut around = path.ancestors().skip(usize::from(!is_inside));
        let Some(folder) = around.find(|it| it.is_dir()) else { return false };
        if !state.can_change(folder) {
            if !is_permitted(effect, path) {
                // The layer itself gives the right error.
                return state.layer_of(path).is_some();
            }
            if folder.starts_with(&self.shared.places.scratch) || !self.extend(folder, state) {
                return false;
            }
        }
        let edits = matches!(effect, Effect::Write | Effect::WriteOrCreate | Effect::Attributes);
        if let Some(layer) = state.layer_of(path).filter(|_| edits && is_permitted(effect, path)) {
            let _ = take_over(layer, path);
        }
        true
    }

    /// Where we find the view's `path`, unless something is mounted at or below it.
    pub fn on_disk(&self, path: &Path) -> Option<PathBuf> {
        let state = lock(&self.state);
        if state.mounts_below(path).next().is_some() || state.mounts.contains(path) {
            return None;
        }
        match self.grant_of(path) {
            Some((at, real)) => Some(real.join(path.strip_prefix(at).ok()?)),
            None => state.layer_of(path).map(|layer| layer.shown(path)),
        }
    }

    /// Whether `path` is a plain folder in truth, and a mount only here.
    pub fn has_mounted(&self, path: &Path) -> bool {
        let state = lock(&self.state);
        let is_overlay =
            || state.real_mounts.contains(&paths::under(&self.shared.places.base, path));
        (state.mounts.contains(path) && !state.real_mounts.contains(path)) || is_overlay()
    }

    /// Removes such a folder from the view, which cannot be restored then.
    pub fn remove_mount(&self, path: &Path) -> io::Result<()> {
        let (places, state) = (&self.shared.places, &mut *lock(&self.state));
        let parent = path.parent().unwrap_or(path);
        let covered = match state.layer_of(parent) {
            _ if parent.starts_with(&places.tree) => paths::under(&places.base, path),
            Some(layer) => layer.shown(path),
            None => return Err(io::ErrorKind::ResourceBusy.into()),
        };
        state.has_lost_a_mount = true;
        self.inside(|| Ok(rustix::mount::unmount(path, UnmountFlags::DETACH)?))?;
        state.mounts.remove(path);
        if parent.starts_with(&places.tree) {
            overlay::unmount_below(&covered);
        }
        crate::remove(&covered)
    }

    /// A socket takes no connection through a layer, and a copy does not have it.
    pub fn show_socket(&self, path: &Path) -> io::Result<()> {
        if path.starts_with(&self.shared.places.tree) {
            // Restoring the copy takes this away again.
            let place = paths::under(&self.shared.places.base, path);
            if File::create_new(place).is_err() {
                return Ok(());
            }
        } else {
            let state = &mut *lock(&self.state);
            if state.layer_of(path).is_none() || !state.mounts.insert(path.to_owned()) {
                return Ok(());
            }
        }
        let socket = privileged(|| mounts::duplicate(path, false))?;
        self.inside(|| mounts::seal(&socket, true).and_then(|()| mounts::attach(&socket, path)))
    }

    pub fn settle(&self, settled: &mut Settled) -> io::Result<()> {
        lock(&self.state).layers.iter_mut().try_for_each(|layer| layer.settle(settled))
    }

    pub fn restore(&self, settled: &Settled) -> io::Result<()> {
        let (state, mut budget) = (&mut *lock(&self.state), Budget::default());
        if state.has_lost_a_mount {
            return Err(io::ErrorKind::NotFound.into());
        }
        state.layers.iter_mut().try_for_each(|it| it.restore(settled, &mut budget))
    }

    /// Gives a new view what an earlier one had settled.
    pub fn bring_back(&self, settled: &Settled) -> io::Result<()> {
        let state = &mut *lock(&self.state);
        for index in 0..state.layers.len() {
            let at = &state.layers[index].at;
            let is_in = |path: &&PathBuf| state.layer_of(path).is_some_and(|it| it.at == *at);
            let paths: Vec<PathBuf> = settled.paths().filter(is_in).cloned().collect();
            state.layers[index].put_back(paths, settled, &mut { Budget::UNLIMITED })?;
        }
        Ok(())
    }

    fn grant_of(&self, path: &Path) -> Option<&(PathBuf, PathBuf)> {
        self.grants.iter().rev().find(|(at, _)| path.starts_with(at))
    }

    fn extend(&self, folder: &Path, state: &mut State) -> bool {
        for at in state.candidates(folder) {
            // Another layer there would hide what has been written already.
            if !state.can_change(&at)
                && let Some(draft) = self.draft(&at, state)
                && self.inside(|| self.attach(draft, state)).is_ok()
            {
                lock(&self.shared.layered).insert(at);
                if state.can_change(folder) {
                    return true;
                }
            }
        }
        false
    }

    fn draft(&self, at: &Path, state: &mut State) -> Option<Draft> {
        if state.layers.len() >= MOST_LAYERS || !state.tried.insert(at.to_owned()) {
            return None;
        }
        let [upper, work] = ["upper", "work"]
            .map(|name| self.dir.path().join(format!("{name}-{}", state.tried.len())));
        fs::create_dir(&upper).and_then(|()| fs::create_dir(&work)).ok()?;
        take_mode_and_owner(&upper, &fs::metadata(at).ok()?).ok()?;
        // This fails for a user if the folder has mounts in it, and on some file systems.
        let mount = privileged(|| mounts::overlay(at, &upper, &work)).ok()?;
        Some(Draft { at: at.to_owned(), upper, mount })
    }

    /// A layer would hide the mounts below its folder, so they are put on top again.
    fn attach(&self, draft: Draft, state: &mut State) -> io::Result<()> {
        let Draft { at, upper, mount } = draft;
        let mut below: Vec<&PathBuf> = state.mounts_below(&at).collect();
        below.dedup_by(|inner, outer| inner.starts_with(outer));
        let reachable =
            below.into_iter().filter_map(|it| Some((it, mounts::duplicate(it, true).ok()?)));
        let below: Vec<_> = reachable.collect();
        let is_root = at.parent().is_none();
        let top = if is_root { self.dir.path() } else { &at };
        mounts::attach(mount, top)?;
        let bare = mounts::duplicate(top, false)?;
        for (path, mount) in below {
            mounts::attach(mount, &top.join(path.strip_prefix(&at).unwrap_or(path)))?;
        }
        if is_root {
            rustix::process::chdir(top)?;
            rustix::process::pivot_root(".", ".")?;
            rustix::mount::unmount(".", UnmountFlags::DETACH)?;
            rustix::process::chdir("/")?;
        }
        state.mounts.insert(at.clone());
        state.layers.push(Layer::new(at, upper, bare));
        Ok(())
    }

    fn inside(&self, work: impl FnOnce() -> io::Result<()> + Send) -> io::Result<()> {
        let namespace = self.namespace.get().ok_or(io::ErrorKind::NotFound)?.as_fd();
        let enter = || {
            unshare(UnshareFlags::FS)?;
            rustix::thread::move_into_link_name_space(namespace, Some(LinkNameSpaceType::Mount))?;
            work()
        };
        let joined = std::thread::scope(|scope| scope.spawn(|| privileged(enter)).join());
        joined.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

impl Drop for View {
    fn drop(&mut self) {
        lock(&self.state).layers.clear();
        // Overlays leave folders that are closed to their owner.
        let _ = crate::remove(self.dir.path());
    }
}

impl State {
    /// The folders from the highest that the user can write to, down to `folder`, within its mount.
    fn candidates(&self, folder: &Path) -> Vec<PathBuf> {
        let mut found = Vec::new();
        for ancestor in folder.ancestors().take_while(|it| *it == folder || is_writable(it)) {
            found.push(ancestor.to_owned());
            if self.real_mounts.contains(ancestor) {
                break;
            }
        }
        found.reverse();
        found
    }

    fn mounts_below(&self, folder: &Path) -> impl Iterator<Item = &PathBuf> {
        let later = self.mounts.range(folder.to_owned()..).skip_while(move |it| *it == folder);
        later.take_while(move |it| it.starts_with(folder))
    }

    fn layer_of(&self, path: &Path) -> Option<&Layer> {
        let mount = path.ancestors().find(|it| self.mounts.contains(*it))?;
        self.layers.iter().find(|layer| layer.at == mount)
    }

    fn can_change(&self, folder: &Path) -> bool {
        self.layer_of(folder).is_some_and(|layer| layer.can_change(folder))
    }
}

/// A user's layer cannot copy a file of another user or group, even one that is open to them.
fn take_over(layer: &Layer, path: &Path) -> io::Result<()> {
    let shown = layer.shown(path);
    let kind = fs::symlink_metadata(&shown)?.file_type();
    if kind.is_dir() || kind.is_symlink() || kind.is_fifo() || rustix::process::geteuid().is_root()
    {
        return Ok(());
    }
    match File::options().write(true).open(&shown) {
        Err(error) if error.raw_os_error() == Some(libc::EOVERFLOW) => {
            let draft = shown.with_file_name(".incisor-transfer");
            copy_entry(path, &draft, &mut { Budget::UNLIMITED })?;
            fs::rename(draft, shown)
        }
        _ => Ok(()),
    }
}
