//! Reads stored results and renders them. Every view is a function of the report alone.

mod edit;
mod stored;
pub mod terminal;

pub use edit::patch;
pub use stored::{find_mutant, read_report};
