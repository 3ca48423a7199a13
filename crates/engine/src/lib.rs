//! Schedules trials, confirms what they show, and keeps the verdicts. It knows no language and no
//! runner, only the protocol.

mod baseline;
mod clock;
mod code;
mod confirm;
mod context;
mod coverage;
mod fast;
mod health;
mod job;
mod journal;
mod matrix;
mod options;
mod order;
mod reference;
mod repeats;
mod share;
mod shared_state;
mod sharing;
mod standby;
mod suite;
mod switched;
mod test_count;
mod test_registry;
mod unrelated;
mod verdict;
mod verdicts;
mod warm;
mod why;
mod worker;

pub use clock::Clock;
pub use context::RunContext;
pub use job::{Job, Listener};
pub use journal::{Division, Journal, ProjectCache};
pub use options::{Options, Progress};
pub use standby::{Save, Standby};
pub use test_registry::TestRegistry;
pub use verdict::{Stall, Trace, Verdict};
