//! A module's names and control flow, in a form that is the same for JavaScript and Python.

mod builder;
mod js;
mod node;
mod python;

use std::collections::BTreeMap;

use incisor_model::Span;

use crate::{Language, ParseError, nesting};

pub use node::{Entry, Key, Node, Relation};

/// Places in the lists of a [`Module`].
pub type NodeId = u32;
pub type BindingId = u32;
pub type FunctionId = u32;

/// The first and the last line, counted from 1.
pub type Lines = (u32, u32);

#[derive(Debug, Default)]
pub struct Module {
    pub is_python: bool,
    /// In the order of evaluation, each with its line.
    pub nodes: Vec<(Node, u32)>,
    /// Where each node is in the text. Empty for one that stands for no expression.
    pub spans: Vec<Span>,
    pub bindings: Vec<Binding>,
    /// The first is the module's own code. A function comes before those inside it.
    pub functions: Vec<Function>,
    pub classes: Vec<Class>,
    pub imports: Vec<Import>,
    pub exports: BTreeMap<String, Export>,
    /// What is assigned to `module.exports`.
    pub whole: Option<Export>,
    /// Modules and objects whose names this module exports too.
    pub stars: Vec<NodeId>,
    /// `__all__`.
    pub listed: Option<Vec<String>>,
    /// Assignments to properties, by the property's name.
    pub stores: BTreeMap<String, Vec<Store>>,
    /// It says `"use server"`, so clients can call its exports.
    pub serves_exports: bool,
}

#[derive(Debug, Default)]
pub struct Binding {
    pub name: String,
    pub owner: FunctionId,
    pub writes: Vec<Write>,
    /// Its declared type. For `this` and `self`, the class.
    pub annotation: Option<NodeId>,
    /// The top-level statements that declare it or assign to its properties.
    pub statements: Vec<Lines>,
}

#[derive(Debug, Clone, Copy)]
pub struct Write {
    pub value: NodeId,
    pub function: FunctionId,
    /// Whatever runs a node of `from..until` has made this write before.
    pub from: NodeId,
    pub until: NodeId,
    pub is_in_loop: bool,
    /// It comes from an import, a function or a class, and has no [`Node::Write`].
    pub is_definition: bool,
}

#[derive(Debug, Default)]
pub struct Function {
    /// Dotted, for a method. Empty if it has none.
    pub name: String,
    pub lines: Lines,
    pub parent: FunctionId,
    pub parameters: Vec<Parameter>,
    /// `this`, if it is used.
    pub receiver: Option<BindingId>,
    pub body: NodeId,
    /// The nodes of its parameters and body, inner functions included.
    pub nodes: std::ops::Range<NodeId>,
    /// What its own `return` statements return.
    pub returns: Vec<NodeId>,
    pub throws: bool,
    pub is_async: bool,
    pub is_declared_boolean: bool,
}

#[derive(Debug, Default)]
pub struct Parameter {
    pub binding: BindingId,
    pub default: Option<NodeId>,
    pub is_rest: bool,
    /// Python's `**kwargs`.
    pub takes_keywords: bool,
    pub decorators: Vec<NodeId>,
}

#[derive(Debug, Default)]
pub struct Class {
    pub name: String,
    pub bases: Vec<NodeId>,
    pub members: Vec<Member>,
}

#[derive(Debug)]
pub struct Member {
    pub name: String,
    pub value: NodeId,
    pub binds: Binds,
}

/// When a method is handed what it was read from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Binds {
    OnInstances,
    Always,
    Never,
}

#[derive(Debug)]
pub struct Import {
    /// As written. Python's relative ones start with dots.
    pub specifier: String,
    pub line: u32,
    /// It is gone when the code runs.
    pub is_type_only: bool,
    /// The names in `from specifier import ...`, any of which may be a submodule.
    pub names: Vec<String>,
}

#[derive(Debug, Clone, Copy)]
pub struct Export {
    pub value: NodeId,
    pub lines: Lines,
}

#[derive(Debug, Clone, Copy)]
pub struct Store {
    pub object: NodeId,
    pub value: NodeId,
    pub function: FunctionId,
}

impl Module {
    /// Whether files like this one have an outline.
    pub fn is_possible(path: &str) -> bool {
        Language::of(path).is_some_and(|language| language != Language::Rust)
    }

    pub fn parse(path: &str, text: &str) -> Result<Self, ParseError> {
        nesting::with_room_for(text, || match Language::of(path) {
            Some(Language::Python) => python::outline(text),
            Some(language @ (Language::Vue | Language::Svelte)) => js::of_component(language, text),
            _ => js::of_file(path, text),
        })
    }

    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id as usize].0
    }

    pub fn line(&self, id: NodeId) -> u32 {
        self.nodes[id as usize].1
    }

    pub fn span(&self, id: NodeId) -> Option<Span> {
        Some(self.spans[id as usize]).filter(|span| span.start < span.end)
    }

    pub fn binding(&self, id: BindingId) -> &Binding {
        &self.bindings[id as usize]
    }

    pub fn function(&self, id: FunctionId) -> &Function {
        &self.functions[id as usize]
    }

    /// The last name in `a`, `a.b` or `a.b()`.
    pub fn last_name(&self, mut id: NodeId) -> Option<&str> {
        loop {
            match self.node(id) {
                Node::Name(binding) => return Some(&self.binding(*binding).name),
                Node::Global(name) | Node::Member { name, .. } => return Some(name),
                Node::Call { callee: inner, .. } | Node::Await(inner) => id = *inner,
                _ => return None,
            }
        }
    }
}

impl Binding {
    /// The writes whose value the node `read` of `function` may see, and whether one of them is
    /// sure to have happened.
    pub fn writes_seen(&self, read: NodeId, function: FunctionId) -> (Vec<Write>, bool) {
        let read = if function == self.owner { read } else { NodeId::MAX - 1 };
        let is_own = |write: &Write| write.function == self.owner;
        let is_sure = |write: &&Write| is_own(write) && (write.from..write.until).contains(&read);
        let sure = self.writes.iter().filter(is_sure).map(|write| write.from).max();
        let is_seen = |write: &&Write| {
            let is_earlier = write.from <= read || write.is_in_loop;
            !is_own(write) || is_earlier && sure.is_none_or(|from| write.from >= from)
        };
        (self.writes.iter().filter(is_seen).copied().collect(), sure.is_some())
    }
}
