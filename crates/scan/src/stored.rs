//! Reads a JSON file whose format has a version.

use std::path::Path;

use incisor_model::{Error, Result, json_fault};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use incisor_project::decode;

/// A kind of JSON file, in the words of its errors.
pub struct Format {
    /// Such as "a baseline".
    pub what: &'static str,
    pub remedy: &'static str,
    /// The newest that this incisor reads.
    pub version: u32,
}

impl Format {
    pub fn read<T: DeserializeOwned>(&self, path: &Path) -> Result<T> {
        let bytes = std::fs::read(path).map_err(|error| {
            let message = format!("{}: cannot read {}: {error}", path.display(), self.what);
            Error::input(message, self.remedy)
        })?;
        self.parse(path, &bytes)
    }

    /// `path` is for the errors.
    pub fn parse<T: DeserializeOwned>(&self, path: &Path, bytes: &[u8]) -> Result<T> {
        /// As much as every version has in common.
        #[derive(Deserialize)]
        struct Envelope {
            #[serde(default, alias = "formatVersion")]
            version: u32,
        }
        let fail = |why: String| Error::input(format!("{}:{why}", path.display()), self.remedy);
        let malformed = |error: serde_json::Error| {
            let why = json_fault(&error);
            fail(format!("{}:{}: not {}: {why}", error.line(), error.column(), self.what))
        };
        let text = decode(bytes);
        match serde_json::from_str(&text) {
            Ok(Envelope { version }) if version > self.version => {
                let (name, known) = (path.display(), self.version);
                let message =
                    format!("{name}: it has format {version}; this incisor reads {known}");
                Err(Error::input(message, "Upgrade incisor."))
            }
            _ => serde_json::from_str(&text).map_err(malformed),
        }
    }
}
