//! The ways in which a request can come to nothing.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Fault {
    /// May pass: a rate limit, an overloaded server, a broken connection.
    Busy {
        why: String,
        wait: Option<Duration>,
    },
    TimedOut(Duration),
    /// The reply is not what was asked for.
    Invalid(String),
    CutOff,
    /// The prompt does not fit the model's context.
    TooLong,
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
        matches!(self, Self::CutOff | Self::TooLong)
    }

    /// Rewrites the words that came from outside.
    pub(super) fn reworded(self, reword: impl Fn(&str) -> String) -> Self {
        match self {
            Self::Busy { why, wait } => Self::Busy { why: reword(&why), wait },
            Self::Invalid(why) => Self::Invalid(reword(&why)),
            Self::Refused(why) => Self::Refused(reword(&why)),
            Self::Fatal(why) => Self::Fatal(reword(&why)),
            other => other,
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Busy { why, .. } | Self::Fatal(why) => f.write_str(why),
            Self::TimedOut(limit) => {
                write!(f, "no reply within {} s; raise `timeout` in [model]", limit.as_secs_f64())
            }
            Self::Invalid(why) => write!(f, "invalid reply: {why}"),
            Self::CutOff => {
                f.write_str("the reply was cut off; raise `max-output-tokens` in [model]")
            }
            Self::TooLong => f.write_str(
                "the prompt is too long for the model; lower `max-input-tokens` in [model]",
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
