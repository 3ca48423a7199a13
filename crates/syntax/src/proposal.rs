//! Turns what a language's operators propose for a file into its list of mutations.

use std::cmp::Reverse;
use std::collections::HashSet;

use incisor_model::Mutation;

use crate::Options;
use crate::edit::Edit;
use crate::ignore::{Comment, Ignores};

pub struct Proposal {
    pub mutation: Mutation,
    /// Where the mutated construct starts, which may be on another line than the edit.
    pub anchor: u32,
    /// Why nobody means to test this code, such as that it is logging.
    pub aside: Option<&'static str>,
}

pub struct Proposals {
    pub proposals: Vec<Proposal>,
    pub comments: Vec<Comment>,
}

impl Proposals {
    pub fn into_mutations(self, text: &str, options: &Options) -> Vec<Mutation> {
        let ignores = Ignores::new(text, &self.comments);
        let with_reason = |proposal: Proposal| {
            let ignored = why_ignored(&proposal, &ignores, options);
            Mutation { ignored, ..proposal.mutation }
        };
        let mut all: Vec<_> = self.proposals.into_iter().map(with_reason).collect();

        // Of two operators that make the same edit, one that is not ignored is kept.
        all.sort_by_key(|mutation| mutation.ignored.is_some());
        let mut seen = HashSet::new();
        let is_new = |mutation| Edit::of(mutation, text).is_some_and(|edit| seen.insert(edit));
        let keep: Vec<bool> = all.iter().map(is_new).collect();
        let mut kept: Vec<_> =
            all.into_iter().zip(keep).filter_map(|(it, keep)| keep.then_some(it)).collect();
        kept.sort_by_key(|it| (it.span.start, Reverse(it.span.end), it.operator));
        kept
    }
}

fn why_ignored(proposal: &Proposal, ignores: &Ignores, options: &Options) -> Option<String> {
    let operator = proposal.mutation.operator;
    if proposal.mutation.ignored.is_some() {
        proposal.mutation.ignored.clone()
    } else if let Some(reason) = ignores.reason(&proposal.mutation, proposal.anchor) {
        Some(reason.to_owned())
    } else if options.excluded_operators.iter().any(|name| name.eq_ignore_ascii_case(operator)) {
        Some(format!("The operator {operator} is excluded"))
    } else {
        proposal.aside.map(Into::into)
    }
}
