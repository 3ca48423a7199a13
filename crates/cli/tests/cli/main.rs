//! The binary, as a user meets it. Tests are tiny `node` scripts, to keep this quick.

mod admit;
mod bench;
mod bench_blind;
mod catchers;
mod cells;
mod check;
mod config;
mod declared;
mod dry_run;
mod encodings;
mod exit_codes;
mod fallbacks;
mod faults;
mod flags;
mod floors;
mod formats;
mod fuzz_readers;
mod gaps;
#[path = "../common/git.rs"]
mod git;
mod html_report;
mod init;
mod injection;
mod journal;
mod limits;
#[path = "../../../syntax/tests/syntax/mangle.rs"]
mod mangle;
mod manual;
mod model_bands;
mod model_client;
mod model_services;
mod model_sweep;
mod outputs;
mod payloads;
mod project;
mod pull_requests;
mod real_model;
mod revert;
mod scan;
mod score;
mod secrets;
mod selection;
mod serve;
mod server;
mod show;
mod staleness;
mod timings;
mod views;
mod watch;
#[path = "../common/watching.rs"]
mod watching;
