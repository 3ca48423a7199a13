//! The `[mutate]` table, and the `[[project]]` tables that vary it.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::Duration;

use incisor_lab::{ProjectSettings, RunnerKind, Settings};
use incisor_model::{Error, Result, tidy_path};

use super::keys;
use super::table::{Table, one_of};

pub fn read(table: Table) -> Result<Settings> {
    let defaults = Settings::default();
    let settings = Settings {
        include: table.list("include", glob)?,
        exclude: table.list("exclude", glob)?,
        syntax: incisor_syntax::Options {
            excluded_operators: table.list("exclude-operators", operator)?,
            mutate_logging: table.value("mutate-logging", Ok)?.unwrap_or(false),
            ignored_calls: table.list("ignore-calls", call_pattern)?,
            guards: table.list("guards", function)?,
            sanitisers: [table.list("sanitisers", function)?, table.list("sanitizers", function)?]
                .concat(),
        },
        runner: chosen_runner(&table)?,
        command: table.value("command", shell_command)?,
        build: table.value("build", shell_command)?,
        break_score: table.value("break", percentage)?,
        jobs: table.value("jobs", job_count)?.unwrap_or(defaults.jobs),
        timeout: table.value("timeout", seconds)?.unwrap_or(defaults.timeout),
        timeout_factor: table.value("timeout-factor", factor)?.unwrap_or(defaults.timeout_factor),
        baseline_timeout: table
            .value("baseline-timeout", seconds)?
            .unwrap_or(defaults.baseline_timeout),
        memory_limit: table.value("memory-limit", megabytes)?.unwrap_or(defaults.memory_limit),
        copy_exclude: table.list("copy-exclude", glob)?,
        writable: table.list("writable", outside_path)?,
        runner_args: table.list("runner-args", Ok)?,
        python: table.value("python", Ok)?,
        typecheck: table.value("typecheck", Ok)?.unwrap_or(false),
        ..defaults
    };
    table.finish()?;
    Ok(settings)
}

pub fn read_projects(tables: Vec<Table>, root: &Path) -> Result<Vec<ProjectSettings>> {
    let mut projects: Vec<ProjectSettings> = Vec::new();
    for table in tables {
        let folder = |written: String| {
            let path = PathBuf::from(tidy_path(&written));
            if path.is_absolute() || path.iter().any(|it| it == "..") || !root.join(&path).is_dir()
            {
                let remedy = r#"Give a folder from the project's root, such as "packages/api"."#;
                return Err(Error::input(
                    format!("{written} is not a folder of the project"),
                    remedy,
                ));
            }
            if projects.iter().any(|it| it.path == path) {
                return Err(Error::input(
                    format!("{written} has a [[project]] already"),
                    "Join the two.",
                ));
            }
            Ok(path)
        };
        let path = table.value("path", folder)?;
        let project = ProjectSettings {
            runner: chosen_runner(&table)?,
            command: table.value("command", shell_command)?,
            build: table.value("build", shell_command)?,
            runner_args: table
                .has("runner-args")
                .then(|| table.list("runner-args", Ok))
                .transpose()?,
            python: table.value("python", Ok)?,
            typecheck: table.value("typecheck", Ok)?,
            timeout: table.value("timeout", seconds)?,
            timeout_factor: table.value("timeout-factor", factor)?,
            baseline_timeout: table.value("baseline-timeout", seconds)?,
            memory_limit: table.value("memory-limit", megabytes)?,
            path: table.finish().and_then(|()| table.required("path", path))?,
        };
        projects.push(project);
    }
    Ok(projects)
}

/// A `command` implies its runner.
fn chosen_runner(table: &Table) -> Result<Option<RunnerKind>> {
    match (table.value("runner", runner)?, table.value("command", shell_command)?) {
        (None | Some(RunnerKind::Command), Some(_)) => Ok(Some(RunnerKind::Command)),
        (Some(RunnerKind::Command), None) => {
            let remedy = r#"Add one, such as: command = "make test""#;
            Err(table.blame("runner", Error::input("this runner needs a `command`", remedy)))
        }
        (Some(other), Some(_)) => {
            let message = format!("the {} runner would not use `command`", other.name());
            let remedy = r#"Remove `command`, or set runner = "command"."#;
            Err(table.blame("command", Error::input(message, remedy)))
        }
        (runner, None) => Ok(runner),
    }
}

pub fn percentage(score: f64) -> Result<f64> {
    within(score, keys::SCORE, "a score")
}

pub fn job_count(jobs: i64) -> Result<usize> {
    within(jobs as f64, keys::JOBS, "a number of jobs").map(|jobs| jobs as usize)
}

pub fn seconds(seconds: f64) -> Result<Duration> {
    within(seconds, keys::SECONDS, "a number of seconds").map(Duration::from_secs_f64)
}

fn factor(factor: f64) -> Result<f64> {
    within(factor, keys::FACTOR, "a factor")
}

fn megabytes(size: f64) -> Result<u64> {
    within(size, keys::MEGABYTES, "a size in MB").map(|size| (size as u64) << 20)
}

pub fn within(value: f64, range: RangeInclusive<f64>, what: &str) -> Result<f64> {
    if range.contains(&value) {
        return Ok(value);
    }
    let remedy = format!("Give {what} from {} to {}.", range.start(), range.end());
    Err(Error::input(format!("{value} is out of range"), remedy))
}

fn glob(pattern: String) -> Result<String> {
    Ok(incisor_model::Globs::check(pattern)?.replace('\\', "/"))
}

fn outside_path(path: String) -> Result<PathBuf> {
    if path.trim().is_empty() {
        return Err(Error::input(
            "the path is empty",
            "Name a file or a folder, or remove the entry.",
        ));
    }
    let in_home = PathBuf::from(&path)
        .strip_prefix("~")
        .ok()
        .zip(std::env::home_dir())
        .map(|(rest, home)| home.join(rest));
    Ok(in_home.unwrap_or(path.into()))
}

pub fn shell_command(command: String) -> Result<String> {
    if command.trim().is_empty() {
        return Err(Error::input("the command is empty", "Write a command, or remove the key."));
    }
    Ok(command)
}

fn runner(name: String) -> Result<RunnerKind> {
    one_of("runner", &name, &RunnerKind::ALL.map(RunnerKind::name)).map(|at| RunnerKind::ALL[at])
}

fn operator(name: String) -> Result<String> {
    let names = incisor_syntax::operator_names();
    one_of("operator", &name, &names).map(|at| names[at].to_owned())
}

fn call_pattern(written: String) -> Result<String> {
    let pattern = written.trim().trim_end_matches("()").trim_end_matches('!').replace("::", ".");
    // With nothing but `*`, it would pass a project by ignoring it.
    if pattern.contains(|it| it != '*' && it != '.') && function(pattern.replace('*', "_")).is_ok()
    {
        return Ok(pattern);
    }
    let remedy =
        r#"Give a name or a dotted path, with `*` for any text, such as "t" or "metrics.*"."#;
    Err(Error::input(format!("{written:?} does not name a function"), remedy))
}

fn function(name: String) -> Result<String> {
    let is_name = |part: &str| {
        !part.is_empty() && part.chars().all(|it| it.is_alphanumeric() || matches!(it, '_' | '$'))
    };
    let path = name.replace("::", ".");
    if path.split('.').all(is_name) {
        return Ok(path);
    }
    let remedy = r#"Give a name or a dotted path, such as "requireOwner" or "acl.check"."#;
    Err(Error::input(format!("{name:?} is not the name of a function"), remedy))
}
