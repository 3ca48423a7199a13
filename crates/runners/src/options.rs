//! How the user wants the tests to be run.

use std::time::Duration;

#[derive(Clone, Debug)]
pub struct Options {
    pub command: Option<String>,
    pub build: Option<String>,
    pub runner_args: Vec<String>,
    /// The interpreter, or its virtual environment, from the project root.
    pub python: Option<String>,
    /// Check each TypeScript mutant with the project's own compiler.
    pub typecheck: bool,
    pub baseline_timeout: Duration,
    /// In bytes.
    pub memory_limit: u64,
}
