//! The nouns of incisor, and the pure rules that connect them. No I/O.

mod admission;
pub mod bench;
mod catchers;
pub mod cells;
mod encoding;
mod error;
mod expectation;
mod finding;
mod floors;
mod gate;
mod globs;
mod inputs;
mod merge;
pub mod minimatch;
mod mutant;
mod observation;
mod outcome;
mod parts;
mod payloads;
mod published;
mod report;
mod scan;
mod score;
mod shard;
mod sighting;
mod summary;
mod test_numbers;
mod text;
mod timings;
mod why;
mod words;

pub use admission::{
    Admission, Applicant, Check, CheckResult, Decision, DeleteTest, NotGenerated, Rewrite,
    SeededExample, Seeding, Worth,
};
pub use catchers::{Catcher, Catchers, Chase, ClassRow};
pub use encoding::{Encoding, json_fault, plain_text, source_text};
pub use error::{Error, Result};
pub use finding::{Band, Finding, Severity, Step};
pub use floors::{Area, DEFAULT_AREA, Floors};
pub use gate::{Gate, NOTHING_CHANGED, counted, is_too_inconclusive};
pub use globs::Globs;
pub use inputs::{Change, ChangeKind, Inputs, describe_changes};
pub use merge::merge;
pub use mutant::{
    Expectation, FileEdit, Kind, Mutant, MutantIds, Mutation, REVERT_OPERATOR, Switch,
};
pub use observation::{
    Ending, Failure, Judgement, LoopState, Observation, TestRun, WarmRun, Watch, judge,
};
pub use outcome::Outcome;
pub use parts::{Body, Parts, TestText};
pub use payloads::{Answered, Case, PayloadRun, Removal, Ruling, TargetRow};
pub use published::{Published, Row};
pub use report::{
    Confinement, Engine, Equivalent, Evidence, FORMAT_VERSION, FileResult, Framework, MutantResult,
    Report, RunFacts, Selection, Since, Test, TestFile, TestId, Thresholds, TreeCheck, TreeState,
    Unmeasured, Update,
};
pub use scan::{Class, DetectorRow, DetectorState, NotCovered, Scan, ScanStatus, Suppressed};
pub use score::{Score, Status, Tallies};
pub use shard::{Shard, Share};
pub use sighting::{Act, Clue, Lack, Level, Plain, Sighting};
pub use summary::{Fingerprint, Summary, tidy_path};
pub use test_numbers::{Renumbering, TestNumbers};
pub use text::{LineIndex, Location, Position, Span};
pub use timings::{Cost, Stage, Timings};
pub use why::{Operand, Seen, Why};
pub use words::among;
