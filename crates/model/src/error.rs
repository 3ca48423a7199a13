//! The one error type: what went wrong, where, and what to do about it.

use std::fmt;

use crate::Outcome;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    /// Either [`Outcome::BadInput`] or [`Outcome::NotMeasured`].
    pub outcome: Outcome,
    /// Starts with the file and place, where there is one.
    pub message: String,
    pub remedy: String,
}

impl Error {
    /// Wrong usage, or an input that is missing, unreadable or malformed.
    pub fn input(message: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { outcome: Outcome::BadInput, message: message.into(), remedy: remedy.into() }
    }

    /// The input was fine, but the measurement could not be made.
    pub fn unmeasured(message: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { outcome: Outcome::NotMeasured, message: message.into(), remedy: remedy.into() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n{}", self.message, self.remedy)
    }
}

impl std::error::Error for Error {}
