//! What the analysis knows of a value: enough to tell which function a call runs.

use std::rc::Rc;

use incisor_syntax::outline::{BindingId, FunctionId, NodeId};

use super::address::Request;
use super::passed::Passed;
use incisor_project::graph::{FileId, Imported};

/// Equal values have equal ids.
pub type ValueId = u32;
pub type FrameId = u32;

pub const UNKNOWN: ValueId = 0;
pub const NOTHING: ValueId = 1;
pub const NEXT: ValueId = 2;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Value<'g> {
    Unknown,
    Nothing,
    /// What middleware calls to let a request go on.
    Next,
    /// What a framework hands its global middleware.
    Request(Rc<Request>),
    Text(&'g str),
    /// `around` is the frame in which it was made.
    Function {
        id: FunctionId,
        around: FrameId,
    },
    Class {
        id: u32,
        around: FrameId,
    },
    /// A method, with what it was read from.
    Bound {
        callee: ValueId,
        receiver: ValueId,
    },
    Instance {
        class: ValueId,
        arguments: Arguments<'g>,
    },
    /// `super`, in a method of `class`.
    Super {
        class: ValueId,
        receiver: ValueId,
    },
    Object {
        frame: FrameId,
        node: NodeId,
    },
    List(Vec<ValueId>),
    Module(Imported<'g>),
    /// A third party's package.
    Package(&'g str),
    Global(&'g str),
    /// A parameter of a function whose caller is not known.
    Parameter(FileId, BindingId),
    /// What a call of unseen code returned.
    Made {
        frame: FrameId,
        node: NodeId,
    },
    /// A member of a value whose members are not known.
    Part {
        of: ValueId,
        name: &'g str,
    },
    /// Made by a guard: calling it passes `guards`, and only then runs the rest.
    Behind {
        guards: Passed,
        inner: ValueId,
    },
    /// One of these.
    Any(Vec<ValueId>),
}

impl Value<'_> {
    /// How many ids it holds beside its own fields.
    pub fn width(&self) -> usize {
        match self {
            Self::List(all) | Self::Any(all) => all.len(),
            Self::Instance { arguments, .. } => arguments.values().count(),
            Self::Behind { guards, .. } => guards.guards().len(),
            _ => 0,
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Arguments<'g> {
    pub positional: Vec<ValueId>,
    pub named: Vec<(&'g str, ValueId)>,
    /// JavaScript's `this`.
    pub receiver: ValueId,
    /// A call in a module's own code, which tells apart what one factory makes.
    pub site: Option<(FileId, NodeId)>,
    /// The caller is a framework that goes on unless the callee has answered the request.
    pub is_hook: bool,
}

impl<'g> Arguments<'g> {
    pub fn of(positional: Vec<ValueId>) -> Self {
        Self { positional, ..Self::default() }
    }

    pub fn values(&self) -> impl Iterator<Item = ValueId> + '_ {
        self.positional.iter().copied().chain(self.named.iter().map(|it| it.1))
    }

    pub fn at(&self, position: usize) -> ValueId {
        self.positional.get(position).copied().unwrap_or(UNKNOWN)
    }

    pub fn get(&self, name: &str) -> Option<ValueId> {
        self.named.iter().find(|it| it.0 == name).map(|it| it.1)
    }

    /// As a method gets them.
    pub fn received_by(mut self, receiver: ValueId, is_python: bool) -> Self {
        if is_python {
            self.positional.insert(0, receiver);
        } else {
            self.receiver = receiver;
        }
        self
    }

    /// Without the values that `keeps` refuses.
    pub fn filtered(&self, mut keeps: impl FnMut(ValueId) -> bool) -> Self {
        let mut sift = |value| if keeps(value) { value } else { UNKNOWN };
        let mut positional: Vec<_> = self.positional.iter().map(|it| sift(*it)).collect();
        positional
            .truncate(positional.iter().rposition(|it| *it != UNKNOWN).map_or(0, |at| at + 1));
        let named = self.named.iter().copied().filter(|it| sift(it.1) != UNKNOWN).collect();
        Self { positional, named, receiver: sift(self.receiver), ..*self }
    }
}
