//! What the engines need from a test runner. Runners report facts and never judge.

pub(crate) mod cargo;
mod command;
pub(crate) mod js;
mod process;
pub(crate) mod pytest;
mod shim;
pub(crate) mod spool;

use std::path::PathBuf;
use std::time::Duration;

use incisor_host::Workspace;
use incisor_model::{Mutant, Observation, Switch};
use serde::{Deserialize, Serialize};

pub(crate) use command::{CommandRunner, TestCommand};
pub(crate) use process::{Site, ending_of, telling_line};

use crate::SourceFile;
use crate::stop::Step;

pub(crate) trait Runner: Sync {
    /// The command that runs the tests by hand, from the project's folder.
    fn test_command(&self) -> Vec<String>;

    /// Builds the copy as it stands, and runs its tests in a fresh process.
    fn run_plain(&self, copy: &Workspace, run: &PlainRun<'_>) -> Step<Observation>;

    /// Finds the targets that a type checker refuses, where the user or the toolchain asks for one.
    fn ill_typed(
        &self,
        _copies: &dyn Fn() -> Step<Vec<Workspace>>,
        _targets: &[Target<'_>],
    ) -> Step<Vec<(Switch, String)>> {
        Ok(Vec::new())
    }

    /// Finds the targets that the build leaves out, when `instrument` is not there to tell.
    fn left_out(
        &self,
        _copy: &dyn Fn() -> Step<Workspace>,
        _targets: &[Target<'_>],
    ) -> Step<Vec<(Switch, String)>> {
        Ok(Vec::new())
    }

    /// Puts the targets behind switches in every copy, and builds what the tests load.
    fn instrument(
        &self,
        copies: &mut [Workspace],
        targets: &[Target<'_>],
    ) -> Step<Attempt<Placement>>;

    /// Starts whatever runs trials in an instrumented copy.
    fn start(&self, copy: &Workspace) -> Step<Attempt<(Box<dyn Session>, Outline)>>;
}

/// `Err` says, for users, why the fast engine cannot serve this project.
pub(crate) type Attempt<T> = Result<T, String>;

pub(crate) trait Session: Send {
    fn run(&mut self, trial: &Trial<'_>) -> Step<Observation>;

    /// Whether it can take another trial. If not, a new one is started.
    fn is_usable(&self) -> bool;

    /// Whether it can give a trial a process that has run nothing. If not, a new one is started.
    fn can_be_fresh(&self) -> bool {
        true
    }
}

/// A mutant that is to be judged. Its switch is its position among the project's targets.
#[derive(Clone, Copy)]
pub(crate) struct Target<'a> {
    pub file: &'a SourceFile,
    pub mutant: &'a Mutant,
}

impl<'a> Target<'a> {
    pub fn particulars(&self) -> Option<&'a incisor_model::Particulars> {
        self.mutant.particulars.as_deref()
    }

    /// The test files that it names, from the root.
    pub fn tests(&self) -> &'a [String] {
        self.particulars().map_or(&[], |it| &it.tests)
    }

    pub fn mutated_text(&self) -> String {
        let edit = &self.mutant.mutation;
        edit.span.splice(&self.file.text, &edit.replacement)
    }
}

/// Each file's targets, with their switches.
pub(crate) fn by_file<'a>(
    targets: &[Target<'a>],
) -> Vec<(&'a SourceFile, Vec<(Switch, &'a incisor_model::Mutation)>)> {
    let mut switches = 0..;
    targets
        .chunk_by(|a, b| a.file.path == b.file.path)
        .map(|chunk| {
            let numbered = chunk.iter().zip(&mut switches);
            (
                chunk[0].file,
                numbered.map(|(target, switch)| (switch, &target.mutant.mutation)).collect(),
            )
        })
        .collect()
}

/// The targets that did not get a switch.
#[derive(Default)]
pub(crate) struct Placement {
    /// For the reference engine, each with the reason.
    pub unplaced: Vec<(Switch, String)>,
    /// Refused by the compiler, each with its message.
    pub unbuildable: Vec<(Switch, String)>,
    /// Left out of the build, each with the reason.
    pub ignored: Vec<(Switch, String)>,
    /// These did get a switch, but count as undetected only after a plain run, for this reason.
    pub unconfirmed: Vec<(Switch, String)>,
}

/// The tests as a runner lists them.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Outline {
    /// A suite is the tests that share a process, and so state, in a plain run: for Vitest, a file.
    pub suites: Vec<String>,
    /// The project asks that its tests never run side by side.
    pub serial: bool,
    /// State also passes between suites, in an order that only a plain run has.
    pub shared: bool,
    /// Why a plain run checks more than these suites do.
    pub incomplete: Option<String>,
}

/// One run of one suite. The field names are those of the shims' protocol.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Trial<'a> {
    pub suite: &'a str,
    /// Positions in the suite, likeliest killer first. `None` for all, in their normal order.
    pub tests: Option<&'a [u32]>,
    pub mutant: Option<Switch>,
    /// Report each test and what it covers.
    pub record: bool,
    /// Stop at the first failure.
    pub bail: bool,
    /// Use a process that has run nothing yet.
    pub fresh: bool,
    pub hit_limit: Option<u64>,
    pub loop_limit: Option<LoopLimit>,
    pub time_limit: Duration,
}

/// The code is taken for endless if it still passes the mutant's own switch this long after it has
/// done so `laps` times.
#[derive(Debug, Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct LoopLimit {
    pub laps: u64,
    pub patience_ms: u64,
}

pub(crate) struct PlainRun<'a> {
    /// Test files, relative to the project's folder. Empty for the whole suite.
    pub files: &'a [PathBuf],
    /// The user named the files, so no others may run.
    pub are_named: bool,
    pub bail: bool,
    pub time_limit: Duration,
}
