//! `incisor harvest`

use std::path::PathBuf;

use incisor_model::{Error, Outcome, Result};
use incisor_report::terminal;
use incisor_workbench::bench::read_stored;

use crate::config::Config;
use crate::output::{self, Output};
use crate::project::Project;

const EXAMPLES: &str = "\
Examples:
  incisor harvest          The history of this repository
  incisor harvest ~/src    The clones in a folder";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Local clones, or folders of them [default: this repository]
    #[arg(value_name = "REPO")]
    repositories: Vec<PathBuf>,

    /// List the classes that the bench catches too
    #[arg(long)]
    all: bool,
}

pub fn run(args: &Args, project: &Project, output: Output) -> Result<Outcome> {
    let taxonomy = Config::of(project)?.scan.settings.read_taxonomy(&project.root)?;
    let mut paths: Vec<_> = args.repositories.iter().map(|it| project.cwd.join(it)).collect();
    if paths.is_empty() {
        paths.push(project.root.clone());
    }
    let bench = if args.all { None } else { read_stored(&project.root)? };
    let harvest = incisor_workbench::harvest(&paths, &project.cwd, &taxonomy, bench.as_ref())?;
    if harvest.repositories.iter().all(|it| it.commits == 0) {
        return Err(Error::unmeasured(
            "there is no commit to read",
            "Name a clone with a history.",
        ));
    }
    if bench.is_none() && !args.all {
        output::notice("no class is left out as caught, since `incisor bench` has not run here");
    }
    output.result(&harvest, || terminal::harvest(&harvest))?;
    Ok(Outcome::Pass)
}
