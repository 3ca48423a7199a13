//! Reads the text and JSON files that users keep, with errors that say where and what to do.

use std::path::Path;

use incisor_model::{Error, Result};
use serde::Deserialize;

pub struct Document<'a> {
    pub(crate) path: &'a Path,
    /// Such as "a floors file".
    pub(crate) what: &'static str,
    pub(crate) remedy: &'static str,
    pub text: String,
}

impl<'a> Document<'a> {
    /// A byte order mark decides the encoding, as Windows tools write UTF-16.
    pub fn read(path: &'a Path, what: &'static str, remedy: &'static str) -> Result<Self> {
        let unreadable = |why: &dyn std::fmt::Display| {
            Error::input(format!("{}: cannot read {what}: {why}", path.display()), remedy)
        };
        let bytes = std::fs::read(path).map_err(|error| unreadable(&error))?;
        let text = match encoding_rs::Encoding::for_bom(&bytes) {
            Some((encoding, _)) => encoding.decode_with_bom_removal(&bytes).0.into_owned(),
            None => String::from_utf8(bytes).map_err(|error| unreadable(&error))?,
        };
        Ok(Self { path, what, remedy, text })
    }

    pub fn json<'t, T: Deserialize<'t>>(&'t self) -> Result<T> {
        serde_json::from_str(&self.text).map_err(|error| {
            let message = error.to_string();
            let why = message.rsplit_once(" at line ").map_or(&*message, |(why, _)| why);
            let why = if error.is_eof() { "it is cut short" } else { why };
            self.malformed_at(error.line(), error.column(), why)
        })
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
