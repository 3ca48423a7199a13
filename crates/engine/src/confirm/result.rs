//! What one suite says of one mutant.

use incisor_model::{Status, TestId};

use crate::Verdict;
use crate::verdict::{Stall, Trace};

pub(crate) enum SuiteResult {
    Passed {
        reached: Option<bool>,
        tests: Option<u32>,
    },
    Killed {
        by: TestId,
        message: String,
        trace: Option<Trace>,
    },
    Timeout(String),
    /// Instrumented code is slower, so it may hang where the plain edit would pass.
    Stalled(Stall, String),
    /// The tests do not pass, but not in the way that the mutant's author expects.
    WrongReason(String),
    Unbuildable(String),
    Unclear(String),
}

impl From<SuiteResult> for Verdict {
    fn from(finding: SuiteResult) -> Self {
        match finding {
            SuiteResult::Passed { tests, .. } => {
                Self { tests_completed: tests, ..Self::new(Status::Survived, None) }
            }
            SuiteResult::Killed { by, message, trace } => {
                Self { killed_by: Some(by), trace, ..Self::new(Status::Killed, Some(message)) }
            }
            SuiteResult::Timeout(why) => Self::new(Status::Timeout, Some(why)),
            SuiteResult::Stalled(stall, why) => {
                Self { stall: Some(stall), ..Self::new(Status::RuntimeError, Some(why)) }
            }
            SuiteResult::WrongReason(why) => Self::new(Status::Survived, Some(why)),
            SuiteResult::Unbuildable(why) => Self::new(Status::CompileError, Some(why)),
            SuiteResult::Unclear(why) => Self::new(Status::RuntimeError, Some(why)),
        }
    }
}
