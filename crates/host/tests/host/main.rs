//! The crate's behaviour, tried on real files, real git and real processes.

mod copying;
mod fixture;
mod guarding;
mod listing;
mod restoring;
mod supervising;
