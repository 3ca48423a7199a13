//! What a repository is: its root, its packages, what imports what, and the role of each file.
//! `mutate`, `scan` and `init` all ask here, so they cannot disagree.

mod ecosystem;
mod files;
pub mod graph;
mod layout;
mod packages;
pub mod path;
mod root;

pub use ecosystem::Ecosystem;
pub use files::{Files, Reader, decode};
pub use graph::Graph;
pub use layout::{Layout, Role};
pub use packages::Packages;
pub use root::{CONFIG_FILE, find_root};
