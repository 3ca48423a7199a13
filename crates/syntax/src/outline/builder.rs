//! What both languages do alike while they make an outline.

use std::mem;

use incisor_model::{LineIndex, Span};

use super::{
    Binding, BindingId, Entry, Function, FunctionId, Import, Lines, Module, Node, NodeId, Store,
    Write,
};

pub struct Builder<'t> {
    pub module: Module,
    index: LineIndex<'t>,
    /// The line that new nodes get.
    pub line: u32,
    /// The top-level statement being read.
    pub statement: Lines,
    pub function: FunctionId,
    /// The name for a function that comes next and has none of its own.
    pub hint: String,
    place: Place,
    labels: u32,
}

/// Where in a function the builder is.
#[derive(Default)]
pub struct Place {
    /// The writes of the open branches.
    writes: Vec<(BindingId, usize)>,
    pub loops: Vec<OpenLoop>,
}

#[derive(Default, Clone, Copy)]
pub struct OpenLoop {
    /// The label for `break`.
    pub end: u32,
    /// The label for `continue`.
    pub next: u32,
    first: NodeId,
}

impl<'t> Builder<'t> {
    pub fn new(text: &'t str) -> Self {
        Self {
            module: Module { functions: vec![Function::default()], ..Module::default() },
            index: LineIndex::new(text),
            line: 1,
            statement: (1, 1),
            function: 0,
            hint: String::new(),
            place: Place::default(),
            labels: 0,
        }
    }

    pub fn finish(mut self, statements: Vec<NodeId>) -> Module {
        let body = self.add(Node::Block(statements));
        self.module.functions[0] =
            Function { body, nodes: 0..body, lines: (1, self.statement.1), ..Function::default() };
        self.module
    }

    pub fn lines(&self, start: u32, end: u32) -> Lines {
        (self.index.line_of(start), self.index.line_of(end.saturating_sub(1).max(start)))
    }

    /// Returns the line that was current.
    pub fn move_to(&mut self, offset: u32) -> u32 {
        mem::replace(&mut self.line, self.index.line_of(offset))
    }

    fn next(&self) -> NodeId {
        self.module.nodes.len() as NodeId
    }

    pub fn add(&mut self, node: Node) -> NodeId {
        self.module.nodes.push((node, self.line));
        self.module.spans.push(Span::new(0, 0));
        self.next() - 1
    }

    pub fn locate(&mut self, node: NodeId, start: u32, end: u32) {
        self.module.spans[node as usize] = Span::new(start, end);
    }

    pub fn text(&mut self, text: &str) -> NodeId {
        self.add(Node::Text(text.into()))
    }

    /// A chain of `+` is one node.
    pub fn join(&mut self, left: NodeId, right: NodeId) -> Node {
        let mut parts = match &mut self.module.nodes[left as usize].0 {
            Node::Join(parts) => mem::take(parts),
            _ => vec![left],
        };
        parts.push(right);
        Node::Join(parts)
    }

    pub fn nothing(&mut self) -> NodeId {
        self.add(Node::Nothing)
    }

    pub fn unknown(&mut self) -> NodeId {
        self.add(Node::Other(Vec::new()))
    }

    pub fn member(&mut self, object: NodeId, name: &str) -> NodeId {
        self.add(Node::Member { object, name: name.into() })
    }

    pub fn index(&mut self, object: NodeId, key: NodeId) -> NodeId {
        match self.module.node(key) {
            Node::Text(name) => self.add(Node::Member { object, name: name.clone() }),
            _ => self.add(Node::Index { object, key }),
        }
    }

    pub fn item_of(&mut self, object: NodeId) -> NodeId {
        let key = self.unknown();
        self.add(Node::Index { object, key })
    }

    pub fn call(&mut self, callee: NodeId, arguments: Vec<NodeId>) -> NodeId {
        let arguments = arguments.into_iter().map(Entry::plain).collect();
        self.add(Node::Call { callee, arguments })
    }

    /// Gives values to code that cannot be seen, and that may call them.
    pub fn hand_over(&mut self, values: Vec<NodeId>) -> NodeId {
        let callee = self.unknown();
        self.call(callee, values)
    }

    pub fn optional(&mut self, node: NodeId) -> NodeId {
        let nothing = self.nothing();
        self.add(Node::Any(vec![node, nothing]))
    }

    pub fn import(&mut self, specifier: &str, is_type_only: bool) -> NodeId {
        let (specifier, line) = (specifier.into(), self.line);
        self.module.imports.push(Import { specifier, line, is_type_only, names: Vec::new() });
        self.add(Node::Import(self.module.imports.len() as u32 - 1))
    }

    pub fn import_of(&mut self, specifier: NodeId) -> NodeId {
        match self.module.node(specifier) {
            Node::Text(text) => self.import(&text.clone(), false),
            _ => self.add(Node::ComputedImport(specifier)),
        }
    }

    pub fn binding(&mut self, name: &str) -> BindingId {
        let binding = Binding { name: name.into(), owner: self.function, ..Binding::default() };
        self.module.bindings.push(binding);
        self.module.bindings.len() as BindingId - 1
    }

    /// Makes the top-level statement being read a part of the binding's definition.
    pub fn define(&mut self, binding: BindingId) {
        let statements = &mut self.module.bindings[binding as usize].statements;
        if self.function == 0 && statements.last() != Some(&self.statement) {
            statements.push(self.statement);
        }
    }

    pub fn write(&mut self, binding: BindingId, value: NodeId) -> NodeId {
        self.record(binding, value, false);
        self.add(Node::Write { binding, value })
    }

    /// A definition that holds from here on.
    pub fn introduce(&mut self, binding: BindingId, value: NodeId) {
        self.record(binding, value, true);
    }

    fn record(&mut self, binding: BindingId, value: NodeId, is_definition: bool) {
        let is_in_loop = !self.place.loops.is_empty();
        let (function, from, until) = (self.function, self.next(), NodeId::MAX);
        let writes = &mut self.module.bindings[binding as usize].writes;
        self.place.writes.push((binding, writes.len()));
        writes.push(Write { value, function, from, until, is_in_loop, is_definition });
        self.define(binding);
    }

    /// A definition that holds from the start.
    pub fn hoist(&mut self, binding: BindingId, value: NodeId) {
        let (function, until) = (self.function, NodeId::MAX);
        let write =
            Write { value, function, from: 0, until, is_in_loop: false, is_definition: true };
        self.module.bindings[binding as usize].writes.push(write);
        self.define(binding);
    }

    /// An assignment to a member or an item, and what finding the target runs.
    pub fn store(&mut self, target: NodeId, value: NodeId) -> NodeId {
        let is_reference = matches!(self.module.node(value), Node::Name(_) | Node::Member { .. });
        let is_lost = is_reference && !matches!(self.module.node(target), Node::Member { .. });
        let store = self.update(target, value);
        let runs = if is_lost { self.hand_over(vec![target, value]) } else { target };
        self.add(Node::Block(vec![store, runs]))
    }

    /// Gives a new value to a variable, member or item that has just been read.
    pub fn update(&mut self, target: NodeId, value: NodeId) -> NodeId {
        if let Node::Name(binding) = self.module.node(target) {
            return self.write(*binding, value);
        }
        let mut root = target;
        while let Node::Member { object, .. } | Node::Index { object, .. } = self.module.node(root)
        {
            root = *object;
        }
        if let Node::Name(binding) = self.module.node(root) {
            self.define(*binding);
        }
        if let Node::Member { object, name } = &self.module.nodes[target as usize].0 {
            let store = Store { object: *object, value, function: self.function };
            self.module.stores.entry(name.clone()).or_default().push(store);
        }
        self.add(Node::Store { target, value })
    }

    /// Starts code that may be skipped. The result goes to [`Self::close_branch`].
    pub fn open_branch(&self) -> usize {
        self.place.writes.len()
    }

    pub fn close_branch(&mut self, mark: usize) {
        let until = self.next();
        for (binding, at) in self.place.writes.drain(mark..) {
            self.module.bindings[binding as usize].writes[at].until = until;
        }
    }

    pub fn label(&mut self) -> u32 {
        self.labels += 1;
        self.labels
    }

    pub fn loops(&mut self) -> &mut Vec<OpenLoop> {
        &mut self.place.loops
    }

    pub fn open_loop(&mut self) -> OpenLoop {
        let open = OpenLoop { end: self.label(), next: self.label(), first: self.next() };
        self.place.loops.push(open);
        open
    }

    /// `step` runs after each round, and `otherwise` once `test` fails.
    pub fn close_loop(&mut self, [test, body, step, otherwise]: [NodeId; 4]) -> NodeId {
        let OpenLoop { end, next, first } = self.place.loops.pop().unwrap_or_default();
        let body = self.add(Node::Labelled { label: next, body });
        let round = self.add(Node::Block(vec![body, step]));
        let body = self.add(Node::Loop { first, test, round, otherwise });
        self.add(Node::Labelled { label: end, body })
    }

    pub fn current(&mut self) -> &mut Function {
        &mut self.module.functions[self.function as usize]
    }

    /// The result goes to [`Self::close_function`].
    pub fn open_function(&mut self, name: Option<&str>, lines: Lines, is_async: bool) -> Place {
        let hint = mem::take(&mut self.hint);
        let name = name.filter(|_| hint.is_empty()).map_or(hint, String::from);
        let (parent, nodes) = (self.function, self.next()..self.next());
        let function = Function { name, lines, parent, nodes, is_async, ..Function::default() };
        self.function = self.module.functions.len() as FunctionId;
        self.module.functions.push(function);
        mem::take(&mut self.place)
    }

    pub fn close_function(&mut self, outer: Place, statements: Vec<NodeId>) -> NodeId {
        let (id, body) = (self.function, self.add(Node::Block(statements)));
        self.current().body = body;
        self.current().nodes.end = body;
        self.function = self.current().parent;
        self.place = outer;
        self.add(Node::Function(id))
    }

    pub fn give_back(&mut self, value: NodeId) -> NodeId {
        self.current().returns.push(value);
        self.add(Node::Return(value))
    }

    pub fn throw(&mut self, mut parts: Vec<NodeId>) -> NodeId {
        self.current().throws = true;
        parts.push(self.add(Node::Stop));
        self.add(Node::Block(parts))
    }
}
