//! The files of a project, and those of them in which findings are sought.

use std::collections::BTreeSet;
use std::ops::Deref;
use std::path::Path;

use incisor_model::Globs;
use incisor_project::{Files, Reader};
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub struct Sources {
    files: Files,
    scope: BTreeSet<String>,
    /// Those in scope that no deployment runs, and that nobody asked for by name.
    helpers: BTreeSet<String>,
    excerpt: bool,
}

impl Deref for Sources {
    type Target = Files;

    fn deref(&self) -> &Files {
        &self.files
    }
}

impl Sources {
    /// Findings are sought in `scope`. The other `files` may be read to understand those.
    pub fn new(root: &Path, files: Vec<String>, scope: BTreeSet<String>) -> Self {
        let files = Files::new(root, files.into_iter().chain(scope.iter().cloned()));
        Self { files, scope, helpers: BTreeSet::new(), excerpt: false }
    }

    /// See [`Files::read_by`].
    pub fn read_by(files: Vec<String>, reader: Reader) -> Self {
        let files = Files::read_by(files, reader);
        Self { files, scope: BTreeSet::new(), helpers: BTreeSet::new(), excerpt: false }
    }

    /// See [`Files::withhold`].
    pub(crate) fn withholding(mut self, withheld: Globs) -> Self {
        self.files.withhold(withheld);
        self
    }

    pub(crate) fn with_helpers(self, helpers: BTreeSet<String>) -> Self {
        Self { helpers, ..self }
    }

    /// Whether it is a script, a CI helper or test data, where a weak setting harms nobody.
    pub fn is_helper(&self, path: &str) -> bool {
        self.helpers.contains(path)
    }

    /// The same project, as if it lacked some files.
    pub fn without(&self, is_gone: impl Fn(&str) -> bool) -> Self {
        let mut sources = self.narrowed(|path| !is_gone(path));
        sources.files.retain(|path| !is_gone(path));
        sources
    }

    /// The same project, but with this text at `path`. Nothing is written.
    pub fn with_text(&self, path: &str, text: &str) -> Self {
        let mut sources = self.clone();
        sources.files.overlay(path, text);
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

    /// The files in scope, in order.
    pub fn scope(&self) -> impl Iterator<Item = &str> {
        self.scope.iter().map(String::as_str)
    }

    pub fn in_scope(&self, path: &str) -> bool {
        self.scope.contains(path)
    }

    /// The files in scope that match, in order.
    pub fn matching(&self, globs: &Globs) -> Vec<&str> {
        self.scope().filter(|path| globs.is_match(path)).collect()
    }
}
