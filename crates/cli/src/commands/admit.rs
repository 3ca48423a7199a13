//! `incisor admit`

use incisor_model::{Error, Outcome, Result};
use incisor_report::terminal::{self, Length};
use incisor_workbench::{Named, admit};

use crate::config::Config;
use crate::output::Output;
use crate::progress::with_model_usage;
use crate::project::Project;

const EXAMPLES: &str = "\
Examples:
  incisor admit                         Every detector and category, the built-in ones too
  incisor admit detectors               Only this project's own
  incisor admit sql-injection --all     One, with each discriminator that could not be generated
  incisor admit vendor/categories       A folder of categories that the config does not name yet";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Ids, files or folders of detectors [default: all that are not disabled]
    #[arg(value_name = "DETECTOR")]
    detectors: Vec<String>,

    /// Print every failed check, and why each missing discriminator could not be generated
    #[arg(long)]
    all: bool,
}

pub fn run(args: &Args, project: &Project, output: Output) -> Result<Outcome> {
    let settings = Config::of(project)?.scan.settings;
    let named = |word: &String| Named {
        word: word.clone(),
        path: project.cwd.join(word.replace('\\', "/")),
    };
    let named: Vec<_> = args.detectors.iter().map(named).collect();
    incisor_host::interrupt::install()?;
    let admission = with_model_usage(&settings.client, || admit(&project.root, &named, &settings))?;
    if incisor_host::interrupt::requested() {
        return Err(Error::unmeasured("interrupted", "Run the command again."));
    }
    let length = if args.all { Length::Full } else { Length::Abridged };
    output.result(&admission, || terminal::admission(&admission, length))?;
    Ok(admission.gate().outcome)
}
