//! Tests of the public interface, in one binary so that it is linked once.

mod aside;
mod components;
mod differential;
mod fuzz;
mod ignoring;
mod input;
mod mangle;
mod operands;
mod operators;
mod placement;
mod rewrites;
mod rust;
mod rust_differential;
mod security;
mod support;
mod templates;
