//! Rust, of any edition that `syn` reads.

pub(crate) mod attributes;
mod cfg;
pub(crate) mod comments;
mod infection;
mod instrument;
mod modules;
mod operators;
pub(crate) mod parse;
mod sites;
mod values;

use incisor_model::{Mutation, Switch};

use crate::common::lower;
use crate::proposal::Proposals;
use crate::{Instrumented, Options, ParseError, aside};
use attributes::Attributes;

pub use attributes::{Condition, conditions, test_modules};
pub use cfg::Cfg;
pub use infection::Check;
pub use instrument::{Branch, Runtime, Switched, switch};
pub use modules::{Module, modules};

pub(crate) fn operator_names() -> impl Iterator<Item = &'static str> {
    operators::NAMES.into_iter()
}

pub(crate) fn propose(text: &str, options: &Options) -> Result<Proposals, ParseError> {
    let (tokens, file) = parse::file(text)?;
    let attributes = Attributes::of(&file);
    let mut proposals = operators::propose(text, &file);
    proposals.retain(|it| !attributes.is_test_code(it.mutation.span));
    for mutation in proposals.iter_mut().map(|it| &mut it.mutation) {
        mutation.ignored =
            attributes.is_skipped(mutation.span).then(|| "Marked #[mutants::skip]".to_owned());
    }
    aside::mark(&lower::rust::tree_of(text, &file, &attributes, options), &mut proposals);
    Ok(Proposals { proposals, comments: comments::all(text, tokens, &attributes.constructs) })
}

pub(crate) fn instrument(
    text: &str,
    mutations: &[(Switch, &Mutation)],
    runtime: &str,
) -> Result<Instrumented, ParseError> {
    let runtime = Runtime { path: runtime, is_const: false, taps: None };
    let Switched { text, unplaced, .. } = instrument::place(text, mutations, &[], runtime)?;
    Ok(Instrumented { text, unplaced, ..Instrumented::default() })
}
