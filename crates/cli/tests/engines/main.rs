//! The engines, on real runners. The right verdict is always the reference engine's.

mod cargo;
mod confinement;
mod django;
mod fixture;
#[path = "../common/git.rs"]
mod git;
mod isolation;
mod js_runners;
mod payloads;
mod pytest;
mod related;
mod reuse;
mod scripts;
mod secrets;
mod security;
mod several;
mod typed;
mod unittest;
mod verdicts;
mod vitest;
mod watch;
#[path = "../common/watching.rs"]
mod watching;
mod why;
