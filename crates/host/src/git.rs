//! Questions put to the `git` command. None of them writes to the repository.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use incisor_model::{Error, Result};

const REMEDY: &str = "Check that `git status` works in that folder.";

/// Variables that aim git at one particular repository. Hooks are run with them set.
pub(crate) const REPOSITORY_VARIABLES: &[&str] = &[
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_DIR",
    "GIT_GRAFT_FILE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_QUARANTINE_PATH",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
];

/// The root of the checkout that `dir` is part of. `None` without git, outside a repository,
/// and when the enclosing repository ignores `dir`.
pub fn top_level(dir: &Path) -> Option<PathBuf> {
    let dir = dir.canonicalize().ok()?;
    let printed = run(&dir, ["rev-parse", "--show-toplevel"]).ok()?;
    let top = Path::new(OsStr::from_bytes(printed.strip_suffix(b"\n")?)).canonicalize().ok()?;
    let inside = Path::new(".").join(dir.strip_prefix(&top).ok()?);
    let ignored = dir != top
        && run(&top, ["check-ignore".as_ref(), "--quiet".as_ref(), inside.as_os_str()]).is_ok();
    (!ignored).then_some(top)
}

pub(crate) fn status(top: &Path) -> Result<Vec<String>> {
    let printed = run(top, ["status", "--porcelain", "--untracked-files=normal"])?;
    Ok(String::from_utf8_lossy(&printed).lines().map(str::to_owned).collect())
}

/// Tracked and untracked entries under `dir`. A nested repository is one entry.
pub(crate) fn entries(dir: &Path) -> Result<Vec<PathBuf>> {
    let printed = run(dir, ["ls-files", "-z", "--cached", "--others", "--exclude-standard"])?;
    let names = printed.split(|&byte| byte == 0).filter(|name| !name.is_empty());
    Ok(names.map(|name| OsStr::from_bytes(name).into()).collect())
}

/// The paths in the index, from `dir`. There are none outside a repository.
pub fn tracked(dir: &Path) -> Result<HashSet<String>> {
    if top_level(dir).is_none() {
        return Ok(HashSet::new());
    }
    let printed = run(dir, ["ls-files", "-z", "--cached"])?;
    Ok(String::from_utf8_lossy(&printed).split_terminator('\0').map(str::to_owned).collect())
}

/// The way from the top of the repository to `dir`. Empty at the top and outside one; otherwise it ends in `/`.
pub fn prefix(dir: &Path) -> String {
    let below = top_level(dir)
        .and_then(|top| Some(dir.canonicalize().ok()?.strip_prefix(top).ok()?.to_owned()));
    below.iter().flatten().map(|part| format!("{}/", part.to_string_lossy())).collect()
}

/// What git says against a repository that `dir` is in, such as that another user owns it.
pub fn refusal(dir: &Path) -> Option<String> {
    let output = output(dir, ["rev-parse", "--git-dir"]).ok()?;
    let said = String::from_utf8_lossy(&output.stderr);
    // The name of the setting is the same in every language.
    said.contains("safe.directory").then(|| said.split_whitespace().collect::<Vec<_>>().join(" "))
}

pub(crate) fn run(
    dir: &Path,
    args: impl IntoIterator<Item = impl AsRef<OsStr>>,
) -> Result<Vec<u8>> {
    let output = output(dir, args)?;
    if !output.status.success() {
        return Err(Error::unmeasured(
            failure(dir, &String::from_utf8_lossy(&output.stderr)),
            REMEDY,
        ));
    }
    Ok(output.stdout)
}

/// One line. `None` if git looked and found nothing, which is not the same as being unable to look.
pub(crate) fn look_up(dir: &Path, args: &[&str]) -> Result<Option<String>> {
    let output = output(dir, args).map_err(|error| Error::input(error.message, REMEDY))?;
    match output.status.code() {
        Some(0) => Ok(Some(String::from_utf8_lossy(&output.stdout).trim_end_matches('\n').into())),
        code if code == Some(1) || output.stderr.is_empty() => Ok(None),
        _ => Err(Error::input(failure(dir, &String::from_utf8_lossy(&output.stderr)), REMEDY)),
    }
}

fn failure(dir: &Path, why: &str) -> String {
    format!("{}: git failed: {}", dir.display(), why.trim())
}

fn output(dir: &Path, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<Output> {
    let mut command = Command::new("git");
    command.args(["--no-optional-locks", "-c", "core.quotePath=false", "-c", "core.fsmonitor="]);
    // In a group of its own, so that Ctrl-C does not cut the closing tree check short.
    command.args(args).current_dir(dir).stdin(Stdio::null()).process_group(0);
    for name in REPOSITORY_VARIABLES {
        command.env_remove(name);
    }
    command.output().map_err(|error| Error::unmeasured(failure(dir, &error.to_string()), REMEDY))
}
