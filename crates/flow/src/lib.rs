//! Follows untrusted data through JavaScript, TypeScript and Python.
//!
//! Each module's outline is put into SSA form. One network then joins all values, across calls,
//! files and fields, and a search goes along it from the sources to the sinks.
//! `docs/internals/flow.md` gives the design.

mod guards;
mod kind;
mod library;
mod network;
mod pattern;
mod program;
mod search;
mod sinks;
mod sources;
mod ssa;
mod trail;
mod verdicts;

use incisor_model::{Span, Step};
use incisor_project::Graph;
use incisor_project::graph::FileId;

pub use incisor_syntax::Removal;
pub use kind::{Kind, Origin};
pub use library::{Libraries, Sample};

/// Untrusted data reaches a sink.
#[derive(Debug, Clone)]
pub struct Flow {
    pub kind: Kind,
    pub origin: Origin,
    /// The source is the first, and the sink the last.
    pub steps: Vec<Step>,
    /// The sink in words, such as "`exec`" or "the response".
    pub sink: String,
    /// What else makes it a defect, as a clause.
    pub detail: Option<String>,
}

/// The one thing that keeps a flow from happening.
#[derive(Debug, Clone)]
pub struct Guard {
    pub file: String,
    pub span: Span,
    pub removal: Removal,
    pub flow: Flow,
}

#[derive(Debug, Default)]
pub struct Analysis {
    /// One for each kind and line, with the gravest source.
    pub flows: Vec<Flow>,
    pub guards: Vec<Guard>,
    pub faults: Vec<Fault>,
}

/// What was not followed: a file, a kind, or with neither, anything at all.
#[derive(Debug)]
pub struct Fault {
    pub file: Option<FileId>,
    pub kind: Option<Kind>,
    pub why: String,
}

#[derive(Default)]
pub struct Options<'a> {
    /// The project's own, by the ends of their dotted names.
    pub sanitisers: &'a [String],
    pub finds_guards: bool,
}

/// `files` are in order, and are all the code that is followed.
pub fn analyse(
    graph: &Graph,
    files: &[FileId],
    libraries: &Libraries,
    options: &Options,
) -> Analysis {
    let failed = |why: String| Analysis {
        faults: vec![Fault { file: None, kind: None, why }],
        ..Analysis::default()
    };
    let (program, unread) = match program::Program::new(graph, files) {
        Ok(read) => read,
        Err(why) => return failed(why),
    };
    let mut analysis = match network::Network::new(&program, libraries) {
        Some(network) => verdicts::gather(&network, options),
        None => failed("no flow was checked, as resolving the calls took too many steps".into()),
    };
    analysis.faults.extend(unread.into_iter().map(|(file, why)| Fault {
        file: Some(file),
        kind: None,
        why,
    }));
    analysis
}
