//! Why a mutant survived, and the sentence that tells a user what to do about it.

use serde::{Deserialize, Serialize};

use crate::Evidence;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Why {
    /// No test made the mutated code act differently.
    SameValue,
    /// One did, and no assertion noticed.
    Unchecked,
    #[serde(other)]
    Unknown,
}

/// What a reason rests on.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Seen {
    /// The test to add to. `None` where the code ran outside any test.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
}

impl Evidence {
    /// For a survivor whose reason is known: what the tests did, and what would kill it.
    pub fn explanation(&self) -> Option<String> {
        let seen = self.seen.as_ref()?;
        let place = match (&seen.test, &seen.file) {
            (Some(test), Some(file)) => format!("\"{test}\" ({file})"),
            (Some(test), None) => format!("\"{test}\""),
            (None, file) => file.clone().unwrap_or_else(|| "the tests".into()),
        };
        match self.why? {
            Why::SameValue => Some("no test made this act differently: add a case".into()),
            Why::Unchecked => Some(format!(
                "in {place} this acted differently, and no assertion noticed: add one there"
            )),
            Why::Unknown => None,
        }
    }
}
