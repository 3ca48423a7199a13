//! Reads a report that incisor wrote.

use std::path::Path;

use incisor_model::{Error, FORMAT_VERSION, MutantResult, Report, Result, RunFacts};
use serde::Deserialize;

use crate::document::Document;

/// As much as every version of the format has in common.
#[derive(Deserialize)]
struct Envelope {
    incisor: Version,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Version {
    format_version: u32,
}

pub fn read_report(path: &Path) -> Result<Report> {
    parse_report(&open(path)?)
}

/// Without the memory that its mutants would take.
pub fn read_facts(path: &Path) -> Result<RunFacts> {
    #[derive(Deserialize)]
    struct Facts {
        incisor: RunFacts,
    }
    Ok(open(path)?.json::<Facts>()?.incisor)
}

fn open(path: &Path) -> Result<Document<'_>> {
    let remedy = "Run `incisor mutate` to write a report, or name another one.";
    Document::read(path, "a report of incisor", remedy)
}

pub(crate) fn parse_report(document: &Document<'_>) -> Result<Report> {
    let name = document.path.display();
    let version = document.json::<Envelope>()?.incisor.format_version;
    if version > FORMAT_VERSION {
        return Err(Error::input(
            format!("{name}: the report has format {version}; this incisor reads {FORMAT_VERSION}"),
            "Upgrade incisor, or run `incisor mutate` again.",
        ));
    }
    document.json()
}

/// The one mutant whose id starts with `prefix`, and the path of its file.
pub fn find_mutant<'a>(report: &'a Report, prefix: &str) -> Result<(&'a str, &'a MutantResult)> {
    let wanted = prefix.to_lowercase();
    let found: Vec<_> = report
        .mutants()
        .filter(|(_, mutant)| mutant.id.to_lowercase().starts_with(&wanted))
        .collect();
    let exact = found.iter().find(|(_, mutant)| mutant.id == prefix);
    match (exact, found.as_slice()) {
        (Some(&one), _) | (None, &[one]) => Ok(one),
        (None, []) => Err(Error::input(
            format!("the report has no mutant `{prefix}`"),
            "Copy an id from the last run of `incisor mutate`.",
        )),
        (None, several) => {
            let ids: Vec<_> = several.iter().take(4).map(|(_, mutant)| &*mutant.id).collect();
            Err(Error::input(
                format!("`{prefix}` starts {} ids, among them {}", several.len(), ids.join(", ")),
                "Give more of the id.",
            ))
        }
    }
}
