//! Runs processes under limits, and makes sure that they and their descendants end.

mod before_exec;
mod family;
mod output;
mod process;
mod streams;
mod table;

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::process::{Child, Command};

pub(crate) use before_exec::in_own_session;
#[cfg(target_os = "linux")]
pub(crate) use before_exec::{unshare, with_capability};
pub(crate) use family::RunId;
#[cfg(target_os = "linux")]
pub(crate) use family::are_kin;
pub use process::Process;
#[cfg(target_os = "linux")]
pub(crate) use process::spawn;

/// Starts processes under confinement, which lasts for as long as one of them holds on to it.
pub(crate) trait Spawner: Send + Sync {
    fn spawn(&self, command: Command) -> io::Result<Child>;

    /// Whether its processes are to be ended now, as after an interrupt.
    fn is_recalled(&self) -> bool;
}

#[derive(Debug, Clone, Default)]
pub struct Launch {
    pub program: OsString,
    pub args: Vec<OsString>,
    /// A folder in the copy, or the owner's folder that it is a copy of.
    pub dir: PathBuf,
    /// Variables to set, or with `None` to remove.
    pub env: Vec<(OsString, Option<OsString>)>,
    /// Whether the process gets a socket for lines of text as descriptor 3.
    pub channel: bool,
    /// Resident bytes, summed over the process and its descendants.
    pub memory_limit: Option<u64>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Exit {
    Code(i32),
    Signal(i32),
    TimedOut,
    OutOfMemory,
    OutputFlood,
    Interrupted,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Received {
    Line(String),
    Ended(Exit),
}
