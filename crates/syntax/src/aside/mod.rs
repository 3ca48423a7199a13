//! Code that nobody means to test, so that its mutants are ignored.

mod api_docs;
mod listed;
pub(crate) mod logging;

use incisor_model::Span;

use crate::common::tree::{Node, Shape, Tree};
use crate::proposal::Proposal;

const LOGGING: &str = "Logging";
const API_DOCS: &str = "API documentation";
const LISTED: &str = "Listed in ignore-calls";

/// Sets aside the mutants of logging, of API documentation and of the user's `ignore-calls`.
pub fn mark(tree: &Tree, proposals: &mut [Proposal]) {
    if !tree.options.mutate_logging {
        mark_within(logging::regions(tree), LOGGING, proposals);
    }
    mark_within(api_docs::regions(tree), API_DOCS, proposals);
    mark_listed(tree, proposals);
}

/// A security mutant matters in a log too, so it gives way only to the user's word.
pub fn mark_listed(tree: &Tree, proposals: &mut [Proposal]) {
    mark_within(listed::regions(tree), LISTED, proposals);
}

fn mark_within(mut regions: Vec<Span>, reason: &'static str, proposals: &mut [Proposal]) {
    regions.sort_unstable_by_key(|it| (it.start, std::cmp::Reverse(it.end)));
    regions.dedup_by(|inner, outer| outer.contains(*inner));
    for proposal in proposals {
        let span = proposal.mutation.span;
        let begun = &regions[..regions.partition_point(|it| it.start <= span.start)];
        if begun.last().is_some_and(|it| it.contains(span)) {
            proposal.aside = Some(reason);
        }
    }
}

/// A call, with the statement and the block that consist of nothing else.
fn with_its_statement(call: Node) -> Span {
    let is_all_of = |it: &Node| {
        matches!(it.shape(), Shape::Statement | Shape::Await | Shape::Try | Shape::Block)
            && it.children().len() == 1
    };
    call.ancestors().take_while(is_all_of).last().unwrap_or(call).span()
}

/// An argument, with the comma that goes when it is dropped.
fn with_its_comma(argument: Node) -> Span {
    let Span { start, end } = argument.span();
    let rest = &argument.tree.text[end as usize..];
    let after = rest.trim_start().strip_prefix(',').unwrap_or(rest);
    Span::new(start, end + (rest.len() - after.len()) as u32)
}
