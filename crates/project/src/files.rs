//! The files of a project, each read at most once.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use incisor_model::Globs;
use serde::{Deserialize, Serialize};

/// A file's text, or why it has none.
type Text = Result<Arc<str>, String>;

/// Gives the bytes of a file that is not on disk.
pub type Reader = Arc<dyn Fn(&str) -> Result<Vec<u8>, String> + Send + Sync>;

/// Paths are from the root, with `/`.
#[derive(Clone, Serialize, Deserialize)]
#[serde(from = "Packed", into = "Packed")]
pub struct Files {
    root: PathBuf,
    texts: BTreeMap<String, OnceLock<Text>>,
    overlaid: bool,
    reader: Option<Reader>,
    withheld: Globs,
}

/// For another process, with the texts that are known, which may differ from those on disk.
#[derive(Serialize, Deserialize)]
struct Packed(OsString, Vec<(String, Option<Text>)>, bool, Globs);

impl From<Packed> for Files {
    fn from(Packed(root, texts, overlaid, withheld): Packed) -> Self {
        let cell = |text: Option<Text>| text.map_or_else(OnceLock::new, OnceLock::from);
        let texts = texts.into_iter().map(|(path, text)| (path, cell(text))).collect();
        Self { root: root.into(), texts, overlaid, reader: None, withheld }
    }
}

impl From<Files> for Packed {
    fn from(files: Files) -> Self {
        if files.reader.is_some() {
            files.all().for_each(|path| _ = files.text(path));
        }
        let texts = files.texts.into_iter().map(|(path, text)| (path, text.into_inner()));
        Self(files.root.into(), texts.collect(), files.overlaid, files.withheld)
    }
}

impl Files {
    pub fn new(root: &Path, paths: impl IntoIterator<Item = String>) -> Self {
        let texts = paths.into_iter().map(|path| (path, OnceLock::new())).collect();
        Self { root: root.into(), texts, overlaid: false, reader: None, withheld: Globs::default() }
    }

    /// Those that git does not ignore.
    pub fn list(root: &Path) -> incisor_model::Result<Self> {
        Ok(Self::new(root, incisor_host::list_files(root)?))
    }

    /// A project that is not on disk, such as a commit. Its root is a path that holds nothing.
    pub fn read_by(paths: Vec<String>, reader: Reader) -> Self {
        Self { overlaid: true, reader: Some(reader), ..Self::new(Path::new("/dev/null"), paths) }
    }

    /// Keeps the text of the files that these globs cover from every model.
    pub fn withhold(&mut self, globs: Globs) {
        self.withheld = globs;
    }

    pub fn is_withheld(&self, path: &str) -> bool {
        self.withheld.covers(path)
    }

    pub fn retain(&mut self, keep: impl Fn(&str) -> bool) {
        self.texts.retain(|path, _| keep(path));
    }

    /// Gives `path` this text from now on. Nothing is written.
    pub fn overlay(&mut self, path: &str, text: &str) {
        self.texts.insert(path.into(), OnceLock::from(Ok(decode(text.as_bytes()))));
        self.overlaid = true;
    }

    /// Whether some text differs from what is on disk, so that a tool that reads it needs a copy.
    pub fn is_overlaid(&self) -> bool {
        self.overlaid
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// In order.
    pub fn all(&self) -> impl Iterator<Item = &str> {
        self.texts.keys().map(String::as_str)
    }

    pub fn has(&self, path: &str) -> bool {
        self.texts.contains_key(path)
    }

    /// As [`decode`] gives it.
    pub fn text(&self, path: &str) -> Result<&str, String> {
        let cell = self.texts.get(path).ok_or_else(|| format!("{path}: not in the project"))?;
        let read = || {
            let bytes = match &self.reader {
                Some(reader) => reader(path),
                None => incisor_host::read_listed(&self.root, path),
            };
            bytes.map(|bytes| decode(&bytes)).map_err(|error| format!("{path}: {error}"))
        };
        cell.get_or_init(read).as_deref().map_err(String::clone)
    }
}

/// A file's text without a byte order mark, and with LF line ends.
pub fn decode(bytes: &[u8]) -> Arc<str> {
    let text = incisor_model::plain_text(bytes.to_vec());
    if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n").into()
    } else {
        text.into()
    }
}
