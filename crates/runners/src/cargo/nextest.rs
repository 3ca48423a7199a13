//! What is particular to cargo-nextest: finding it, its config, and reading what it prints.

use std::fs;
use std::path::{Path, PathBuf};

use cargo_metadata::{Metadata, Package, Target, TargetKind};
use incisor_model::{Ending, Error, Observation, Result};
use toml::{Table, Value};

use super::{download, libtest};

/// From the workspace's root.
pub(crate) const CONFIG: &str = ".config/nextest.toml";
/// Its exit codes for a manifest that cargo refuses, and for a build that fails.
pub(super) const UNBUILT: [i32; 2] = [101, 102];
/// Makes it print failures alone, and list them at the end. Unlike flags, variables cannot clash
/// with the user's arguments.
pub(super) const OUTPUT: [(&str, &str); 5] = [
    ("NEXTEST_STATUS_LEVEL", "fail"),
    ("NEXTEST_FINAL_STATUS_LEVEL", "fail"),
    ("NEXTEST_FAILURE_OUTPUT", "immediate"),
    ("NEXTEST_SUCCESS_OUTPUT", "never"),
    ("NEXTEST_NO_TESTS", "pass"),
];
/// A test that passes within a trial's time limit could miss one of nextest's that is this short.
const SHORT_LIMIT_SECONDS: f64 = 30.0;

pub(super) fn program(project: &Path) -> Result<PathBuf> {
    let [cargo_home, _] = download::homes();
    let installed = Some(cargo_home.join("bin/cargo-nextest")).filter(|it| it.is_file());
    incisor_host::find_program("cargo-nextest").or(installed).ok_or_else(|| {
        Error::input(
            format!("{}: the project uses cargo-nextest, which is not installed", project.display()),
            "Run `cargo install --locked cargo-nextest`, or set `runner = \"cargo\"` under [mutate] in incisor.toml to use `cargo test`.",
        )
    })
}

/// The flag that says when to stop, unless the user's arguments hold one.
pub(super) fn stopping(args: &[String], bail: bool) -> Option<&'static str> {
    let names = ["--fail-fast", "--no-fail-fast", "--max-fail", "--ff", "--nff"];
    let is_given = args.iter().any(|arg| names.contains(&arg.split('=').next().unwrap_or(arg)));
    (!is_given).then_some(if bail { "--fail-fast" } else { "--no-fail-fast" })
}

/// The project's settings, of all profiles.
pub(super) struct Config(Table);

impl Config {
    /// `dir` is where nextest is started. A config that cannot be read is for nextest to report.
    pub fn read(metadata: &Metadata, dir: &Path, args: &[String]) -> Self {
        let mut words = args.iter().flat_map(|arg| arg.splitn(2, '='));
        let named = words.find(|word| *word == "--config-file").and_then(|_| words.next());
        let path = named.map_or(metadata.workspace_root.join(CONFIG).into(), |it| dir.join(it));
        Self(fs::read_to_string(path).ok().and_then(|it| it.parse().ok()).unwrap_or_default())
    }

    /// Set-up and wrapper scripts run only under nextest itself.
    pub fn has_scripts(&self) -> bool {
        self.0.contains_key("script") || self.0.contains_key("scripts")
    }

    /// Why nextest may fail a test whose process ends well, if it may.
    pub fn stricter_rule(&self) -> Option<&'static str> {
        let profiles = self.0.get("profile")?.as_table()?;
        let overrides =
            profiles.values().filter_map(|it| it.get("overrides")?.as_array()).flatten();
        profiles.values().chain(overrides).find_map(|settings| {
            let leak = settings.get("leak-timeout").and_then(|it| it.get("result")?.as_str());
            if leak == Some("fail") {
                return Some("nextest fails a test that leaves a process running");
            }
            let limit = settings.get("slow-timeout").and_then(time_limit)?;
            (limit < SHORT_LIMIT_SECONDS).then_some("nextest gives its tests a short time limit")
        })
    }
}

/// In seconds. `None` if it ends no test, or is of a minute or more.
fn time_limit(slow_timeout: &Value) -> Option<f64> {
    let period = slow_timeout.get("period")?.as_str()?;
    let (number, unit) = period.split_at(period.find(char::is_alphabetic)?);
    let unit = match unit {
        "ms" | "msec" | "millis" => 0.001,
        _ if unit.starts_with('s') => 1.0,
        _ => return None,
    };
    let periods = slow_timeout.get("terminate-after")?.as_integer()?;
    Some(number.trim().parse::<f64>().ok()? * unit * periods as f64)
}

/// The whole output of `cargo nextest run`. `file_of` gives the source of a test program's id.
pub(super) fn read_run(output: &str, file_of: impl Fn(&str) -> String) -> Observation {
    let Some((run, end)) = output.rsplit_once("\n     Summary [") else {
        return Observation::default();
    };
    let passed = end.split(" passed").next().and_then(|it| it.rsplit(' ').next()?.parse().ok());
    let failure = |(status, test): (&str, &str)| {
        let (id, name) = test.split_once(' ')?;
        let mut after = run.lines().skip_while(|it| status_line(it).is_none_or(|it| it.1 != test));
        after.next();
        let printed: Vec<&str> = after.take_while(|it| status_line(it).is_none()).collect();
        let printed = printed.join("\n");
        let message = libtest::panic_in(&printed).unwrap_or(status).trim_end_matches(['─', '\n']);
        Some(libtest::failure(&file_of(id), name, message))
    };
    let statuses = || end.lines().skip(1).filter_map(status_line);
    let killed = statuses().find(|(status, _)| ["SIGKILL", "SIGTERM"].contains(status));
    let ending = killed.map(|(signal, test)| Ending::CutShort(format!("{test} died of {signal}")));
    let (failures, ending) = (statuses().filter_map(failure).collect(), ending.unwrap_or_default());
    Observation { passed, failures, ending, ..Observation::default() }
}

/// The status and the test, of a line like `FAIL [ 0.260s] (4/4) shop::prices adds_tax`.
fn status_line(line: &str) -> Option<(&str, &str)> {
    let (status, rest) = line.split_once(" [")?;
    let (_, test) = rest.split_once("s] ").filter(|_| !status.contains(char::is_lowercase))?;
    let uncounted = test.strip_prefix('(').and_then(|it| it.split_once(") "));
    Some((status.trim(), uncounted.map_or(test, |it| it.1).trim()))
}

/// The target that nextest calls by this id.
pub(super) fn target<'a>(metadata: &'a Metadata, id: &str) -> Option<&'a Target> {
    let id_of = |package: &Package, target: &Target| match &target.kind[..] {
        [TargetKind::Test] => format!("{}::{}", package.name, target.name),
        [kind @ (TargetKind::Bin | TargetKind::Bench | TargetKind::Example)] => {
            format!("{}::{kind}/{}", package.name, target.name)
        }
        [TargetKind::CustomBuild] => String::new(),
        _ => package.name.to_string(),
    };
    let find = |package: &'a Package| package.targets.iter().find(|it| id_of(package, it) == id);
    metadata.packages.iter().find_map(find)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_short_limit_or_a_failing_leak_is_stricter_than_a_trial() {
        let is_stricter = |text: &str| Config(text.parse().unwrap()).stricter_rule().is_some();
        let slow = |limit: &str| is_stricter(&format!("[profile.ci]\nslow-timeout = {limit}"));
        assert!(slow("{ period = '500ms', terminate-after = 4 }"));
        assert!(!slow("{ period = '20s', terminate-after = 3 }"));
        assert!(!slow("{ period = '1m', terminate-after = 1 }") && !slow("'1s'"));
        assert!(is_stricter("[[profile.a.overrides]]\nleak-timeout = { result = 'fail' }"));
    }
}
