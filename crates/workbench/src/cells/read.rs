//! Reads a corpus: a folder of cells on disk, or the one in the binary.

use std::fs;
use std::path::{Path, PathBuf};

use incisor_model::{Error, Result, tidy_path};
use incisor_scan::stored::Format;
use include_dir::{Dir, include_dir};

use super::canonical::VERSION;
use super::{Canonical, Cell, Side};

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/corpus");

const FORMAT: Format = Format {
    what: "a cell's label",
    remedy: "Correct it; docs/scan/cells.md lists its keys.",
    version: VERSION,
};
pub const LABEL_FILE: &str = "canonical.json";
pub(super) const SIDES: [&str; 2] = ["vuln", "safe"];
const LAYOUT: &str =
    "A cell holds canonical.json, and vuln.EXT with safe.EXT, or vuln/ with safe/.";

/// In the order of their ids. Folders that hold no part of a cell are passed over.
pub fn load(corpus: &Path) -> Result<Vec<Cell>> {
    let mut cells: Vec<(Cell, PathBuf)> = Vec::new();
    for folder in children(corpus)? {
        if !folder.is_dir() || name_of(&folder).starts_with('.') {
            continue;
        }
        let mut files = Side::new();
        for part in children(&folder)?.iter().filter(|it| is_part(&name_of(it))) {
            gather(part, name_of(part), &mut files)?;
        }
        if files.is_empty() {
            continue;
        }
        let cell = assemble(&folder, files, false)?;
        let id = &cell.canonical.id;
        if let Some((_, other)) = cells.iter().find(|(it, _)| it.canonical.id == *id) {
            let message =
                format!("{}: {} has the id `{id}` too", folder.display(), other.display());
            return Err(Error::input(message, "Give each cell its folder's name as its id."));
        }
        cells.push((cell, folder));
    }
    cells.sort_by(|(a, _), (b, _)| a.canonical.id.cmp(&b.canonical.id));
    Ok(cells.into_iter().map(|(cell, _)| cell).collect())
}

pub fn built_in() -> Result<Vec<Cell>> {
    let cell = |folder: &Dir| {
        let (mut files, mut pending) = (Side::new(), vec![folder]);
        while let Some(inner) = pending.pop() {
            pending.extend(inner.dirs());
            for file in inner.files() {
                let path = file.path().strip_prefix(folder.path()).unwrap_or(file.path());
                files.insert(path.to_string_lossy().into_owned(), file.contents().into());
            }
        }
        assemble(folder.path(), files, true)
    };
    BUILT_IN.dirs().map(cell).collect()
}

pub(super) fn unreadable(path: &Path, error: &std::io::Error) -> Error {
    let message = format!("{}: cannot read: {error}", path.display());
    Error::input(message, "Check that the path exists and that you may read it.")
}

/// In order.
pub(super) fn children(folder: &Path) -> Result<Vec<PathBuf>> {
    let list = || fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect();
    let listed: std::io::Result<Vec<PathBuf>> = list();
    let mut paths = listed.map_err(|it| unreadable(folder, &it))?;
    paths.sort();
    Ok(paths)
}

pub(super) fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn stem(name: &str) -> &str {
    name.split('.').next().unwrap_or(name)
}

fn is_side(name: &str) -> bool {
    SIDES.iter().any(|side| stem(name).eq_ignore_ascii_case(side))
}

fn is_part(name: &str) -> bool {
    name.eq_ignore_ascii_case(LABEL_FILE) || is_side(name)
}

fn gather(path: &Path, key: String, files: &mut Side) -> Result<()> {
    let kind = fs::symlink_metadata(path).map_err(|it| unreadable(path, &it))?.file_type();
    if kind.is_dir() {
        for child in children(path)? {
            gather(&child, format!("{key}/{}", name_of(&child)), files)?;
        }
    } else if kind.is_file() {
        files.insert(key, fs::read(path).map_err(|it| unreadable(path, &it))?);
    } else {
        // A link in somebody else's corpus could put any file of this machine into a prompt.
        let message = format!("{}: a cell may hold only plain files", path.display());
        return Err(Error::input(message, "Replace the link with a copy of the file."));
    }
    Ok(())
}

/// `files` are by their paths from the cell's folder.
fn assemble(folder: &Path, files: Side, built_in: bool) -> Result<Cell> {
    let fail = |why: String| Error::input(format!("{}: {why}", folder.display()), LAYOUT);
    let label = files.iter().find(|(path, _)| path.eq_ignore_ascii_case(LABEL_FILE));
    let (_, label) = label.ok_or_else(|| fail(format!("it has no {LABEL_FILE}")))?;
    let mut canonical = read_label(&folder.join(LABEL_FILE), label)?;
    if canonical.id.is_empty() {
        canonical.id = name_of(folder);
    }

    let side = |name: &str, file: &str| -> Result<(Side, String)> {
        let inside = |(path, bytes): (&String, &Vec<u8>)| {
            let (_, rest) = path.split_once('/').filter(|it| it.0.eq_ignore_ascii_case(name))?;
            Some((rest.to_owned(), bytes.clone()))
        };
        let several: Side = files.iter().filter_map(inside).collect();
        let is_alone = |path: &str| !path.contains('/') && stem(path).eq_ignore_ascii_case(name);
        let alone: Vec<_> = files.iter().filter(|(path, _)| is_alone(path)).collect();
        match (&alone[..], several.is_empty()) {
            ([], true) => Err(fail(format!("it has no `{name}` side"))),
            ([], false) => {
                let file = place_in(&several, file);
                Ok((several, file))
            }
            ([(stored, bytes)], true) => {
                let file = path_for(stored, file);
                Ok((Side::from([(file.clone(), bytes.to_vec())]), file))
            }
            _ => Err(fail(format!("it has more than one `{name}` side"))),
        }
    };
    let (vuln, file) = side(SIDES[0], &canonical.file)?;
    let (safe, safe_file) = side(SIDES[1], canonical.fixed_file())?;
    for dependency in &mut canonical.depends_on {
        let is_own = dependency.file == canonical.file;
        dependency.file = if is_own { file.clone() } else { place_in(&vuln, &dependency.file) };
    }
    canonical.safe_file = (safe_file != file).then_some(safe_file);
    canonical.file = file;
    Ok(Cell { canonical, vuln, safe, built_in })
}

fn read_label(path: &Path, bytes: &[u8]) -> Result<Canonical> {
    let mut canonical: Canonical = FORMAT.parse(path, bytes)?;
    canonical.class = canonical.class.trim().into();
    let others = canonical.depends_on.iter().flat_map(|it| &it.lines);
    let mut ranges = canonical.lines.iter().chain(&canonical.safe_lines).chain(others);
    if let Some((first, last)) = ranges.find(|(first, last)| *first == 0 || first > last) {
        let message = format!("{}: [{first}, {last}] is no range of lines", path.display());
        return Err(Error::input(message, "Give the first and the last line, counted from 1."));
    }
    Ok(canonical)
}

/// Relative, and unable to leave its folder or to enter git's.
pub(super) fn is_confined(path: &str) -> bool {
    let is_plain = |part: &str| !["", ".", "..", ".git"].contains(&&*part.to_ascii_lowercase());
    path.split('/').all(is_plain) && !path.contains(char::is_control)
}

/// The path for a lone file: the label's, unless that is unfit or names the side.
fn path_for(stored: &str, labelled: &str) -> String {
    let labelled = tidy_path(labelled);
    let extension = |path: &str| Path::new(path).extension().map(|it| it.to_ascii_lowercase());
    let fits = extension(stored).is_none_or(|it| Some(it) == extension(&labelled));
    if fits && is_confined(&labelled) && !stored.eq_ignore_ascii_case(&name_of(labelled.as_ref())) {
        let is_telling = !labelled.contains('/') && stem(&labelled).eq_ignore_ascii_case(SIDES[0]);
        if !is_telling {
            return labelled;
        }
    }
    format!("module{}", &stored[stem(stored).len()..])
}

/// The file of a side that a label means. Other corpora keep only the end of each path.
fn place_in(side: &Side, labelled: &str) -> String {
    let labelled = tidy_path(labelled);
    let shared = |path: &str| {
        let pairs = path.rsplit('/').zip(labelled.rsplit('/'));
        (path == labelled, pairs.take_while(|(a, b)| a.eq_ignore_ascii_case(b)).count())
    };
    let nearest = side.keys().rev().max_by_key(|path| shared(path));
    nearest.filter(|path| shared(path).1 > 0 || side.len() == 1).cloned().unwrap_or(labelled)
}
