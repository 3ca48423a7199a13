//! `incisor accept`

use std::path::PathBuf;

use incisor_model::{Error, Outcome, Result, counted};
use incisor_report::terminal::escape;
use incisor_report::{ACCEPTED_FILE, Accepted, find_mutant, pretty};
use serde_json::json;

use crate::output::Output;
use crate::project::Project;
use crate::reports;

const EXAMPLES: &str = "\
Examples:
  incisor accept 3f9a --reason 'only a log message'    One survivor of the last run
  incisor accept --all --reason 'older than the gate'  All of them, so that only new ones fail
  incisor accept --prune                               Drop those that are now killed or gone";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(group = clap::ArgGroup::new("what").args(["ids", "all", "prune"]).required(true).multiple(true))]
pub struct Args {
    /// A survivor's id, or the start of one
    #[arg(value_name = "MUTANT_ID", requires = "reason")]
    ids: Vec<String>,

    /// Every survivor that is not accepted yet
    #[arg(long, requires = "reason", conflicts_with = "ids")]
    all: bool,

    /// Why no test needs to notice it
    #[arg(long, value_name = "TEXT", value_parser = reason)]
    reason: Option<String>,

    /// Drop the entries of mutants that are now killed or gone
    #[arg(long)]
    prune: bool,

    /// Read this report [default: .incisor/report.json]
    #[arg(long, value_name = "PATH")]
    report: Option<PathBuf>,
}

fn reason(text: &str) -> std::result::Result<String, &'static str> {
    if text.trim().is_empty() { Err("say why no test needs to notice it") } else { Ok(text.into()) }
}

pub fn run(args: &Args, project: &Project, output: Output) -> Result<Outcome> {
    project.allow_policy_change("`accept`")?;
    let mut report = reports::holding(project, args.report.as_deref(), &args.ids)?;
    if report.incisor.is_void() {
        let message = "the run that wrote the report is void";
        return Err(Error::unmeasured(message, "Run the mutants again, to the end."));
    }
    let path = project.root.join(ACCEPTED_FILE);
    let mut accepted = Accepted::read(&path)?;
    accepted.apply(&mut report);
    let mut chosen =
        args.ids.iter().map(|id| find_mutant(&report, id)).collect::<Result<Vec<_>>>()?;
    if let Some((_, it)) = chosen.iter().find(|(_, mutant)| !mutant.can_be_accepted()) {
        return Err(Error::input(
            format!("`{}` cannot be accepted: it is {}", it.id, it.status.name()),
            "Name a survivor. A declared mutant or a reverted fix has to be killed or removed.",
        ));
    }
    let new = report.mutants().filter(|(_, it)| it.can_be_accepted() && it.accepted.is_none());
    chosen.extend(new.filter(|_| args.all));
    for (file, mutant) in &chosen {
        accepted.add(file, mutant, args.reason.as_deref().unwrap_or_default());
    }
    let dropped = if args.prune { accepted.prune(&report) } else { 0 };
    if chosen.len() + dropped > 0 {
        incisor_host::write_atomically(&path, pretty(&accepted).as_bytes())?;
    }
    output.result(&json!({ "accepted": chosen.len(), "dropped": dropped }), || {
        let (name, added) =
            (escape(&project.shown(&path)), counted(chosen.len() as u64, "survivor"));
        format!("{name}: accepted {added}, dropped {dropped}\n")
    })?;
    Ok(Outcome::Pass)
}
