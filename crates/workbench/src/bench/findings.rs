//! Scores findings that were made elsewhere: sentences, incisor's JSON or SARIF.

use std::collections::BTreeMap;
use std::path::Path;

use incisor_model::bench::{CellVerdict, Scored, ScoredCell};
use incisor_model::{Error, Result, tidy_path};
use incisor_scan::stored::Format;
use incisor_scan::{Reported, read_foreign, read_listed};
use serde_json::Value;

use super::Collection;
use super::blind::Side;
use super::judge::{Judge, Sighting, file_meant};
use crate::cells::Cell;

const FORMAT: Format = Format {
    what: "a file of findings",
    remedy: r#"Write it like this: {"a-cell-id": ["S4 in findUser"]}. Or give SARIF, or the output of `incisor scan --json`, for the folder of cells."#,
    version: u32::MAX,
};

/// What the file says of one cell. A sentence is a finding with no file.
#[derive(Default)]
struct Claims {
    findings: Vec<Reported>,
    /// The tool itself says that it failed.
    is_unreliable: bool,
}

/// `required` holds the ids of cells that must be caught.
pub fn score_findings(path: &Path, collection: &Collection, required: &[String]) -> Result<Scored> {
    let claims = read(&FORMAT.read(path)?, collection).map_err(|error| Error {
        message: format!("{}: {}", path.display(), error.message),
        ..error
    })?;
    let row = |cell: &Cell| {
        let result = collection.unmeasured(cell);
        let verdict = claims.get(&*result.id).map_or(CellVerdict::NotMeasured, |claims| {
            let verdict = verdict(&claims.findings, cell, &Judge::new(cell, &collection.taxonomy));
            if claims.is_unreliable { CellVerdict::NotMeasured } else { verdict }
        });
        ScoredCell { id: result.id, class: result.class, origin: result.origin, verdict }
    };
    let is_unreliable = claims.values().any(|it| it.is_unreliable);
    Ok(Scored::new(collection.cells.iter().map(row).collect(), required, is_unreliable))
}

fn read<'c>(document: &Value, collection: &'c Collection) -> Result<BTreeMap<&'c str, Claims>> {
    let malformed = |why: String| Error::input(why, FORMAT.remedy);
    let mut all = BTreeMap::<_, Claims>::new();
    let is_log = |key| document[key].is_array() && collection.id(key).is_err();
    let Some(by_cell) = document.as_object().filter(|_| !is_log("runs") && !is_log("findings"))
    else {
        // A tool that ran on the folder saw every cell in it, so its silence on one is a miss.
        let log = read_foreign(document).map_err(malformed)?;
        let (count, is_unreliable) = (log.findings.len(), !log.faults.is_empty());
        for cell in collection.cells.iter().filter(|it| !it.built_in) {
            all.insert(&*cell.canonical.id, Claims { findings: Vec::new(), is_unreliable });
        }
        for finding in log.findings {
            let path = tidy_path(&finding.file);
            let folders: Vec<_> = path.split('/').collect();
            let in_cell = folders.windows(2).filter(|it| side_named(it[1]).is_some());
            if let Some(id) = in_cell.into_iter().find_map(|it| collection.id(it[0]).ok()) {
                all.entry(id)
                    .or_insert(Claims { findings: Vec::new(), is_unreliable })
                    .findings
                    .push(finding);
            }
        }
        if count > 0 && all.values().all(|it| it.findings.is_empty()) {
            return Err(malformed("no finding has a path like CELL_ID/vuln.js".into()));
        }
        return Ok(all);
    };
    for (id, written) in by_cell.iter().filter(|(key, _)| !key.starts_with('$')) {
        let claims = all.entry(collection.id(id)?).or_default();
        let items = written.as_array().map_or(std::slice::from_ref(written), Vec::as_slice);
        for (at, item) in items.iter().enumerate() {
            let malformed = |why: &str| malformed(format!("`{id}`, finding {}: {why}", at + 1));
            if item["runs"].is_array() || item["findings"].is_array() {
                let log = read_foreign(item).map_err(|why| malformed(&why))?;
                claims.findings.extend(log.findings);
                claims.is_unreliable |= !log.faults.is_empty();
                continue;
            }
            let finding = match item {
                Value::String(text) => Reported { text: text.clone(), ..Reported::default() },
                _ => read_listed(item),
            };
            if !item.is_string() && finding.class.is_none() && finding.text.is_empty() {
                return Err(malformed(
                    "it is neither a string nor an object with `class` or `text`",
                ));
            }
            claims.findings.push(finding);
        }
    }
    Ok(all)
}

fn verdict(findings: &[Reported], cell: &Cell, judge: &Judge) -> CellVerdict {
    let (label, mut sides) = (&cell.canonical, [Vec::new(), Vec::new()]);
    for it in findings {
        let says_it = |text: &str| names_defect(text, &label.class, &label.canonical_symbol);
        let is_of_class = match &it.class {
            Some(class) => judge.is_its_class(class),
            None if it.cwe.is_empty() => {
                [&it.text].into_iter().chain(&it.rule).any(|it| says_it(it))
            }
            None => it
                .cwe
                .iter()
                .any(|cwe| label.cwe.contains(cwe) || judge.is_its_class(&format!("CWE-{cwe}"))),
        };
        if is_of_class {
            let (side, file) = place(&tidy_path(&it.file), cell, judge);
            // Like a sentence, a finding that gives no line is taken to mean the defect.
            let line =
                if it.line == 0 { judge.faulty.first().map_or(1, |it| it.0) } else { it.line };
            let (class, steps) = (label.class.clone(), Vec::new());
            sides[side as usize].push(Sighting { class, file, line, end_line: it.end_line, steps });
        }
    }
    judge.flags(&sides[0], &sides[1]).verdict()
}

/// A path is the project's own, or one into the cell's folder, such as `vuln.js` or `safe/a.js`.
fn place(path: &str, cell: &Cell, judge: &Judge) -> (Side, String) {
    let main = |side| match side {
        Side::Vulnerable => judge.file.unwrap_or_default().to_owned(),
        Side::Safe => cell.canonical.fixed_file().to_owned(),
    };
    if cell.vuln.contains_key(path) {
        return (Side::Vulnerable, path.into());
    }
    let parts: Vec<_> = path.split('/').collect();
    let is_in_cell = |at: usize| at == 0 || parts[at - 1].eq_ignore_ascii_case(&cell.canonical.id);
    let named = |only_in_cell: bool| {
        let starts = (0..parts.len()).filter(|&at| !only_in_cell || is_in_cell(at));
        starts.rev().find_map(|at| Some((side_named(parts[at])?, parts[at + 1..].join("/"))))
    };
    let own = || file_meant(path, cell.vuln.keys()).map(|it| (Side::Vulnerable, it.to_owned()));
    match named(true).or_else(|| named(false)).or_else(own) {
        Some((side, rest)) if rest.is_empty() => (side, main(side)),
        Some(place) => place,
        None if path.is_empty() => (Side::Vulnerable, main(Side::Vulnerable)),
        None => (Side::Vulnerable, path.into()),
    }
}

fn side_named(name: &str) -> Option<Side> {
    match name.split('.').next()?.to_ascii_lowercase().as_str() {
        "vuln" => Some(Side::Vulnerable),
        "safe" => Some(Side::Safe),
        _ => None,
    }
}

/// Whether, ignoring case, `text` holds the symbol or starts with the class as a whole word.
fn names_defect(text: &str, class: &str, symbol: &str) -> bool {
    let [text, class, symbol] = [text, class, symbol].map(|it| it.trim().to_lowercase());
    let ends_word = |rest: &str| !rest.starts_with(|it: char| it.is_alphanumeric() || it == '_');
    !symbol.is_empty() && text.contains(&symbol)
        || !class.is_empty() && text.strip_prefix(&class).is_some_and(ends_word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sentence_counts_by_the_symbol_or_by_the_class_as_its_first_word() {
        for text in ["S1", " s1: no expiry", "S1-token", "see VERIFYTOKEN()"] {
            assert!(names_defect(text, "S1", "verifyToken"), "{text}");
        }
        for text in ["S10 replay", "no S1 issue found", "S1x", "verify token", ""] {
            assert!(!names_defect(text, "S1", "verifyToken"), "{text}");
        }
        assert!(!names_defect("anything", "S1", " "));
    }
}
