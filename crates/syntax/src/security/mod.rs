//! Security mutants: edits that each take away one guarantee, and say which.
//!
//! The operators know only the tree that all languages have in common.

mod branch;
mod checks;
mod concern;
mod dangers;
mod names;
mod operators;
mod pattern;
mod search;
mod sinks;
mod splice;
mod values;
mod vocabulary;

use std::collections::HashMap;

use incisor_model::Mutation;

use crate::common::{lower, tree};
use crate::proposal::{Proposal, Proposals};
use crate::{Language, Options, ParseError, aside};
pub(crate) use operators::NAMES;
pub use operators::flows::{FlowGuard, Removal};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SecurityMutation {
    pub mutation: Mutation,
    /// Such as `CWE-862`.
    pub class: String,
    /// The guarantee that no test asserts, should the mutant survive.
    pub description: String,
    /// The guard is known by what it does, and not by what it is called.
    pub is_by_shape: bool,
}

pub(crate) fn mutations(
    language: Language,
    path: &str,
    text: &str,
    options: &Options,
    guards: &[FlowGuard],
) -> Result<Vec<SecurityMutation>, ParseError> {
    let mut tree = tree::Tree::new(language, text, options);
    let comments = lower::file(&mut tree, path)?;
    let mut notes = HashMap::new();
    let mut proposals = Vec::new();
    let mut found = operators::propose(tree.root());
    operators::flows::add(tree.root(), guards, &mut found);
    for (node, finding) in found {
        let operators::Finding { operator, change: (span, replacement), .. } = &finding;
        let mutation = Mutation {
            span: *span,
            replacement: replacement.clone(),
            operator,
            item: node.item(),
            ignored: node.innermost(*span).ignored(),
        };
        notes.entry((*span, replacement.clone(), *operator)).or_insert(finding);
        let anchor = node.span().start;
        proposals.push(Proposal { mutation, anchor, aside: None });
    }
    aside::mark_listed(&tree, &mut proposals);
    let all = Proposals { proposals, comments }.into_mutations(text, options).into_iter();
    // The operators do not know every corner of three grammars, so the parser has the last word.
    let valid =
        all.filter(|it| lower::parses(language, path, &it.span.splice(text, &it.replacement)));
    let explain = |mutation: Mutation| {
        let finding = &notes[&(mutation.span, mutation.replacement.clone(), mutation.operator)];
        SecurityMutation {
            class: format!("CWE-{}", finding.cwe),
            description: (finding.consequence.clone())
                .unwrap_or_else(|| format!("No test asserts that {}", finding.guarantee)),
            is_by_shape: finding.is_by_shape,
            mutation,
        }
    };
    Ok(valid.map(explain).collect())
}
