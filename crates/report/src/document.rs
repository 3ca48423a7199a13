//! Reads the text and JSON files that users keep, with errors that say where and what to do.

use std::path::Path;

use incisor_model::{Error, Result, json_fault, plain_text};
use serde::Deserialize;

const LARGEST_GIB: u64 = 1;

pub struct Document<'a> {
    pub(crate) path: &'a Path,
    /// Such as "a floors file".
    pub(crate) what: &'static str,
    pub(crate) remedy: &'static str,
    pub text: String,
}

impl<'a> Document<'a> {
    pub fn read(path: &'a Path, what: &'static str, remedy: &'static str) -> Result<Self> {
        let unreadable = |why: &dyn std::fmt::Display, remedy| {
            Error::input(format!("{}: cannot read {what}: {why}", path.display()), remedy)
        };
        if std::fs::metadata(path).is_ok_and(|found| found.len() > LARGEST_GIB << 30) {
            let why = format!("it is larger than {LARGEST_GIB} GiB");
            return Err(unreadable(&why, "Measure each package of the project on its own."));
        }
        let bytes = std::fs::read(path).map_err(|error| unreadable(&error, remedy))?;
        Ok(Self { path, what, remedy, text: plain_text(bytes) })
    }

    pub fn json<'t, T: Deserialize<'t>>(&'t self) -> Result<T> {
        serde_json::from_str(&self.text)
            .map_err(|error| self.malformed_at(error.line(), error.column(), &json_fault(&error)))
    }

    pub fn malformed_at(&self, line: usize, column: usize, why: &str) -> Error {
        Error::input(
            format!("{}:{line}:{column}: not {}: {why}", self.path.display(), self.what),
            self.remedy,
        )
    }

    pub fn malformed(&self, why: &str) -> Error {
        Error::input(format!("{}: not {}: {why}", self.path.display(), self.what), self.remedy)
    }
}

/// As JSON files are committed: indented, and ending in a line break.
pub fn pretty(value: &impl serde::Serialize) -> String {
    serde_json::to_string_pretty(value).expect("our formats have only text for keys") + "\n"
}
