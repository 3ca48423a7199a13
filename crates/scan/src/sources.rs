//! The files of a project, as detectors see them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use globset::GlobSet;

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
}

impl Sources {
    /// Findings are sought in `scope`. The other `files` may be read to understand those.
    pub fn new(root: &Path, files: Vec<String>, scope: BTreeSet<String>) -> Self {
        let paths = files.into_iter().chain(scope.iter().cloned());
        let files = paths.map(|it| (it, OnceLock::new())).collect();
        Self { root: root.into(), files, scope, overlaid: false, excerpt: false, reader: None }
    }

    /// A project that is not on disk, such as a commit. Its root is a path that holds nothing.
    pub(crate) fn read_by(files: Vec<String>, reader: Reader) -> Self {
        let sources = Self::new(Path::new("/dev/null"), files, BTreeSet::new());
        Self { overlaid: true, reader: Some(reader), ..sources }
    }

    /// The same project, as if it lacked some files.
    pub(crate) fn without(&self, is_gone: impl Fn(&str) -> bool) -> Self {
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

    /// Without a byte order mark, and with LF line ends. Read once.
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

pub(crate) fn decode(bytes: &[u8]) -> Arc<str> {
    let text = incisor_model::plain_text(bytes.to_vec());
    if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n").into()
    } else {
        text.into()
    }
}
