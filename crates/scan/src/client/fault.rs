//! The ways in which a request can come to nothing.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::request::BYTES_PER_TOKEN;
use crate::http::pace::Interrupted;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Fault {
    RateLimited {
        why: String,
        wait: Option<Duration>,
    },
    /// May pass: an overloaded server, a broken connection.
    Busy {
        why: String,
        wait: Option<Duration>,
    },
    TimedOut(Duration),
    /// The reply is not what was asked for.
    Invalid(String),
    CutOff,
    /// The request does not fit the model's context, or the tokens that are allowed in a minute.
    TooLong,
    /// The server read only this many tokens of the prompt, and answered all the same.
    Truncated(u64),
    /// The model or its server will not answer this request.
    Refused(String),
    /// No other request to this model would fare better.
    Fatal(String),
    OverBudget,
    Interrupted,
    NoModel,
}

impl Fault {
    /// Whether asking about less at a time could help.
    pub fn is_of_size(&self) -> bool {
        matches!(self, Self::CutOff | Self::TooLong | Self::Truncated(_))
    }

    /// The bytes of code that would fit beside the instructions, if the fault tells.
    pub fn room(&self, instructions: usize) -> Option<usize> {
        let Self::Truncated(kept) = *self else { return None };
        Some((kept as usize).saturating_mul(BYTES_PER_TOKEN).saturating_sub(instructions))
    }

    /// Rewrites the words that came from outside.
    pub(super) fn reworded(self, reword: impl Fn(&str) -> String) -> Self {
        match self {
            Self::Busy { why, wait } => Self::Busy { why: reword(&why), wait },
            Self::RateLimited { why, wait } => Self::RateLimited { why: reword(&why), wait },
            Self::Invalid(why) => Self::Invalid(reword(&why)),
            Self::Refused(why) => Self::Refused(reword(&why)),
            Self::Fatal(why) => Self::Fatal(reword(&why)),
            other => other,
        }
    }
}

impl From<Interrupted> for Fault {
    fn from(_: Interrupted) -> Self {
        Self::Interrupted
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Busy { why, .. } | Self::RateLimited { why, .. } | Self::Fatal(why) => {
                f.write_str(why)
            }
            Self::TimedOut(limit) => {
                write!(f, "no reply within {} s; raise `timeout` in [model]", limit.as_secs_f64())
            }
            Self::Invalid(why) => write!(f, "invalid reply: {why}"),
            Self::CutOff => {
                f.write_str("the reply was cut off; raise `max-output-tokens` in [model]")
            }
            Self::TooLong => f.write_str(
                "the prompt is too long for the model; give it a larger context, or lower \
                `max-output-tokens` in [model]",
            ),
            Self::Truncated(kept) => write!(
                f,
                "the server cut the prompt to {kept} tokens; give it a larger context, as with \
                OLLAMA_CONTEXT_LENGTH"
            ),
            Self::Refused(why) => write!(f, "refused: {why}"),
            Self::OverBudget => f.write_str(
                "the token budget leaves no room for the request; raise `token-budget` in [model]",
            ),
            Self::Interrupted => f.write_str("interrupted"),
            Self::NoModel => f.write_str("no model is configured for this phase"),
        }
    }
}
