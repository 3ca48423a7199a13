//! A detector's file, and errors that point into it.

use incisor_model::{Band, Error, Globs, Result, Severity};
use include_dir::{Dir, include_dir};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_saphyr::{Location, Spanned};

use crate::{About, Sample, Settings};

pub static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/detectors");
const VERSION: u32 = 1;

/// A detector's file holds its canaries, which are no defects of the project.
pub fn is_definition(path: &str, settings: &Settings) -> bool {
    let rest = path.strip_prefix(settings.detectors_folder());
    rest.is_some_and(|it| it.starts_with('/') && (is_yaml(it) || it.contains("/categories/")))
}

pub fn is_yaml(path: &str) -> bool {
    let extension = path.rsplit_once('.').map(|(_, it)| it.to_ascii_lowercase());
    matches!(extension.as_deref(), Some("yml" | "yaml"))
}

/// The text of a file in a folder of detectors.
pub struct Document {
    /// For messages.
    pub origin: String,
    /// From the folder of detectors.
    pub path: String,
    pub text: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Definition {
    version: Option<Spanned<u32>>,
    id: Option<Spanned<String>>,
    domain: Option<String>,
    class: Spanned<String>,
    band: Option<Band>,
    severity: Severity,
    files: Option<Spanned<Value>>,
    resolution: Spanned<String>,
    #[serde(default)]
    canaries: Vec<Sample>,
    #[serde(default)]
    anti_canaries: Vec<Sample>,

    pub rules: Option<Spanned<Vec<Spanned<Value>>>>,
    /// Its rules are about what is deployed, so they pass over what is not.
    #[serde(default)]
    pub production_only: bool,
    pub command: Option<Spanned<Value>>,
    pub timeout: Option<Spanned<f64>>,
    pub exit_codes: Option<Vec<i32>>,
    pub engine: Option<Spanned<String>>,
    pub prompt: Option<String>,
}

impl Definition {
    /// `usual_files` apply where the file names none.
    pub fn about(&self, document: &Document, usual_files: &[&str]) -> Result<About> {
        let (folder, name) = document.path.rsplit_once('/').unwrap_or(("", &document.path));
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        let id = self.id.as_ref().map_or(stem, |it| &it.value);
        if id.is_empty() || !id.chars().all(|it| it.is_alphanumeric() || "-_./".contains(it)) {
            let error =
                Error::input(format!("`{id}` is no id"), "Use letters, digits and hyphens.");
            return Err(document.blame(self.id.as_ref().map(|it| it.referenced), error));
        }
        for (key, text) in [("class", &self.class), ("resolution", &self.resolution)] {
            if text.value.trim().is_empty() {
                let error = Error::input(format!("`{key}` is empty"), "Give it some text.");
                return Err(document.blame(Some(text.referenced), error));
            }
        }
        let domain = self.domain.as_deref().or(folder.split('/').next()).unwrap_or_default();
        if domain.is_empty() {
            let remedy = "Add `domain`, or move the file into a folder named after its domain.";
            return Err(document.blame(None, Error::input("it has no domain", remedy)));
        }
        let files = match &self.files {
            Some(files) => texts("files", &files.value).and_then(|it| Globs::new(&it)),
            None if usual_files.is_empty() => Err(Error::input(
                "it does not say which files it applies to",
                "Add a line like: files: [\"**/*.ts\"]",
            )),
            None => Globs::new(usual_files),
        };
        Ok(About {
            id: id.into(),
            domain: domain.into(),
            class: self.class.value.trim().into(),
            band: self.band.unwrap_or(Band::Deterministic),
            severity: self.severity,
            files: files
                .map_err(|it| document.blame(self.files.as_ref().map(|it| it.referenced), it))?,
            resolution: self.resolution.value.trim().into(),
            canaries: self.canaries.clone(),
            anti_canaries: self.anti_canaries.clone(),
            origin: document.origin.clone(),
        })
    }
}

impl Document {
    pub fn definition(&self) -> Result<Definition> {
        /// As much as every version of the format has in common.
        #[derive(Deserialize)]
        struct Envelope {
            version: Option<Spanned<u32>>,
        }
        let read = self.yaml::<Definition>();
        let version = match &read {
            Ok(definition) => definition.version.clone(),
            Err(_) => self.yaml::<Envelope>().ok().and_then(|it| it.version),
        };
        match version.filter(|it| it.value > VERSION) {
            Some(Spanned { value, referenced, .. }) => {
                let message = format!("it has format {value}; this incisor reads {VERSION}");
                Err(self.blame(Some(referenced), Error::input(message, "Upgrade incisor.")))
            }
            None => read,
        }
    }

    pub fn yaml<T: DeserializeOwned>(&self) -> Result<T> {
        ast_grep_config::from_str(&self.text).map_err(|error| {
            let message = error.without_snippet().to_string();
            let why = message.rsplit_once(" at line ").map_or(&*message, |(why, _)| why);
            let remedy = "Correct the file. If this folder holds no detectors, name another \
                with `detectors` under [scan] in incisor.toml.";
            self.blame(error.location(), Error::input(format!("not a detector: {why}"), remedy))
        })
    }

    pub fn place(&self, location: Option<Location>) -> String {
        let (line, column) = location.map_or((1, 1), |it| (it.line().max(1), it.column().max(1)));
        format!("{}:{line}:{column}", self.origin)
    }

    pub fn blame(&self, location: Option<Location>, error: Error) -> Error {
        Error { message: format!("{}: {}", self.place(location), error.message), ..error }
    }
}

/// One text, or a list of at least one.
pub fn texts(key: &str, value: &Value) -> Result<Vec<String>> {
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    let texts: Option<Vec<_>> = items.iter().map(|it| it.as_str().map(str::to_owned)).collect();
    texts.filter(|it| !it.is_empty()).ok_or_else(|| {
        let message = format!("`{key}` is not a text or a list of texts");
        Error::input(message, format!("Write it like this: {key}: [\"one\", \"another\"]"))
    })
}
