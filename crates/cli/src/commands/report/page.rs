//! Gathers the stored results that the HTML page and the features chart show.

use std::path::Path;

use incisor_model::bench::Bench;
use incisor_model::{Result, Scan, Summary};
use incisor_report::features::{Basis, Features, read_traceability, read_values};
use incisor_report::html::Results;
use incisor_report::{FloorsFile, read_any_report, read_summary};
use incisor_scan::stored::Format;
use serde::de::DeserializeOwned;

use super::Args;
use crate::commands::{check, payloads, scan, score};
use crate::config::Config;
use crate::destination::SCORE_FILE;
use crate::output;
use crate::project::Project;

pub fn gather(args: &Args, project: &Project) -> Result<Results> {
    let name = project.root.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let mut results = Results { project: name, ..Results::default() };
    let path = project.report_path(args.report.as_deref());
    if args.report.is_some() || path.exists() {
        results = Results { project: results.project, ..of_run(&path, project)? };
    } else if args.features.is_none() {
        output::notice(&format!("there is no report at {}", project.shown(&path)));
    }
    for (word, why) in results.caveats() {
        output::notice(&format!("{}: {why}", word.to_lowercase()));
    }

    let is_wanted = args.report.is_none() && (args.features.is_some() || results.summary.is_none());
    let published = is_wanted.then(|| score::read(&project.root.join(SCORE_FILE)));
    let published = published.transpose()?.flatten().map(|it| Summary {
        files: it.files.into_iter().map(|(path, row)| (path, row.tallies)).collect(),
        date: Some(it.generated_at),
        ..Summary::default()
    });

    let config = Config::of(project)?;
    let floors = config.floors_path(project)?;
    if config.floors.is_some() || floors.exists() {
        results.floors = Some(FloorsFile::read(&floors)?.floors);
    }
    let stored = |name: &str| project.output_dir().join(name);
    results.scan = read(&stored(scan::RESULT_FILE), Scan::FORMAT_VERSION)?;
    results.payloads = read(&stored(payloads::RESULT_FILE), payloads::FORMAT_VERSION)?;
    results.bench = read(&stored(Bench::FILE), Bench::FORMAT_VERSION)?;
    if let Some(path) = &args.features {
        let traceability = read_traceability(&project.cwd.join(path))?;
        let values = args.values.as_ref().map(|path| read_values(&project.cwd.join(path)));
        let values = values.transpose()?.unwrap_or_default();
        let features = Features::new(&traceability, &values, basis(&results, published.as_ref()));
        if features.rows.iter().all(|it| it.score.is_none()) {
            output::notice("features: not measured, as none of their files has a score");
        }
        if !features.untraced.is_empty() {
            output::notice(&format!("no requirement belongs to {}", features.untraced.join(", ")));
        }
        results.features = Some(features);
    }
    if results.summary.is_none() {
        (results.is_published, results.summary) = (published.is_some(), published);
    }
    Ok(results)
}

/// The mutation run alone.
pub fn of_run(path: &Path, project: &Project) -> Result<Results> {
    let summary = read_summary(path, &project.root)?;
    Ok(Results {
        stale: check::changed_since(&summary, project).into_iter().map(Into::into).collect(),
        report: read_any_report(path, &project.root)?,
        summary: Some(summary),
        ..Results::default()
    })
}

fn read<T: DeserializeOwned>(path: &Path, version: u32) -> Result<Option<T>> {
    let remedy = "Remove it, or run the command that wrote it again.";
    let format = Format { what: "a stored result", remedy, version };
    path.exists().then(|| format.read(path)).transpose()
}

/// The report if it is whole, current and no older than the published score.
fn basis(results: &Results, published: Option<&Summary>) -> Basis {
    let caveats: Vec<_> = results.caveats().into_iter().map(|(_, why)| why).collect();
    let run = results.trusted_summary();
    let is_better = |it: &&Summary| !caveats.is_empty() || run.is_none_or(|run| run.date < it.date);
    let (summary, name, caveats) = match (published.filter(is_better), run) {
        (Some(published), _) => (published, SCORE_FILE, Vec::new()),
        (None, Some(run)) => (run, "the run", caveats),
        (None, None) => return Basis::default(),
    };
    let origin = format!("{name} of {}", summary.date.as_deref().unwrap_or("an unrecorded date"));
    Basis { files: summary.files.clone(), origin: Some(origin), caveats }
}
