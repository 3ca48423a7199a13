//! One part of a run that several machines share.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    /// From 1.
    pub index: u32,
    pub count: u32,
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Share {
    #[serde(flatten)]
    pub shard: Shard,
    /// The same in all shards of one run: a digest of the code, the tests and all the mutants.
    pub plan: String,
    /// How many mutants the whole run has.
    pub total: u32,
    /// Where each of this report's mutants stands among those.
    pub positions: Vec<u32>,
}
