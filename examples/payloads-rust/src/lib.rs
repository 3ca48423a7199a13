//! Decides which names an upload may have.

use std::path::{Component, Path};

/// Whether `name` stays inside the folder that it is joined to.
pub fn stays_inside(name: &str) -> bool {
    Path::new(name).components().all(|part| matches!(part, Component::Normal(_)))
}
