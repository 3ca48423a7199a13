//! The `incisor` binary: flags, config, progress and exit codes.

mod attempt;
mod commands;
mod config;
mod confinement;
mod destination;
mod help;
mod inputs;
mod output;
mod progress;
mod project;
#[cfg(test)]
mod reference;
mod reports;
mod shard;
mod stored;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};
use incisor_model::Outcome;

use commands::Command;
use output::Output;
use project::Project;

const AFTER_HELP: &str = "\
Examples:
  incisor mutate                      Plant defects in every source file
  incisor mutate src/cart.ts:10-40    Only in these lines
  incisor show 3f9a                   One mutant, with its evidence
  incisor scan                        Find security defects in the code as it is

Exit codes:
  0  Measured, and the gate holds
  1  Measured, and the gate fails
  2  Wrong usage or bad input
  3  Could not measure";

/// Plants defects in a copy of your project, and shows which ones no test notices.
#[derive(Parser)]
#[command(name = "incisor", version, after_help = AFTER_HELP, max_term_width = 100)]
struct Cli {
    /// Run as if started in DIR
    #[arg(short = 'C', global = true, value_name = "DIR", display_order = 100)]
    #[arg(help_heading = help::GLOBAL)]
    directory: Option<PathBuf>,

    /// Print one JSON document on stdout, and nothing else
    #[arg(long, global = true, display_order = 101)]
    #[arg(help_heading = help::GLOBAL)]
    json: bool,

    /// Read the config, floors, baselines and detectors from this revision, not the working tree
    #[arg(long, global = true, value_name = "REF", display_order = 102)]
    #[arg(help_heading = help::GLOBAL)]
    policy_from: Option<String>,

    #[command(subcommand)]
    command: Command,
}

fn main() -> ExitCode {
    if incisor_host::serve_watchdog() || incisor_scan::serve_detectors(incisor_scan::catalog) {
        return ExitCode::SUCCESS;
    }
    let outcome = match parse() {
        Ok(cli) => {
            let output = Output { json: cli.json };
            Project::find(cli.directory.as_deref(), cli.policy_from.as_deref())
                .and_then(|project| cli.command.run(&project, output))
                .unwrap_or_else(|error| output.error(&error))
        }
        Err(error) => usage(&error),
    };
    ExitCode::from(outcome.exit_code())
}

fn parse() -> Result<Cli, clap::Error> {
    let mut command = help::with_groups(Cli::command());
    let matches = command.try_get_matches_from_mut(std::env::args_os())?;
    Cli::from_arg_matches(&matches).map_err(|error| error.format(&mut command))
}

/// Prints help, the version or a usage error.
fn usage(error: &clap::Error) -> Outcome {
    let json = std::env::args_os().take_while(|word| word != "--").any(|word| word == "--json");
    if json && error.use_stderr() {
        let text = error.to_string();
        let first = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
        let error = incisor_model::Error::input(first, "Run `incisor --help` for the usage.");
        return Output { json }.error(&error);
    }
    // With the terminal gone there is nobody left to tell.
    let _ = error.print();
    if error.use_stderr() { Outcome::BadInput } else { Outcome::Pass }
}
