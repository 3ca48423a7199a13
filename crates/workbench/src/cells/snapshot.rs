//! A repository as it was at one commit, read from git as it is needed.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use incisor_host::objects::Repository;
use incisor_model::{Error, LineIndex, Result};
use incisor_project::decode;
use incisor_scan::{Sources, secrets};
use incisor_syntax::Language;
use incisor_syntax::outline::Module;

use super::read::is_confined;

pub struct Snapshot<'r> {
    repository: &'r Repository,
    pub commit: String,
    /// The id of each file's blob.
    pub blobs: Arc<BTreeMap<String, String>>,
    pub sources: Sources,
}

impl<'r> Snapshot<'r> {
    pub fn new(repository: &'r Repository, commit: &str) -> Result<Self> {
        let mut blobs = repository.files(commit)?;
        blobs
            .retain(|path, _| is_confined(path) && !path.split('/').any(|it| it == "node_modules"));
        let blobs = Arc::new(blobs);
        let (store, ids) = (repository.clone(), Arc::clone(&blobs));
        let read = move |path: &str| store.blob(&ids[path]).map_err(|it| it.message);
        let sources = Sources::read_by(blobs.keys().cloned().collect(), Arc::new(read));
        Ok(Self { repository, commit: commit.into(), blobs, sources })
    }

    pub fn bytes(&self, path: &str) -> Result<Vec<u8>> {
        let id = self.blobs.get(path).ok_or_else(|| {
            let message = format!("{path}: no such file at {:.10}", self.commit);
            Error::input(message, "Name a file that exists both before and after the fix.")
        })?;
        self.repository.blob(id)
    }

    /// Empty for a file that is not there.
    pub fn text(&self, path: &str) -> &str {
        self.sources.text(path).unwrap_or_default()
    }

    /// The same commit, as if it had only these files.
    pub fn only(&self, paths: &BTreeSet<String>) -> Sources {
        self.sources.without(|path| !paths.contains(path))
    }
}

/// Why a file cannot be a cell's, if so. Languages without a parser here pass as any text does.
pub fn flaw(path: &str, bytes: &[u8]) -> Option<String> {
    let text = decode(bytes);
    if text.contains('\0') {
        return Some(format!("{path} is not text"));
    }
    let error = match Language::of(path)? {
        Language::Rust => incisor_syntax::mutations(path, &text, &Default::default()).err()?,
        _ => Module::parse(path, &text).err()?,
    };
    let line = LineIndex::new(&text).line_of(error.offset);
    Some(format!("{path}:{line} does not parse: {}", error.message))
}

/// The bytes with their secrets replaced, and how many there were. Without any they are unchanged.
pub fn scrub(bytes: Vec<u8>) -> (Vec<u8>, usize) {
    let (scrubbed, count) = match str::from_utf8(&bytes) {
        Ok(text) => secrets::scrub(text),
        Err(_) => secrets::scrub(&decode(&bytes)),
    };
    (if count == 0 { bytes } else { scrubbed.into_bytes() }, count)
}
