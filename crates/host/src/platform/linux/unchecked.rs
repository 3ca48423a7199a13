//! The system calls that the compiler cannot vouch for.

#![allow(unsafe_code)]

use std::os::unix::process::CommandExt;
use std::process::Command;

/// Stores `tag` as the limit on file locks. Linux does not enforce that limit, yet every
/// descendant inherits it, even one that clears its environment.
pub(crate) fn with_tag(command: &mut Command, tag: u64) {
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

pub(crate) fn unshare(flags: rustix::thread::UnshareFlags) -> std::io::Result<()> {
    // SAFETY: the one hazard is a table of descriptors that other threads do not share.
    Ok(unsafe { rustix::thread::unshare_unsafe(flags - rustix::thread::UnshareFlags::FILES) }?)
}
