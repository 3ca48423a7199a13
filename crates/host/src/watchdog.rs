//! A second process that cleans up after a run that was killed outright.

use std::io;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};

use crate::platform::{self, overlay};
use crate::{namespaces, scratch};

const ARGUMENT: &str = "--internal-watchdog";

/// Only an executable that calls [`serve_watchdog`] can be started again as one.
static AVAILABLE: AtomicBool = AtomicBool::new(false);

/// The first call in `main`. If this process was started as the watchdog or another helper, does
/// that job and returns true.
pub fn serve_watchdog() -> bool {
    let args: Vec<_> = std::env::args_os().skip(1).collect();
    match args.as_slice() {
        [argument, folder] if argument == ARGUMENT => {
            // Only the run holds the other end, so this returns when the run is gone.
            let _ = io::copy(&mut io::stdin(), &mut io::sink());
            scratch::sweep(Path::new(folder), |lock| lock.lock().is_ok());
            true
        }
        _ if namespaces::serve_trial() => true,
        _ => {
            AVAILABLE.store(true, Ordering::Relaxed);
            false
        }
    }
}

/// Dropping it dismisses the watchdog.
pub(crate) struct Watchdog(Child);

impl Watchdog {
    pub fn start(folder: &Path) -> io::Result<Option<Watchdog>> {
        if !AVAILABLE.load(Ordering::Relaxed) {
            return Ok(None);
        }
        let mut command = Command::new(std::env::current_exe()?);
        command.arg(ARGUMENT).arg(folder).current_dir("/");
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        platform::in_own_session(&mut command);
        overlay::let_unmount(&mut command);
        command.spawn().map(|child| Some(Watchdog(child)))
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
