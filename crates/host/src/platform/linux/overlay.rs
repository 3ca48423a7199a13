//! Overlays by overlayfs. A user other than root needs a user namespace to mount them.

use std::ffi::{CString, OsString};
use std::fs::{self, File};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use rustix::fs::{CWD, FileType, Mode};
use rustix::mount::{MountFlags, MountPropagationFlags, UnmountFlags};
use rustix::process::{getegid, geteuid};
use rustix::thread::{CapabilitySet, CapabilitySets, UnshareFlags, capabilities, set_capabilities};

use super::unchecked;
use crate::files::remove;

const LENDING: &str = "INCISOR_OVERLAY";

/// Set once this process has its own mounts: whether that took a user namespace.
static AS_USER: OnceLock<bool> = OnceLock::new();

/// Without confinement, a user is spared the namespace, which tests can notice.
pub(crate) fn is_wanted_anyway() -> bool {
    geteuid().is_root() || std::env::var_os(LENDING).is_some_and(|it| it == "1")
}

pub(crate) fn can_confine() -> bool {
    AS_USER.get().is_some()
}

/// Gives this process mounts of its own.
pub(crate) fn enter() -> io::Result<()> {
    // A thread that exists already would stay behind, and see empty folders.
    if fs::read_dir("/proc/self/task")?.count() > 1 {
        return Err(io::ErrorKind::ResourceBusy.into());
    }
    let (user, group) = (geteuid(), getegid().as_raw());
    let as_user = !user.is_root();
    let mut flags = UnshareFlags::NEWNS;
    flags.set(UnshareFlags::NEWUSER, as_user);
    unchecked::unshare(flags)?;
    if as_user {
        fs::write("/proc/self/setgroups", "deny")?;
        fs::write("/proc/self/uid_map", format!("{0} {0} 1", user.as_raw()))?;
        fs::write("/proc/self/gid_map", format!("{group} {group} 1"))?;
    }
    let one_way = MountPropagationFlags::DOWNSTREAM | MountPropagationFlags::REC;
    rustix::mount::mount_change("/", one_way)?;
    if as_user {
        // The namespace's powers would override the modes of the user's own files.
        let held = capabilities(None)?;
        set_capabilities(None, CapabilitySets { effective: CapabilitySet::empty(), ..held })?;
    }
    AS_USER.get_or_init(|| as_user);
    Ok(())
}

/// Capabilities belong to a thread, so the others go on without.
pub(crate) fn privileged<T>(work: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    let held = capabilities(None)?;
    set_capabilities(None, CapabilitySets { effective: held.permitted, ..held })?;
    let result = work();
    set_capabilities(None, held)?;
    result
}

/// Whether dependencies are to be lent, with the writes to them kept in `dir`.
pub(crate) fn works_in(dir: &Path) -> bool {
    if AS_USER.get().is_none() || std::env::var_os(LENDING).is_some_and(|it| it == "0") {
        return false;
    }
    let dir = dir.join("trial");
    let folders @ [lower, upper, work, merged] =
        &["lower", "upper", "work", "merged"].map(|name| dir.join(name));
    let attempt = || {
        folders.iter().try_for_each(fs::create_dir_all)?;
        fs::write(lower.join("file"), "old")?;
        hide(&upper.join("hidden"))?;
        mount(lower, upper, work, merged)?;
        fs::write(merged.join("file"), "new")
    };
    let works = attempt().is_ok();
    unmount_below(&dir);
    remove(&dir).is_ok() && works
}

/// Shows `lower` at `at`, with all changes going to `upper`.
pub(crate) fn mount(lower: &Path, upper: &Path, work: &Path, at: &Path) -> io::Result<()> {
    // By descriptor, since a comma or colon in a path would end its option.
    let folders = [File::open(lower)?, File::open(upper)?, File::open(work)?];
    let [lower, upper, work] =
        folders.each_ref().map(|it| format!("/proc/self/fd/{}", it.as_raw_fd()));
    let attributes = if AS_USER.get() == Some(&true) { "userxattr" } else { "redirect_dir=on" };
    // Unless it is volatile, unmounting waits for the whole disk to be written.
    let options = format!("lowerdir={lower},upperdir={upper},workdir={work},volatile,{attributes}");
    let (options, flags) = (CString::new(options)?, MountFlags::empty());
    privileged(|| Ok(rustix::mount::mount("incisor", at, "overlay", flags, options.as_c_str())?))
}

/// Puts the mark of a deleted entry into an upper folder.
pub(crate) fn hide(path: &Path) -> io::Result<()> {
    Ok(rustix::fs::mknodat(CWD, path, FileType::CharacterDevice, Mode::empty(), 0)?)
}

/// Each with whether it is one of our overlays.
pub(crate) fn mount_points() -> Vec<(bool, PathBuf)> {
    let table = fs::read("/proc/self/mounts").unwrap_or_default();
    let parse = |line: &[u8]| {
        let mut fields = line.split(|&byte| byte == b' ');
        Some((fields.next()? == b"incisor", unescape(fields.next()?)))
    };
    table.split(|&byte| byte == b'\n').filter_map(parse).collect()
}

pub(crate) fn unmount_below(dir: &Path) {
    let ours = mount_points().into_iter().filter_map(|(is_ours, point)| is_ours.then_some(point));
    for point in ours.filter(|point| point.starts_with(dir)) {
        // Removing a folder that stays mounted is slow, but harms nothing.
        let _ = privileged(|| Ok(rustix::mount::unmount(&point, UnmountFlags::DETACH)?));
    }
}

/// The table of mounts has blanks and backslashes in octal.
fn unescape(field: &[u8]) -> PathBuf {
    let mut parts = field.split(|&byte| byte == b'\\');
    let mut path = parts.next().unwrap_or_default().to_vec();
    for (digits, rest) in parts.filter_map(|part| part.split_at_checked(3)) {
        path.push(digits.iter().fold(0, |byte, digit| (byte << 3) | (digit & 7)));
        path.extend(rest);
    }
    OsString::from_vec(path).into()
}

/// A program that a user starts loses the namespace's powers, unless they are handed on.
pub(crate) fn let_unmount(command: &mut Command) {
    if AS_USER.get() == Some(&true) {
        unchecked::with_capability(command, CapabilitySet::SYS_ADMIN);
    }
}
