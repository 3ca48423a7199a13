//! What a mutant's text, and a run without it, tell of whether it would have acted differently.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Switch;

/// A number or a boolean, as its language writes it. Any other value may be a secret.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Plain(String);

impl Plain {
    pub fn of(text: &str) -> Option<Self> {
        let is_boolean = ["true", "false", "True", "False"].contains(&text);
        (is_boolean || text.parse::<f64>().is_ok()).then(|| Self(text.into()))
    }
}

impl TryFrom<String> for Plain {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Self::of(&text).ok_or("expected a number or a boolean")
    }
}

impl fmt::Display for Plain {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// What the text alone says of a mutant.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Clue {
    /// How it acts differently whenever it is reached.
    pub certain: Option<Act>,
    /// The expressions that a runner compares: the mutated one, and then wider ones that hold it.
    pub levels: Vec<Level>,
    /// The widest of them that could hide a difference in the first.
    pub deciding: usize,
    /// The code of the operands whose values the runner reports.
    pub operands: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Act {
    Skips,
    ChangesValue,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Level {
    pub code: String,
    pub lack: Option<Lack>,
}

/// The case that the tests lack, if an expression is always the same with the mutant as without.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Lack {
    /// Its operands are equal.
    Equal,
    True,
    False,
    Nullish,
    /// It is not `None`.
    Value,
    /// A call takes the default value.
    Default,
    /// A text that tells two patterns apart.
    Text,
}

impl Lack {
    /// For a comparison whose operator is replaced, in any language.
    pub fn of_swap(old: &str, new: &str) -> Option<Self> {
        matches!((old, new), ("<", "<=") | ("<=", "<") | (">", ">=") | (">=", ">"))
            .then_some(Self::Equal)
    }

    /// For a condition that is replaced by this truth value.
    pub fn of_forcing(truth: bool) -> Self {
        if truth { Self::False } else { Self::True }
    }
}

/// A mutant that a recorded run saw differ, or saw stay the same each time that it was reached.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct Sighting {
    pub switch: Switch,
    pub differed: bool,
    /// Of the [`Clue`]: the one that differed, or the widest that it took to find no difference.
    pub level: usize,
    /// Where it differed. `None` outside any test.
    pub test: Option<u32>,
    pub original: Option<Plain>,
    pub mutated: Option<Plain>,
    /// A few values of each. `None` stands for those that are not plain.
    pub operands: Vec<Vec<Option<Plain>>>,
}
