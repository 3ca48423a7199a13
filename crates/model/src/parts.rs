//! The parts of a file that matter only when they run. All the rest of it is its frame.

use crate::Span;

/// No two overlap, and each list is in source order.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Parts {
    pub bodies: Vec<Body>,
    pub tests: Vec<TestText>,
    /// The names of tests that its code uses, and so may call.
    pub mentions: Vec<String>,
}

/// The body of a function that is in no other.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Body {
    pub span: Span,
    /// Each call begins with all of these, so a switch on one of them shows each call.
    pub openings: Vec<Span>,
}

/// One test, or the start or the end of a group that holds nothing but tests.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TestText {
    pub span: Span,
    /// What its runner's name for it contains. `None` if that is computed.
    pub title: Option<String>,
}
