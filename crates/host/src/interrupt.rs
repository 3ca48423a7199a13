//! Turns Ctrl-C, SIGTERM and SIGHUP into a flag, so that a run can end in good order. A process that
//! makes many runs can stop one in the same way, and go on.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use incisor_model::{Error, Result};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

static SIGNALLED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
static CANCELLED: AtomicBool = AtomicBool::new(false);

pub fn install() -> Result<()> {
    let hangup = (!started_under_nohup()).then_some(SIGHUP);
    for signal in [SIGINT, SIGTERM].into_iter().chain(hangup) {
        signal_hook::flag::register(signal, Arc::clone(&SIGNALLED)).map_err(|error| {
            Error::unmeasured(
                format!("cannot handle signal {signal}: {error}"),
                "Run incisor where it may install signal handlers.",
            )
        })?;
    }
    Ok(())
}

pub fn requested() -> bool {
    is_signalled() || CANCELLED.load(Ordering::Relaxed)
}

/// Whether the whole process is to end.
pub fn is_signalled() -> bool {
    SIGNALLED.load(Ordering::Relaxed)
}

/// Interrupts all work until [`resume`] is called.
pub fn cancel() {
    CANCELLED.store(true, Ordering::Relaxed);
}

pub fn resume() {
    CANCELLED.store(false, Ordering::Relaxed);
}

/// Fails once an interrupt has arrived, to cut long work short.
pub(crate) fn check() -> Result<()> {
    if requested() {
        return Err(Error::unmeasured("interrupted", "Run the command again."));
    }
    Ok(())
}

fn started_under_nohup() -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    status
        .lines()
        .find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok())
        .is_some_and(|ignored| ignored & (1 << (SIGHUP - 1)) != 0)
}
