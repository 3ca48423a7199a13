//! What the engines need from a test runner. Runners report facts and never judge.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use incisor_host::Workspace;
use incisor_model::{LoopState, Observation, Switch};
use serde::{Deserialize, Serialize};

use crate::{Step, Target};

/// As an ending of paths, it matches them all.
pub const ANY_FILE: &str = "";
const NO_SWITCHES: &str = "this runner cannot report coverage";

/// What a runner can do. The engine asks for nothing else.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Capabilities {
    /// It can put all mutants behind switches, and take trials in a session.
    pub switches: bool,
    /// Its instrumented code reports from any process that loads it, not only from its tests.
    pub probes_anywhere: bool,
    /// Other programs see a change to its code only after a build.
    pub needs_build: bool,
}

impl Capabilities {
    pub const PLAIN: Self = Self { switches: false, probes_anywhere: false, needs_build: false };
    pub const INTERPRETED: Self = Self { switches: true, probes_anywhere: true, ..Self::PLAIN };
}

/// What a runner's verdicts rest on, besides the files that its tests are seen to open.
#[derive(Debug, Default)]
pub struct Dependencies {
    /// Programs and installed packages.
    pub tools: Vec<PathBuf>,
    /// Endings of paths that matter even if no test opens them, as a cache may stand in for them.
    pub always_read: Vec<String>,
}

pub trait Runner: Sync {
    fn capabilities(&self) -> Capabilities;

    fn dependencies(&self) -> Dependencies;

    /// The command that runs the tests by hand, from the project's folder.
    fn test_command(&self) -> Vec<String>;

    /// What that command was seen to run and what was left out of it, if that is worth a line.
    fn account(&self) -> Option<String> {
        None
    }

    /// The files, from the tree's root, that were read to prepare the tests, as by a wrapper that
    /// sets variables. `None` where any may matter, since a build's caches can hide what it reads.
    fn prepared_from(&self) -> Option<Vec<String>> {
        Some(Vec::new())
    }

    /// Builds the copy as it stands, and runs its tests in a fresh process.
    fn run_plain(&self, copy: &Workspace, run: &PlainRun<'_>) -> Step<Observation>;

    /// Whether it has been seen to give each worker a part of its own of the server at this address.
    fn divides(&self, _service: &str) -> bool {
        false
    }

    /// Why the target's code can never end once it has run, if its text proves that, by itself or
    /// with the `loops` that were seen running.
    fn endless_loop(&self, _target: &Target<'_>, _loops: &[LoopState]) -> Option<&'static str> {
        None
    }

    /// How long it usually lets a test wait before it fails it. Zero if it sets no limit.
    fn limit_on_a_test(&self) -> Duration {
        Duration::ZERO
    }

    /// The clock by which its trials are timed.
    fn now(&self) -> Instant {
        Instant::now()
    }

    /// Lets time pass on that clock.
    fn pause(&self, time: Duration) {
        std::thread::sleep(time);
    }

    /// Finds the targets that a type checker refuses, where the user or the toolchain asks for one.
    fn ill_typed(
        &self,
        _copies: &dyn Fn() -> Step<Vec<Workspace>>,
        _targets: &[Target<'_>],
    ) -> Step<Vec<(Switch, TypeFault)>> {
        Ok(Vec::new())
    }

    /// How many tests passed in a plain run of them all, if `ill_typed` had to make one.
    fn counted_tests(&self) -> Option<u32> {
        None
    }

    /// Finds the targets that the build leaves out, when `instrument` is not there to tell.
    fn left_out(
        &self,
        _copy: &dyn Fn() -> Step<Workspace>,
        _targets: &[Target<'_>],
    ) -> Step<Vec<LeftOut>> {
        Ok(Vec::new())
    }

    /// Puts the targets behind switches in every copy, and builds what the tests load. All copies
    /// stay until the last trial, so they may share a build.
    fn instrument(
        &self,
        _copies: &mut [Workspace],
        _targets: &[Target<'_>],
    ) -> Step<Attempt<Placement>> {
        Ok(Err(NO_SWITCHES.into()))
    }

    /// Starts whatever runs trials in an instrumented copy.
    fn start(&self, _copy: &Workspace) -> Step<Attempt<(Box<dyn Session>, Outline)>> {
        Ok(Err(NO_SWITCHES.into()))
    }

    /// Asks that a suite of several files holds just these in this copy, if the runner can do that.
    /// It comes before the first trial. The paths are absolute, in the owner's tree.
    fn narrow(&self, _copy: &Workspace, _files: &[PathBuf]) -> Step<()> {
        Ok(())
    }

    /// The switches that were reached outside any trial, as in a build, and so cannot be switched.
    fn strays(&self, _copy: &Workspace) -> Vec<Switch> {
        Vec::new()
    }
}

/// `Err` says, for users, why the fast engine cannot serve this project.
pub type Attempt<T> = Result<T, String>;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum TypeFault {
    /// With the checker's message.
    Refused(String),
    /// The check did not end, for this reason.
    BrokeOff(String),
}

pub trait Session: Send {
    fn run(&mut self, trial: &Trial<'_>) -> Step<Observation>;

    /// Uses idle time before the first trial, which will likely be of this suite, to load the test
    /// framework. It loads no test.
    fn warm_up(&mut self, _suite: &str, _limit: Duration) {}

    /// Whether it can take another trial. If not, a new one is started.
    fn is_usable(&self) -> bool;

    /// Whether it can give a trial a process that has run nothing. If not, a new one is started.
    fn can_be_fresh(&self) -> bool {
        true
    }
}

/// The targets that did not get a switch.
#[derive(Default)]
pub struct Placement {
    /// For the reference engine, each with the reason.
    pub unplaced: Vec<(Switch, String)>,
    /// Refused by the compiler, each with its message.
    pub unbuildable: Vec<(Switch, String)>,
    pub ignored: Vec<LeftOut>,
    /// These did get a switch, but count as undetected only after a plain run, for this reason.
    pub unconfirmed: Vec<(Switch, String)>,
    /// Of those that did: what their text tells of why they might survive.
    pub clues: Vec<(Switch, incisor_model::Clue)>,
}

/// A target in code that the build leaves out.
pub struct LeftOut {
    pub switch: Switch,
    pub reason: String,
    /// If other settings would build it here: what is missing from the run, and the remedy.
    pub gap: Option<String>,
}

/// The tests as a runner lists them.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Outline {
    /// A suite is the tests that share a process, and so state, in a plain run: for Vitest, a file.
    pub suites: Vec<String>,
    /// The project asks that its tests never run side by side.
    pub serial: bool,
    /// State also passes between suites, in an order that only a plain run has.
    pub shared: bool,
    /// Why a plain run checks more than these suites do.
    pub incomplete: Option<String>,
    /// The runner has found in these suites each test that a plain run would start.
    #[serde(skip)]
    pub is_accounted_for: bool,
    /// How many more a plain run counts, which it only compiles.
    #[serde(skip)]
    pub only_compiled: u32,
}

/// One run of one suite. The field names are those of the shims' protocol.
#[derive(Debug, Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Trial<'a> {
    pub suite: &'a str,
    /// Positions in the suite, likeliest killer first. `None` for all, in their normal order.
    pub tests: Option<&'a [u32]>,
    pub mutant: Option<Switch>,
    /// Report each test and what it covers.
    pub record: bool,
    /// If it fails, report all the switches that it passed.
    pub trace: bool,
    /// Stop at the first failure.
    pub bail: bool,
    /// Use a process that has run nothing yet.
    pub fresh: bool,
    /// Report what each test does to shared state, if that can be seen.
    pub watch: bool,
    /// Use the process that stays between trials. Only a runner that has reported a watch is asked.
    pub warm: bool,
    pub hit_limit: Option<u64>,
    /// The code is stopped once it has passed the mutant's own switch so often.
    pub lap_limit: Option<u64>,
    /// In milliseconds. A runner that has a default limit on a test cuts it to this.
    pub patience: Option<u64>,
    pub time_limit: Duration,
}

pub struct PlainRun<'a> {
    /// Test files, relative to the project's folder. Empty for the whole suite.
    pub files: &'a [PathBuf],
    /// The user named the files, so no others may run.
    pub are_named: bool,
    pub bail: bool,
    pub time_limit: Duration,
    /// For a runner that times its build apart from its tests.
    pub build_limit: Duration,
}
