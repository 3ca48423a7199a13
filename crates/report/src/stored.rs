//! Reads a report that incisor wrote.

use std::fs;
use std::path::Path;

use incisor_model::{Error, FORMAT_VERSION, MutantResult, Report, Result};
use serde::Deserialize;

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
    const REWRITE: &str = "Run `incisor mutate` to write a report, or name another one.";
    let name = path.display();
    let text = fs::read_to_string(path).map_err(|error| {
        Error::input(format!("{name}: cannot read the report: {error}"), REWRITE)
    })?;
    let text = text.trim_start_matches('\u{feff}');
    let malformed = |error: serde_json::Error| {
        let (line, column, message) = (error.line(), error.column(), error.to_string());
        let what = message.rsplit_once(" at line ").map_or(&*message, |(what, _)| what);
        Error::input(format!("{name}:{line}:{column}: not a report of incisor: {what}"), REWRITE)
    };

    let version = serde_json::from_str::<Envelope>(text).map_err(malformed)?.incisor.format_version;
    if version > FORMAT_VERSION {
        return Err(Error::input(
            format!("{name}: the report has format {version}; this incisor reads {FORMAT_VERSION}"),
            "Upgrade incisor, or run `incisor mutate` again.",
        ));
    }
    serde_json::from_str(text).map_err(malformed)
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
            "Copy an id from the last run of `incisor mutate`. The report holds that run only.",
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
