//! The subcommands, one file each.

mod accept;
mod admit;
mod bench;
mod catchers;
mod cell;
mod check;
mod floors;
mod harvest;
mod init;
mod manual;
mod merge;
mod mutate;
mod payloads;
mod report;
mod scan;
mod score;
mod serve;
mod show;

use incisor_model::{Outcome, Result};

use crate::output::Output;
use crate::project::Project;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write a config, floors and a GitHub workflow, taking over the settings of another tool
    Init(init::Args),
    /// Plant defects, run the tests, and list the defects that no test noticed
    Mutate(mutate::Args),
    /// List the gaps, or show one gap or mutant with its diff and evidence
    Show(show::Args),
    /// Record survivors as known, each with a reason, so that only new ones fail
    Accept(accept::Args),
    /// Serve an editor, over the Mutation Server Protocol
    Serve(serve::Args),
    /// Join the reports of a sharded run, and gate the whole
    Merge(merge::Args),
    /// Publish a report's score in mutation-score.json
    Score(score::Args),
    /// Gate a report on the lowest score allowed in each area
    Floors(floors::Args),
    /// Turn the stored results into a web page, or another format
    Report(report::Args),
    /// Put hostile and harmless inputs to your real guards
    Payloads(payloads::Args),
    /// Find security defects that are in the code now
    Scan(scan::Args),
    /// Find likely security fixes in histories, and rank their classes
    Harvest(harvest::Args),
    /// Keep real fixes as cells, on which detectors are measured
    Cell(cell::Args),
    /// Check that each detector tells its own samples apart, however they are written
    Admit(admit::Args),
    /// Measure the detectors on known defects and their fixes
    Bench(bench::Args),
    /// Run every configured gate, for a pull request
    Check(check::Args),
    /// Print the script that completes commands and flags in a shell
    Completions(manual::CompletionsArgs),
    /// Print the manual page
    Man(manual::ManArgs),
}

impl Command {
    pub fn run(self, project: &Project, output: Output) -> Result<Outcome> {
        match self {
            Self::Mutate(args) => mutate::run(&args, project, output),
            Self::Init(args) => init::run(&args, project, output),
            Self::Accept(args) => accept::run(&args, project, output),
            Self::Merge(args) => merge::run(&args, project, output),
            Self::Score(args) => score::run(&args, project, output),
            Self::Floors(args) => floors::run(&args, project, output),
            Self::Report(args) => report::run(&args, project, output),
            Self::Payloads(args) => payloads::run(&args, project, output),
            Self::Scan(args) => scan::run(&args, project, output),
            Self::Harvest(args) => harvest::run(&args, project, output),
            Self::Cell(args) => cell::run(&args, project, output),
            Self::Admit(args) => admit::run(&args, project, output),
            Self::Bench(args) => bench::run(&args, project, output),
            Self::Check(args) => check::run(&args, project, output),
            Self::Completions(args) => manual::completions(&args, output),
            Self::Man(_) => manual::man(output),
            Self::Serve(args) => serve::run(&args, project),
            Self::Show(args) => show::run(&args, project, output),
        }
    }
}
