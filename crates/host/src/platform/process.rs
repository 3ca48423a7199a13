//! Starting a process, and what the system tells of one.

use std::io::{self, ErrorKind};
use std::process::{Child, Command};
use std::time::Duration;

/// The start of the name of a variable that holds a launch's tag.
pub(crate) const TAG_VARIABLE: &str = "INCISOR_RUN_";

/// A live process.
pub(crate) struct Row {
    pub pid: i32,
    pub parent: i32,
    pub group: i32,
    pub session_or_group: i32,
    pub resident_bytes: u64,
    /// With that of the children that it has waited for, where the system says.
    pub cpu: Duration,
    /// Whatever else the table has of it.
    #[cfg_attr(target_os = "linux", allow(dead_code))]
    pub(super) words: String,
}

/// Starts processes under confinement, which lasts for as long as one of them holds on to it.
pub(crate) trait Spawner: Send + Sync {
    fn spawn(&self, command: Command) -> io::Result<Child>;

    /// Whether its processes are to be ended now, as after an interrupt.
    fn is_recalled(&self) -> bool;
}

/// A program that was just copied counts as busy while a child, forked by another thread, still
/// holds the descriptor that wrote it.
pub(crate) fn spawn(mut command: Command) -> io::Result<Child> {
    for _ in 0..100 {
        match command.spawn() {
            Err(error) if error.kind() == ErrorKind::ExecutableFileBusy => {
                std::thread::sleep(Duration::from_millis(2))
            }
            other => return other,
        }
    }
    command.spawn()
}
