//! Python.

pub(crate) mod comments;
mod contrast;
mod defaults;
mod instrument;
pub(crate) mod left_alone;
mod logging;
mod operators;
mod placer;
mod scope;
mod statements;
pub(crate) mod tree;

use incisor_model::{Mutation, Span};

use crate::ParseError;
use crate::proposal::{Proposal, Proposals};
use operators::OPERAND;
use tree::Tree;

pub(crate) use instrument::instrument;

pub(crate) fn operator_names() -> impl Iterator<Item = &'static str> {
    operators::ALL.iter().map(|&(name, _)| name)
}

pub(crate) fn propose(text: &str) -> Result<Proposals, ParseError> {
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
                only_affects_logging: logging::is_only_logging(node),
            }));
        }
        pending.extend(node.children().rev());
    }
    Ok(Proposals { proposals, comments: comments::all(&tree) })
}
