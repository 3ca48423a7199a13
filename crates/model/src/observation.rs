//! What a runner saw in one run of some tests, and the one function that says what it means.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Deserialize;

use crate::{Sighting, Switch};

/// Facts only. The field names are those of the shims' protocol.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Observation {
    #[serde(skip)]
    pub ending: Ending,
    /// `None` where the runner does not count tests, as with a plain command.
    pub passed: Option<u32>,
    pub failures: Vec<Failure>,
    /// Whether the active mutant's code ran. `None` where no probe fits.
    pub reached: Option<bool>,
    /// How often any instrumented place was passed.
    pub hits: u64,
    /// When recording: the switches that were passed often, with their counts. `None` where the
    /// runner does not count them.
    pub busy: Option<Vec<(Switch, u64)>>,
    /// When tracing: every switch that its process passed for it, if the runner can tell. Those of
    /// other processes are in `covers`.
    pub ran: Option<Vec<Switch>>,
    /// With `Ending::HitLimit`: the loops that were running.
    pub loops: Vec<LoopState>,
    /// What the project does that makes its trials slow, and what would mend it.
    pub slow_path: Option<String>,
    /// The process had run no mutant before, so no earlier trial can have spoiled this one.
    pub fresh: bool,
    /// The mutant can have left no state behind for other tests to meet.
    pub contained: bool,
    /// When watching, if the runner can read all the state that the tests share.
    pub watch: Option<Watch>,
    /// If the trial ran in a warm process.
    pub warm: Option<WarmRun>,
    /// When recording: every test of the suite, in normal order.
    pub tests: Vec<TestRun>,
    /// When recording: what was reached outside any test, as in an import or a suite's hook.
    pub covers: Vec<Switch>,
    /// When recording with no mutant: what the infection check saw.
    pub sightings: Vec<Sighting>,
    /// A test read instrumented code as text, so it cannot have seen the mutant as an edit.
    pub reads_source: bool,
    /// The project's modules that this trial loaded, where a warm runner loads each anew for
    /// each suite without opening its file again.
    pub modules: Vec<String>,
    /// Files that were loaded from the owner's tree, in place of the copy.
    pub escaped: Vec<String>,
    #[serde(skip)]
    pub output: String,
    /// What a build took that had a limit of its own.
    #[serde(skip)]
    pub building: Duration,
    /// For a free core. No time limit counts it.
    #[serde(skip)]
    pub waited: Duration,
}

/// A loop, at a moment when its condition had just held.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
pub struct LoopState {
    /// From the root.
    pub file: String,
    /// Where the loop starts in the file as it is written.
    pub at: u32,
    /// Those of its variables that were numbers, as text, and `name.length` for those that were arrays.
    pub values: BTreeMap<String, String>,
}

/// What the tests did to the state that they share.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
pub struct Watch {
    /// Each test that changed it, with a digest of the change if that can be compared.
    pub changes: Vec<(u32, Option<String>)>,
    /// The tests that reached the active mutant.
    pub reaching: Vec<u32>,
    /// When recording: the switches that were passed before the watch began.
    pub early: Vec<Switch>,
    /// When recording: the runner has no warm process for this suite.
    pub cold: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct WarmRun {
    /// How many of the trial's tests it got to. It stops at a failure.
    pub ran: usize,
    /// The process is no longer as it was, and is replaced.
    pub left_traces: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Ending {
    #[default]
    Finished,
    HitLimit,
    TimeLimit,
    MemoryLimit,
    OutputLimit,
    Crashed(String),
    /// Something outside the run ended a process, as the system does when memory runs out.
    CutShort(String),
    BuildFailed(String),
}

/// A test, hook or import that failed.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
pub struct Failure {
    pub file: String,
    pub name: String,
    pub message: String,
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
pub struct TestRun {
    pub file: String,
    pub name: String,
    pub ms: f64,
    pub passed: bool,
    pub covers: Vec<Switch>,
    /// Those of them whose mutant would have done just what the original did, each time.
    #[serde(default)]
    pub uninfected: Vec<Switch>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Judgement {
    Passed,
    Failed(Failure),
    /// Only tests that also fail by chance have failed.
    Flaked,
    /// Stopped by a count of steps. The code is endless, or only slow.
    Runaway,
    /// Stopped by something that the machine or a neighbour could have caused.
    Stuck(String),
    /// It says nothing of the code.
    CutShort(String),
    Unbuildable(String),
    /// Nothing failed, but nothing ran.
    Empty,
}

pub fn judge(seen: &Observation, is_flaky: impl Fn(&Failure) -> bool) -> Judgement {
    match &seen.ending {
        Ending::BuildFailed(why) => Judgement::Unbuildable(why.clone()),
        Ending::HitLimit => Judgement::Runaway,
        Ending::TimeLimit => Judgement::Stuck("the tests ran past their time limit".into()),
        Ending::MemoryLimit => Judgement::Stuck("the tests ran past their memory limit".into()),
        Ending::OutputLimit => Judgement::Stuck("the tests printed without end".into()),
        Ending::Crashed(why) => Judgement::Stuck(why.clone()),
        Ending::CutShort(why) => Judgement::CutShort(why.clone()),
        Ending::Finished => match seen.failures.iter().find(|failure| !is_flaky(failure)) {
            Some(failure) => Judgement::Failed(failure.clone()),
            None if !seen.failures.is_empty() => Judgement::Flaked,
            None if seen.passed == Some(0) => Judgement::Empty,
            None => Judgement::Passed,
        },
    }
}
