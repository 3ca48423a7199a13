//! Without rules: which functions are likely to need a guard.

use incisor_syntax::outline::{Function, Module, Node, NodeId};
use incisor_syntax::words;

use super::vocabulary::among;

const GRAVE_CHANGES: &str = "delete destroy drop purge wipe erase transfer refund withdraw grant \
    revoke promote ban approve cancel publish archive";
/// Code that only computes a value has these verbs too.
const CHANGES: &str =
    "remove update modify edit patch create insert save charge pay export void rename";
const READS: &str = "get find load read fetch list download";
/// Most of what an application reads is there for anybody to see. These are not.
const PRIVATE: &str = "invoice invoices order orders payment payments secret secrets credentials \
    customer customers salary payroll patient patients backup statement private";
/// What anybody may call.
const PLUMBING: &str = "log logger format parse render validate serialize json response error \
    errors respond redirect result url path config settings connection client db session token \
    hash date time string to from is has schema context wrap handler cache cached cookie event \
    metrics stats notification email activity audit temp expired";
/// With only these for a name and a file, a function changes records of every kind.
const GENERIC: &str = "delete remove update create insert save patch one many by id row record item \
    data value key entry base crud adapter repository model database query utils util helpers index";
/// What these do to their argument or receiver shows only in their result.
const PURE_CALLS: &str = "map filter reduce find some every includes slice concat join split replace \
    trim toFixed toString toLowerCase toUpperCase keys values entries round floor ceil abs min max \
    sum len str int float dict list sorted Number String Decimal Error ValueError lower upper strip items";
/// How many siblings make a convention, for a function that changes something and for one that reads.
const FEWEST_FOR_CHANGES: usize = 2;
const FEWEST_FOR_READS: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operation {
    Change,
    Read,
}

impl Operation {
    /// `stem` is the name of its file, without the extension.
    pub fn of(module: &Module, function: &Function, stem: &str) -> Option<Self> {
        let own = words(function.name.rsplit('.').next()?);
        let verb = own.first()?;
        let is_generic = [&function.name, stem]
            .iter()
            .flat_map(|it| words(it))
            .all(|word| among(GENERIC, &word));
        if is_generic || own.iter().any(|word| among(PLUMBING, word)) {
            return None;
        }
        if among(GRAVE_CHANGES, verb) || among(CHANGES, verb) && !is_pure(module, function) {
            return Some(Self::Change);
        }
        let is_private = words(&function.name).iter().any(|word| among(PRIVATE, word));
        (among(READS, verb) && is_private && !is_pure(module, function)).then_some(Self::Read)
    }

    pub fn fewest_siblings(self) -> usize {
        match self {
            Self::Change => FEWEST_FOR_CHANGES,
            Self::Read => FEWEST_FOR_READS,
        }
    }
}

pub fn is_change(verb: &str) -> bool {
    among(GRAVE_CHANGES, verb) || among(CHANGES, verb)
}

/// Whether it only works out a value from its arguments and from constants.
fn is_pure(module: &Module, function: &Function) -> bool {
    let is_constant = |node: NodeId| matches!(module.node(node), Node::Number(_) | Node::Text(_));
    let has_effect = |node| match module.node(node) {
        Node::Await(_) | Node::Store { .. } => true,
        Node::Write { binding, .. } => module.binding(*binding).owner == 0,
        Node::Call { callee, .. } => {
            !module.last_name(*callee).is_some_and(|it| among(PURE_CALLS, it))
        }
        Node::Name(binding) => {
            let binding = module.binding(*binding);
            let is_outer = binding.owner == 0 && !among(PURE_CALLS, &binding.name);
            among("this self", &binding.name)
                || is_outer
                    && !binding.writes.iter().all(|it| it.function == 0 && is_constant(it.value))
        }
        _ => false,
    };
    !function.returns.is_empty() && !function.nodes.clone().any(has_effect)
}
