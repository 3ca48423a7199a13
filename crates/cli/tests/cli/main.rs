//! The binary, as a user meets it. Tests are tiny `node` scripts, to keep this quick.

mod config;
mod dry_run;
mod exit_codes;
mod flags;
mod project;
mod show;
mod views;
