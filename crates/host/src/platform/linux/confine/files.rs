//! Decides on a change to a file, by where it would land.

use std::collections::{BTreeSet, VecDeque};
use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use rustix::fs::{Access, AtFlags, CWD, accessat};
use rustix::io::Errno;

use super::calls::{Effect, Operand, is_nameless};
use super::seccomp::Answer;
use super::view::View;
use super::{Shared, landlock, lock, stand_in, transfer};
use crate::paths;
use crate::platform::policy::Resource;

const MOST_LINKS: usize = 40;
/// Each step opens one level of a path.
const MOST_STEPS: usize = 256;
const SHARED_MEMORY: &str = "/dev/shm";

pub(super) struct Files {
    shared: Arc<Shared>,
    lent: Vec<PathBuf>,
    /// `None` under Landlock.
    pub view: Option<View>,
    /// Under Landlock, what the worker has made in the machine's shared memory.
    shared_memory: Mutex<BTreeSet<PathBuf>>,
}

pub(super) struct Resolved {
    pub path: PathBuf,
    /// The last link by which the way left the worker's folder.
    exit: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Zone<'a> {
    /// Its own folder, or one that is lent.
    Own(&'a Path),
    Tree,
    Writable(&'a Path),
    SharedMemory,
    /// Devices and the kernel's files, which its own rules are enough for.
    System,
    Outside,
}

impl Files {
    pub fn new(shared: Arc<Shared>, lent: Vec<PathBuf>, view: Option<View>) -> Self {
        Self { shared, lent, view, shared_memory: Mutex::default() }
    }

    pub fn change(&self, pid: u32, effect: Effect, operand: &Operand) -> Answer {
        self.admit(pid, effect, operand).map_or_else(Answer::Fail, |_| Answer::Proceed)
    }

    /// The kernel would call a folder busy if we have mounted something on it.
    pub fn remove_folder(&self, pid: u32, operand: &Operand) -> Answer {
        let (path, view) = match (self.admit(pid, Effect::Remove, operand), &self.view) {
            (Err(errno), _) => return Answer::Fail(errno),
            (Ok(path), Some(view)) if view.has_mounted(&path) && view.holds(pid) => (path, view),
            _ => return Answer::Proceed,
        };
        if fs::read_dir(self.seen_by(pid, &path)).is_ok_and(|mut it| it.next().is_some()) {
            return Answer::Fail(Errno::NOTEMPTY);
        }
        match view.remove_mount(&path) {
            Ok(()) => Answer::Done,
            Err(_) => Answer::Fail(self.refuse(pid, Effect::Remove, &path)),
        }
    }

    pub fn rename(&self, pid: u32, from: &Operand, to: &Operand, flags: u32) -> Answer {
        let keeps_target = flags == libc::RENAME_NOREPLACE;
        self.transfer(pid, from, to, |from, to| match flags {
            _ if keeps_target && fs::symlink_metadata(to).is_ok() => Some(Err(Errno::EXIST)),
            _ => (flags == 0 || keeps_target).then(|| transfer::rename(from, to)),
        })
    }

    pub fn link(&self, pid: u32, from: &Operand, to: &Operand) -> Answer {
        let source = self.resolve(pid, from);
        if self.zone(&source.path) == Zone::System {
            return self.change(pid, Effect::Create, to);
        }
        // A second name would lead later writes to the file. Programs that meet this error copy it.
        let is_foreign = matches!(self.zone(&source.path), Zone::Outside | Zone::Tree);
        if self.view.is_none() && is_foreign && source.exit.is_none() {
            return Answer::Fail(natural_error(Effect::Write, &source.path).unwrap_or(Errno::XDEV));
        }
        self.mark_as_touched(pid, &source.path);
        self.transfer(pid, from, to, |from, to| Some(transfer::link(from, to)))
    }

    /// The watch on the copy's folders would miss a write through a name outside them.
    fn mark_as_touched(&self, pid: u32, path: &Path) {
        let places = &self.shared.places;
        let copy = if self.view.is_some() { &places.tree } else { &places.base };
        let seen = self.seen_by(pid, path);
        if path.starts_with(copy)
            && let Ok(found) = fs::symlink_metadata(&seen)
            && found.is_file()
        {
            // If its mode cannot be set, it cannot be written either.
            let _ = fs::set_permissions(&seen, found.permissions());
        }
    }

    pub fn show_socket(&self, path: &Path) {
        // Otherwise the connection is refused, which the tests will tell of.
        let _ = self.view.as_ref().map(|view| view.show_socket(path));
    }

    pub fn clear_shared_memory(&self) {
        for path in std::mem::take(&mut *lock(&self.shared_memory)) {
            let _ = crate::remove(&path);
        }
    }

    /// Where we find what the process finds at `path`.
    pub fn seen_by(&self, pid: u32, path: &Path) -> PathBuf {
        match self.view {
            Some(_) => paths::under(Path::new(&format!("/proc/{pid}/root")), path),
            None => path.into(),
        }
    }

    /// Follows links as the kernel is about to, for as much of the path as exists.
    pub fn resolve(&self, pid: u32, operand: &Operand) -> Resolved {
        let steps = |path: &Path| path.components().map(|it| it.as_os_str().to_owned()).collect();
        let mut ahead: VecDeque<OsString> = steps(&operand.path);
        let (mut path, mut exit, mut links) = (PathBuf::new(), None, 0);
        while let Some(step) = ahead.pop_front() {
            path.push(step);
            path = paths::normalize(&path);
            if path == Path::new("/proc/self") || path == Path::new("/proc/thread-self") {
                path = format!("/proc/{pid}").into();
            }
            // In a view, processes have other numbers.
            let is_followed = (operand.follows_link || !ahead.is_empty())
                && !(self.view.is_some() && path.starts_with("/proc"));
            if is_followed
                && links < MOST_LINKS
                && let Ok(target) = fs::read_link(self.seen_by(pid, &path))
                && !(path.starts_with("/proc") && is_nameless(&target))
            {
                let own = &self.shared.places.worker;
                let next = paths::normalize(&path.with_file_name(&target));
                if path.starts_with(own) && !next.starts_with(own) {
                    exit = Some(path.clone());
                }
                path.pop();
                ahead = steps(&target).into_iter().chain(ahead).collect();
                links += 1;
            }
        }
        Resolved { path, exit }
    }

    fn zone(&self, path: &Path) -> Zone<'_> {
        let places = &self.shared.places;
        let own = [&places.private, &places.temp, &places.base].into_iter().chain(&self.lent);
        let holds = |folder: &&PathBuf| path.starts_with(folder);
        if let Some(folder) = own.into_iter().find(holds) {
            Zone::Own(folder)
        } else if path.starts_with(&places.tree) {
            Zone::Tree
        } else if path.starts_with(&places.scratch) {
            Zone::Outside
        } else if let Some(folder) = self.shared.policy.writable().iter().find(holds) {
            Zone::Writable(folder)
        } else if path.starts_with(SHARED_MEMORY) {
            if self.view.is_some() { Zone::Outside } else { Zone::SharedMemory }
        } else if ["/dev", "/proc", "/sys"].iter().any(|folder| path.starts_with(folder)) {
            Zone::System
        } else {
            Zone::Outside
        }
    }

    /// Returns where the change will land.
    fn admit(&self, pid: u32, effect: Effect, operand: &Operand) -> Result<PathBuf, Errno> {
        for _ in 0..MOST_STEPS {
            let Resolved { path, exit } = self.resolve(pid, operand);
            let places = &self.shared.places;
            let is_allowed = match (self.zone(&path), &self.view) {
                (Zone::Own(_), _) | (Zone::Tree | Zone::System, Some(_)) => true,
                (Zone::System, None) => effect != Effect::Attributes || path.starts_with("/proc"),
                // Moving or closing a folder takes all in it away.
                (Zone::Writable(_), _)
                    if matches!(effect, Effect::Remove | Effect::Attributes)
                        && (places.tree.starts_with(&path)
                            || places.scratch.starts_with(&path)) =>
                {
                    false
                }
                // As when `mkdir -p` passes through on its way to the copy.
                (Zone::Writable(_), _) if natural_error(effect, &path).is_some() => true,
                (Zone::Writable(folder), _) => {
                    let may = self.shared.may_use(Resource::Writable(folder.into()));
                    return if may { Ok(path) } else { Err(Errno::ACCESS) };
                }
                (Zone::SharedMemory, _) => self.owns_shared_memory(&path),
                (Zone::Outside, Some(view)) => !view.holds(pid) || view.absorb(effect, &path),
                (Zone::Outside | Zone::Tree, None) => {
                    let would_work = || is_permitted(effect, &path) && !is_special(&path);
                    // Before it goes into a folder, `mkdir -p` tries to make it.
                    if exit.is_some_and(|link| would_work() && stand_in::advance(&link, places)) {
                        continue;
                    }
                    false
                }
            };
            return if is_allowed { Ok(path) } else { Err(self.refuse(pid, effect, &path)) };
        }
        Err(Errno::LOOP)
    }

    /// Gives the error of a plain run, if that would have had one.
    fn refuse(&self, pid: u32, effect: Effect, path: &Path) -> Errno {
        if let Some(errno) = natural_error(effect, &self.seen_by(pid, path)) {
            return errno;
        }
        if is_permitted(effect, path) {
            self.shared.note(self.shared.policy.refuse_write(path, self.shared.is_mutated()));
        }
        if effect == Effect::Attributes { Errno::PERM } else { Errno::ACCESS }
    }

    /// Python's multiprocessing needs it, so a worker may have there what it has made itself.
    fn owns_shared_memory(&self, path: &Path) -> bool {
        let entry: PathBuf = path.components().take(4).collect();
        let mut made = lock(&self.shared_memory);
        made.contains(&entry) || (fs::symlink_metadata(&entry).is_err() && made.insert(entry))
    }

    /// Does a rename or a link itself, where only our mounts or rules would keep the kernel from it.
    fn transfer(
        &self,
        pid: u32,
        from: &Operand,
        to: &Operand,
        work: impl Fn(&Path, &Path) -> Option<Result<(), Errno>>,
    ) -> Answer {
        let source = self.admit(pid, Effect::Remove, from);
        let paths = source.and_then(|from| Ok((from, self.admit(pid, Effect::WriteOrCreate, to)?)));
        let (from, to) = match paths {
            Ok(paths) => paths,
            Err(errno) => return Answer::Fail(errno),
        };
        let zones = [self.zone(&from), self.zone(&to)];
        let on_disk = match &self.view {
            _ if zones.contains(&Zone::System) => None,
            None => (!landlock::allows_moves()).then_some((from, to)),
            Some(_) if zones[0] == zones[1] && zones[0] != Zone::Outside => None,
            Some(view) if view.holds(pid) && self.real_device(&from) == self.real_device(&to) => {
                let on_disk = view.on_disk(&from).zip(view.on_disk(&to));
                if on_disk.is_none() {
                    self.refuse(pid, Effect::Remove, &from);
                }
                on_disk
            }
            Some(_) => None,
        };
        match on_disk.and_then(|(from, to)| work(&from, &to)) {
            Some(result) => result.map_or_else(Answer::Fail, |()| Answer::Done),
            None => Answer::Proceed,
        }
    }

    fn real_device(&self, path: &Path) -> Option<u64> {
        path.ancestors().skip(1).find_map(|it| fs::metadata(it).ok()).map(|found| found.dev())
    }
}

/// What the call fails with for want of a file or a folder, or because of one.
pub(super) fn natural_error(effect: Effect, path: &Path) -> Option<Errno> {
    match (fs::symlink_metadata(path), effect) {
        (Ok(_), Effect::Create) => Some(Errno::EXIST),
        (Ok(found), Effect::Write | Effect::WriteOrCreate) if found.is_dir() => Some(Errno::ISDIR),
        (Ok(_), _) => None,
        (Err(_), Effect::Create | Effect::WriteOrCreate) if path.parent()?.is_dir() => None,
        (Err(error), _) => Errno::from_io_error(&error),
    }
}

/// Whether the modes of the real files would let this user do it.
pub(super) fn is_permitted(effect: Effect, path: &Path) -> bool {
    match (fs::symlink_metadata(path), effect) {
        (Ok(found), Effect::Attributes) => {
            let user = rustix::process::geteuid();
            user.is_root() || user.as_raw() == found.uid() || is_writable(path)
        }
        (Ok(_), Effect::Write | Effect::WriteOrCreate) => is_writable(path),
        (Ok(_), Effect::Create) if is_writable(path) => true,
        _ => path.parent().is_some_and(is_writable),
    }
}

pub(super) fn is_writable(path: &Path) -> bool {
    accessat(CWD, path, Access::WRITE_OK, AtFlags::EACCESS).is_ok()
}

/// A fifo or a socket has someone at its other end, and cannot be copied.
fn is_special(path: &Path) -> bool {
    fs::symlink_metadata(path).is_ok_and(|it| !(it.is_file() || it.is_dir() || it.is_symlink()))
}
