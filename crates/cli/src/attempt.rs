//! Marks a stored result as stale from the moment at which a run sets out to replace it.
//!
//! The mark is written first, so a run that is killed leaves it too. It is named after the result's
//! content, so it does not touch another result that is put in the same place.

use std::path::{Path, PathBuf};

use incisor_lab::file_digest;
use incisor_model::Result;

use crate::project::Project;

const PREFIX: &str = "unfinished-";

pub struct Attempt {
    mark: Option<PathBuf>,
    /// Why the result was marked already.
    pub earlier_failure: Option<String>,
}

impl Attempt {
    pub fn begin(project: &Project, result: &Path) -> Self {
        let earlier_failure = failure_after(project, result);
        let mark =
            mark_of(project, result).filter(|_| incisor_host::output_dir(&project.root).is_ok());
        let attempt = Self { mark, earlier_failure };
        attempt.note("a later run has not finished");
        attempt
    }

    /// Hands the outcome of a step on, and keeps its error as the cause.
    pub fn step<T>(&self, outcome: Result<T>) -> Result<T> {
        if let Err(error) = &outcome {
            let headline = error.message.lines().next().unwrap_or_default();
            self.note(&format!("a later run failed: {}", headline.trim_end_matches(['.', ':'])));
        }
        outcome
    }

    /// Once the new result is stored.
    pub fn finish(self) {
        if let Some(mark) = &self.mark {
            // If it stays, it is about a result that is no longer there.
            let _ = incisor_host::remove(mark);
        }
    }

    fn note(&self, cause: &str) {
        if let Some(mark) = &self.mark {
            // A checkout that cannot be written to can still be measured.
            let _ = incisor_host::write_atomically(mark, cause.as_bytes());
        }
    }
}

/// What became of a run that should have replaced this result.
pub fn failure_after(project: &Project, result: &Path) -> Option<String> {
    // Mostly there is none, which spares a large report being read.
    let mut entries = project.output_dir().read_dir().ok()?.flatten();
    entries.find(|it| it.file_name().to_string_lossy().starts_with(PREFIX))?;
    incisor_host::read_text(&mark_of(project, result)?).ok()
}

fn mark_of(project: &Project, result: &Path) -> Option<PathBuf> {
    let digest = result.is_file().then(|| file_digest(result))??;
    (!digest.is_empty()).then(|| project.output_dir().join(format!("{PREFIX}{digest}")))
}
