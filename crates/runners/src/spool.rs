//! A folder through which instrumented code that has no shim, as in a child process, takes part.
//!
//! `trial` holds the trial's number and the active switch (or -1). Such code reads it once, and
//! appends each switch it reaches to `hits-NUMBER`, one a line.

use std::fs;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};

use incisor_host::{Launcher, Workspace};
use incisor_model::{Result, Switch};

const FOLDER: &str = "spool";
/// Several runners may share a spool, so no two trials have the same number.
static TRIALS: AtomicU64 = AtomicU64::new(1);

pub(crate) struct Spool {
    dir: PathBuf,
    trial: u64,
}

impl Spool {
    pub fn dir(copy: &Workspace) -> PathBuf {
        copy.private_dir().join(FOLDER)
    }

    /// Code that loads from now until the first trial has no active mutant, and keeps it so.
    pub fn open(copy: &Workspace) -> Result<Self> {
        Self::open_in(&copy.launcher())
    }

    pub fn open_in(copy: &Launcher) -> Result<Self> {
        let spool = Self { dir: copy.private_dir().join(FOLDER), trial: 0 };
        incisor_host::write_atomically(&spool.dir.join("trial"), Self::entry(0, None).as_bytes())?;
        Ok(spool)
    }

    pub fn begin(&mut self, mutant: Option<Switch>) -> Result<()> {
        use std::os::unix::fs::FileExt;
        self.trial = TRIALS.fetch_add(1, Ordering::Relaxed);
        let path = self.dir.join("trial");
        // Entries have one length and are written in place, so a reader never finds an empty file.
        let file = fs::OpenOptions::new().write(true).open(&path);
        file.and_then(|file| file.write_all_at(Self::entry(self.trial, mutant).as_bytes(), 0))
            .map_err(|error| super::shim::scratch_error(&path, &error))
    }

    /// What such code reached in the current trial.
    pub fn collect(&self) -> Vec<Switch> {
        let path = self.dir.join(format!("hits-{}", self.trial));
        let Ok(text) = fs::read_to_string(&path) else { return Vec::new() };
        // If the file stays, its switches count as strays, which costs only time.
        incisor_host::remove(&path).ok();
        switches(&text).collect()
    }

    /// What was reached by code that loaded outside its trial, and so cannot be switched.
    pub fn strays(copy: &Workspace) -> Vec<Switch> {
        let entries = fs::read_dir(Self::dir(copy)).into_iter().flatten().flatten();
        let hits = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with("hits-"));
        let texts = hits.filter_map(|entry| fs::read_to_string(entry.path()).ok());
        texts.flat_map(|text| switches(&text).collect::<Vec<_>>()).collect()
    }

    /// For when the code that loaded before the first trial will load again in each.
    pub fn forget_strays(copy: &Workspace) {
        // If the file stays, that costs only time.
        incisor_host::remove(&Self::dir(copy).join("hits-0")).ok();
    }

    fn entry(trial: u64, mutant: Option<Switch>) -> String {
        format!("{:<32}", format!("{trial} {}", mutant.map_or(-1, i64::from)))
    }
}

fn switches(text: &str) -> impl Iterator<Item = Switch> {
    text.lines().filter_map(|line| line.parse().ok())
}
