//! Mounts as descriptors, which can be made in one namespace and attached in another.

#![allow(unsafe_code)]

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use rustix::fs::CWD;
use rustix::mount::{
    self, FsMountFlags, FsOpenFlags, MountAttrFlags, MountFlags, MoveMountFlags, OpenTreeFlags,
};
use rustix::net::{AddressFamily, SocketType};

/// Of what is at `path`, and with `whole` of all that is mounted below it.
pub(super) fn duplicate(path: &Path, whole: bool) -> io::Result<OwnedFd> {
    let mut flags = OpenTreeFlags::OPEN_TREE_CLONE
        | OpenTreeFlags::OPEN_TREE_CLOEXEC
        | OpenTreeFlags::AT_NO_AUTOMOUNT;
    flags.set(OpenTreeFlags::AT_RECURSIVE, whole);
    Ok(mount::open_tree(CWD, path, flags)?)
}

pub(super) fn attach(mount: impl AsFd, at: &Path) -> io::Result<()> {
    Ok(mount::move_mount(mount, "", CWD, at, MoveMountFlags::MOVE_MOUNT_F_EMPTY_PATH)?)
}

/// Makes a mount and all below it read-only. A device stays open to writes, unless it is `shut`.
pub(super) fn seal(mount: impl AsFd, shut: bool) -> io::Result<()> {
    let mut attributes = MountAttrFlags::MOUNT_ATTR_RDONLY;
    attributes.set(MountAttrFlags::MOUNT_ATTR_NODEV, shut);
    // A `struct mount_attr`.
    let change = [u64::from(attributes.bits()), 0, 0, 0];
    // SAFETY: the path and the structure outlive the call, which only reads them.
    let result = unsafe {
        libc::syscall(
            libc::SYS_mount_setattr,
            mount.as_fd().as_raw_fd(),
            c"".as_ptr(),
            libc::AT_EMPTY_PATH | libc::AT_RECURSIVE,
            change.as_ptr(),
            size_of_val(&change),
        )
    };
    if result == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

/// Shows `lower`, with all changes going to `upper`.
pub(super) fn overlay(lower: &Path, upper: &Path, work: &Path) -> io::Result<OwnedFd> {
    let context = mount::fsopen("overlay", FsOpenFlags::FSOPEN_CLOEXEC)?;
    let folders = [File::open(lower)?, File::open(upper)?, File::open(work)?];
    for (key, folder) in ["lowerdir", "upperdir", "workdir"].into_iter().zip(&folders) {
        mount::fsconfig_set_string(&context, key, path_of(folder))?;
    }
    mount::fsconfig_set_flag(&context, "volatile")?;
    if rustix::process::geteuid().is_root() {
        // With these, the upper folder would no longer show all that has changed.
        for key in ["redirect_dir", "metacopy", "index"] {
            mount::fsconfig_set_string(&context, key, "off")?;
        }
    } else {
        mount::fsconfig_set_flag(&context, "userxattr")?;
    }
    mount::fsconfig_create(&context)?;
    Ok(mount::fsmount(&context, FsMountFlags::FSMOUNT_CLOEXEC, MountAttrFlags::MOUNT_ATTR_NODEV)?)
}

pub(super) fn path_of(descriptor: impl AsFd) -> PathBuf {
    format!("/proc/self/fd/{}/.", descriptor.as_fd().as_raw_fd()).into()
}

/// The first process of a namespace. The kernel ends all others with it, and gives it the orphans,
/// which go at once as it ignores their signal. Only from inside can their `/proc` be mounted.
pub(super) fn as_init(command: &mut Command) {
    let flags = MountFlags::NOSUID | MountFlags::NODEV | MountFlags::NOEXEC;
    // SAFETY: two system calls, with no allocation and no lock.
    unsafe {
        command.pre_exec(move || {
            libc::signal(libc::SIGCHLD, libc::SIG_IGN);
            Ok(mount::mount(c"proc", c"/proc", c"proc", flags, None)?)
        })
    };
}

pub(super) fn raise_loopback() -> io::Result<()> {
    let socket = rustix::net::socket(AddressFamily::INET, SocketType::DGRAM, None)?;
    // SAFETY: zeroes are a valid request, which outlives the call.
    let result = unsafe {
        let mut request: libc::ifreq = std::mem::zeroed();
        request.ifr_name[..2].copy_from_slice(&b"lo".map(|byte| byte as libc::c_char));
        request.ifr_ifru.ifru_flags = (libc::IFF_UP | libc::IFF_RUNNING) as libc::c_short;
        libc::ioctl(socket.as_raw_fd(), libc::SIOCSIFFLAGS as _, &raw const request)
    };
    if result == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}
