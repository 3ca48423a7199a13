//! Systems without overlays copy every folder.

use std::io::{self, ErrorKind};
use std::path::Path;
use std::process::Command;

pub fn enter_namespaces(_: bool) {}

pub(crate) fn serve_trial() -> bool {
    false
}

pub(crate) fn works_in(_: &Path) -> bool {
    false
}

pub(crate) fn mount(_: &Path, _: &Path, _: &Path, _: &Path) -> io::Result<()> {
    Err(ErrorKind::Unsupported.into())
}

pub(crate) fn hide(_: &Path) -> io::Result<()> {
    Err(ErrorKind::Unsupported.into())
}

pub(crate) fn unmount_below(_: &Path) {}

pub(crate) fn let_unmount(_: &mut Command) {}
