//! The engine and the journal, on a runner that follows a script and starts no process.

mod controls;
mod copies;
mod declared;
mod faults;
mod hand_over;
mod health;
mod infection;
mod kills;
mod limits;
mod matrix;
mod outages;
mod property;
mod reasons;
mod repeats;
mod reporting;
mod runner;
mod shared_state;
mod stage;
mod standby;
mod test_count;
mod timeouts;
mod transcripts;
mod unrelated;
mod with_journal;
mod workers;
