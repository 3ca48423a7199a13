//! What every runner needs to start a project's programs, and to say how they ended.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use incisor_host::{Deadline, Exit, Launch, Launcher, Workspace};
use incisor_model::{Ending, Failure, Observation};
use incisor_protocol::{Step, Stop, telling_line};

use crate::Options;

/// Where a project is, in the owner's tree, and how it is to be run.
#[derive(Clone)]
pub(crate) struct ProjectFolder<'a> {
    /// What the paths of source files are relative to.
    pub root: &'a Path,
    pub dir: PathBuf,
    pub options: &'a Options,
}

/// Stands for the test that failed, where only an exit status tells of one.
pub(crate) const UNNAMED_TEST: &str = "(the test command)";
/// HUP, INT, KILL and TERM. They are sent to a program, and no fault of its own raises them.
pub(crate) const OUTSIDE_SIGNALS: [i32; 4] = [1, 2, 9, 15];
/// A shell adds this to a signal's number for its exit code.
const SIGNAL_CODES: i32 = 128;
/// What runners say when such a signal has ended a process of theirs.
const SIGNS_OF_A_KILL: [&str; 12] = [
    "died of SIGKILL",
    "died of SIGTERM",
    "(signal: 9, SIGKILL",
    "(signal: 15, SIGTERM",
    "another process: signal=SIGKILL",
    "another process: signal=SIGTERM",
    "exited due to SIGKILL",
    "exited due to SIGTERM",
    "Worker exited unexpectedly",
    "Error: Channel closed",
    "] Killed",
    "] Error 137",
];

impl ProjectFolder<'_> {
    /// Another folder of the repository, with the options that hold there.
    pub fn at(&self, dir: &Path) -> Self {
        let options = self.options.at(dir.strip_prefix(self.root).unwrap_or(Path::new("")));
        Self { root: self.root, dir: dir.into(), options }
    }

    pub fn launch(&self, copy: &Workspace, program: impl Into<OsString>) -> Launch {
        self.launch_in(&copy.launcher(), &self.dir, program)
    }

    pub fn launch_in(&self, copy: &Launcher, dir: &Path, program: impl Into<OsString>) -> Launch {
        Launch {
            program: program.into(),
            dir: copy.locate(dir),
            env: vec![("FORCE_COLOR".into(), None)],
            memory_limit: Some(self.options.memory_limit),
            ..Launch::default()
        }
    }

    /// The interpreters and compilers that any test could start.
    pub fn programs() -> impl Iterator<Item = PathBuf> {
        ["node", "bun", "python3", "rustc"].into_iter().filter_map(incisor_host::find_program)
    }

    /// Those, and every folder from which Node could load a package.
    pub fn node_tools(&self) -> Vec<PathBuf> {
        self.dir.ancestors().map(|dir| dir.join("node_modules")).chain(Self::programs()).collect()
    }

    /// Runs a command line from the config. The arguments never pass through the shell's parser.
    pub fn shell(&self, copy: &Workspace, line: &str, args: &[String]) -> Launch {
        let mut launch = self.launch(copy, "sh");
        launch.dir = copy.locate(&self.root.join(&self.options.build_folder));
        launch.args = shell_args(line, args).into_iter().map(OsString::from).collect();
        launch.env.push(path_with_local_tools(&launch.dir));
        launch
    }

    /// Runs the configured build, if there is one. Returns what was seen only if it failed.
    pub fn build(&self, copy: &Workspace, deadline: &Deadline) -> Step<Option<Observation>> {
        let Some(line) = &self.options.build else { return Ok(None) };
        let mut process = copy.spawn(self.shell(copy, line, &[]))?;
        let exit = process.wait(deadline);
        let output = process.take_output();
        let ending = match exit {
            Exit::Code(0) => return Ok(None),
            Exit::Code(_) => Ending::BuildFailed(telling_line(&output)),
            stopped => ending_of(stopped)?,
        };
        Ok(Some(Observation { ending, output, fresh: true, ..Observation::default() }))
    }
}

pub(crate) fn shell_args(line: &str, args: &[String]) -> Vec<String> {
    if args.is_empty() {
        return vec!["-c".into(), line.into()];
    }
    [&["-c".into(), format!("{} \"$@\"", line.trim_end()), "sh".into()], args].concat()
}

/// `PATH` as a package script has it, so that `tsc` is the project's own.
pub(crate) fn path_with_local_tools(dir: &Path) -> (OsString, Option<OsString>) {
    let local = dir.ancestors().map(|dir| dir.join("node_modules/.bin")).filter(|bin| bin.is_dir());
    let inherited = std::env::var_os("PATH").unwrap_or_default();
    let path = std::env::join_paths(local.chain(std::env::split_paths(&inherited)));
    ("PATH".into(), Some(path.unwrap_or(inherited)))
}

/// How a process ended that should have gone on.
pub(crate) fn ending_of(exit: Exit) -> Step<Ending> {
    Ok(match exit {
        Exit::Interrupted => return Err(Stop::Interrupted),
        Exit::TimedOut => Ending::TimeLimit,
        Exit::OutOfMemory => Ending::MemoryLimit,
        Exit::OutputFlood => Ending::OutputLimit,
        Exit::Signal(signal) if OUTSIDE_SIGNALS.contains(&signal) => {
            Ending::CutShort(format!("the tests died of signal {signal}"))
        }
        Exit::Signal(signal) => Ending::Crashed(format!("the tests died of signal {signal}")),
        Exit::Code(code) => {
            Ending::Crashed(format!("the test process exited early, with code {code}"))
        }
    })
}

/// Completes what a plain run reported with its exit status, which has the last word.
pub(crate) fn with_exit(mut seen: Observation, exit: Exit, output: String) -> Step<Observation> {
    match exit {
        Exit::Code(0) => seen.failures.clear(),
        // Mocha's exit code is the number of its failures.
        Exit::Code(code)
            if seen.failures.is_empty() && OUTSIDE_SIGNALS.contains(&(code - SIGNAL_CODES)) =>
        {
            seen.ending = ending_of(Exit::Signal(code - SIGNAL_CODES))?;
        }
        Exit::Code(code) if seen.failures.is_empty() => {
            let message = format!("exit code {code}: {}", telling_line(&output));
            seen.failures.push(Failure { file: String::new(), name: UNNAMED_TEST.into(), message });
        }
        Exit::Code(_) => {}
        stopped => seen.ending = ending_of(stopped)?,
    }
    if let Some(sign) = sign_of_a_kill(&seen.failures, &output) {
        seen.ending = Ending::CutShort(format!("the runner printed {sign:?}"));
    }
    Ok(Observation { output, fresh: true, ..seen })
}

/// A named test that fails may be about signals, and print anything.
fn sign_of_a_kill(failures: &[Failure], output: &str) -> Option<&'static str> {
    let is_unnamed = |it: &Failure| it.name.starts_with('(');
    // Node aborts when its own heap is full, which is the code's doing.
    let is_open = failures.iter().all(is_unnamed) && !output.contains("heap out of memory");
    let first = failures.first().filter(|_| is_open)?;
    let is_said = |sign: &&str| first.message.contains(sign) || output.contains(sign);
    let by_a_shell = |word: &&str| output.lines().any(|line| line == *word);
    SIGNS_OF_A_KILL
        .into_iter()
        .find(is_said)
        .or(["Killed", "Terminated"].into_iter().find(by_a_shell))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_cut_short(exit: Exit, failed: Option<&str>, output: &str) -> bool {
        let failures = failed.map(|name| Failure { name: name.into(), ..Failure::default() });
        let seen = Observation { failures: Vec::from_iter(failures), ..Observation::default() };
        matches!(with_exit(seen, exit, output.into()).unwrap().ending, Ending::CutShort(_))
    }

    #[test]
    fn a_kill_from_outside_is_told_from_a_crash_and_from_a_test_about_signals() {
        assert!(is_cut_short(Exit::Signal(9), None, "") && is_cut_short(Exit::Code(143), None, ""));
        assert!(
            !is_cut_short(Exit::Signal(11), None, "") && !is_cut_short(Exit::Code(1), None, "")
        );
        let by_cargo = "process didn't exit successfully: `shop` (signal: 9, SIGKILL: kill)";
        assert!(is_cut_short(Exit::Code(101), None, by_cargo));
        assert!(!is_cut_short(Exit::Code(101), Some("reports_a_kill"), by_cargo));
        assert!(!is_cut_short(Exit::Code(137), Some("one of 137"), ""));
        assert!(!is_cut_short(Exit::Code(0), None, "Killed"));
        assert!(!is_cut_short(Exit::Code(1), None, "not ok 1 - closes on SIGTERM"));
    }
}
