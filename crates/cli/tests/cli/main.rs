//! The binary, as a user meets it. Tests are tiny `node` scripts, to keep this quick.

mod config;
mod declared;
mod dry_run;
mod exit_codes;
mod flags;
mod project;
mod revert;
mod show;
mod views;
