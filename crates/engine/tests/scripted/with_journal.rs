//! Several runs on one project, with the journal between them.

pub mod edits;
mod reads;
mod reuse;
mod second_run;
