//! How the user wants the tests to be run.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use incisor_protocol::SourceFile;

use crate::RunnerKind;

#[derive(Clone, Debug)]
pub struct Options {
    /// What they are for, from the root. Empty for the whole repository.
    pub folder: PathBuf,
    /// `None` to detect it.
    pub runner: Option<RunnerKind>,
    pub command: Option<String>,
    pub build: Option<String>,
    /// Where the runner or command is named, and where the build is, from the root.
    pub command_folder: PathBuf,
    pub build_folder: PathBuf,
    pub runner_args: Vec<String>,
    /// The interpreter, or its virtual environment, from the project root.
    pub python: Option<String>,
    /// Check each TypeScript mutant with the project's own compiler.
    pub typecheck: bool,
    pub baseline_timeout: Duration,
    /// In bytes.
    pub memory_limit: u64,
    /// The files that are mutated and those that they import, without their mutants.
    pub sources: Arc<[SourceFile]>,
    /// Those for the whole repository, and for each folder that has its own.
    pub projects: Vec<Options>,
}

impl Options {
    /// Those that hold in a folder, which is given from the root.
    pub fn at(&self, folder: &Path) -> &Self {
        let holding = self.projects.iter().filter(|it| folder.starts_with(&it.folder));
        holding.max_by_key(|it| it.folder.components().count()).unwrap_or(self)
    }
}
