//! The page of commands, from the definitions that `--help` prints.

use clap::{Arg, Command, CommandFactory};

use super::{quoted, table};
use crate::Cli;
use crate::help::GROUPS;

const INTRODUCTION: &str = "\
# Commands

This page lists every command and flag, as `incisor COMMAND --help` does. Every command works from
any folder of the project. A flag takes its value as `--flag value` or `--flag=value`, and outranks
the [configuration](configuration.md). [Exit codes, output and limits](conventions.md) has what all
commands have in common.

";

pub fn page() -> String {
    let mut root = Cli::command().disable_help_subcommand(true);
    root.build();
    let mut page = INTRODUCTION.to_owned();
    page += &table(["Flag of every command", "Meaning"], own_arguments(&root, None).map(row));
    for (heading, names) in GROUPS {
        page += &format!("## {heading}\n\n");
        for command in names.iter().filter_map(|name| root.find_subcommand(name)) {
            page += &section(command, &root);
        }
    }
    page
}

fn section(command: &Command, parent: &Command) -> String {
    let name = command.get_bin_name().unwrap();
    let usage = command.clone().render_usage().to_string();
    let about = command.get_about().unwrap();
    let mut text = format!("### `{name}`\n\n{about}.\n\n```text\n{usage}\n");
    if let Some(examples) = command.get_after_help() {
        text += &format!("\n{examples}\n");
    }
    text += "```\n\n";

    let mut headings = Vec::new();
    for heading in own_arguments(command, Some(parent)).map(Arg::get_help_heading) {
        if !headings.contains(&heading) {
            headings.push(heading);
        }
    }
    for heading in headings {
        let under =
            own_arguments(command, Some(parent)).filter(|arg| arg.get_help_heading() == heading);
        text += &table([heading.unwrap_or("Argument"), "Meaning"], under.map(row));
    }
    for subcommand in command.get_subcommands() {
        text += &section(subcommand, command);
    }
    text
}

/// Without those that clap adds, or that the command inherits.
fn own_arguments<'a>(
    command: &'a Command,
    parent: Option<&'a Command>,
) -> impl Iterator<Item = &'a Arg> {
    command.get_arguments().filter(move |arg| {
        let mut inherited = parent.into_iter().flat_map(Command::get_arguments);
        !["help", "version"].contains(&arg.get_id().as_str())
            && !inherited.any(|other| other.is_global_set() && other.get_id() == arg.get_id())
    })
}

fn row(arg: &Arg) -> [String; 2] {
    let short = arg.get_short().filter(|_| arg.get_long().is_some());
    let spellings = short.map(|letter| format!("-{letter}")).into_iter().chain([arg.to_string()]);
    let help = arg.get_help().unwrap_or_else(|| panic!("{arg} has no help")).to_string();
    let mut meaning = match help.split_once(" [default: ") {
        Some((what, default)) => format!("{what}. Default: {}.", default.trim_end_matches(']')),
        None => format!("{help}."),
    };
    if arg.get_action().takes_values() {
        let choices = arg.get_possible_values();
        if !choices.is_empty() {
            meaning +=
                &format!(" One of {}.", quoted(choices.iter().map(|choice| choice.get_name())));
        }
        if let [default] = arg.get_default_values() {
            meaning += &format!(" Default: `{}`.", default.display());
        }
    }
    [quoted(spellings), meaning]
}
