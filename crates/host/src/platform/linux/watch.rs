//! Asks the kernel which paths of a mirror were touched, so that an untouched one costs one call,
//! and which were opened.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsStr;
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use rustix::fs::inotify::{self, CreateFlags, ReadFlags, Reader, WatchFlags};
use rustix::io::Errno;

pub struct Watch {
    queue: OwnedFd,
    folders: HashMap<i32, PathBuf>,
    touched: Option<BTreeSet<PathBuf>>,
    opened: Option<BTreeSet<PathBuf>>,
}

impl Watch {
    pub fn new() -> Option<Watch> {
        let queue = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).ok()?;
        let (touched, opened) = (Some(BTreeSet::new()), Some(BTreeSet::new()));
        Some(Watch { queue, folders: HashMap::new(), touched, opened })
    }

    /// The kernel takes some milliseconds over this, which nobody needs to wait for.
    pub fn close(self) {
        let _ = std::thread::Builder::new().spawn(move || drop(self));
    }

    /// Watches the entries of one folder. False when the system has no watches left.
    pub fn add(&mut self, base: &Path, folder: &Path) -> bool {
        let mut reads = WatchFlags::ACCESS | WatchFlags::CLOSE_NOWRITE;
        reads.set(WatchFlags::OPEN, crate::skip::is_installed(folder));
        let flags = (WatchFlags::ALL_EVENTS - reads) | WatchFlags::DONT_FOLLOW;
        let added = inotify::add_watch(&self.queue, base.join(folder), flags);
        added.map(|id| self.folders.insert(id, folder.to_owned())).is_ok()
    }

    /// The paths touched since the last call; `None` if the kernel lost count.
    pub fn touched(&mut self) -> Option<BTreeSet<PathBuf>> {
        self.read_events();
        self.touched.replace(BTreeSet::new())
    }

    /// The same, but the next call gives them again.
    pub fn peek_touched(&mut self) -> Option<BTreeSet<PathBuf>> {
        self.read_events();
        self.touched.clone()
    }

    /// The same for the files that were opened, other than installed dependencies.
    pub fn take_opened(&mut self) -> Option<BTreeSet<PathBuf>> {
        self.read_events();
        self.opened.replace(BTreeSet::new())
    }

    fn read_events(&mut self) {
        let mut buffer = [MaybeUninit::uninit(); 8192];
        let mut events = Reader::new(&self.queue, &mut buffer);
        loop {
            let event = match events.next() {
                Ok(event) => event,
                Err(Errno::INTR) => continue,
                Err(Errno::AGAIN) => return,
                Err(_) => return (self.touched, self.opened) = (None, None),
            };
            let is = |flag| event.events().contains(flag);
            if is(ReadFlags::QUEUE_OVERFLOW) {
                (self.touched, self.opened) = (None, None);
            } else if is(ReadFlags::IGNORED) {
                self.folders.remove(&event.wd());
            } else if let Some(folder) = self.folders.get(&event.wd())
                && !is(ReadFlags::OPEN | ReadFlags::ISDIR)
                && let Some(paths) =
                    if is(ReadFlags::OPEN) { &mut self.opened } else { &mut self.touched }
            {
                paths.insert(match event.file_name() {
                    Some(name) => folder.join(OsStr::from_bytes(name.to_bytes())),
                    None => folder.clone(),
                });
            }
        }
    }
}
