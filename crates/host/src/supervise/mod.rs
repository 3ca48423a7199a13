//! Runs processes under limits, and makes sure that they and their descendants end.

mod deadline;
mod family;
mod output;
mod process;
mod streams;

use std::ffi::OsString;
use std::path::PathBuf;

pub use deadline::Deadline;
pub(crate) use family::RunId;
pub use process::Process;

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
