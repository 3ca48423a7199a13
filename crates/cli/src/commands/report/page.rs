//! Gathers the stored results that the page, the chart and the other formats show.

use std::collections::BTreeSet;
use std::path::Path;

use incisor_model::bench::Bench;
use incisor_model::{FileResult, Report, Result, Scan, Summary, source_text};
use incisor_report::features::{Basis, Features, read_traceability, read_values};
use incisor_report::html::Results;
use incisor_report::{FloorsFile, read_any_report};
use incisor_scan::secrets::Mask;
use incisor_syntax::Language;

use super::Args;
use crate::commands::{bench, payloads, scan, score};
use crate::config::Config;
use crate::destination::SCORE_FILE;
use crate::inputs::{ByName, Subject};
use crate::output;
use crate::project::Project;
use crate::reports::{self, Chosen};
use crate::stored;

pub fn gather(args: &Args, project: &Project) -> Result<Results> {
    let name = project.root.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let mut results = Results { project: name, ..Results::default() };
    let config = Config::of(project)?;
    let path = project.report_path(args.report.as_deref());
    if args.report.is_some() || path.exists() {
        results = Results {
            project: results.project,
            ..of_run(args.report.as_deref(), project, &config)?
        };
    } else if args.features.is_none() {
        output::notice(&format!("there is no report at {}", project.shown(&path)));
    }
    add_scan(&mut results, project, &config)?;
    add_sources_of_findings(&mut results, project);
    mask_secrets(&mut results);
    add_other_results(&mut results, project, &config)?;
    for (word, why) in results.caveats().iter().chain(results.doubts.all()) {
        output::notice(&format!("{}: {why}", word.to_lowercase()));
    }

    let is_wanted = args.report.is_none() && (args.features.is_some() || results.summary.is_none());
    let published = is_wanted.then(|| score::read(&project.root.join(SCORE_FILE)));
    let published = published.transpose()?.flatten().map(|it| Summary {
        files: it.files.into_iter().map(|(path, row)| (path, row.tallies)).collect(),
        date: Some(it.generated_at),
        ..Summary::default()
    });

    let floors = config.floors_path(project)?;
    if config.floors.is_some() || floors.exists() {
        let floors = FloorsFile::read(&floors)?.floors;
        let missing =
            floors.missing(&incisor_host::list_files(&project.root)?, results.summary.as_ref());
        results.missing_areas = missing.into_iter().map(Into::into).collect();
        results.floors = Some(floors);
    }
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

/// The mutation report and the scan. With a scan, the stored report may be missing.
pub fn with_scan(args: &Args, project: &Project) -> Result<Results> {
    let (config, named) = (Config::of(project)?, args.report.as_deref());
    let is_scan_alone = named.is_none()
        && !project.report_path(None).exists()
        && project.output_dir().join(scan::RESULT_FILE).exists();
    let mut results =
        if is_scan_alone { Results::default() } else { of_run(named, project, &config)? };
    add_scan(&mut results, project, &config)?;
    mask_secrets(&mut results);
    Ok(results)
}

/// The mutation report alone.
pub fn of_run(named: Option<&Path>, project: &Project, config: &Config) -> Result<Results> {
    let chosen = Chosen::new(project, named);
    let summary = chosen.summary(project, config)?;
    let mut report = read_any_report(&chosen.path, &project.root)?;
    if let Some(report) = &mut report {
        reports::mark_accepted(project, report, named.is_some())?;
        if summary.has_short_paths {
            complete_paths(report, &incisor_host::list_files(&project.root)?);
        }
    }
    Ok(Results { report, summary: Some(summary), ..Results::default() })
}

/// An annotation needs the path from the root.
fn complete_paths(report: &mut Report, listed: &[String]) {
    let names = ByName::new(listed);
    let complete = |path: String| match names.ending_in(&path)[..] {
        [only] => only.to_owned(),
        _ => path,
    };
    let files = std::mem::take(&mut report.files).into_iter();
    report.files = files.map(|(path, file)| (complete(path), file)).collect();
}

fn add_scan(results: &mut Results, project: &Project, config: &Config) -> Result<()> {
    let doubts = &mut results.doubts;
    if let Some((scan, origin)) = stored::read(project, scan::RESULT_FILE, Scan::FORMAT_VERSION)? {
        results.scan = Some(scan);
        doubts.scan.extend(origin.doubt(project, config, scan::RESULT_FILE, Subject::Scan)?);
        if !origin.paths.is_empty() {
            doubts
                .scan
                .push(("Scoped", format!("the last scan covers only {}", origin.paths.join(", "))));
        }
    }
    Ok(())
}

/// Only source files of the project, as one of settings may be full of secrets, and only as they were scanned.
fn add_sources_of_findings(results: &mut Results, project: &Project) {
    let is_current = results.doubts.scan.iter().all(|(word, _)| *word == "Scoped");
    let Some(scan) = results.scan.as_ref().filter(|_| is_current) else { return };
    let places = scan.findings.iter().chain(&scan.baselined);
    let paths = places.flat_map(|it| it.path.iter().map(|step| &step.file).chain([&it.file]));
    for path in BTreeSet::from_iter(paths) {
        let on_disk = project.root.join(path);
        if let Some(language) = Language::of(path)
            && project.path_from_root(&on_disk).as_ref() == Some(path)
            && let Ok(bytes) = std::fs::read(on_disk)
        {
            let (language, source) = (language.name().into(), source_text(&bytes));
            let file = FileResult { language, source, mutants: Vec::new() };
            results.scanned_files.insert(path.clone(), file);
        }
    }
}

/// These views travel further than the repository does.
fn mask_secrets(results: &mut Results) {
    let Some(scan) = &results.scan else { return };
    let accepted = scan.baselined.iter().chain(scan.suppressed.iter().map(|it| &it.finding));
    let findings = scan.findings.iter().chain(accepted);
    let mutated = results.report.iter_mut().flat_map(|report| &mut report.files);
    for (path, file) in mutated.chain(&mut results.scanned_files) {
        let mask = Mask::new(path, &file.source, findings.clone());
        mask.apply(&mut file.source);
        for mutant in &mut file.mutants {
            mask.apply(&mut mutant.replacement);
            mutant.status_reason.iter_mut().for_each(|reason| mask.apply(reason));
        }
    }
}

fn add_other_results(results: &mut Results, project: &Project, config: &Config) -> Result<()> {
    let doubts = &mut results.doubts;
    if let Some((run, origin)) =
        stored::read(project, payloads::RESULT_FILE, payloads::FORMAT_VERSION)?
    {
        results.payloads = Some(run);
        doubts.payloads.extend(origin.doubt(
            project,
            config,
            payloads::RESULT_FILE,
            Subject::Tests,
        )?);
    }
    if let Some((run, origin)) = stored::read(project, Bench::FILE, Bench::FORMAT_VERSION)? {
        results.bench = Some(run);
        doubts.bench.extend(origin.doubt(
            project,
            config,
            Bench::FILE,
            bench::subject(&origin.paths),
        )?);
    }
    Ok(())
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
