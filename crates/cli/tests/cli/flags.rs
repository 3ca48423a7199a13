//! Flags, usage errors and the streams that output goes to.

use crate::project::{Printed, Project};

#[test]
fn wrong_usage_exits_2_and_is_one_json_document_on_request() {
    let project = Project::new();
    for (arguments, complaint) in [
        ("mutate --jobs 0", "--jobs"),
        ("mutate --break=101", "from 0 to 100"),
        ("mutate --engine turbo", "reference"),
        ("mutate --report a.json --no-report", "--no-report"),
        ("mutate --report src", "cannot write the report"),
        ("mutate src/missing.js", "src/missing.js: no such file"),
        ("mutate -C nowhere", "nowhere"),
        ("show abc", "Run `incisor mutate`"),
        ("mutant", "unrecognized subcommand"),
    ] {
        assert_eq!(project.run(arguments, 2).warns(complaint).stdout, "");
        let printed = project.run(&format!("{arguments} --json"), 2);
        assert_eq!(printed.warns(complaint).json()["error"]["exitCode"], 2);
    }
}

#[test]
fn help_has_examples() {
    for command in ["", "mutate", "show"] {
        Project::new().run(&format!("{command} --help"), 0).says("Examples:");
    }
}

#[test]
fn help_puts_commands_and_flags_under_headings() {
    let project = Project::new();
    for (arguments, heading, entry) in [
        ("--help", "Everyday:", "mutate"),
        ("help", "Gates:", "floors"),
        ("-h", "For authors of detectors:", "admit"),
        ("mutate --help", "Scope:", "--since"),
        ("mutate --help", "Running the tests:", "--no-confine"),
        ("scan --help", "Gate:", "--fail-on"),
        ("show --help", "Options of every command:", "--json"),
    ] {
        let help = project.run(arguments, 0).stdout;
        let section = help.split("\n\n").find(|section| section.starts_with(heading));
        assert!(section.is_some_and(|it| it.contains(&format!("  {entry} "))), "{entry}:\n{help}");
    }
}

#[test]
fn paths_start_from_the_folder_given_and_are_reported_from_the_root() {
    let arguments = "mutate flags.js:2 -C src --dry-run --json --engine=reference --kind standard";
    let report = Project::new().run(arguments, 0).json();
    assert_eq!(report["incisor"]["scope"][0], "src/flags.js:2-2");
    assert_eq!(report["incisor"]["engine"], "reference");
    assert_eq!(report["files"]["src/flags.js"]["mutants"].as_array().unwrap().len(), 1);
}

#[test]
fn colour_is_off_in_a_pipe_and_under_no_color() {
    let project = Project::new();
    let mut command = project.command("mutate --dry-run");
    let coloured = |command: &mut _| Printed::by(command, 0).stdout.contains('\u{1b}');
    assert!(!coloured(&mut command));
    assert!(coloured(command.env("CLICOLOR_FORCE", "1")));
    assert!(!coloured(command.env("NO_COLOR", "1")));
}

#[test]
fn a_closed_pipe_is_no_error() {
    let project = Project::new();
    for arguments in ["mutate --dry-run", "mutate --dry-run --json"] {
        let (_, writer) = std::io::pipe().unwrap();
        let printed = Printed::by(project.command(arguments).stdout(writer), 0);
        assert_eq!(printed.stderr, "note: left out 1 file: 1 of tests\n");
    }
}
