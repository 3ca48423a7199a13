//! Where a command was started, and the project that the folder belongs to.

use std::path::{Path, PathBuf};

use incisor_model::{Error, Result};

pub struct Project {
    pub root: PathBuf,
    /// Paths on the command line start here.
    pub cwd: PathBuf,
}

impl Project {
    pub fn find(directory: Option<&Path>) -> Result<Self> {
        let directory = directory.unwrap_or(Path::new("."));
        let cwd = directory.canonicalize().map_err(|error| {
            let message = format!("{}: {error}", directory.display());
            Error::input(message, "Name a folder of the project with -C.")
        })?;
        Ok(Self { root: incisor_lab::find_root(&cwd)?, cwd })
    }

    pub fn output_dir(&self) -> PathBuf {
        self.root.join(".incisor")
    }

    /// A path as the user would type it from here.
    pub fn shown(&self, path: &Path) -> String {
        path.strip_prefix(&self.cwd).unwrap_or(path).to_string_lossy().into_owned()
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
