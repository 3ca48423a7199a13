//! The engine and the journal, on a runner that follows a script and starts no process.

mod faults;
mod journal;
mod property;
mod runner;
mod shared_state;
mod stage;
