//! Where a command was started, and the project that the folder belongs to.

use std::path::{Path, PathBuf};

use incisor_host::Revision;
use incisor_model::{Error, Result};

pub struct Project {
    pub root: PathBuf,
    /// Paths on the command line start here.
    pub cwd: PathBuf,
    /// Where config, floors and baselines come from, if not from the working tree.
    pub policy: Option<Revision>,
}

impl Project {
    pub fn find(directory: Option<&Path>, policy_from: Option<&str>) -> Result<Self> {
        let directory = directory.unwrap_or(Path::new("."));
        let cwd = directory.canonicalize().map_err(|error| {
            let message = format!("{}: {error}", directory.display());
            Error::input(message, "Name a folder of the project with -C.")
        })?;
        let root = incisor_project::find_root(&cwd)?;
        let policy = policy_from.map(|revision| Revision::open(&root, revision)).transpose()?;
        Ok(Self { root, cwd, policy })
    }

    /// Where to read a file or folder that sets a gate. A relative path starts at the root.
    pub fn policy_path(&self, path: impl AsRef<Path>) -> Result<PathBuf> {
        let path = self.root.join(path);
        self.policy.as_ref().map_or(Ok(path.clone()), |policy| policy.version_of(&path))
    }

    /// For a flag or command that would rewrite such a file.
    pub fn allow_policy_change(&self, what: &str) -> Result<()> {
        let message =
            format!("{what} changes a file that --policy-from reads from another revision");
        self.policy.as_ref().map_or(Ok(()), |_| Err(Error::input(message, "Drop --policy-from.")))
    }

    pub fn output_dir(&self) -> PathBuf {
        self.root.join(".incisor")
    }

    /// A path as the user would type it from here.
    pub fn shown(&self, path: &Path) -> String {
        path.strip_prefix(&self.cwd).unwrap_or(path).to_string_lossy().into_owned()
    }

    /// `None` for a path that is outside the project, or does not exist.
    pub fn path_from_root(&self, typed: &Path) -> Option<String> {
        let real = self.cwd.join(typed).canonicalize().ok()?;
        Some(real.strip_prefix(&self.root).ok()?.to_string_lossy().into_owned())
    }

    /// The report that was named on the command line, or else the usual one.
    pub fn report_path(&self, named: Option<&Path>) -> PathBuf {
        named.map_or_else(|| self.output_dir().join("report.json"), |path| self.cwd.join(path))
    }
}

/// `YYYY-MM-DD`, in UTC like the dates in reports.
pub fn today() -> String {
    jiff::Timestamp::now().strftime("%F").to_string()
}
