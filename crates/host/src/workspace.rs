//! One disposable copy of the owner's tree, and the processes started in it.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use incisor_model::{Encoding, Result};

use crate::copy::{Master, Mirror};
use crate::files::{Context, remove};
use crate::supervise::{Launch, Process, RunId};
use crate::{git, overlay, paths};

const LEAST_ROOM: u64 = 4 << 20;

/// Dropping it removes the copy.
pub struct Workspace {
    launcher: Launcher,
    private_dir: PathBuf,
    mirror: Mirror,
}

impl Workspace {
    pub(crate) fn create(run: RunId, master: Arc<Master>, dir: PathBuf) -> Result<Workspace> {
        let (private_dir, temp_dir) = (dir.join("own"), dir.join("tmp"));
        for folder in [&dir, &private_dir, &temp_dir] {
            std::fs::create_dir(folder).context("create", folder)?;
        }
        let base = dir.join("fs");
        let mirror = Mirror::create(Arc::clone(&master), base.clone())?;
        let launcher = Launcher { run, master, dir, base, temp_dir };
        Ok(Workspace { launcher, private_dir, mirror })
    }

    /// Where an absolute path of the owner's tree is in this copy.
    pub fn locate(&self, owner_path: &Path) -> PathBuf {
        self.launcher.locate(owner_path)
    }

    /// A short path beside the copied tree, for shims, sockets and caches. Never restored.
    pub fn private_dir(&self) -> &Path {
        &self.private_dir
    }

    /// Writes into the copy, never through a link, and keeps the file's mode. Each write gets an
    /// mtime in a later whole second than the file had before.
    pub fn write(&mut self, owner_path: &Path, bytes: &[u8]) -> Result<()> {
        self.mirror.write(&self.locate(owner_path), bytes)
    }

    /// Like [`write`](Self::write), in the encoding that the file has.
    pub fn write_text(&mut self, owner_path: &Path, text: &str) -> Result<()> {
        let present = std::fs::read(self.locate(owner_path)).unwrap_or_default();
        self.write(owner_path, &Encoding::of(&present).encode(text))
    }

    /// Fails if the disk is all but full, as a test that fails then says nothing of the code.
    pub fn check_room(&self) -> Result<()> {
        let dir = &self.launcher.dir;
        let is_full = rustix::fs::statvfs(dir).is_ok_and(|disk| {
            let has_no_bytes = disk.f_blocks > 0 && disk.f_bavail * disk.f_frsize < LEAST_ROOM;
            has_no_bytes || (disk.f_files > 0 && disk.f_ffree == 0)
        });
        let room = if is_full { Err(std::io::ErrorKind::StorageFull.into()) } else { Ok(()) };
        room.context("run the tests", dir)
    }

    /// Makes the present content the one that [`restore`](Self::restore) returns to.
    pub fn settle(&mut self) -> Result<()> {
        self.mirror.settle()
    }

    /// Undoes every change since the last [`settle`](Self::settle), other than to tool caches.
    ///
    /// Returns the paths in the copy that were wrong; a folder stands for all it holds. Among them
    /// are shared dependency files that another workspace has had to mend since the last call,
    /// because a trial here may have read the damage.
    pub fn restore(&mut self) -> Result<Vec<PathBuf>> {
        self.mirror.restore()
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
        let root = paths::under(&self.launcher.base, &self.launcher.master.root);
        Some(path.strip_prefix(root).ok()?.to_string_lossy().into_owned())
    }

    /// See [`Launcher::spawn`].
    pub fn spawn(&self, launch: Launch) -> Result<Process> {
        self.launcher.spawn(launch)
    }

    pub fn launcher(&self) -> Launcher {
        self.launcher.clone()
    }
}

/// Starts processes in a copy, without borrowing it.
#[derive(Clone)]
pub struct Launcher {
    run: RunId,
    master: Arc<Master>,
    dir: PathBuf,
    base: PathBuf,
    temp_dir: PathBuf,
}

impl Launcher {
    fn locate(&self, owner_path: &Path) -> PathBuf {
        if owner_path.starts_with(&self.dir) {
            return owner_path.to_owned();
        }
        let moves = &self.master.moves;
        let place = (moves.place_of(owner_path))
            .or_else(|| moves.place_of(&paths::resolve_parent(owner_path)))
            .unwrap_or_else(|| paths::resolve(owner_path));
        paths::under(&self.base, &place)
    }

    /// The program, the folder and inherited variables are re-pointed from the owner's tree into
    /// the copy. Arguments and `launch.env` are passed as given.
    pub fn spawn(&self, launch: Launch) -> Result<Process> {
        // Joining an absolute folder replaces the root.
        let dir = paths::normalize(&self.locate(&self.master.root.join(&launch.dir)));
        std::fs::read_dir(&dir).context("enter", &dir)?;
        let mut command = Command::new(self.repoint(&launch.program).unwrap_or(launch.program));
        command.args(&launch.args).current_dir(&dir);
        for (name, value) in std::env::vars_os() {
            command.envs(self.repoint(&value).map(|value| (name, value)));
        }
        for name in git::REPOSITORY_VARIABLES {
            command.env_remove(name);
        }
        command.env("PWD", &dir).env("TMPDIR", &self.temp_dir);
        for (name, value) in &launch.env {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        Process::start(command, self.run, launch.channel, launch.memory_limit)
    }

    fn repoint(&self, value: &OsStr) -> Option<OsString> {
        let rewritten = self.master.moves.rewrite(value.as_bytes(), &self.base);
        rewritten.map(OsString::from_vec)
    }
}

impl Drop for Workspace {
    fn drop(&mut self) {
        self.mirror.stop_watching();
        overlay::unmount_below(&self.launcher.dir);
        // What a live process keeps us from removing goes with the scratch folder.
        let _ = remove(&self.launcher.dir);
    }
}
