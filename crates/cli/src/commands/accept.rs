//! `incisor accept`

use std::collections::HashSet;
use std::path::PathBuf;

use incisor_model::{Error, Outcome, Result, counted};
use incisor_report::terminal::escape;
use incisor_report::{ACCEPTED_FILE, Accepted, find_gap, find_mutant, pretty};
use serde_json::json;

use crate::output::Output;
use crate::project::Project;
use crate::reports;

const EXAMPLES: &str = "\
Examples:
  incisor accept 3f9a --reason 'only cosmetic'            One survivor of the last run
  incisor accept gap-3f9a --reason 'tested end to end'    Every mutant of a gap
  incisor accept --equivalent 3f9a --reason 'a is not b'  No test could notice it, so do not score it
  incisor accept --all --reason 'older than the gate'     All of them, so that only new ones fail
  incisor accept --prune                                  Drop those that are now killed or gone";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(group = clap::ArgGroup::new("what").args(["ids", "all", "prune"]).required(true).multiple(true))]
pub struct Args {
    /// The id of a survivor or of a gap, or the start of one
    #[arg(value_name = "MUTANT_ID", requires = "reason")]
    ids: Vec<String>,

    /// Every survivor that is not accepted yet
    #[arg(long, requires = "reason", conflicts_with = "ids")]
    all: bool,

    /// They behave just like the original, so take them out of the score
    #[arg(long, requires = "ids", conflicts_with = "all")]
    equivalent: bool,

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
    let mut chosen = Vec::new();
    for id in &args.ids {
        match find_gap(&report, id)? {
            Some(gap) => chosen.extend(gap.mutants.iter().map(|&it| (gap.path, it))),
            None => chosen.push(find_mutant(&report, id)?),
        }
    }
    if let Some((_, it)) = chosen.iter().find(|(_, mutant)| !mutant.can_be_accepted()) {
        return Err(Error::input(
            format!("`{}` cannot be accepted: it is {}", it.id, it.status.name()),
            "Name a survivor. A declared mutant or a reverted fix has to be killed or removed.",
        ));
    }
    let new = report.mutants().filter(|(_, it)| it.can_be_accepted());
    let new = new.filter(|(_, it)| it.accepted.is_none() && it.equivalent.is_none());
    chosen.extend(new.filter(|_| args.all));
    let mut seen = HashSet::new();
    chosen.retain(|(_, it)| seen.insert(&it.id));
    accepted.add(&chosen, args.reason.as_deref().unwrap_or_default(), args.equivalent);
    let dropped = if args.prune { accepted.prune(&report) } else { 0 };
    if chosen.len() + dropped > 0 {
        incisor_host::write_atomically(&path, pretty(&accepted).as_bytes())?;
    }
    output.result(&json!({ "accepted": chosen.len(), "dropped": dropped }), || {
        let (name, added) =
            (escape(&project.shown(&path)), counted(chosen.len() as u64, "survivor"));
        let how = if args.equivalent { " as equivalent" } else { "" };
        format!("{name}: accepted {added}{how}, dropped {dropped}\n")
    })?;
    Ok(Outcome::Pass)
}
