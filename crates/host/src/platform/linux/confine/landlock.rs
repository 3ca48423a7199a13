//! The rules that Landlock enforces where there are no namespaces.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use landlock::{
    ABI, AccessFs, AccessNet, BitFlags, CompatLevel, Compatible, PathBeneath, PathFd, Ruleset,
    RulesetAttr, RulesetCreatedAttr, RulesetError, RulesetStatus, Scope,
};

use super::jail::Terms;
use super::{Shared, harmless_devices};

pub(super) fn is_available() -> bool {
    supports(AccessFs::WriteFile)
}

/// Before Linux 5.19, Landlock lets no file move to another folder.
pub(super) fn allows_moves() -> bool {
    static ALLOWS: LazyLock<bool> = LazyLock::new(|| supports(AccessFs::Refer));
    *ALLOWS
}

fn supports(access: AccessFs) -> bool {
    let strict = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
    strict.handle_access(access).and_then(Ruleset::create).is_ok()
}

/// Holds for this thread and all that it starts.
pub(super) fn restrict(shared: &Shared, terms: &Terms) -> io::Result<()> {
    match apply(shared, terms).map_err(io::Error::other)? {
        RulesetStatus::NotEnforced => Err(io::Error::other("Landlock is not enforced")),
        _ => Ok(()),
    }
}

fn apply(shared: &Shared, terms: &Terms) -> Result<RulesetStatus, RulesetError> {
    let (policy, places) = (&shared.policy, &shared.places);
    // Unmutated code must not be loaded from the owner's tree, so reading is held back there.
    let read = BitFlags::from(AccessFs::ReadFile);
    let mut all = AccessFs::from_write(ABI::V3) | read;
    let mut ruleset = Ruleset::default().scope(Scope::Signal)?;
    if policy.is_blind() && !policy.has_host_network() && !terms.downloads {
        all |= AccessFs::ResolveUnix;
        let sending = AccessNet::ConnectTcp | AccessNet::ConnectSendUdp;
        ruleset = ruleset.scope(Scope::AbstractUnixSocket)?.handle_access(sending)?;
    }

    let mut readable = around(Path::new("/"), &places.tree);
    readable.extend(places.readable.iter().cloned());
    let mut writable = harmless_devices();
    writable.extend(["/dev/ptmx", "/dev/pts", "/dev/shm"].map(PathBuf::from));
    writable.extend([&places.base, &places.private, &places.temp].map(PathBuf::clone));
    writable.extend(terms.lent.iter().cloned());
    for path in policy.writable() {
        // A rule takes in all below its folder. Only the monitor can keep the tree out of it.
        if policy.is_blind() && places.tree.starts_with(path) {
            writable.extend(around(path, &places.tree));
        } else {
            writable.push(path.clone());
        }
    }

    let grants = (readable.iter().map(|it| (it, read))).chain(writable.iter().map(|it| (it, all)));
    let mut ruleset = ruleset.handle_access(all)?.create()?;
    for (path, access) in grants {
        if let Ok(opened) = PathFd::new(path) {
            ruleset = ruleset.add_rule(PathBeneath::new(opened, access))?;
        }
    }
    Ok(ruleset.restrict_self()?.ruleset)
}

/// All of `outer` but `inner`: the other entries of each folder on the way there.
fn around(outer: &Path, inner: &Path) -> Vec<PathBuf> {
    let folders = inner.ancestors().skip(1).take_while(|folder| folder.starts_with(outer));
    let entries = folders.filter_map(|folder| fs::read_dir(folder).ok()).flatten().flatten();
    let plain = entries.filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_symlink()));
    plain.map(|entry| entry.path()).filter(|path| !inner.starts_with(path)).collect()
}
