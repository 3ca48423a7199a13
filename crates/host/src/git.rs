//! Questions put to the `git` command. None of them writes to the repository.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use incisor_model::{Error, Result};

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

pub(crate) fn run(
    dir: &Path,
    args: impl IntoIterator<Item = impl AsRef<OsStr>>,
) -> Result<Vec<u8>> {
    let mut command = Command::new("git");
    command.args(["--no-optional-locks", "-c", "core.quotePath=false", "-c", "core.fsmonitor="]);
    // In a group of its own, so that Ctrl-C does not cut the closing tree check short.
    command.args(args).current_dir(dir).stdin(Stdio::null()).process_group(0);
    for name in REPOSITORY_VARIABLES {
        command.env_remove(name);
    }
    let failed = |why: &str| {
        Error::unmeasured(
            format!("{}: git failed: {}", dir.display(), why.trim()),
            "Check that `git status` works in that folder.",
        )
    };
    let output = command.output().map_err(|error| failed(&error.to_string()))?;
    if !output.status.success() {
        return Err(failed(&String::from_utf8_lossy(&output.stderr)));
    }
    Ok(output.stdout)
}
