//! Decides which mutants a run is about. Planning reads the project and writes nothing.

mod globs;
mod javascript;
mod layout;
mod listing;
mod python;
mod rust;
mod select;
mod target;
#[cfg(test)]
mod tests;

use std::fs;
use std::path::{Path, PathBuf};

use incisor_model::{Kind, LineIndex, Mutant, MutantIds, Mutation, Position, Result, Unmeasured};
use incisor_syntax::{Language, Options};
use rayon::prelude::*;

use crate::Settings;
pub use globs::check_glob;
use target::{Lines, Target};

#[derive(Debug)]
pub struct SourceFile {
    pub path: String,
    /// The language's name in the report.
    pub language: String,
    pub text: String,
    pub mutants: Vec<Mutant>,
}

#[derive(Debug)]
pub struct Plan {
    /// Canonical.
    pub root: PathBuf,
    /// The paths and line ranges that were asked for, from the root. Empty for the whole project.
    pub scope: Vec<String>,
    /// In order of path. Files with no mutants are left out.
    pub files: Vec<SourceFile>,
    pub unmeasured: Vec<Unmeasured>,
}

/// Plans the mutants of `paths`, which are arguments as typed in the folder `cwd`. `notice` hears
/// of arguments that were left out.
pub fn plan(
    root: &Path,
    cwd: &Path,
    paths: &[String],
    settings: &Settings,
    notice: &mut dyn FnMut(String),
) -> Result<Plan> {
    let targets: Vec<Target> =
        paths.iter().map(|path| Target::parse(path, root, cwd)).collect::<Result<_>>()?;
    let listed = incisor_host::list_files(root)?;
    let selected = select::select(root, &listed, &targets, settings, notice)?;
    let results: Vec<_> = selected
        .par_iter()
        .map(|(path, (language, lines))| read(root, path, *language, lines, &settings.syntax))
        .collect();

    let scope = targets.iter().map(Target::to_string).collect();
    let mut plan = Plan { root: root.to_owned(), scope, files: Vec::new(), unmeasured: Vec::new() };
    for (path, result) in selected.into_keys().zip(results) {
        match result {
            Ok(file) if file.mutants.is_empty() => {}
            Ok(file) => plan.files.push(file),
            Err(reason) => plan.unmeasured.push(Unmeasured { path: path.to_owned(), reason }),
        }
    }
    Ok(plan)
}

/// The error is the reason why the file cannot be measured.
fn read(
    root: &Path,
    path: &str,
    language: Language,
    lines: &Lines,
    options: &Options,
) -> std::result::Result<SourceFile, String> {
    let bytes = fs::read(root.join(path)).map_err(|error| format!("cannot be read: {error}"))?;
    let text = String::from_utf8(bytes).map_err(|error| {
        let valid = String::from_utf8_lossy(&error.as_bytes()[..error.utf8_error().valid_up_to()]);
        format!("is not UTF-8 at {}", place(&valid, valid.len()))
    })?;
    let mutations = incisor_syntax::mutations(path, &text, options).map_err(|error| {
        format!("does not parse at {}: {}", place(&text, error.offset as usize), error.message)
    })?;

    let index = LineIndex::new(&text);
    let mut ids = MutantIds::new(path, &text);
    let name = |mutation: Mutation| Mutant {
        id: ids.next(&mutation),
        kind: Kind::Standard,
        location: index.location(mutation.span),
        mutation,
    };
    let mutants = mutations.into_iter().map(name).filter(|m| lines.hold(m.location)).collect();
    Ok(SourceFile { path: path.to_owned(), language: language.name().to_owned(), text, mutants })
}

fn place(text: &str, offset: usize) -> String {
    let offset = text.floor_char_boundary(offset) as u32;
    let Position { line, column } = LineIndex::new(text).position(offset);
    format!("{line}:{column}")
}
