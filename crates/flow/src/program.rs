//! The modules of a project in SSA form, with one numbering of all their values and functions.

use incisor_project::Graph;
use incisor_project::graph::{FileId, Imported};
use incisor_project::path::{join, parent, split};
use incisor_syntax::outline::{Function, FunctionId, Module, Node, NodeId};
use rayon::prelude::*;

use crate::ssa::{self, Frame, Local, Ssa};

/// A value of the whole program. After those of the modules come fields and temporaries.
pub type Value = u32;
/// A function of the whole program.
pub type Callee = u32;

/// Address space only: a page costs memory once it is used.
const STACK: usize = 1 << 30;

/// Hides the graph's own lifetime, which cannot be shortened to the program's.
pub trait Packages {
    fn submodule(&self, package: Imported, name: &str) -> Option<Imported<'_>>;
}

impl Packages for Graph<'_> {
    fn submodule(&self, package: Imported, name: &str) -> Option<Imported<'_>> {
        Graph::submodule(self, package, name)
    }
}

pub struct Program<'g> {
    pub packages: &'g dyn Packages,
    /// The files that a library offers to its callers, each with whether it is an entry point.
    pub offered: Vec<(&'g str, bool)>,
    /// In the order of their files.
    pub units: Vec<Unit<'g>>,
    /// The unit of each function.
    homes: Vec<u32>,
    pub values: Value,
}

pub struct Unit<'g> {
    pub path: &'g str,
    pub text: &'g str,
    pub targets: &'g [Imported<'g>],
    pub module: &'g Module,
    pub ssa: Ssa,
    pub first_value: Value,
    first_function: Callee,
}

/// A function, with what is needed to find its values.
#[derive(Clone, Copy)]
pub struct Routine<'g> {
    pub unit: &'g Unit<'g>,
    pub function: &'g Function,
    pub frame: Frame,
}

impl<'g> Program<'g> {
    /// Also returns the files that could not be read, each with the reason.
    pub fn new(
        graph: &'g Graph,
        files: &[FileId],
    ) -> Result<(Self, Vec<(FileId, String)>), String> {
        let lower = |&file: &FileId| {
            let module = graph.module(file).map_err(String::from)?;
            graph.targets(file);
            let why = || {
                format!(
                    "{}: the code is too tangled to follow; split its longest function",
                    graph.path(file)
                )
            };
            Ok((module, ssa::lower(module).ok_or_else(why)?))
        };
        let threads = rayon::ThreadPoolBuilder::new().stack_size(STACK).build();
        let threads = threads.map_err(|error| format!("cannot start the analysis: {error}"))?;
        let lowered: Vec<Result<_, String>> =
            threads.install(|| files.par_iter().map(lower).collect());
        let entries = graph.entry_points();
        let is_top = |path| match split(path) {
            (package, "__init__.py") => graph.id(&join(parent(package), "__init__.py")).is_none(),
            (folder, name) => entries.contains(&path) || (folder, name) == ("", "index.js"),
        };
        let offered = graph.offered().into_iter().map(|file| graph.path(file));
        let offered = offered.map(|path| (path, is_top(path))).collect();
        let mut program =
            Self { packages: graph, offered, units: Vec::new(), homes: Vec::new(), values: 0 };
        let mut unread = Vec::new();
        for (&file, result) in files.iter().zip(lowered) {
            match result {
                Ok((module, ssa)) => program.add(graph, file, module, ssa),
                Err(why) => unread.push((file, why)),
            }
        }
        Ok((program, unread))
    }

    fn add(&mut self, graph: &'g Graph, file: FileId, module: &'g Module, ssa: Ssa) {
        let (first_value, first_function) = (self.values, self.homes.len() as Callee);
        self.values += ssa.len() as Value;
        self.homes.extend(module.functions.iter().map(|_| self.units.len() as u32));
        let (path, text, targets) = (graph.path(file), graph.text(file), graph.targets(file));
        self.units.push(Unit { path, text, targets, module, ssa, first_value, first_function });
    }

    pub fn unit(&self, path: &str) -> Option<&Unit<'g>> {
        Some(&self.units[self.units.binary_search_by_key(&path, |unit| unit.path).ok()?])
    }

    /// `None` for a field or a temporary.
    pub fn locate(&self, value: Value) -> Option<(&Unit<'g>, Local)> {
        let after = self.units.partition_point(|unit| unit.first_value <= value);
        let unit = self.units[..after].last().filter(|_| value < self.values)?;
        Some((unit, value - unit.first_value))
    }

    /// The expression that is this value, if it is one.
    pub fn node(&self, value: Value) -> Option<(&Unit<'g>, &'g Node)> {
        let (unit, local) = self.locate(value)?;
        Some((unit, &unit.module.nodes.get(local as usize)?.0))
    }

    pub fn callees(&self) -> std::ops::Range<Callee> {
        0..self.homes.len() as Callee
    }

    pub fn routine(&'g self, callee: Callee) -> Routine<'g> {
        let unit = &self.units[self.homes[callee as usize] as usize];
        unit.routine(callee - unit.first_function)
    }
}

impl<'g> Unit<'g> {
    /// What a node or a local value stands for.
    pub fn value(&self, local: Local) -> Value {
        self.first_value + self.ssa.resolve(local)
    }

    /// The node itself, whatever it stands for.
    pub fn place(&self, node: NodeId) -> Value {
        self.first_value + node
    }

    /// Whether a node is outside all functions.
    pub fn is_at_top(&self, node: NodeId) -> bool {
        let functions = &self.module.functions[1..];
        let mut inner = functions.partition_point(|it| it.nodes.start <= node) as FunctionId;
        while inner != 0 && self.module.function(inner).body < node {
            inner = self.module.function(inner).parent;
        }
        inner == 0 && (node as usize) < self.module.nodes.len()
    }

    pub fn callee(&self, function: FunctionId) -> Callee {
        self.first_function + function
    }

    pub fn routine(&'g self, id: FunctionId) -> Routine<'g> {
        let (function, frame) = (self.module.function(id), self.ssa.frames[id as usize]);
        Routine { unit: self, function, frame }
    }
}

impl<'g> Routine<'g> {
    pub fn result(self) -> Value {
        self.unit.value(self.frame.result())
    }

    pub fn receiver(self) -> Value {
        self.unit.value(self.frame.receiver())
    }

    pub fn parameter(self, at: usize) -> Value {
        self.unit.value(self.frame.parameter(at))
    }

    pub fn parameter_name(self, at: usize) -> &'g str {
        &self.unit.module.binding(self.function.parameters[at].binding).name
    }

    pub fn annotation(self, at: usize) -> Option<NodeId> {
        self.unit.module.binding(self.function.parameters[at].binding).annotation
    }

    /// Without the class that a method's name starts with.
    pub fn name(self) -> &'g str {
        self.function.name.rsplit('.').next().unwrap_or_default()
    }

    /// The positions of the parameters that a caller fills: all but Python's `self`.
    pub fn filled(self) -> std::ops::Range<usize> {
        let count = self.function.parameters.len();
        let class = (count > 0 && self.unit.module.is_python).then(|| self.annotation(0)).flatten();
        let is_method = class.is_some_and(|it| matches!(self.unit.module.node(it), Node::Class(_)));
        usize::from(is_method)..count
    }

    /// Whether a value of a module belongs to this function, or to one inside it.
    pub fn holds(self, value: Value) -> bool {
        let local = value.wrapping_sub(self.unit.first_value);
        let node = self.unit.ssa.extra(local).map_or(local, |extra| extra.at);
        (self.function.nodes.start..=self.function.body).contains(&node)
    }
}
