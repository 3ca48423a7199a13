//! The subcommands, one file each.

mod mutate;
mod show;

use incisor_model::{Outcome, Result};

use crate::output::Output;
use crate::project::Project;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Plant defects, run the tests, and list the defects that no test noticed
    Mutate(mutate::Args),
    /// Show one mutant: its diff, the evidence, and how to reproduce it
    Show(show::Args),
}

impl Command {
    pub fn run(self, project: &Project, output: Output) -> Result<Outcome> {
        match self {
            Self::Mutate(args) => mutate::run(&args, project, output),
            Self::Show(args) => show::run(&args, project, output),
        }
    }
}
