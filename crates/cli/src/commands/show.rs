//! `incisor show`

use std::fs;
use std::path::PathBuf;

use clap::builder::NonEmptyStringValueParser;
use incisor_model::{Encoding, Outcome, Report, Result, TestId};
use incisor_report::terminal::{self, Length};
use incisor_report::{Gap, Gaps, find_gap, find_mutant, patch};
use serde_json::{Value, json};

use super::report::of_run;
use crate::config::Config;
use crate::inputs::{self, Subject};
use crate::output::{self, Output};
use crate::project::Project;
use crate::reports;

const EXAMPLES: &str = "\
Examples:
  incisor show                             The gaps in the stored verdicts
  incisor show 3f9a                        The diff and the evidence
  incisor show gap-3f9a                    The same for a gap, with its other mutants
  incisor show 3f9a --patch | git apply    Plant it in your own tree";

const LATIN: Encoding = Encoding::Windows1252;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The id of a mutant or a gap, or as much of its start as is unique [default: list the gaps]
    #[arg(value_name = "MUTANT_ID", value_parser = NonEmptyStringValueParser::new())]
    id: Option<String>,

    /// List every gap in full, with all its mutants
    #[arg(long, conflicts_with = "id")]
    all: bool,

    /// Print only a patch, for `git apply` in the project's root
    #[arg(long, requires = "id")]
    patch: bool,

    /// Read this report [default: .incisor/report.json]
    #[arg(long, value_name = "PATH")]
    report: Option<PathBuf>,
}

pub fn run(args: &Args, project: &Project, output: Output) -> Result<Outcome> {
    let Some(id) = &args.id else { return list(args, project, output) };
    let report_path = project.report_path(args.report.as_deref());
    let mut report = reports::holding(project, args.report.as_deref(), std::slice::from_ref(id))?;
    reports::mark_accepted(project, &mut report, args.report.is_some())?;
    let gap = find_gap(&report, id)?;
    let (path, mutant) =
        gap.as_ref().map_or_else(|| find_mutant(&report, id), |it| Ok((it.path, it.lead())))?;
    let source = &report.files[path].source;
    let patch = patch(path, source, mutant)?;

    if args.patch && !output.json {
        // git compares bytes.
        let is_latin = fs::read(project.root.join(path)).is_ok_and(|it| Encoding::of(&it) == LATIN);
        let (names, hunks) =
            patch.split_at(patch.find("\n@@").filter(|_| is_latin).unwrap_or(patch.len()));
        return output::verbatim(&[names.as_bytes(), &LATIN.encode(hunks)].concat())
            .map(|()| Outcome::Pass);
    }
    let on_disk = project.root.join(path);
    if !on_disk.is_file()
        || fs::read(on_disk).is_ok_and(|bytes| incisor_model::source_text(&bytes) != *source)
    {
        output::notice(&format!("{path} has changed since this report was written"));
    } else if let Some(then) = &report.incisor.inputs
        && let Some(why) =
            inputs::changed_since(then, project, &Config::of(project)?, Subject::Tests)?
    {
        output::notice(&format!("the report is stale: {why}"));
    }
    let document = json!({
        "file": path,
        "mutant": mutant,
        "gap": gap.as_ref().map(of_gap),
        "explanation": mutant.explanation(),
        "patch": patch,
        "coveredBy": tests(&report, &mutant.covered_by),
        "killedBy": tests(&report, &mutant.killed_by),
        "testCommands": report.incisor.test_commands,
    });
    let from = args.report.is_some().then(|| report_path.to_string_lossy());
    output.result(&document, || {
        terminal::mutant(&report, path, mutant, gap.as_ref(), from.as_deref())
    })?;
    Ok(Outcome::Pass)
}

fn list(args: &Args, project: &Project, output: Output) -> Result<Outcome> {
    let results = of_run(args.report.as_deref(), project, &Config::of(project)?)?;
    let gaps = results.trusted_report().map(Gaps::of).unwrap_or_default();
    let caveats = results.caveats().into_iter().map(|(word, why)| format!("{word}: {why}"));
    let document = json!({
        "gaps": Vec::from_iter(gaps.0.iter().map(of_gap)),
        "caveats": Vec::from_iter(caveats),
    });
    let length = if args.all { Length::Full } else { Length::Abridged };
    output.result(&document, || terminal::stored_gaps(&results, &gaps, length))?;
    Ok(if results.has_placed_verdicts() { Outcome::Pass } else { Outcome::NotMeasured })
}

fn of_gap(gap: &Gap<'_>) -> Value {
    json!({
        "id": gap.id,
        "rank": gap.rank,
        "file": gap.path,
        "line": gap.lead().location.start.line,
        "explanation": gap.lead().explanation(),
        "mutants": Vec::from_iter(gap.mutants.iter().map(|it| &it.id)),
    })
}

fn tests(report: &Report, ids: &[TestId]) -> Vec<Value> {
    let per_file = report.test_files.iter().flat_map(|(path, file)| {
        let tests = file.tests.iter().filter(|test| ids.contains(&test.id));
        tests.map(move |test| json!({ "file": path, "name": test.name }))
    });
    per_file.collect()
}
