//! One run's folder outside the checkout, and the removal of those that dead runs left.

use std::fs::{self, DirBuilder, File};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use incisor_model::{Confinement, Error, Result};

use crate::copy::{Master, Usage};
use crate::environment::Environment;
use crate::files::{Context, remove};
use crate::platform::{Places, overlay};
use crate::supervise::RunId;
use crate::watchdog::Watchdog;
use crate::{Policy, Tree, Workspace};

const PREFIX: &str = "incisor-";
/// Locked for as long as the run lives.
const LOCK: &str = "run.lock";
const ORIGINAL: &str = "original";

/// Dropping it ends every process of the run and removes the folder.
pub struct Scratch {
    master: Arc<Master>,
    environment: Arc<Environment>,
    policy: Arc<Policy>,
    copies: AtomicUsize,
    claim: Claim,
}

impl Scratch {
    /// Reads the tree now: later edits by the owner reach no copy, except in a folder that is lent.
    pub fn create(tree: &Tree, policy: &Arc<Policy>) -> Result<Scratch> {
        let temp = temp_outside(tree.root())?;
        for entry in fs::read_dir(&temp).into_iter().flatten().flatten() {
            sweep(&entry.path(), |lock| lock.try_lock().is_ok());
        }
        let claim = Claim::new(&temp).context("create a folder", &temp)?;
        let original = claim.path.join(ORIGINAL);
        fs::create_dir(&original).context("create", &original)?;
        let home = std::env::home_dir().and_then(|home| home.canonicalize().ok()).filter(|home| {
            let mut own = policy.writable().iter().map(PathBuf::as_path).chain([tree.root()]);
            policy.confinement() == Confinement::Landlock && !own.any(|it| home.starts_with(it))
        });
        let is_in_place = policy.confinement() == Confinement::Namespaces;
        let usage = Usage {
            lends: overlay::works_in(&claim.path),
            original: is_in_place.then_some(&original),
            home: home.map(|home| (home, policy.writable())),
        };
        let master = Arc::new(Master::capture(tree, &claim.path.join("store"), usage)?);
        let environment = Arc::new(Environment::new(Arc::clone(&master), is_in_place));
        let (policy, copies) = (Arc::clone(policy), AtomicUsize::new(0));
        Ok(Scratch { master, environment, policy, copies, claim })
    }

    pub fn path(&self) -> &Path {
        &self.claim.path
    }

    /// `worker` is the number that its tests are told.
    pub fn copy(&self, worker: usize) -> Result<Workspace> {
        let dir = self.path().join(self.copies.fetch_add(1, Ordering::Relaxed).to_string());
        let places = Places {
            tree: self.master.root.clone(),
            readable: self.master.readable.clone(),
            scratch: self.path().to_owned(),
            original: self.path().join(ORIGINAL),
            base: dir.join("fs"),
            private: dir.join("own"),
            temp: dir.join("t"),
            worker: dir,
        };
        let (master, environment) = (Arc::clone(&self.master), Arc::clone(&self.environment));
        Workspace::create(self.claim.run, master, environment, &self.policy, places, worker)
    }
}

impl Drop for Scratch {
    /// Looking for processes means reading all that the system has.
    fn drop(&mut self) {
        if self.environment.is_used() || self.policy.confinement() != Confinement::None {
            self.claim.run.end_processes();
        }
    }
}

/// The folder itself, marked as belonging to a live run.
struct Claim {
    run: RunId,
    path: PathBuf,
    _lock: File,
    _watchdog: Option<Watchdog>,
}

impl Claim {
    fn new(temp: &Path) -> io::Result<Claim> {
        let run = RunId::random();
        let path = temp.join(format!("{PREFIX}{run}"));
        DirBuilder::new().mode(0o700).create(&path)?;
        let claim = || {
            // Locked before it gets its name, so that no sweep takes this run for dead.
            let lock = tempfile::NamedTempFile::new_in(&path)?;
            lock.as_file().lock()?;
            let _lock = lock.persist(path.join(LOCK))?;
            Ok(Claim { run, _lock, _watchdog: Watchdog::start(&path)?, path: path.clone() })
        };
        claim().inspect_err(|_| drop(remove(&path)))
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        clear(&self.path);
    }
}

/// The run that a folder is named after, if it is named like ours.
pub(crate) fn run_id(path: &Path) -> Option<RunId> {
    RunId::parse(path.file_name()?.to_str()?.strip_prefix(PREFIX)?)
}

/// Clears `path` if it is a scratch folder of this user and `acquire` gets its lock.
pub(crate) fn sweep(path: &Path, acquire: impl Fn(&File) -> bool) {
    let Some(run) = run_id(path) else { return };
    let user = rustix::process::geteuid().as_raw();
    if fs::symlink_metadata(path).is_ok_and(|found| found.is_dir() && found.uid() == user)
        && let Ok(lock) = File::options().read(true).write(true).open(path.join(LOCK))
        && acquire(&lock)
    {
        run.end_processes();
        clear(path);
    }
}

/// The lock file goes last, so that a later sweep finishes a removal that was cut short.
fn clear(path: &Path) {
    overlay::unmount_below(path);
    let entries = fs::read_dir(path).into_iter().flatten().flatten();
    let failures =
        entries.filter(|entry| entry.file_name() != LOCK && remove(&entry.path()).is_err());
    if failures.count() == 0 {
        let _ = remove(path);
    }
}

fn temp_outside(root: &Path) -> Result<PathBuf> {
    [std::env::temp_dir(), "/tmp".into(), "/var/tmp".into()]
        .iter()
        .filter_map(|dir| dir.canonicalize().ok())
        .find(|dir| dir.is_dir() && !dir.starts_with(root))
        .ok_or_else(|| {
            Error::unmeasured(
                format!("{}: there is no temporary folder outside this tree", root.display()),
                "Point TMPDIR at a folder outside the project.",
            )
        })
}
