//! The one seam between systems. Each offers the same names: confinement, overlays, the table of
//! processes, and watches on folders. Where one cannot tell something, it gives the safe answer.

// Only a system that can confine has a use for all that the policy knows.
#![cfg_attr(not(target_os = "linux"), allow(dead_code))]

mod before_exec;
mod policy;
mod process;
mod reads;
#[cfg_attr(target_os = "linux", path = "linux/mod.rs")]
#[cfg_attr(not(target_os = "linux"), path = "other.rs")]
mod system;

use std::path::PathBuf;

pub(crate) use before_exec::{in_own_session, with_channel};
pub use policy::{Need, Policy, Refusal};
pub(crate) use process::{Row, Spawner, TAG_VARIABLE, spawn};
pub use reads::Read;
pub(crate) use system::{Sandbox, Watch, overlay, table, with_tag};

/// The folders that one worker's confinement is drawn round.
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
