//! The ways in which a run ends early.

use incisor_host::Secrets;
use incisor_model::Error;

pub type Step<T> = Result<T, Stop>;

#[derive(Debug)]
pub enum Stop {
    Interrupted,
    /// No verdict can be trusted, as with a red baseline.
    Void(String),
    /// The tests stopped passing during the run, so the verdicts that were kept are void too.
    Broken(String),
    /// The runner found no tests to run.
    NoTests(String),
    Failed(Error),
}

impl Stop {
    /// Adds what `cause` has to say about a failure of the unmutated code.
    pub fn explained(mut self, cause: impl Fn(&str) -> Option<String>) -> Self {
        if let Self::Void(why) | Self::NoTests(why) = &mut self
            && let Some(cause) = cause(why)
        {
            *why = format!("{why}\n\n{cause}");
        }
        self
    }

    pub fn without(mut self, secrets: &Secrets) -> Self {
        if let Self::Void(why)
        | Self::Broken(why)
        | Self::NoTests(why)
        | Self::Failed(Error { message: why, .. }) = &mut self
        {
            *why = secrets.redact(std::mem::take(why));
        }
        self
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}
