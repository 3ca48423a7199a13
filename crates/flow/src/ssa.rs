//! Static single assignment for one module: which value each read of a variable sees, and which
//! tests that value has passed on the way.

mod check;
mod lower;
mod scope;
mod subjects;

use incisor_syntax::outline::{FunctionId, NodeId};
use rustc_hash::FxHashMap;

pub use check::{Anchors, Check, Shape, Test, Via};
pub use lower::lower;

/// A value of one module: a node of its outline, or after those, an [`Extra`].
pub type Local = u32;

pub struct Ssa {
    /// For each node, the value that it stands for. Most stand for themselves.
    aliases: Vec<Local>,
    pub extras: Vec<Extra>,
    pub checks: Vec<Check>,
    pub frames: Vec<Frame>,
    /// What a parameter has passed whenever its function gives a true or a false answer.
    pub verdicts: FxHashMap<(Local, bool), Local>,
}

pub struct Extra {
    pub definition: Definition,
    /// A node of the function that it belongs to.
    pub at: NodeId,
    /// The same value, before any test.
    root: Local,
}

pub enum Definition {
    /// A part of a function's [`Frame`].
    Given(FunctionId),
    Any(Vec<Local>),
    Checked {
        value: Local,
        check: u32,
    },
}

/// The values by which a function meets its callers.
#[derive(Clone, Copy)]
pub struct Frame {
    first: Local,
    pub uses_arguments: bool,
}

impl Frame {
    const FIXED: usize = 3;

    pub fn result(self) -> Local {
        self.first
    }

    pub fn receiver(self) -> Local {
        self.first + 1
    }

    /// JavaScript's `arguments`.
    pub fn arguments(self) -> Local {
        self.first + 2
    }

    pub fn parameter(self, at: usize) -> Local {
        self.first + (Self::FIXED + at) as Local
    }

    pub fn position(self, parameter: Local) -> Option<usize> {
        ((parameter - self.first) as usize).checked_sub(Self::FIXED)
    }
}

impl Ssa {
    pub fn len(&self) -> usize {
        self.aliases.len() + self.extras.len()
    }

    pub fn resolve(&self, value: Local) -> Local {
        self.aliases.get(value as usize).copied().unwrap_or(value)
    }

    pub fn extra(&self, value: Local) -> Option<&Extra> {
        self.extras.get((value as usize).checked_sub(self.aliases.len())?)
    }

    pub fn root(&self, value: Local) -> Local {
        let value = self.resolve(value);
        self.extra(value).map_or(value, |extra| extra.root)
    }

    /// The expression that made a value, if one alone did.
    pub fn maker(&self, value: Local) -> Option<NodeId> {
        Some(self.root(value)).filter(|root| self.extra(*root).is_none())
    }

    fn add(&mut self, definition: Definition, at: NodeId, root: Option<Local>) -> Local {
        let value = self.len() as Local;
        self.extras.push(Extra { definition, at, root: root.unwrap_or(value) });
        value
    }

    fn any(&mut self, mut values: Vec<Local>, at: NodeId) -> Local {
        values.sort_unstable();
        values.dedup();
        if let [only] = values[..] {
            return only;
        }
        let root = values.first().map(|first| self.root(*first));
        let root = root.filter(|root| values.iter().all(|value| self.root(*value) == *root));
        self.add(Definition::Any(values), at, root)
    }
}
