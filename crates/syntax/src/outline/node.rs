//! Expressions and statements, reduced to what decides which function is called, when, and with
//! what.

use super::{BindingId, FunctionId, NodeId};

#[derive(Debug)]
pub enum Node {
    /// `null`, `undefined` or `None`.
    Nothing,
    Bool(bool),
    Number(f64),
    Text(String),
    /// A regular expression literal.
    Pattern {
        source: Box<str>,
        flags: Box<str>,
    },
    Name(BindingId),
    /// A name that the module does not declare.
    Global(String),
    /// The module that an entry of `imports` names.
    Import(u32),
    /// An import whose specifier is known only when the code runs.
    ComputedImport(NodeId),
    /// `module.exports`.
    OwnExports,
    Member {
        object: NodeId,
        name: String,
    },
    /// Some member or item.
    Index {
        object: NodeId,
        key: NodeId,
    },
    /// Some key of an object, as `for … in` gives it.
    KeyOf(NodeId),
    Call {
        callee: NodeId,
        arguments: Vec<Entry>,
    },
    Function(FunctionId),
    /// A property whose value this function gives.
    Getter(NodeId),
    Class(u32),
    /// An instance of a type or class.
    Instance(NodeId),
    Decorated {
        decorator: NodeId,
        target: NodeId,
    },
    Object(Vec<Entry>),
    List(Vec<Entry>),
    /// A comprehension: a list or a map of what `item` is each time that `runs` come to it.
    Collect {
        runs: Vec<NodeId>,
        item: NodeId,
        is_map: bool,
    },
    /// `+`, a template or an f-string.
    Join(Vec<NodeId>),
    /// Python's `%`: the template, and what fills it.
    Format([NodeId; 2]),
    TypeOf(NodeId),
    Await(NodeId),
    Yield(NodeId),
    Not(NodeId),
    And(NodeId, NodeId),
    Or(NodeId, NodeId),
    Equal(NodeId, NodeId),
    /// Any other comparison.
    Comparison(Relation, Vec<NodeId>),
    /// Whether a `switch` takes this case. Its subject has already run.
    Case {
        subject: NodeId,
        value: NodeId,
    },
    /// Any other expression: it runs these, and has a value that is not followed.
    Other(Vec<NodeId>),
    /// Runs a value that variables or properties are about to be given.
    Assign(NodeId),
    /// Gives a variable a value. What that runs is in the block around this.
    Write {
        binding: BindingId,
        value: NodeId,
    },
    /// The same for a `Member`, an `Index` or `OwnExports`.
    Store {
        target: NodeId,
        value: NodeId,
    },
    /// Has the value of the last.
    Block(Vec<NodeId>),
    If {
        test: NodeId,
        then: NodeId,
        otherwise: NodeId,
    },
    /// Runs `round` while `test` holds, and then `otherwise`. Its nodes start at `first`.
    Loop {
        first: NodeId,
        test: NodeId,
        round: NodeId,
        otherwise: NodeId,
    },
    /// Runs one of these.
    Any(Vec<NodeId>),
    /// A `Leave` with this label goes on after `body`.
    Labelled {
        label: u32,
        body: NodeId,
    },
    Leave(u32),
    /// Control goes on only at a place that it can also reach without coming here: the next
    /// `case`, or a handler.
    Stop,
    Return(NodeId),
    Try {
        body: NodeId,
        handlers: Vec<NodeId>,
        finally: NodeId,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Relation {
    Less,
    AtMost,
    Greater,
    AtLeast,
    In,
    Other,
}

/// An argument, an item or a property.
#[derive(Debug)]
pub struct Entry {
    pub key: Key,
    pub value: NodeId,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Key {
    None,
    Named(String),
    Spread,
}

impl Entry {
    pub fn plain(value: NodeId) -> Self {
        Self { key: Key::None, value }
    }

    pub fn is_named(&self, name: &str) -> bool {
        matches!(&self.key, Key::Named(key) if key == name)
    }
}
