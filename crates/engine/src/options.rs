//! What the engine is asked to do, and what it tells of its progress.

use std::path::PathBuf;
use std::time::Duration;

use incisor_model::Status;

#[derive(Clone, Debug)]
pub struct Options {
    pub jobs: usize,
    /// Slack added to each time limit.
    pub timeout: Duration,
    /// How many times longer than without a mutant the tests may take.
    pub timeout_factor: f64,
    pub baseline_timeout: Duration,
    /// Try every test on every mutant that it covers.
    pub matrix: bool,
    /// A build comes before the tests, and its caches may hide what it reads.
    pub has_build: bool,
    pub confine: bool,
    /// Absolute, or from the project's root.
    pub writable: Vec<PathBuf>,
    pub trace: bool,
    pub timings: bool,
}

pub enum Progress {
    Phase(String),
    Notice(String),
    Trace(String),
    Started { mutants: usize },
    Judged { status: Status },
}
