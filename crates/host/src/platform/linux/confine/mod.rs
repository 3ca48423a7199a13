//! Confinement on Linux, in two parts. The kernel enforces it: by namespaces, or else by Landlock.
//! A monitor sees each write and connection first, and adds what fixed rules cannot say.

mod calls;
mod files;
mod jail;
mod landlock;
mod layer;
mod monitor;
mod mounts;
mod network;
mod seccomp;
mod stand_in;
mod transfer;
mod view;

use std::collections::BTreeSet;
use std::io;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use incisor_model::Confinement;

use crate::lock;
use crate::platform::policy::Resource;
use crate::platform::{Places, Policy, Refusal, Spawner};
use jail::{Jail, Terms};
use layer::Settled;
pub(crate) use network::listeners;

/// Devices that hold nothing of the user's.
const DEVICES: [&str; 11] =
    ["null", "zero", "full", "random", "urandom", "tty", "fuse", "kvm", "dri", "dxg", "kfd"];
const MOST_REFUSALS: usize = 100;

pub(crate) fn best_confinement() -> Option<Confinement> {
    if crate::platform::overlay::can_confine() {
        Some(Confinement::Namespaces)
    } else {
        landlock::is_available().then_some(Confinement::Landlock)
    }
}

/// A process can have only one monitor, and WSL and some containers have put in their own.
pub(crate) fn can_monitor() -> bool {
    let trial = || seccomp::install(&[]).is_ok();
    calls::ARE_KNOWN && std::thread::spawn(trial).join().unwrap_or(false)
}

/// One worker's confinement. Its processes run in a jail, which is replaced when it is past repair.
pub(crate) struct Sandbox {
    shared: Arc<Shared>,
    state: Mutex<State>,
}

struct State {
    jail: Option<Arc<Jail>>,
    lent: Vec<PathBuf>,
    settled: Settled,
}

/// What a worker's jails and their monitors have in common.
struct Shared {
    policy: Arc<Policy>,
    places: Places,
    /// A mutant may be behind what its processes do.
    is_mutated: AtomicBool,
    refusals: Mutex<Vec<Refusal>>,
    /// The folders that have needed a layer.
    layered: Mutex<BTreeSet<PathBuf>>,
}

impl Sandbox {
    /// `None` for a run without confinement.
    pub fn new(policy: Arc<Policy>, places: Places) -> Option<Self> {
        if policy.confinement() == Confinement::None {
            return None;
        }
        policy.ignore_reads_in(&places.scratch);
        let settled = Settled::new(places.worker.join("settled"));
        let shared = Arc::new(Shared {
            policy,
            places,
            is_mutated: AtomicBool::new(false),
            refusals: Mutex::default(),
            layered: Mutex::default(),
        });
        Some(Self { shared, state: Mutex::new(State { jail: None, lent: Vec::new(), settled }) })
    }

    pub fn spawner(&self) -> io::Result<Arc<dyn Spawner>> {
        let state = &mut *lock(&self.state);
        if let Some(jail) = state.jail.as_ref().filter(|jail| jail.is_alive()) {
            return Ok(jail.clone());
        }
        let jail = Jail::open(&self.shared, Terms { lent: state.lent.clone(), downloads: false })?;
        jail.view().map(|view| view.bring_back(&state.settled)).transpose()?;
        Ok(state.jail.insert(Arc::new(jail)).clone())
    }

    /// For a tool that fills `caches` from the network, and runs no code of the project's.
    pub fn downloader(&self, caches: &[PathBuf]) -> io::Result<Arc<dyn Spawner>> {
        Ok(Arc::new(Jail::open(&self.shared, Terms { lent: caches.into(), downloads: true })?))
    }

    /// Later processes can write to these folders, and to none that were lent before.
    pub fn lend(&self, folders: &[PathBuf]) -> io::Result<()> {
        folders.iter().for_each(|folder| self.shared.policy.ignore_reads_in(folder));
        if lock(&self.state).lent != folders {
            self.settle()?;
            let state = &mut *lock(&self.state);
            state.lent = folders.into();
            // The kernel takes its time over unmounting, which nobody needs to wait for.
            let used = state.jail.take();
            let _ = std::thread::Builder::new().spawn(move || drop(used));
        }
        Ok(())
    }

    pub fn settle(&self) -> io::Result<()> {
        let State { jail, settled, .. } = &mut *lock(&self.state);
        jail.as_ref().and_then(|jail| jail.view()).map_or(Ok(()), |view| view.settle(settled))
    }

    /// False if that took a new jail, which the processes that still run are not in.
    pub fn restore(&self) -> bool {
        let State { jail, settled, .. } = &mut *lock(&self.state);
        jail.take_if(|jail| !jail.restore(settled)).is_none()
    }

    pub fn close(&self) {
        lock(&self.state).jail = None;
    }

    pub fn set_mutated(&self, is_mutated: bool) {
        self.shared.is_mutated.store(is_mutated, Ordering::SeqCst);
    }

    pub fn take_refusals(&self) -> Vec<Refusal> {
        std::mem::take(&mut lock(&self.shared.refusals))
    }
}

impl Shared {
    fn is_mutated(&self) -> bool {
        self.is_mutated.load(Ordering::SeqCst)
    }

    fn may_use(&self, resource: Resource) -> bool {
        self.policy.request(resource, self.is_mutated()).map_err(|why| self.note(why)).is_ok()
    }

    fn note(&self, refusal: Option<Refusal>) {
        let mut refusals = lock(&self.refusals);
        let is_news = |it: &Refusal| refusals.len() < MOST_REFUSALS && !refusals.contains(it);
        let refusal = refusal.filter(is_news);
        refusals.extend(refusal);
    }
}

fn harmless_devices() -> Vec<PathBuf> {
    let entries = std::fs::read_dir("/dev").into_iter().flatten().flatten();
    let is_harmless = |name: &str| DEVICES.contains(&name) || name.starts_with("nvidia");
    entries
        .filter(|it| is_harmless(&it.file_name().to_string_lossy()))
        .map(|it| it.path())
        .collect()
}
