//! `incisor merge`

use std::path::PathBuf;

use incisor_model::{Error, Gate, Outcome, Result, merge};
use incisor_report::terminal::{self, Length, escape};
use incisor_report::{OutputKind, read_report};

use crate::attempt::Attempt;
use crate::config::Config;
use crate::destination::Destination;
use crate::inputs::{self, Subject};
use crate::output::{self, Output};
use crate::project::Project;
use crate::reports;

const EXAMPLES: &str = "\
Examples:
  incisor merge shard-*.json --out .incisor/report.json    Join the shards, and gate the whole";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The report of each shard, once
    #[arg(value_name = "REPORT", required = true)]
    reports: Vec<PathBuf>,

    /// Write the whole report here [default: .incisor/report.json]
    #[arg(long, value_name = "PATH")]
    out: Option<PathBuf>,
}

pub fn run(args: &Args, project: &Project, output: Output) -> Result<Outcome> {
    let shards: Vec<_> = args.reports.iter().map(|it| project.cwd.join(it)).collect();
    let (config, path) = (Config::of(project)?, project.report_path(args.out.as_deref()));
    let out = Destination::claim(project, &path, OutputKind::Report, &shards)?;
    let read =
        |path: &PathBuf| Ok((path.display().to_string(), read_report(&project.cwd.join(path))?));
    let mut report = merge(args.reports.iter().map(read).collect::<Result<_>>()?)?;
    // A job that only merges needs no checkout.
    let has_checkout = report.files.keys().any(|path| project.root.join(path).exists());
    if let Some(then) = report.incisor.inputs.as_ref().filter(|_| has_checkout)
        && let Some(why) = inputs::changed_since(then, project, &config, Subject::Tests)?
    {
        let remedy = "Merge in a checkout of the commit that they judged, with the same --policy-from, or run them again.";
        return Err(Error::unmeasured(format!("the shards are stale: {why}"), remedy));
    }
    reports::mark_accepted(project, &mut report, true)?;
    reports::store(project, &config, &mut report, &out, Attempt::begin(project, &path))?;
    output::aside(&format!("Wrote {}", escape(&out.name)));
    output.result(&report, || terminal::run(&report, Length::Abridged))?;
    Ok(Gate::of_run(&report).outcome)
}
