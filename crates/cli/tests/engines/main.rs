//! The engines, on real runners. The right verdict is always the reference engine's.

mod fixture;
mod isolation;
mod verdicts;
mod vitest;
