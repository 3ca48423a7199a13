//! Cells: the same code with a known defect and without it, and the label that says what it is.

mod canonical;
pub(crate) mod clones;
mod extract;
mod import;
mod list;
mod needs;
mod place;
mod read;
mod snapshot;
mod store;
mod verify;

use std::collections::BTreeMap;

pub use canonical::{Canonical, Dependency, Lines, Shape};
pub use clones::Clones;
pub use extract::{Fix, extract};
pub use import::import;
pub use read::{LABEL_FILE, built_in, load};
pub use store::{describe, store};
pub use verify::verify;

/// One side of a cell: each file's bytes, by its path in the project that it came from.
pub type Side = BTreeMap<String, Vec<u8>>;

#[derive(Debug, Clone, PartialEq)]
pub struct Cell {
    pub canonical: Canonical,
    pub vuln: Side,
    pub safe: Side,
    pub built_in: bool,
}

impl Cell {
    /// Written for the corpus, not taken from a real fix.
    pub fn is_synthetic(&self) -> bool {
        self.built_in || self.canonical.synthetic
    }
}
