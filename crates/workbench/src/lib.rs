//! For authors of detectors: keeps known defects as cells, and measures detectors on them.

mod admit;
pub mod bench;
pub mod cells;
mod harvest;
mod signs;

pub use admit::{Named, admit};
pub use harvest::harvest;
