//! Compares cells with the commits that they name.

use incisor_host::objects::{Repository, is_id};
use incisor_model::Result;
use incisor_model::cells::{CellRow, CellState, Handled};
use incisor_project::decode;
use incisor_scan::secrets::PLACEHOLDER;
use rayon::prelude::*;

use super::clones::REMEDY;
use super::extract::are_alike;
use super::snapshot::{Snapshot, flaw, scrub};
use super::{Cell, Clones, Side};

pub fn verify(cells: &[Cell], clones: &Clones) -> Handled {
    let labels = cells.iter().map(|it| &it.canonical);
    let wanted: Vec<_> = labels.map(|it| (it.repo.as_deref(), &*it.fix_sha)).collect();
    let row = |(cell, repository): (&Cell, Option<Repository>)| {
        let (faults, fix) = (faults(cell), &cell.canonical.fix_sha);
        let (state, details) = match repository.map(|it| differences(cell, &it)) {
            _ if !faults.is_empty() => (CellState::Wrong, faults),
            _ if cell.is_synthetic() => (CellState::Synthetic, Vec::new()),
            Some(Ok(found)) if found.is_empty() => (CellState::Verified, found),
            Some(Ok(found)) => (CellState::Wrong, found),
            Some(Err(error)) => (CellState::Unchecked, vec![error.message, error.remedy]),
            None if is_id(fix) => {
                (CellState::Unchecked, vec![format!("no clone has {fix:.10}. {REMEDY}")])
            }
            None => {
                let why =
                    "`fix_sha` is no commit's id. If it has no commit, set `synthetic` to true.";
                (CellState::Unchecked, vec![why.into()])
            }
        };
        CellRow { id: cell.canonical.id.clone(), state, details }
    };
    Handled { cells: cells.par_iter().zip(clones.find(&wanted)).map(row).collect() }
}

/// What is wrong with a cell in itself.
fn faults(cell: &Cell) -> Vec<String> {
    let (label, mut faults) = (&cell.canonical, Vec::new());
    if are_alike(&cell.vuln, &cell.safe) {
        faults.push("the two sides are identical".into());
    }
    let sides = [("vuln", &cell.vuln, &*label.file), ("safe", &cell.safe, label.fixed_file())];
    for (name, side, file) in sides {
        let fault = side.get(file).map_or(Some(format!("no file {file}")), |it| flaw(file, it));
        faults.extend(fault.map(|why| format!("{name}: {why}")));
    }
    let last = label.lines.iter().map(|it| it.1).fold(label.line, u32::max) as usize;
    if cell.vuln.get(&label.file).is_some_and(|it| decode(it).lines().count().max(1) < last) {
        faults.push(format!("vuln: {} has no line {last}", label.file));
    }
    faults
}

fn differences(cell: &Cell, repository: &Repository) -> Result<Vec<String>> {
    let label = &cell.canonical;
    let fix = repository.commit(&label.fix_sha)?;
    let before = match &label.vuln_sha {
        Some(name) => repository.commit(name)?.id,
        None => repository.first_parent(&fix)?,
    };
    let mut found = Vec::new();
    let mut compare = |name: &str, side: &Side, commit: &str| -> Result<()> {
        let snapshot = Snapshot::new(repository, commit)?;
        for (path, stored) in side {
            // Other corpora keep only the end of each path.
            let (end, is_exact) = (format!("/{path}"), snapshot.blobs.contains_key(path));
            let is_meant = |it: &&String| if is_exact { *it == path } else { it.ends_with(&end) };
            let originals = snapshot.blobs.keys().filter(is_meant).map(|it| snapshot.bytes(it));
            let originals: Vec<_> = originals.collect::<Result<_>>()?;
            let why = if originals.is_empty() { "is not in" } else { "differs from" };
            if !originals.into_iter().any(|it| is_copy(stored, it, label.scrubbed.is_some())) {
                found.push(format!("{name}: {path} {why} {commit:.10}"));
            }
        }
        Ok(())
    };
    compare("vuln", &cell.vuln, &before)?;
    compare("safe", &cell.safe, &fix.id)?;
    Ok(found)
}

/// In a cell that says it was scrubbed, a placeholder stands for any one word, since another
/// version of the scrubber may have chosen other words.
fn is_copy(stored: &[u8], original: Vec<u8>, was_scrubbed: bool) -> bool {
    let matches = |(ours, theirs): (&str, &str)| {
        let pattern =
            || ours.split(PLACEHOLDER).map(regex::escape).collect::<Vec<_>>().join(r"\S+");
        ours == theirs
            || ours.contains(PLACEHOLDER)
                && regex::Regex::new(&format!("^{}$", pattern()))
                    .is_ok_and(|it| it.is_match(theirs))
    };
    let [ours, theirs] = [stored, &original].map(String::from_utf8_lossy);
    let (ours, theirs) = (ours.split('\n'), theirs.split('\n'));
    let is_alike = was_scrubbed
        && ours.clone().count() == theirs.clone().count()
        && ours.zip(theirs).all(matches);
    stored == original || is_alike || stored == scrub(original).0
}
