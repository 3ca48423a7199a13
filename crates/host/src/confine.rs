//! Keeps what the project's processes do inside their copy.

#[cfg(target_os = "linux")]
mod linux;
mod policy;
#[cfg(not(target_os = "linux"))]
mod unavailable;

use std::path::PathBuf;

#[cfg(target_os = "linux")]
use linux as system;
pub use policy::{Need, Policy, Refusal};
pub(crate) use system::Sandbox;
#[cfg(not(target_os = "linux"))]
use unavailable as system;

/// The folders that one worker's confinement is drawn round.
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
#[derive(Clone)]
pub(crate) struct Places {
    /// The root of the owner's tree.
    pub tree: PathBuf,
    /// What tests may still read in it: git's objects, dependencies, and what no copy holds.
    pub readable: Vec<PathBuf>,
    pub scratch: PathBuf,
    /// Where a view shows the owner's tree, since the copy takes its place.
    pub original: PathBuf,
    /// The worker's folder, which holds the next three.
    pub worker: PathBuf,
    /// Stands for `/` in the copy.
    pub base: PathBuf,
    pub private: PathBuf,
    /// Holds the temporary folder, so that a test can delete that too.
    pub temp: PathBuf,
}

impl Places {
    pub fn temp_dir(&self) -> PathBuf {
        self.temp.join("tmp")
    }
}
