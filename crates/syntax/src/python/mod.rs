//! Python.

pub(crate) mod comments;
mod contrast;
mod defaults;
mod instrument;
pub(crate) mod left_alone;
mod operators;
mod placer;
mod scope;
mod statements;
pub(crate) mod tree;

use incisor_model::{Mutation, Span};

use crate::common::lower;
use crate::proposal::{Proposal, Proposals};
use crate::{Options, ParseError, aside};
use operators::OPERAND;
use tree::Tree;

pub(crate) use instrument::instrument;

pub(crate) fn operator_names() -> impl Iterator<Item = &'static str> {
    operators::ALL.iter().map(|&(name, _)| name)
}

pub(crate) fn propose(text: &str, options: &Options) -> Result<Proposals, ParseError> {
    let parsed = tree::parse(text)?;
    let tree = Tree::new(text, &parsed);
    let pragmas = comments::Pragmas::new(&tree);
    let mut proposals = Vec::new();
    let mut pending = vec![tree.root()];
    while let Some(node) = pending.pop() {
        if left_alone::is_left_alone(node) {
            continue;
        }
        for &(operator, propose) in operators::ALL {
            // A dropped operand takes its operator along, which may end the line above.
            let place = |edit: Span| if operator == OPERAND { node.span() } else { edit }.start;
            proposals.extend(propose(node).into_iter().map(|(span, replacement)| Proposal {
                mutation: Mutation {
                    span,
                    replacement,
                    operator,
                    item: node.item(),
                    ignored: pragmas.reason(place(span)),
                },
                anchor: node.span().start.min(place(span)),
                aside: None,
            }));
        }
        pending.extend(node.children().rev());
    }
    aside::mark(&lower::python::tree_of(&tree, options), &mut proposals);
    Ok(Proposals { proposals, comments: comments::all(&tree) })
}
