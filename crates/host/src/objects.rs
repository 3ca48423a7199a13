//! Reads the commits, trees and blobs of any repository, bare ones too. Nothing is checked out,
//! so no filter or line-end conversion touches the bytes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use incisor_model::{Error, Result};

use crate::git::{refusal, run};

const UNSHALLOW: &str = "In a shallow clone, run `git fetch --unshallow` first.";
/// Keeps a command line short enough.
const IDS_AT_ONCE: usize = 500;

#[derive(Debug, Clone)]
pub struct Repository {
    /// The top of the checkout, or the folder of a bare repository.
    pub dir: PathBuf,
}

pub struct Revision {
    pub id: String,
    pub message: String,
    /// Empty at a root, and at the edge of a shallow clone.
    pub parents: Vec<String>,
}

/// Each side is a first line and a count. With a count of 0, it is the line before the change.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Hunk {
    pub old: (u32, u32),
    pub new: (u32, u32),
}

impl Repository {
    /// The one that `dir` is in.
    pub fn open(dir: &Path) -> Result<Self> {
        let ask = |question| run(dir, ["rev-parse", question]).ok().filter(|it| it.len() > 1);
        let found =
            ask("--show-toplevel").or_else(|| ask("--absolute-git-dir")).ok_or_else(|| {
                let why = refusal(dir).unwrap_or("not a git repository".into());
                let message = format!("{}: {why}", dir.display());
                Error::input(message, "Name a local clone in which `git log` works.")
            })?;
        Ok(Self { dir: String::from_utf8_lossy(&found).trim_end_matches('\n').into() })
    }

    /// The one that starts at exactly this folder.
    pub fn at(dir: &Path) -> Option<Self> {
        let is_bare = dir.join("HEAD").is_file() && dir.join("objects").is_dir();
        let dir = dir.canonicalize().ok().filter(|it| is_bare || it.join(".git").exists())?;
        Some(Self { dir })
    }

    fn text(&self, args: &[&str]) -> Result<String> {
        run(&self.dir, args).map(|out| String::from_utf8_lossy(&out).into_owned())
    }

    pub fn origin(&self) -> Option<String> {
        self.text(&["config", "--get", "remote.origin.url"]).ok().map(|it| it.trim().into())
    }

    pub fn is_shallow(&self) -> bool {
        self.text(&["rev-parse", "--is-shallow-repository"]).is_ok_and(|it| it.trim() == "true")
    }

    pub fn commit(&self, name: &str) -> Result<Revision> {
        let wanted = format!("{name}^{{commit}}");
        let id = self.text(&["rev-parse", "--verify", "--quiet", "--end-of-options", &wanted]).ok();
        let found = id.map(|id| self.log(&["-1", id.trim()])).transpose()?;
        found.and_then(|mut it| it.pop()).ok_or_else(|| {
            let message = format!("{name}: no such commit in {}", self.dir.display());
            Error::input(message, format!("Name a commit of that repository. {UNSHALLOW}"))
        })
    }

    /// Of a merge, the branch that was merged into.
    pub fn first_parent(&self, commit: &Revision) -> Result<String> {
        commit.parents.first().cloned().ok_or_else(|| {
            let (why, remedy) = match self.is_shallow() {
                true => ("its parent is not in this shallow clone", UNSHALLOW),
                false => ("a root commit has no parent", "Name the commit that made the fix."),
            };
            Error::input(format!("{:.10}: {why}", commit.id), remedy)
        })
    }

    /// The commits of `HEAD` and of every branch, the newest first.
    pub fn history(&self) -> Result<Vec<Revision>> {
        self.log(&["--ignore-missing", "--branches", "--remotes", "HEAD"])
    }

    fn log(&self, which: &[&str]) -> Result<Vec<Revision>> {
        let log = ["log", "-z", "--no-show-signature", "--encoding=UTF-8", "--format=%H %P%n%B"];
        let revision = |entry: &str| {
            let (ids, message) = entry.split_once('\n')?;
            let mut ids = ids.split_whitespace().map(String::from);
            Some(Revision { id: ids.next()?, parents: ids.collect(), message: message.into() })
        };
        Ok(self
            .text(&[&log[..], which, &["--"]].concat())?
            .split('\0')
            .filter_map(revision)
            .collect())
    }

    /// The full ids of those of these commits that are here.
    pub fn holds(&self, ids: &[&str]) -> Vec<String> {
        let ids: Vec<&str> = ids.iter().copied().filter(|it| is_id(it)).collect();
        let ask = |ids: &[&str]| {
            self.text(&[&["rev-list", "--no-walk", "--ignore-missing"][..], ids].concat())
        };
        let printed: String = ids.chunks(IDS_AT_ONCE).filter_map(|it| ask(it).ok()).collect();
        printed.lines().map(String::from).collect()
    }

    /// The id of each plain file's blob, by its path. Links and submodules are left out.
    pub fn files(&self, commit: &str) -> Result<BTreeMap<String, String>> {
        let file = |entry: &str| {
            let (about, path) = entry.split_once('\t').filter(|it| it.0.starts_with("100"))?;
            Some((path.into(), about.rsplit(' ').next()?.into()))
        };
        let printed = self.text(&["ls-tree", "-r", "-z", "--full-tree", commit])?;
        Ok(printed.split('\0').filter_map(file).collect())
    }

    pub fn blob(&self, id: &str) -> Result<Vec<u8>> {
        run(&self.dir, ["cat-file", "blob", id])
    }

    /// The new path of each file that moved between two commits, by its old one.
    pub fn renames(&self, from: &str, to: &str) -> Result<BTreeMap<String, String>> {
        let options = ["diff-tree", "-r", "-z", "-M", "--name-status", "--diff-filter=R"];
        let printed = self.text(&[&options[..], &[from, to]].concat())?;
        let fields: Vec<&str> = printed.split('\0').collect();
        Ok(fields.chunks_exact(3).map(|it| (it[1].into(), it[2].into())).collect())
    }

    /// The paths that a commit changed, against its first parent.
    pub fn changed(&self, commit: &Revision) -> Result<Vec<String>> {
        let Some(parent) = commit.parents.first() else { return Ok(Vec::new()) };
        let printed = self.text(&["diff-tree", "-r", "-z", "--name-only", parent, &commit.id])?;
        Ok(printed.split_terminator('\0').map(String::from).collect())
    }

    /// Between two blobs. A change of line ends is none.
    pub fn hunks(&self, old: &str, new: &str) -> Result<Vec<Hunk>> {
        let options = "diff --no-ext-diff --no-textconv --no-color --text --unified=0 \
            --inter-hunk-context=0 --diff-algorithm=myers --ignore-space-at-eol";
        let args: Vec<&str> = options.split_whitespace().chain([old, new]).collect();
        let side = |text: &str| {
            let (first, count) = text.split_once(',').unwrap_or((text, "1"));
            Some((first.parse().ok()?, count.parse().ok()?))
        };
        let hunk = |line: &str| {
            let (old, new) = line.strip_prefix("@@ -")?.split_once(" @@")?.0.split_once(" +")?;
            Some(Hunk { old: side(old)?, new: side(new)? })
        };
        Ok(self.text(&args)?.lines().filter_map(hunk).collect())
    }
}

/// Whether text is a commit's id, perhaps shortened, and so neither an option nor a branch.
pub fn is_id(text: &str) -> bool {
    (7..=64).contains(&text.len()) && text.bytes().all(|it| it.is_ascii_hexdigit())
}
