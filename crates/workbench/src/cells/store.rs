//! Writes a cell into a corpus: whole or not at all, and never over another.

use std::path::{Path, PathBuf};

use incisor_host::write_atomically;
use incisor_model::{Error, Result, counted};
use incisor_scan::secrets::PLACEHOLDER;

use super::read::SIDES;
use super::{Cell, LABEL_FILE};

/// An id names a folder, so it must be one plain word.
pub fn check_id(id: &str) -> std::result::Result<(), String> {
    let is_word = id.starts_with(char::is_alphanumeric)
        && id.len() <= 120
        && id.chars().all(|it| it.is_alphanumeric() || "-_.+@".contains(it));
    let why =
        || format!("`{id}` cannot be a cell's id, which has letters, digits, `-`, `_` and `.`");
    is_word.then_some(()).ok_or_else(why)
}

/// Gives the cell's folder.
pub fn store(corpus: &Path, cell: &Cell) -> Result<PathBuf> {
    let id = &cell.canonical.id;
    check_id(id).map_err(|why| Error::input(why, "Choose another with --id."))?;
    let folder = corpus.join(id);
    if folder.symlink_metadata().is_ok() {
        let message = format!("{}: the cell exists already", folder.display());
        return Err(Error::input(message, "Delete it, or choose another id with --id."));
    }
    let failed = |error: std::io::Error| {
        let message = format!("{}: cannot write: {error}", folder.display());
        Error::input(message, "Name a folder you may write to with --corpus.")
    };
    std::fs::create_dir_all(corpus).map_err(failed)?;
    let draft = tempfile::Builder::new().prefix(".cell-").tempdir_in(corpus).map_err(failed)?;
    let is_lone = cell.vuln.len() == 1 && cell.safe.len() == 1;
    for (name, side) in SIDES.into_iter().zip([&cell.vuln, &cell.safe]) {
        for (path, bytes) in side {
            let lone =
                Path::new(name).with_extension(Path::new(path).extension().unwrap_or_default());
            let place = if is_lone { lone } else { Path::new(name).join(path) };
            write_atomically(&draft.path().join(place), bytes)?;
        }
    }
    let label = serde_json::to_string_pretty(&cell.canonical).expect("its keys are all text");
    write_atomically(&draft.path().join(LABEL_FILE), (label + "\n").as_bytes())?;
    std::fs::rename(draft.path(), &folder).map_err(failed)?;
    Ok(folder)
}

/// What a new cell holds, for its maker to check.
pub fn describe(cell: &Cell) -> Vec<String> {
    let it = &cell.canonical;
    let (shape, files) = (it.shape.name(), counted(cell.vuln.len() as u64, "file"));
    let place = format!("{}:{} in {}", it.file, it.line, it.canonical_symbol);
    let scrubbed = it.scrubbed.map(|count| {
        format!("scrubbed {}: {PLACEHOLDER} stands there", counted(count as u64, "secret"))
    });
    [format!("{} at {place}; {shape}, {files}", it.class)].into_iter().chain(scrubbed).collect()
}
