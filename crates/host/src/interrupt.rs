//! Turns Ctrl-C, SIGTERM and SIGHUP into a flag, so that a run can end in good order.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use incisor_model::{Error, Result};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

static REQUESTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

pub fn install() -> Result<()> {
    let hangup = (!started_under_nohup()).then_some(SIGHUP);
    for signal in [SIGINT, SIGTERM].into_iter().chain(hangup) {
        signal_hook::flag::register(signal, Arc::clone(&REQUESTED)).map_err(|error| {
            Error::unmeasured(
                format!("cannot handle signal {signal}: {error}"),
                "Run incisor where it may install signal handlers.",
            )
        })?;
    }
    Ok(())
}

pub fn requested() -> bool {
    REQUESTED.load(Ordering::Relaxed)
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
