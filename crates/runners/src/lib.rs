//! The test runners, a folder each with its shims. They report facts and never judge.

mod cargo;
mod command;
mod detect;
mod factory;
mod js;
mod kept;
mod laps;
mod options;
mod payloads;
mod process;
mod python;
mod registry;
mod shim;
mod spool;

pub use detect::{Assignment, Project, assign};
pub use options::Options;
pub use payloads::{Guards, Harness, Loader, Payloads};
pub use registry::RunnerKind;
