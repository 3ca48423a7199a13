//! What the engine and the runners have in common, so that neither has to know the other.

mod output;
mod runner;
mod stop;
mod target;

pub use output::telling_line;
pub use runner::{
    ANY_FILE, Attempt, Capabilities, Dependencies, LeftOut, Outline, Placement, PlainRun, Runner,
    Session, Trial, TypeFault,
};
pub use stop::{Step, Stop};
pub use target::{SourceFile, Target, by_file};
