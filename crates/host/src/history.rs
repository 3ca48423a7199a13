//! Reads past commits. Nothing here writes to the repository.

use std::collections::HashMap;
use std::path::Path;

use incisor_model::{Error, Result};

use crate::files::Context;
use crate::git::{look_up, run};

pub struct Commit<'a> {
    dir: &'a Path,
    pub id: String,
    pub subject: String,
}

/// What a commit did to one text file. `None` where the file did not exist.
pub struct Change {
    /// Where the file is today, from the folder that was asked about.
    pub path: String,
    pub before: Option<String>,
    pub after: Option<String>,
}

impl<'a> Commit<'a> {
    pub fn find(dir: &'a Path, revision: &str) -> Result<Self> {
        let text = |args: &[&str]| {
            run(dir, args).map(|out| String::from_utf8_lossy(&out).trim().to_owned())
        };
        let resolve = |name: String| {
            look_up(dir, &["rev-parse", "--verify", "--quiet", "--end-of-options", &name])
        };
        let remedy = "Name a commit of this repository. In a shallow clone, run `git fetch --unshallow` first.";
        let id = resolve(format!("{revision}^{{commit}}"))?.ok_or_else(|| {
            Error::input(format!("{revision}: no such commit in {}", dir.display()), remedy)
        })?;
        resolve(format!("{id}^"))?.ok_or_else(|| {
            Error::input(format!("{revision}: its parent is not in the repository"), remedy)
        })?;
        Ok(Self {
            dir,
            subject: text(&["log", "-1", "--no-show-signature", "--format=%s", &id])?,
            id,
        })
    }

    pub fn short_id(&self) -> &str {
        &self.id[..10]
    }

    /// Against its first parent, within the folder that was asked about.
    pub fn changes(&self) -> Result<Vec<Change>> {
        let parent = format!("{}^", self.id);
        let since: HashMap<String, String> = self.paths_changed(&[&self.id])?.into_iter().collect();
        let blob = |commit: &str, path: &str| {
            let bytes = run(self.dir, ["cat-file", "blob", &format!("{commit}:./{path}")]).ok()?;
            Some(incisor_model::source_text(&bytes))
        };
        let change = |(old, new): (String, String)| Change {
            before: blob(&parent, &old),
            after: blob(&self.id, &new),
            path: since.get(&new).cloned().unwrap_or(new),
        };
        Ok(self.paths_changed(&[&parent, &self.id])?.into_iter().map(change).collect())
    }

    /// Each changed file's old and new path. With one revision, the other is the working tree.
    fn paths_changed(&self, revisions: &[&str]) -> Result<Vec<(String, String)>> {
        // Unlike `git diff`, these never refresh the index.
        let command: &[&str] =
            if revisions.len() == 1 { &["diff-index"] } else { &["diff-tree", "-r"] };
        let options = ["--name-status", "--find-renames", "--relative", "-z"];
        let printed = run(self.dir, [command, &options, revisions, &["--"]].concat())?;
        let printed = String::from_utf8_lossy(&printed);
        let mut fields = printed.split('\0');
        let mut paths = Vec::new();
        while let (Some(status), Some(old)) = (fields.next(), fields.next()) {
            let new = if status.starts_with('R') { fields.next().unwrap_or(old) } else { old };
            paths.push((old.to_owned(), new.to_owned()));
        }
        Ok(paths)
    }
}

/// The commit at which `HEAD` and another revision parted.
pub struct MergeBase<'a> {
    dir: &'a Path,
    pub id: String,
}

impl<'a> MergeBase<'a> {
    pub fn find(dir: &'a Path, revision: &str) -> Result<Self> {
        let question = ["merge-base", "HEAD", &fetched_commit(dir, revision)?];
        Ok(Self { dir, id: ask_about(dir, revision, &question, "no history shared with HEAD")? })
    }

    /// One that was found before.
    pub fn at(dir: &'a Path, id: &str) -> Self {
        Self { dir, id: id.into() }
    }

    /// `None` if it had no such file. The path starts at the folder that was asked about.
    pub fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        if run(self.dir, ["--literal-pathspecs", "ls-tree", &self.id, "--", path])?.is_empty() {
            return Ok(None);
        }
        run(self.dir, ["cat-file", "blob", &format!("{}:./{path}", self.id)]).map(Some)
    }
}

pub(crate) fn fetched_commit(dir: &Path, revision: &str) -> Result<String> {
    let name = format!("{revision}^{{commit}}");
    let question = ["rev-parse", "--verify", "--quiet", "--end-of-options", &name];
    ask_about(dir, revision, &question, "no such commit")
}

fn ask_about(dir: &Path, revision: &str, question: &[&str], failure: &str) -> Result<String> {
    let remedy = "Name a branch or commit that has been fetched. In a shallow clone, run `git fetch --unshallow` first; with actions/checkout, set `fetch-depth: 0`.";
    let failed = || Error::input(format!("{revision}: {failure} in {}", dir.display()), remedy);
    look_up(dir, question)?.ok_or_else(failed)
}

/// Both sets of changes to `base`, or `None` if they conflict.
pub fn merge(dir: &Path, base: &str, ours: &str, theirs: &str) -> Result<Option<String>> {
    let folder = tempfile::tempdir().context("create", &std::env::temp_dir())?;
    let mut args = vec!["merge-file".into(), "--stdout".into(), "--quiet".into()];
    for (name, text) in [("ours", ours), ("base", base), ("theirs", theirs)] {
        let path = folder.path().join(name);
        std::fs::write(&path, text).context("write", &path)?;
        args.push(path);
    }
    Ok(run(dir, args).ok().and_then(|merged| String::from_utf8(merged).ok()))
}
