//! One disposable copy of the owner's tree, and the processes started in it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use incisor_model::{Encoding, Error, Result};

use crate::copy::{Master, Mirror};
use crate::environment::Environment;
use crate::files::{Context, remove, set_mode};
use crate::platform::{Places, Sandbox, Spawner, overlay};
use crate::supervise::{Launch, Process, RunId};
use crate::{Policy, Refusal, paths};

/// Tells the tests which worker runs them.
pub const WORKER_VARIABLE: &str = "INCISOR_WORKER";
const LEAST_ROOM: u64 = 4 << 20;
/// In the private folder. If it is gone, so may be what a warm process needs.
const CANARY: &str = "intact";

/// Dropping it removes the copy.
pub struct Workspace {
    launcher: Launcher,
    mirror: Mirror,
}

/// What [`Workspace::restore`] did.
pub struct Restored {
    /// The paths on disk that were wrong in the copy; a folder stands for all it holds. Among them
    /// are shared dependency files that another workspace has had to mend since the last call,
    /// because a trial here may have read the damage.
    pub mended: Vec<PathBuf>,
    /// The processes that still run do not see the restored state, and must be ended.
    pub needs_restart: bool,
}

impl Workspace {
    pub(crate) fn create(
        run: RunId,
        master: Arc<Master>,
        environment: Arc<Environment>,
        policy: &Arc<Policy>,
        places: Places,
        worker: usize,
    ) -> Result<Workspace> {
        let mirror = Self::furnish(&places)
            .and_then(|()| Mirror::create(master.clone(), places.base.clone()))?;
        let sandbox = Sandbox::new(Arc::clone(policy), places.clone()).map(Arc::new);
        let places = Arc::new(places);
        Ok(Workspace {
            launcher: Launcher {
                run,
                master,
                environment,
                places,
                sandbox,
                worker,
                entered: Arc::default(),
                waited: Arc::default(),
            },
            mirror,
        })
    }

    fn furnish(places: &Places) -> Result<()> {
        for folder in [&places.private, &places.temp, &places.temp_dir()] {
            std::fs::create_dir_all(folder).context("create", folder)?;
            set_mode(folder, 0o700).context("create", folder)?;
        }
        let canary = places.private.join(CANARY);
        std::fs::write(&canary, "").context("create", &canary)
    }

    /// Where this copy's processes find an absolute path of the owner's tree.
    pub fn locate(&self, owner_path: &Path) -> PathBuf {
        self.launcher.locate(owner_path)
    }

    /// Where we find it, or a path that one of its processes has named.
    pub fn on_disk(&self, path: &Path) -> PathBuf {
        self.launcher.on_disk(path)
    }

    /// Whether its processes find it at the tree's own path, so that no path can miss it.
    pub fn is_in_place(&self) -> bool {
        self.launcher.environment.is_in_place()
    }

    /// A short path beside the copied tree, for shims, sockets and caches. Never restored.
    pub fn private_dir(&self) -> &Path {
        &self.launcher.places.private
    }

    /// Writes into the copy, never through a link, and keeps the file's mode. Each write gets an
    /// mtime in a later whole second than the file had before.
    pub fn write(&mut self, owner_path: &Path, bytes: &[u8]) -> Result<()> {
        self.mirror.write(&self.on_disk(owner_path), bytes)
    }

    /// Like [`write`](Self::write), in the encoding that the file has.
    pub fn write_text(&mut self, owner_path: &Path, text: &str) -> Result<()> {
        let present = std::fs::read(self.on_disk(owner_path)).unwrap_or_default();
        self.write(owner_path, &Encoding::of(&present).encode(text))
    }

    /// Takes a file out of the copy.
    pub fn delete(&mut self, owner_path: &Path) -> Result<()> {
        // Writing it first proves that no link leads out of the copy.
        self.write(owner_path, b"")?;
        let path = self.on_disk(owner_path);
        std::fs::remove_file(&path).context("remove", &path)
    }

    /// Fails if the disk is all but full, as a test that fails then says nothing of the code.
    pub fn check_room(&self) -> Result<()> {
        let dir = &self.launcher.places.worker;
        let is_full = rustix::fs::statvfs(dir).is_ok_and(|disk| {
            let has_no_bytes = disk.f_blocks > 0 && disk.f_bavail * disk.f_frsize < LEAST_ROOM;
            has_no_bytes || (disk.f_files > 0 && disk.f_ffree == 0)
        });
        let room = if is_full { Err(std::io::ErrorKind::StorageFull.into()) } else { Ok(()) };
        room.context("run the tests", dir)
    }

    /// Makes the present content the one that [`restore`](Self::restore) returns to.
    pub fn settle(&mut self) -> Result<()> {
        self.sandbox().map_or(Ok(()), Sandbox::settle).map_err(|error| unconfinable(&error))?;
        self.mirror.settle()
    }

    /// The paths on disk that may have changed since the last [`settle`](Self::settle), other than
    /// tool caches. A folder stands for all it holds.
    pub fn written(&mut self) -> Vec<PathBuf> {
        self.mirror.written()
    }

    /// Undoes every change since the last [`settle`](Self::settle), other than to tool caches.
    pub fn restore(&mut self) -> Result<Restored> {
        let places = &self.launcher.places;
        let is_furnished = places.private.join(CANARY).exists() && places.temp_dir().is_dir();
        if !is_furnished {
            Self::furnish(places)?;
        }
        let has_kept_its_jail = self.sandbox().is_none_or(Sandbox::restore);
        let mended = self.mirror.restore()?;
        // A process stays in a folder that was deleted, even once there is a new one.
        let entered = crate::lock(&self.launcher.entered);
        let is_adrift = entered.iter().any(|dir| mended.iter().any(|path| dir.starts_with(path)));
        Ok(Restored { mended, needs_restart: is_adrift || !has_kept_its_jail || !is_furnished })
    }

    /// Lets later processes write to these folders of ours, in place of any that were lent before.
    /// No process may be running.
    pub fn lend(&self, folders: &[PathBuf]) -> Result<()> {
        let make = |it: &PathBuf| {
            std::fs::create_dir_all(it).and_then(|()| it.canonicalize()).context("create", it)
        };
        let folders = folders.iter().map(make).collect::<Result<Vec<_>>>()?;
        self.sandbox().map_or(Ok(()), |it| it.lend(&folders)).map_err(|error| unconfinable(&error))
    }

    /// Says whether a mutant may be behind what its processes do from now on. If so, they can reach
    /// only what unmutated ones did.
    pub fn set_mutated(&self, is_mutated: bool) {
        self.sandbox().inspect(|sandbox| sandbox.set_mutated(is_mutated));
    }

    /// What mutants were kept from doing since the last call.
    pub fn take_refusals(&self) -> Vec<Refusal> {
        self.sandbox().map(Sandbox::take_refusals).unwrap_or_default()
    }

    /// The files that were opened since the last call, as [`name_of`](Self::name_of) gives them.
    /// Installed dependencies are left out. `None` where the system cannot tell.
    pub fn take_opened(&mut self) -> Option<Vec<String>> {
        Some(self.mirror.take_opened()?.iter().filter_map(|path| self.name_of(path)).collect())
    }

    /// For after `write`, `settle` and `restore`, which open files themselves.
    pub fn forget_opened(&mut self) {
        self.mirror.take_opened();
    }

    /// A path of this copy, from the root of the tree.
    pub fn name_of(&self, path: &Path) -> Option<String> {
        self.launcher.name_of(path)
    }

    /// See [`Launcher::spawn`].
    pub fn spawn(&self, launch: Launch) -> Result<Process> {
        self.launcher.spawn(launch)
    }

    /// Starts a tool that runs no code of the project's, with the network and the use of its own
    /// `caches`. `None` without confinement, where any process has those.
    pub fn spawn_download(&self, launch: Launch, caches: &[PathBuf]) -> Result<Option<Process>> {
        let Some(sandbox) = self.sandbox() else { return Ok(None) };
        let caches: Vec<_> = caches.iter().filter_map(|it| it.canonicalize().ok()).collect();
        let spawner = sandbox.downloader(&caches).map_err(|error| unconfinable(&error))?;
        self.launcher.start(launch, Some(spawner)).map(Some)
    }

    /// How long its processes have waited for a free core, since the last call.
    pub fn take_waited(&self) -> Duration {
        std::mem::take(&mut crate::lock(&self.launcher.waited))
    }

    pub fn launcher(&self) -> Launcher {
        self.launcher.clone()
    }

    fn sandbox(&self) -> Option<&Sandbox> {
        self.launcher.sandbox.as_deref()
    }
}

/// Starts processes in a copy, without borrowing it.
#[derive(Clone)]
pub struct Launcher {
    run: RunId,
    master: Arc<Master>,
    environment: Arc<Environment>,
    places: Arc<Places>,
    sandbox: Option<Arc<Sandbox>>,
    worker: usize,
    /// The folders, on disk, that processes were started in.
    entered: Arc<Mutex<BTreeSet<PathBuf>>>,
    waited: Arc<Mutex<Duration>>,
}

impl Launcher {
    /// The program, the folder, `PATH` and inherited variables are re-pointed from the owner's tree
    /// into the copy. Arguments and the rest of `launch.env` are passed as given.
    pub fn spawn(&self, launch: Launch) -> Result<Process> {
        let spawner = self.sandbox.as_deref().map(Sandbox::spawner).transpose();
        self.start(launch, spawner.map_err(|error| unconfinable(&error))?)
    }

    fn start(&self, launch: Launch, spawner: Option<Arc<dyn Spawner>>) -> Result<Process> {
        // Joining an absolute folder replaces the root.
        let dir = paths::normalize(&self.locate(&self.master.root.join(&launch.dir)));
        let on_disk = self.on_disk(&dir);
        std::fs::read_dir(&on_disk).context("enter", &dir)?;
        crate::lock(&self.entered).insert(on_disk);
        let mut command = Command::new(self.environment.repoint(&launch.program, &self.places));
        command.args(&launch.args).current_dir(&dir);
        command.env("PWD", &dir).env(WORKER_VARIABLE, self.worker.to_string());
        self.environment.apply(&mut command, &launch.env, &self.places)?;
        let mut process =
            Process::start(command, self.run, launch.channel, launch.memory_limit, spawner)?;
        process.waited = Arc::clone(&self.waited);
        Ok(process)
    }

    /// See [`Workspace::private_dir`].
    pub fn private_dir(&self) -> &Path {
        &self.places.private
    }

    /// See [`Workspace::name_of`].
    pub fn name_of(&self, path: &Path) -> Option<String> {
        let Places { base, tree, .. } = &*self.places;
        let in_place = || path.strip_prefix(tree).ok().filter(|_| self.environment.is_in_place());
        let name = path.strip_prefix(paths::under(base, tree)).ok().or_else(in_place)?;
        Some(name.to_string_lossy().into_owned())
    }

    /// Where we find what one of its processes finds at `path`.
    pub fn as_seen_by_us(&self, path: &Path) -> PathBuf {
        if self.environment.is_in_place() { self.on_disk(path) } else { path.to_owned() }
    }

    /// See [`Workspace::locate`].
    pub fn locate(&self, owner_path: &Path) -> PathBuf {
        if self.environment.is_in_place() {
            owner_path.to_owned()
        } else {
            self.on_disk(owner_path)
        }
    }

    fn on_disk(&self, path: &Path) -> PathBuf {
        if path.starts_with(&self.places.worker) {
            return path.to_owned();
        }
        let moves = &self.master.moves;
        match moves.place_of(path).or_else(|| moves.place_of(&paths::resolve_parent(path))) {
            Some(place) => paths::under(&self.places.base, &place),
            None if self.environment.is_in_place() => path.to_owned(),
            None => paths::under(&self.places.base, &paths::resolve(path)),
        }
    }
}

impl Drop for Workspace {
    fn drop(&mut self) {
        self.sandbox().inspect(|sandbox| sandbox.close());
        self.mirror.stop_watching();
        overlay::unmount_below(&self.launcher.places.worker);
        // What a live process keeps us from removing goes with the scratch folder.
        let _ = remove(&self.launcher.places.worker);
    }
}

fn unconfinable(error: &std::io::Error) -> Error {
    Error::unmeasured(
        format!("cannot confine the tests: {error}"),
        "Check that the temporary folder's disk has room. Set INCISOR_NAMESPACES=0 to use Landlock alone.",
    )
}
