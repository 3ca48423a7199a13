//! Overlays by overlayfs. A user other than root needs a user namespace to mount them.

use std::ffi::{CString, OsString};
use std::fs::{self, File};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use rustix::fs::{CWD, FileType, Mode};
use rustix::mount::{MountFlags, MountPropagationFlags, UnmountFlags};
use rustix::process::{getegid, geteuid};
use rustix::thread::{CapabilitySet, CapabilitySets, UnshareFlags, capabilities, set_capabilities};

use crate::files::remove;
use crate::{Exit, Launch, Policy, Scratch, Tree, supervise};

const LENDING: &str = "INCISOR_OVERLAY";
const NAMESPACES: &str = "INCISOR_NAMESPACES";
const TRIAL: &str = "--internal-namespace-trial";
const TRIAL_PASSED: &str = "namespaces work";

/// Set once this process has its own mounts: whether that took a user namespace.
static AS_USER: OnceLock<bool> = OnceLock::new();

/// Lets later copies have namespaces and overlays, where the system allows them. Call it before
/// any thread starts.
pub fn enter_namespaces(is_confined: bool) {
    let is_set = |name, value: &str| std::env::var_os(name).is_some_and(|it| it == value);
    // Tests can tell that they are in a user namespace.
    let is_wanted = is_confined || geteuid().is_root() || is_set(LENDING, "1");
    // There is no way back out of one, so a child goes first.
    if is_wanted && !is_set(NAMESPACES, "0") && passes_trial() {
        let _ = enter();
    }
}

pub(crate) fn can_confine() -> bool {
    AS_USER.get().is_some()
}

fn passes_trial() -> bool {
    let trial = |program| Command::new(program).arg(TRIAL).stdin(Stdio::null()).output();
    (std::env::current_exe().and_then(trial))
        .is_ok_and(|it| it.stdout.starts_with(TRIAL_PASSED.as_bytes()))
}

/// If this process was started for the trial, makes it and returns true.
pub(crate) fn serve_trial() -> bool {
    let is_trial = std::env::args_os().skip(1).eq([OsString::from(TRIAL)]);
    if is_trial && enter().is_ok() && can_run_confined() == Some(true) {
        let _ = io::Write::write_all(&mut io::stdout(), format!("{TRIAL_PASSED}\n").as_bytes());
    }
    is_trial
}

/// A system can allow namespaces, and still refuse one of the things that they are needed for.
fn can_run_confined() -> Option<bool> {
    let outer = tempfile::tempdir().ok()?;
    let project = tempfile::tempdir_in(&outer).ok()?;
    let tree = Tree::of_folder(project.path()).ok()?;
    let scratch = Scratch::create(&tree, &Arc::new(Policy::new(&tree, &[]).ok()?)).ok()?;
    let copy = scratch.copy(0).ok()?;
    // The file beside the project shows that layers work.
    let args = vec!["-c".into(), ": >../trial".into()];
    let mut process =
        copy.spawn(Launch { program: "sh".into(), args, ..Launch::default() }).ok()?;
    Some(process.wait(Instant::now() + Duration::from_secs(60)) == Exit::Code(0))
}

fn enter() -> io::Result<()> {
    // A thread that exists already would stay behind, and see empty folders.
    if fs::read_dir("/proc/self/task")?.count() > 1 {
        return Err(io::ErrorKind::ResourceBusy.into());
    }
    let (user, group) = (geteuid(), getegid().as_raw());
    let as_user = !user.is_root();
    let mut flags = UnshareFlags::NEWNS;
    flags.set(UnshareFlags::NEWUSER, as_user);
    supervise::unshare(flags)?;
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
        supervise::with_capability(command, CapabilitySet::SYS_ADMIN);
    }
}
