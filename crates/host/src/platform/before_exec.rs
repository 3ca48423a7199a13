//! The steps taken in a child between fork and exec.

#![allow(unsafe_code)]

use std::mem::ManuallyDrop;
use std::os::fd::{FromRawFd, OwnedFd, RawFd};
use std::os::unix::process::CommandExt;
use std::process::Command;

const CHANNEL: RawFd = 3;

/// Also a group of its own, and no terminal to read from or be signalled by.
pub(crate) fn in_own_session(command: &mut Command) {
    // SAFETY: one system call, with no allocation and no lock.
    unsafe { command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) };
}

/// Hands `socket` to the child as descriptor 3.
pub(crate) fn with_channel(command: &mut Command, socket: OwnedFd) -> std::io::Result<()> {
    // Duplicating a descriptor onto itself would leave it to be closed on exec.
    let socket = rustix::io::fcntl_dupfd_cloexec(socket, CHANNEL + 1)?;
    // SAFETY: one system call, with no allocation and no lock. Descriptor 3 is only named as the
    // target of `dup2`, in a child that uses none of the parent's descriptors again.
    unsafe {
        command.pre_exec(move || {
            let mut target = ManuallyDrop::new(OwnedFd::from_raw_fd(CHANNEL));
            Ok(rustix::io::dup2(&socket, &mut target)?)
        })
    };
    Ok(())
}
