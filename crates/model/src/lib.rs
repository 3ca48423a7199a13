//! The nouns of incisor, and the pure rules that connect them. No I/O.

mod error;
mod expectation;
mod gate;
mod mutant;
mod observation;
mod outcome;
mod report;
mod score;
mod text;

pub use error::{Error, Result};
pub use gate::{Gate, counted};
pub use mutant::{
    FileEdit, Kind, Mutant, MutantIds, Mutation, Particulars, REVERT_OPERATOR, Switch,
};
pub use observation::{Ending, Failure, Judgement, Observation, TestRun, judge};
pub use outcome::Outcome;
pub use report::{
    Engine, Evidence, FORMAT_VERSION, FileResult, Framework, MutantResult, Report, RunFacts, Test,
    TestFile, TestId, Thresholds, TreeCheck, TreeState, Unmeasured,
};
pub use score::{Score, Status, Tallies};
pub use text::{LineIndex, Location, Position, Span};
