//! The operations that the config names, and the guards that they need.

use serde::{Deserialize, Serialize};

/// A `[[mediation]]` table.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Rule {
    pub id: String,
    pub operations: Vec<Symbol>,
    /// Any one of them is enough. With none, those of [`Settings::guards`](crate::Settings::guards).
    pub guards: Vec<Symbol>,
    /// Globs. With none, every file may hold some.
    pub entry_points: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Symbol {
    /// A file of the project, or the name of a package.
    pub file: String,
    /// Dotted, for a member.
    pub name: String,
}
