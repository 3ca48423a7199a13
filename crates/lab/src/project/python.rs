use crate::runner::{Runner, Site};
use incisor_model::{Error, Result};
use std::path::{Path, PathBuf};
/// The folder, from the root, whose tests cover the files of `folder`.
pub(super) fn home(_root: &Path, _folder: &Path) -> Result<Option<PathBuf>> {
    Ok(None)
}
pub(super) fn runner<'a>(_: Site<'a>) -> Result<Box<dyn Runner + 'a>> {
    Err(Error::input("there is no driver for this runner", "Use runner = \"command\"."))
}
