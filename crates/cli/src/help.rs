//! The headings of `--help`. The manual's page of commands has the same ones.

use clap::Command;

pub const SCOPE: &str = "Scope";
pub const RUNNING: &str = "Running the tests";
pub const DETECTORS: &str = "Detectors";
pub const MODEL: &str = "Asking a model";
pub const GATE: &str = "Gate";
pub const OUTPUT: &str = "Output";
pub const FEATURES: &str = "Features";
pub const FIX: &str = "The fix";
pub const LABEL: &str = "The cell's label";
pub const GLOBAL: &str = "Options of every command";

/// Each heading, with its commands in the order shown.
pub const GROUPS: [(&str, &[&str]); 4] = [
    ("Everyday", &["mutate", "show", "accept", "report", "scan", "serve", "init"]),
    ("Gates", &["check", "floors", "score", "payloads", "merge"]),
    ("For authors of detectors", &["admit", "bench", "cell", "harvest"]),
    ("Help", &["completions", "man", "help"]),
];

/// clap has one heading for all commands, so each group is laid out as the help of a command that
/// has only those.
pub fn with_groups(command: Command) -> Command {
    let header = *command.get_styles().get_header();
    let about = |name| match command.find_subcommand(name) {
        Some(subcommand) => subcommand.get_about().cloned().unwrap_or_default(),
        None => "Print this message, or the help of a command".into(),
    };
    let mut template = String::from("{about-with-newline}\n{usage-heading} {usage}\n\n");
    for (heading, names) in GROUPS {
        let listing = Command::new("group")
            .subcommands(names.iter().map(|&name| Command::new(name).about(about(name))))
            .disable_help_subcommand(true)
            .max_term_width(100)
            .help_template("{subcommands}")
            .render_help();
        template += &format!("{header}{heading}:{header:#}\n{}\n", listing.ansi());
    }
    command
        .help_template(format!("{template}{header}Options:{header:#}\n{{options}}{{after-help}}"))
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn every_command_is_in_exactly_one_group() {
        let mut command = crate::Cli::command();
        command.build();
        let mut all: Vec<_> = command.get_subcommands().map(clap::Command::get_name).collect();
        let mut grouped = super::GROUPS.map(|(_, names)| names).concat();
        all.sort_unstable();
        grouped.sort_unstable();
        assert_eq!(grouped, all);
    }
}
