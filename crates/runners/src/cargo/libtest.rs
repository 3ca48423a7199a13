//! Reads what Rust's standard test harness prints.

use incisor_model::{Failure, Observation};

const LONGEST_MESSAGE: usize = 1000;
/// Stands in for a test when a program fails without naming one.
pub(super) const PROGRAM: &str = "(the test program)";

/// The sum over all summaries. `None` if no program got as far as its summary.
pub(super) fn passed(output: &str) -> Option<u32> {
    let summaries = output.lines().filter_map(|line| line.strip_prefix("test result: "));
    summaries.filter_map(|rest| rest.split(' ').nth(1)?.parse::<u32>().ok()).reduce(|a, b| a + b)
}

/// The tests that one program's output names as failed. `file` is that of its crate.
pub(super) fn failures(output: &str, file: &str) -> Vec<Failure> {
    let lists = output.split("\nfailures:\n").skip(1);
    let listed = lists.flat_map(|list| list.lines().map_while(|line| line.strip_prefix("    ")));
    let mut failures: Vec<Failure> =
        listed.map(|name| failure(file, name, section(output, name))).collect();
    // The process dies at once, so the harness has no say.
    let overflow = output.lines().find(|line| line.ends_with("has overflowed its stack"));
    if let Some(line) = overflow.filter(|_| passed(output).is_none()) {
        let thread = line.split('\'').nth(1).filter(|name| !["main", "<unknown>"].contains(name));
        failures.extend(thread.map(|name| failure(file, name, "it overflowed its stack")));
    }
    failures
}

pub(super) fn failure(file: &str, name: &str, message: &str) -> Failure {
    let (file, name) = doctest_place(name).unwrap_or((file, name));
    let lines = message
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with("note: run with"));
    // A thread's number differs from run to run.
    let lines = lines.map(|line| line.find("panicked at ").map_or(line, |at| &line[at..]));
    let message = lines.collect::<Vec<_>>().join("\n").chars().take(LONGEST_MESSAGE).collect();
    Failure { file: file.into(), name: name.into(), message }
}

/// A doctest is called `src/lib.rs - item (line 3)`.
pub(super) fn doctest_place(name: &str) -> Option<(&str, &str)> {
    name.split_once(" - ").filter(|(_, rest)| rest.contains("(line "))
}

/// Each failed test's name, with what it printed.
pub(super) fn sections(output: &str) -> impl Iterator<Item = (&str, &str)> {
    output.split("\n---- ").skip(1).filter_map(|section| {
        let (name, rest) = section.split_once(" stdout ----\n")?;
        Some((name, rest.split("\nfailures:\n").next()?))
    })
}

fn section<'a>(output: &'a str, name: &str) -> &'a str {
    let printed =
        sections(output).find(|&(other, _)| other == name).map_or("it failed", |(_, text)| text);
    panic_in(printed).unwrap_or(printed)
}

/// What a test printed from its first panic on.
pub(super) fn panic_in(printed: &str) -> Option<&str> {
    printed.find("panicked at ").map(|at| &printed[at..])
}

/// Whether `cargo test` got past its build. Under `--quiet` only the harness says so.
pub(super) fn tests_began(output: &str) -> bool {
    let starts = ["     Running ", "   Doc-tests ", "running ", "error: test failed"];
    // Under `--verbose`, the compiler's command lines come in backticks.
    output.lines().any(|line| {
        starts.iter().any(|start| line.starts_with(start)) && !line.contains("Running `")
    })
}

/// The whole output of `cargo test`.
pub(super) fn read_cargo_run(output: &str) -> Observation {
    let mut seen = Observation { passed: passed(output), ..Observation::default() };
    for part in output.split("     Running ") {
        let heading =
            part.split(" (").next().filter(|heading| !heading.contains('\n')).unwrap_or_default();
        seen.failures.extend(failures(part, heading.trim_start_matches("unittests ")));
        // A program with a harness of its own counts nothing, but it did run.
        if !heading.is_empty()
            && !part.split("   Doc-tests ").next().is_some_and(|it| it.contains("\nrunning "))
        {
            seen.passed = Some(seen.passed.unwrap_or(0) + 1);
        }
    }
    seen
}
