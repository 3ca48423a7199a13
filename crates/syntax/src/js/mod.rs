//! JavaScript and TypeScript, with or without JSX.

pub(crate) mod comments;
mod framework;
mod grammar;
mod infection;
mod instrument;
pub(crate) mod items;
pub(crate) mod left_alone;
mod operators;
pub(crate) mod parse;
mod placers;
pub(crate) mod plain_types;
mod seams;
mod template;
pub(crate) mod tree;

use incisor_model::Mutation;
use oxc_allocator::Allocator;
use oxc_span::SourceType;

use crate::common::lower;
use crate::proposal::{Proposal, Proposals};
use crate::{Options, ParseError, aside};

pub use framework::{Framework, calls_runes};
pub use instrument::{PROBE, append_runtime, instrument, switch_script};
pub use operators::IDLE;
pub use template::{Compiler, Role, Template};

/// A file's code, or one script block or template expression of a component.
#[derive(Clone, Copy)]
pub struct Script<'a> {
    pub text: &'a str,
    pub dialect: SourceType,
    pub framework: Framework,
}

impl<'a> Script<'a> {
    pub fn of_file(path: &str, text: &'a str) -> Self {
        Self { text, dialect: parse::dialect_of(path), framework: Framework::of_file(path) }
    }
}

pub fn operator_names() -> impl Iterator<Item = &'static str> {
    operators::ALL.iter().chain(operators::OF_HANDLERS).map(|&(name, _)| name)
}

pub fn propose(path: &str, text: &str, options: &Options) -> Result<Proposals, ParseError> {
    propose_in_script(Script::of_file(path, text), options)
}

pub fn propose_in_script(script: Script, options: &Options) -> Result<Proposals, ParseError> {
    let allocator = Allocator::default();
    let tree = parse::script(&allocator, script)?;
    let mut proposals = Vec::new();
    let is_handler =
        matches!(script.framework, Framework::Template(it) if it.role == Role::Handler);
    let own_operators = if is_handler { operators::OF_HANDLERS } else { &[] };
    let mut pending = vec![tree.root()];
    while let Some(node) = pending.pop() {
        if left_alone::is_left_alone(node) || script.framework.leaves_alone(node) {
            continue;
        }
        for &(operator, propose) in operators::ALL.iter().chain(own_operators) {
            proposals.extend(propose(node).into_iter().map(|change| Proposal {
                mutation: Mutation {
                    span: change.span,
                    replacement: change.replacement,
                    operator,
                    item: items::enclosing(node),
                    ignored: None,
                },
                anchor: node.span().start,
                aside: None,
            }));
        }
        pending.extend(node.children().rev());
    }
    aside::mark(&lower::js::tree_of(tree.root(), script, options), &mut proposals);
    Ok(Proposals { proposals, comments: comments::all(&tree) })
}
