//! The paths outside the tree that a run's processes have looked at, whether or not they exist.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};

use crate::paths;

/// They hold nothing from one run to the next.
const PASSING_FOLDERS: [&str; 4] = ["/dev", "/proc", "/run", "/sys"];
/// They name the machine, which is another in each CI job. What a test connects to is seen anyway.
const MACHINES_OWN: [&str; 4] =
    ["/etc/hostname", "/etc/hosts", "/etc/machine-id", "/etc/resolv.conf"];
/// What tools keep for themselves, and change whenever they are used.
const TOOLS_OWN: [&str; 5] =
    ["__pycache__", ".npm", ".global-cache", ".package-cache", ".package-cache-mutate"];

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Read {
    pub path: PathBuf,
    /// It is a folder whose names were read.
    pub is_listed: bool,
}

#[derive(Default)]
pub(super) struct Reads {
    /// Folders whose content the run itself makes.
    pub own: HashSet<PathBuf>,
    pub seen: HashSet<Read>,
    new: Vec<Read>,
}

impl Reads {
    pub fn note(&mut self, tree: &Path, mut read: Read) {
        if read.path.components().any(|it| it == Component::ParentDir) {
            read.path = paths::resolve(&read.path);
        }
        let path = &read.path;
        // The tree's own files are compared whole, but git's are not among them.
        let is_known = path.strip_prefix(tree).is_ok_and(|it| !it.starts_with(".git"));
        let is_passing = || {
            tree.starts_with(path)
                || PASSING_FOLDERS.iter().any(|it| path.starts_with(it) && !tree.starts_with(it))
                || path.iter().any(|part| TOOLS_OWN.iter().any(|name| part == *name))
                || MACHINES_OWN.iter().any(|it| path == Path::new(it))
                // It grows with every release of a crate, and the lockfile says which is used.
                || path.ancestors().any(|it| it.ends_with(".cargo/registry/index"))
                || self.own.iter().any(|it| path.starts_with(it))
        };
        if !(is_known || self.seen.contains(&read) || is_passing()) {
            self.seen.insert(read.clone());
            self.new.push(read);
        }
    }

    pub fn take(&mut self) -> Vec<Read> {
        std::mem::take(&mut self.new)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_path_that_could_change_a_later_run_is_given_once() {
        let mut reads = Reads { own: ["/cache/ours".into()].into(), ..Reads::default() };
        let paths = "/a/tree/x /a/tree/../next/x /a/next/x /a/tree/.git/HEAD /a /proc/1/stat \
            /home/.npm/_logs /cache/ours/x /cache/theirs";
        for path in paths.split(' ') {
            reads.note("/a/tree".as_ref(), Read { path: path.into(), is_listed: false });
        }
        let noted = Vec::from_iter(reads.take().into_iter().map(|it| it.path));
        assert_eq!(noted, ["/a/next/x", "/a/tree/.git/HEAD", "/cache/theirs"].map(PathBuf::from));
        assert_eq!(reads.take(), []);
    }
}
