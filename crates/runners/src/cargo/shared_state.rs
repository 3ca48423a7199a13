//! The file that the probe maps into every process of a trial: six numbers, in the probe's order.

use std::collections::HashMap;
use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use incisor_model::Result;
use incisor_protocol::Trial;

use super::infection::Log;
use crate::shim::scratch_error;

pub(super) const VARIABLE: &str = "INCISOR_SHARED_STATE";

pub(super) struct SharedState {
    pub path: PathBuf,
    file: File,
}

pub(super) struct Reading {
    pub hits: u64,
    pub reached: bool,
    pub runaway: bool,
}

impl SharedState {
    pub fn create(dir: &Path) -> Result<Self> {
        let path = dir.join("state");
        let file = File::options().read(true).write(true).create(true).truncate(false).open(&path);
        Ok(Self { file: file.map_err(|error| scratch_error(&path, &error))?, path })
    }

    pub fn begin(&self, trial: &Trial<'_>) -> Result<()> {
        let active = trial.mutant.map_or(0, |switch| u64::from(switch) + 1);
        let is_logged = trial.record || trial.trace;
        let numbers = [active, trial.hit_limit.unwrap_or(0), is_logged.into(), 0, 0, 0];
        let written = self.file.write_all_at(numbers.map(u64::to_ne_bytes).as_flattened(), 0);
        written.map_err(|error| scratch_error(&self.path, &error))
    }

    pub fn read(&self) -> Result<Reading> {
        let mut bytes = [[0; 8]; 6];
        let read = self.file.read_exact_at(bytes.as_flattened_mut(), 0);
        read.map_err(|error| scratch_error(&self.path, &error))?;
        let [.., hits, reached, runaway] = bytes.map(u64::from_ne_bytes);
        Ok(Reading { hits, reached: reached != 0, runaway: runaway != 0 })
    }

    /// What was recorded since the last call, by the name of the thread.
    pub fn take_logs(&self) -> Result<HashMap<String, Log>> {
        let path = self.path.with_extension("log");
        let text = fs::read_to_string(&path).unwrap_or_default();
        incisor_host::remove(&path).map_err(|error| scratch_error(&path, &error))?;
        let mut logs = HashMap::<String, Log>::new();
        for entry in text.split('@') {
            let mut lines = entry.lines();
            let log = logs.entry(lines.next().unwrap_or_default().into()).or_default();
            lines.for_each(|line| log.read(line));
        }
        Ok(logs)
    }
}
