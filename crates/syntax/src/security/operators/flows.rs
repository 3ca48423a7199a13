//! Takes away the guards that following the data has found, whatever they are called.

use incisor_model::Span;

use super::{CALL, CLAUSE, Finding, SANITISER};
use crate::Language;
use crate::common::tree::Node;

/// The one thing that keeps untrusted data from a sink.
#[derive(Debug, Clone)]
pub struct FlowGuard {
    pub span: Span,
    pub removal: Removal,
    pub cwe: u16,
    /// What would happen without it, as in "`req.query.file` reaches `readFile`".
    pub consequence: String,
}

/// What takes a guard away, and leaves harmless values as they are.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Removal {
    /// The condition always gives this.
    Answer(bool),
    /// The call, which only throws, is not made.
    Skip,
    /// The call gives back what is written here, uncleaned.
    Unwrap(Span),
}

/// A guard that another operator takes away already keeps its mutant, and gains the explanation.
pub fn add<'a>(root: Node<'a>, guards: &[FlowGuard], all: &mut Vec<(Node<'a>, Finding)>) {
    for guard in guards {
        let mut own = guard.finding(root);
        let same = all.iter_mut().map(|(_, other)| other).filter(|other| {
            let span = other.change.0;
            other.operator == own.operator
                && span.contains(guard.span)
                && (span == guard.span || own.operator != SANITISER)
                || other.change == own.change
        });
        let is_new = match same.min_by_key(|other| other.change.0.range().len()) {
            // The first kind that it stops is the gravest.
            Some(other) if other.consequence.is_some() => false,
            Some(other) => {
                (other.cwe, other.consequence) = (guard.cwe, own.consequence.take());
                false
            }
            None => true,
        };
        all.extend(is_new.then(|| (root.innermost(guard.span), own)));
    }
}

impl FlowGuard {
    fn finding(&self, root: Node) -> Finding {
        let [no, yes, nothing] = match root.tree.language {
            Language::Python => ["False", "True", "None"],
            _ => ["false", "true", "undefined"],
        };
        let (operator, replacement, noun) = match self.removal {
            Removal::Answer(answer) => (CLAUSE, if answer { yes } else { no }.into(), "check"),
            Removal::Skip => (CALL, nothing.into(), "check"),
            Removal::Unwrap(inner) => {
                let code = &root.tree.text[inner.range()];
                let is_tight = !code.contains(|it: char| it.is_whitespace() || "+?|&".contains(it));
                (SANITISER, if is_tight { code.into() } else { format!("({code})") }, "call")
            }
        };
        Finding {
            is_by_shape: true,
            consequence: Some(format!(
                "Without this {noun} {}, and no test notices",
                self.consequence
            )),
            ..Finding::new(operator, (self.span, replacement), self.cwe, String::new())
        }
    }
}
