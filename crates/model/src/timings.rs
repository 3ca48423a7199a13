//! Where a run's time went.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Timings {
    /// In the order of [`Stage`]. They add up to the run's time.
    pub stages: Vec<Cost>,
    /// One build, one baseline, and the deciding tests' own time shared among the workers.
    /// `None` if no test was timed, as with a plain command.
    pub floor_ms: Option<u64>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Cost {
    pub stage: Stage,
    pub ms: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mutants: Option<u64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Stage {
    /// Recording the owner's tree twice, and the journal.
    TreeCheck,
    /// Making the copies, and removing them.
    Copy,
    TypeCheck,
    /// The build included.
    Instrument,
    /// Starting the runner, and one run of all tests.
    Baseline,
    /// Further runs without a mutant, before the first verdict and after the last.
    Controls,
    Killed,
    Survivors,
    Timeouts,
    /// Mutants that are uncovered, unviable or inconclusive.
    Others,
}
