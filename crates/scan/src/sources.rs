//! The files of a project, as detectors see them.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use globset::GlobSet;
use serde::{Deserialize, Serialize};

use crate::globs::{covers, globs};

/// A file's text, or why it has none.
type Text = Result<Arc<str>, String>;

/// Gives the bytes of a file that is not on disk.
type Reader = Arc<dyn Fn(&str) -> Result<Vec<u8>, String> + Send + Sync>;

/// Paths are relative to the root, with `/`.
#[derive(Clone)]
pub struct Sources {
    root: PathBuf,
    files: BTreeMap<String, OnceLock<Text>>,
    scope: BTreeSet<String>,
    /// Whether some text differs from what is on disk.
    overlaid: bool,
    excerpt: bool,
    reader: Option<Reader>,
    /// The globs of the files that no model may see, as written and compiled.
    withheld: (Vec<String>, GlobSet),
}

/// [`Sources`] on their way to another process.
#[derive(Serialize, Deserialize)]
pub(crate) struct Packed {
    root: OsString,
    /// With the texts that are known, which may differ from those on disk.
    files: Vec<(String, Option<Text>)>,
    scope: BTreeSet<String>,
    overlaid: bool,
    excerpt: bool,
    withheld: Vec<String>,
}

impl From<Packed> for Sources {
    fn from(Packed { root, files, scope, overlaid, excerpt, withheld }: Packed) -> Self {
        let cell = |text: Option<Text>| text.map_or_else(OnceLock::new, OnceLock::from);
        let files = files.into_iter().map(|(path, text)| (path, cell(text))).collect();
        let set = globs(&withheld).expect("they were compiled before they were packed");
        let withheld = (withheld, set);
        Self { root: root.into(), files, scope, overlaid, excerpt, reader: None, withheld }
    }
}

impl Sources {
    /// Findings are sought in `scope`. The other `files` may be read to understand those.
    pub fn new(root: &Path, files: Vec<String>, scope: BTreeSet<String>) -> Self {
        let paths = files.into_iter().chain(scope.iter().cloned());
        let files = paths.map(|it| (it, OnceLock::new())).collect();
        let (root, withheld) = (root.into(), Default::default());
        Self { root, files, scope, overlaid: false, excerpt: false, reader: None, withheld }
    }

    pub(crate) fn packed(&self) -> Packed {
        if self.reader.is_some() {
            self.all().for_each(|path| _ = self.text(path));
        }
        Packed {
            root: self.root.clone().into(),
            files: self.files.iter().map(|(path, it)| (path.clone(), it.get().cloned())).collect(),
            scope: self.scope.clone(),
            overlaid: self.overlaid,
            excerpt: self.excerpt,
            withheld: self.withheld.0.clone(),
        }
    }

    /// Keeps the files that these globs cover from every model, in scope or not.
    pub(crate) fn withholding(self, patterns: &[String]) -> incisor_model::Result<Self> {
        Ok(Self { withheld: (patterns.into(), globs(patterns)?), ..self })
    }

    pub(crate) fn is_withheld(&self, path: &str) -> bool {
        covers(&self.withheld.1, path)
    }

    /// A project that is not on disk, such as a commit. Its root is a path that holds nothing.
    pub fn read_by(files: Vec<String>, reader: Reader) -> Self {
        let sources = Self::new(Path::new("/dev/null"), files, BTreeSet::new());
        Self { overlaid: true, reader: Some(reader), ..sources }
    }

    /// The same project, as if it lacked some files.
    pub fn without(&self, is_gone: impl Fn(&str) -> bool) -> Self {
        let mut sources = self.narrowed(|path| !is_gone(path));
        sources.files.retain(|path, _| !is_gone(path));
        sources
    }

    /// The same project, but with this text at `path`. Nothing is written.
    pub fn with_text(&self, path: &str, text: &str) -> Self {
        let mut sources = Self { overlaid: true, ..self.clone() };
        sources.files.insert(path.into(), OnceLock::from(Ok(decode(text.as_bytes()))));
        sources.scope.insert(path.into());
        sources
    }

    /// The same project, with fewer files in scope.
    pub fn narrowed(&self, keep: impl Fn(&str) -> bool) -> Self {
        let mut sources = self.clone();
        sources.scope.retain(|path| keep(path));
        sources
    }

    /// As a part that was cut from a project, such as a cell.
    pub fn into_excerpt(self) -> Self {
        Self { excerpt: true, ..self }
    }

    /// If so, an import that leads nowhere is no fault.
    pub fn is_excerpt(&self) -> bool {
        self.excerpt
    }

    /// If so, a tool that reads the disk needs a copy.
    pub fn is_overlaid(&self) -> bool {
        self.overlaid
    }

    /// The files in scope, in order.
    pub fn scope(&self) -> impl Iterator<Item = &str> {
        self.scope.iter().map(String::as_str)
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Every file of the project, in order.
    pub fn all(&self) -> impl Iterator<Item = &str> {
        self.files.keys().map(String::as_str)
    }

    pub fn has(&self, path: &str) -> bool {
        self.files.contains_key(path)
    }

    pub fn in_scope(&self, path: &str) -> bool {
        self.scope.contains(path)
    }

    /// The files in scope that match, in order.
    pub fn matching(&self, globs: &GlobSet) -> Vec<&str> {
        self.scope.iter().map(String::as_str).filter(|path| globs.is_match(path)).collect()
    }

    /// As [`decode`] gives it. Read once.
    pub fn text(&self, path: &str) -> Result<&str, String> {
        let cell = self.files.get(path).ok_or_else(|| format!("{path}: not in the project"))?;
        let read = || {
            let bytes = match &self.reader {
                Some(reader) => reader(path),
                None => std::fs::read(self.root.join(path)).map_err(|it| it.to_string()),
            };
            bytes.map(|bytes| decode(&bytes)).map_err(|error| format!("{path}: {error}"))
        };
        cell.get_or_init(read).as_deref().map_err(String::clone)
    }
}

/// A file's text as detectors see it: without a byte order mark, and with LF line ends.
pub fn decode(bytes: &[u8]) -> Arc<str> {
    let text = incisor_model::plain_text(bytes.to_vec());
    if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n").into()
    } else {
        text.into()
    }
}
