//! The engine and the journal, on a runner that follows a script and starts no process.

mod controls;
mod declared;
mod edits;
mod faults;
mod hand_over;
mod infection;
mod journal;
mod limits;
mod matrix;
mod outages;
mod property;
mod repeats;
mod reporting;
mod reuse;
mod runner;
mod shared_state;
mod stage;
mod test_count;
mod timeouts;
mod transcripts;
mod unrelated;
