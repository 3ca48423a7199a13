//! The value of an expression, in a frame.

use incisor_syntax::outline::{BindingId, Entry, Key, Node, NodeId};

use super::machine::{Frame, Machine, Weight};
use super::value::{Arguments, FrameId, NOTHING, UNKNOWN, Value, ValueId};
use super::vocabulary::is_router_name;
use incisor_project::graph::Imported;

impl<'g> Machine<'g> {
    pub fn value(&mut self, frame: FrameId, node: NodeId) -> ValueId {
        self.budget.spend(1);
        if let Some(known) = self.node_values.get(&(frame, node)) {
            return *known;
        }
        self.budget.keep::<(FrameId, NodeId, ValueId)>(0);
        // What a value that depends on itself is, the second time round.
        self.node_values.insert((frame, node), UNKNOWN);
        let value = self.evaluate(frame, node);
        self.node_values.insert((frame, node), value);
        value
    }

    fn any_of(&mut self, frame: FrameId, nodes: &[NodeId]) -> ValueId {
        let values = nodes.iter().map(|node| self.value(frame, *node)).collect();
        self.any(values)
    }

    fn evaluate(&mut self, frame: FrameId, node: NodeId) -> ValueId {
        let module = self.frame(frame).module;
        match module.node(node) {
            Node::Nothing => NOTHING,
            Node::Text(text) => self.intern(Value::Text(text)),
            Node::Name(binding) => self.variable(frame, *binding, node),
            Node::Global(name) => self.global(frame, name),
            Node::Import(at) => self.imported(frame, *at as usize),
            Node::OwnExports => {
                self.intern(Value::Module(Imported::File(self.graph.path(self.frame(frame).file))))
            }
            Node::Member { object, name } => {
                let object = self.value(frame, *object);
                self.member(object, name)
            }
            Node::Index { object, key } => {
                let (object, key) = (self.value(frame, *object), self.value(frame, *key));
                self.item(object, key)
            }
            Node::Call { callee, .. } => {
                let callee = self.value(frame, *callee);
                self.result(callee, (frame, node))
            }
            Node::Decorated { decorator, target } => {
                self.decorated(frame, node, *decorator, *target)
            }
            Node::Function(id) => self.intern(Value::Function { id: *id, around: frame }),
            Node::Class(id) => self.intern(Value::Class { id: *id, around: frame }),
            Node::Getter(function) => {
                let function = self.value(frame, *function);
                self.returned(function, &Arguments::default())
            }
            Node::Instance(class) => {
                let class = self.value(frame, *class);
                self.instance_of(class).unwrap_or(UNKNOWN)
            }
            Node::Object(_) => self.intern(Value::Object { frame, node }),
            Node::List(entries) => {
                let items = self.listed(frame, entries).positional;
                self.intern(Value::List(items))
            }
            Node::Await(inner) | Node::Assign(inner) => self.value(frame, *inner),
            Node::And(one, other)
            | Node::Or(one, other)
            | Node::If { then: one, otherwise: other, .. } => self.any_of(frame, &[*one, *other]),
            Node::Any(all) => self.any_of(frame, all),
            Node::Block(all) => all.last().map_or(UNKNOWN, |last| self.value(frame, *last)),
            _ => UNKNOWN,
        }
    }

    /// The arguments of a call, or the one of a decorator.
    pub fn arguments(&mut self, (frame, node): (FrameId, NodeId)) -> Arguments<'g> {
        let Frame { file, module, function, .. } = *self.frame(frame);
        let arguments = match module.node(node) {
            Node::Call { arguments, .. } => self.listed(frame, arguments),
            Node::Decorated { target, .. } => Arguments::of(vec![self.value(frame, *target)]),
            _ => Arguments::default(),
        };
        Arguments { site: (function == 0).then_some((file, node)), ..arguments }
    }

    fn listed(&mut self, frame: FrameId, entries: &'g [Entry]) -> Arguments<'g> {
        let mut all = Arguments::default();
        for entry in entries {
            let value = self.value(frame, entry.value);
            match (&entry.key, &*self.get(value)) {
                (Key::Named(name), _) => all.named.push((name, value)),
                (Key::Spread, Value::List(items)) => {
                    self.budget.spend(items.len());
                    all.positional.extend(items);
                }
                (Key::Spread, Value::Object { .. }) => all.named.extend(self.properties(value)),
                (Key::Spread, _) => all.positional.push(self.item(value, UNKNOWN)),
                (Key::None, _) => all.positional.push(value),
            }
        }
        all
    }

    /// What the node `read` sees in a variable.
    pub fn variable(&mut self, frame: FrameId, id: BindingId, read: NodeId) -> ValueId {
        let Frame { file, module, function, .. } = *self.frame(frame);
        let binding = module.binding(id);
        let home = self.frame_of(binding.owner, frame);
        let (writes, is_sure) = binding.writes_seen(read, function);
        let mut values = Vec::new();
        for write in writes {
            let writer = self.frame_of(write.function, frame);
            values.push(self.value(writer, write.value));
        }
        let given = if is_sure { None } else { self.parameter(home, id) };
        values.extend(given);
        let value = self.any(values);
        let is_vague = match *self.get(value) {
            Value::Made { .. } => self.weight(value) < Weight::Code,
            Value::Unknown | Value::Nothing | Value::Part { .. } | Value::Parameter(..) => true,
            _ => false,
        };
        let declared = binding.annotation.filter(|_| is_vague).and_then(|annotation| {
            let class = self.value(home, annotation);
            self.instance_of(class)
        });
        match declared {
            Some(instance) => instance,
            None if value == UNKNOWN && given.is_some() => self.intern(Value::Parameter(file, id)),
            None => value,
        }
    }

    /// What a frame was given for a variable, if that is a parameter.
    fn parameter(&mut self, frame: FrameId, binding: BindingId) -> Option<ValueId> {
        let Frame { module, function, arguments, .. } = self.frame(frame);
        let function = module.function(*function);
        if function.receiver == Some(binding) {
            return Some(arguments.receiver);
        }
        let at = function.parameters.iter().position(|it| it.binding == binding)?;
        if function.parameters[at].is_rest {
            let rest = arguments.positional.get(at..).unwrap_or_default().to_vec();
            return Some(self.intern(Value::List(rest)));
        }
        let is_positional = !function.parameters[..at].iter().any(|it| it.is_rest);
        let positional = if is_positional { arguments.at(at) } else { UNKNOWN };
        Some(
            match (
                arguments.get(&module.binding(binding).name).unwrap_or(positional),
                function.parameters[at].default,
            ) {
                (UNKNOWN, Some(default)) => {
                    // Python evaluates a default once, around the function.
                    let around = self.frame(frame).around.filter(|_| module.is_python);
                    let default = self.value(around.unwrap_or(frame), default);
                    if self.weight(default) == Weight::None { UNKNOWN } else { default }
                }
                (given, _) => given,
            },
        )
    }

    pub fn instance_of(&mut self, class: ValueId) -> Option<ValueId> {
        match &*self.get(class) {
            Value::Class { .. } => {
                Some(self.intern(Value::Instance { class, arguments: Arguments::default() }))
            }
            Value::List(annotated) => self.instance_of(*annotated.first()?),
            _ => None,
        }
    }

    fn global(&mut self, frame: FrameId, name: &'g str) -> ValueId {
        let Frame { file, module, .. } = *self.frame(frame);
        let starred =
            if module.is_python { self.starred(file, name, &mut Vec::new()) } else { None };
        starred.unwrap_or_else(|| self.intern(Value::Global(name)))
    }

    fn imported(&mut self, frame: FrameId, at: usize) -> ValueId {
        let Frame { file, module, .. } = *self.frame(frame);
        match self.graph.targets(file)[at] {
            Imported::Foreign => self.package(&module.imports[at].specifier, module.is_python),
            Imported::Missing => UNKNOWN,
            target => self.intern(Value::Module(target)),
        }
    }

    pub fn package(&mut self, name: &'g str, is_python: bool) -> ValueId {
        let mut parts = name.trim_start_matches("node:").split(|it| is_python && it == '.');
        let top = self.intern(Value::Package(parts.next().unwrap_or(name)));
        parts.fold(top, |of, name| self.intern(Value::Part { of, name }))
    }

    pub fn weight(&mut self, value: ValueId) -> Weight {
        self.budget.spend(1);
        if let Some(known) = self.weights.get(&value) {
            return *known;
        }
        self.weights.insert(value, Weight::None);
        let weight = if self.marks.has(value) { Weight::Code } else { self.own_weight(value) };
        self.weights.insert(value, weight);
        weight
    }

    fn heaviest(&mut self, all: impl IntoIterator<Item = ValueId>) -> Weight {
        all.into_iter().map(|it| self.weight(it)).max().unwrap_or(Weight::None)
    }

    fn own_weight(&mut self, value: ValueId) -> Weight {
        match &*self.get(value) {
            Value::Next
            | Value::Request(_)
            | Value::Function { .. }
            | Value::Bound { .. }
            | Value::Behind { .. }
            | Value::Module(_) => Weight::Code,
            Value::Class { .. } | Value::Instance { .. } | Value::Super { .. } => Weight::Data,
            Value::List(all) | Value::Any(all) => self.heaviest(all.iter().copied()),
            Value::Object { .. } => {
                let all = self.properties(value);
                self.heaviest(all.into_iter().map(|it| it.1))
            }
            Value::Made { .. } | Value::Part { .. } if self.is_router(value) => Weight::Code,
            Value::Made { .. } if !self.wrapped(value).is_empty() => Weight::Code,
            Value::Made { frame, .. } if self.frame(*frame).function == 0 => Weight::Data,
            Value::Parameter(file, binding) => {
                let is_router = self
                    .graph
                    .module(*file)
                    .is_ok_and(|it| is_router_name(&it.binding(*binding).name));
                if is_router { Weight::Data } else { Weight::None }
            }
            _ => Weight::None,
        }
    }
}
