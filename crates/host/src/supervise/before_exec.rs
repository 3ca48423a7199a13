//! The steps taken in a child between fork and exec, and the rest of the crate's unsafe code.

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
pub(super) fn with_channel(command: &mut Command, socket: OwnedFd) -> std::io::Result<()> {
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

/// Stores `tag` as the limit on file locks. Linux does not enforce that limit, yet every
/// descendant inherits it, even one that clears its environment.
#[cfg(target_os = "linux")]
pub(super) fn with_tag(command: &mut Command, tag: u64) {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

    let limit = Rlimit { current: Some(tag), ..getrlimit(Resource::Locks) };
    // SAFETY: one system call, with no allocation and no lock.
    unsafe {
        command.pre_exec(move || {
            // Under a lower hard limit, the group and the environment still tell.
            let _ = setrlimit(Resource::Locks, limit);
            Ok(())
        })
    };
}

#[cfg(not(target_os = "linux"))]
pub(super) fn with_tag(_: &mut Command, _: u64) {}

#[cfg(target_os = "linux")]
pub(crate) fn with_capability(command: &mut Command, capability: rustix::thread::CapabilitySet) {
    use rustix::thread::{self, CapabilitySets};

    // SAFETY: three system calls, with no allocation and no lock.
    unsafe {
        command.pre_exec(move || {
            let held = thread::capabilities(None)?;
            thread::set_capabilities(None, CapabilitySets { inheritable: capability, ..held })?;
            Ok(thread::configure_capability_in_ambient_set(capability, true)?)
        })
    };
}

#[cfg(target_os = "linux")]
pub(crate) fn unshare(flags: rustix::thread::UnshareFlags) -> std::io::Result<()> {
    // SAFETY: the one hazard is a table of descriptors that other threads do not share.
    Ok(unsafe { rustix::thread::unshare_unsafe(flags - rustix::thread::UnshareFlags::FILES) }?)
}
