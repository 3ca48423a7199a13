//! `incisor merge`

use std::path::PathBuf;

use incisor_model::{Gate, Outcome, Result, merge};
use incisor_report::terminal::{self, Length, escape};
use incisor_report::{OutputKind, read_report};

use super::mutate::store;
use crate::destination::Destination;
use crate::output::{self, Output};
use crate::project::Project;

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
    let out = project.report_path(args.out.as_deref());
    let out = Destination::claim(project, &out, OutputKind::Report, &shards)?;
    let read =
        |path: &PathBuf| Ok((path.display().to_string(), read_report(&project.cwd.join(path))?));
    let report = merge(args.reports.iter().map(read).collect::<Result<_>>()?)?;
    store(&report, &out)?;
    output::aside(&format!("Wrote {}", escape(&out.name)));
    output.result(&report, || terminal::run(&report, Length::Abridged))?;
    Ok(Gate::of_run(&report).outcome)
}
