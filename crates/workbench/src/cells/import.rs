//! Makes a cell of each fix in a list, from local clones.

use std::path::Path;

use incisor_host::objects::Repository;
use incisor_model::cells::{CellRow, CellState, Handled};
use incisor_model::{Error, Result};
use incisor_scan::Settings;
use incisor_scan::taxonomy::Taxonomy;
use rayon::prelude::*;

use super::clones::REMEDY;
use super::{Cell, Clones, Fix, describe, extract, list, load, store};

/// Nothing is written unless the whole list is well formed.
pub fn import(
    list: &Path,
    corpus: &Path,
    mut clones: Clones,
    taxonomy: &Taxonomy,
) -> Result<Handled> {
    let fixes = list::read(list, taxonomy)?;
    let known = if corpus.exists() { load(corpus)? } else { Vec::new() };
    clones.look_in(list.parent().unwrap_or(list));
    let wanted: Vec<_> = fixes.iter().map(|it| (it.repo.as_deref(), &*it.commit)).collect();
    let row = |(fix, repository): (&Fix, Option<Repository>)| {
        let id = fix.id.clone().unwrap_or_else(|| fix.commit.clone());
        if let Some(cell) = known.iter().find(|it| is_of(it, fix)) {
            let id = cell.canonical.id.clone();
            return CellRow { id, state: CellState::Kept, details: Vec::new() };
        }
        match add(fix, repository, corpus) {
            Ok(cell) => {
                CellRow { details: describe(&cell), id: cell.canonical.id, state: CellState::Added }
            }
            Err(error) => CellRow { id, state: CellState::Skipped, details: vec![error.message] },
        }
    };
    Ok(Handled { cells: fixes.par_iter().zip(clones.find(&wanted)).map(row).collect() })
}

fn is_of(cell: &Cell, fix: &Fix) -> bool {
    let label = &cell.canonical;
    let is_same_file = || fix.file.as_ref().is_none_or(|it| *it == label.file);
    !fix.commit.is_empty()
        && label.fix_sha.starts_with(&fix.commit.to_ascii_lowercase())
        && fix.id.as_ref().map_or_else(is_same_file, |it| *it == label.id)
}

fn add(fix: &Fix, repository: Option<Repository>, corpus: &Path) -> Result<Cell> {
    let repository = repository.ok_or_else(|| {
        let repo = super::clones::public(fix.repo.as_deref().unwrap_or("its repository"));
        let why = match &*fix.commit {
            "" => "the case names no fix".into(),
            commit => format!("no clone has {commit:.10}, of {repo}. {REMEDY}"),
        };
        Error::input(why, "")
    })?;
    // The project's own aliases say nothing about another repository.
    let cell = extract(&repository, fix, &Settings::default())?;
    store(corpus, &cell).map(|_| cell)
}
