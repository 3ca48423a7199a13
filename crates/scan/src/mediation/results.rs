//! What calls return, and what is known of the results of unseen code.

use incisor_syntax::outline::{Function, Module, Node, NodeId};
use rustc_hash::FxHashSet;

use super::guards::Style;
use super::machine::{Machine, Weight};
use super::value::{Arguments, FrameId, UNKNOWN, Value, ValueId};
use super::vocabulary::{RETURNS_ITS_ARGUMENT, among};

/// A call or a decoration.
pub type Site = (FrameId, NodeId);

/// Chains such as `a().b().c()` are followed this far back.
pub const MOST_LINKS: usize = 200;

impl<'g> Machine<'g> {
    pub fn function(&self, value: ValueId) -> Option<(&'g Module, &'g Function)> {
        match *self.get(value) {
            Value::Function { id, around } => {
                let module = self.frame(around).module;
                Some((module, module.function(id)))
            }
            Value::Bound { callee: inner, .. } | Value::Behind { inner, .. } => {
                self.function(inner)
            }
            _ => None,
        }
    }

    pub fn with_receiver(
        &self,
        callee: ValueId,
        receiver: ValueId,
        given: &Arguments<'g>,
    ) -> Arguments<'g> {
        given.clone().received_by(receiver, self.function(callee).is_some_and(|it| it.0.is_python))
    }

    pub fn result(&mut self, callee: ValueId, site: Site) -> ValueId {
        let arguments = self.arguments(site);
        let all = self
            .choices(callee)
            .into_iter()
            .map(|it| self.result_of(it, &arguments, site))
            .collect();
        self.any(all)
    }

    fn result_of(
        &mut self,
        callee: ValueId,
        given: &Arguments<'g>,
        (frame, node): Site,
    ) -> ValueId {
        let made = self.intern(Value::Made { frame, node });
        let guards = self.guards_of(callee);
        let inner = match *self.get(callee) {
            Value::Function { .. } if self.is_constructor(callee) => self.construct(callee, given),
            Value::Function { .. } | Value::Bound { .. } => self.returned(callee, given),
            Value::Behind { inner, .. } => self.result_of(inner, given, (frame, node)),
            Value::Class { .. } => self.construct(callee, given),
            Value::Instance { class, .. } => match self.find(callee, "__call__") {
                Some(method) => self.returned(method, given),
                None => self.construct(class, given),
            },
            Value::Module(_) => {
                let wholes = self.defaults(callee);
                let all = wholes.into_iter().map(|it| self.result_of(it, given, (frame, node)));
                let all = all.collect();
                self.any(all)
            }
            Value::Unknown | Value::Nothing | Value::Next => UNKNOWN,
            _ => self.known_result(callee, given).unwrap_or(made),
        };
        let is_made_by_guard = !guards.guards().is_empty()
            && (self.function(callee).is_none() || self.style(callee) == Style::Makes);
        if is_made_by_guard { self.intern(Value::Behind { guards, inner }) } else { inner }
    }

    /// What a call of a module calls. Modules may hand each other on, in a ring too.
    pub fn defaults(&mut self, module: ValueId) -> Vec<ValueId> {
        let (mut all, mut seen, mut pending) = (Vec::new(), FxHashSet::default(), vec![module]);
        while let Some(value) = pending.pop() {
            match *self.get(value) {
                _ if !seen.insert(value) => {}
                Value::Module(_) => {
                    let whole = self.member(value, "default");
                    pending.extend(self.choices(whole));
                }
                _ => all.push(value),
            }
        }
        all
    }

    fn is_constructor(&self, callee: ValueId) -> bool {
        self.function(callee).is_some_and(|(_, it)| it.receiver.is_some() && it.returns.is_empty())
    }

    fn construct(&mut self, class: ValueId, given: &Arguments<'g>) -> ValueId {
        let arguments = self.weighty(given);
        self.intern(Value::Instance { class, arguments })
    }

    pub fn returned(&mut self, callee: ValueId, given: &Arguments<'g>) -> ValueId {
        match *self.get(callee) {
            Value::Bound { callee, receiver } => {
                self.returned(callee, &self.with_receiver(callee, receiver, given))
            }
            Value::Behind { inner, .. } => self.returned(inner, given),
            Value::Function { id, around } => {
                let frame = self.enter(id, around, given);
                let returns = &self.frame(frame).module.function(id).returns;
                let all = returns.iter().map(|node| self.value(frame, *node)).collect();
                self.any(all)
            }
            _ => UNKNOWN,
        }
    }

    /// The results of the standard library and of frameworks that hand code on.
    pub fn known_result(&mut self, callee: ValueId, given: &Arguments<'g>) -> Option<ValueId> {
        let (name, first) = (self.name_of(callee)?, given.at(0));
        let of = if let Value::Part { of, .. } = *self.get(callee) { of } else { UNKNOWN };
        Some(match (name, &*self.get(of)) {
            ("super", _) => self.intern(Value::Super { class: first, receiver: given.at(1) }),
            ("bind", Value::Function { .. }) => self.bind(of, first),
            ("bind", Value::Bound { .. } | Value::Behind { .. }) => of,
            ("get", Value::Object { .. }) => {
                let all = vec![self.item(of, first), given.at(1)];
                self.any(all)
            }
            ("values" | "filter" | "slice", Value::Object { .. } | Value::List(_)) => of,
            ("as_view", Value::Class { .. } | Value::Behind { .. }) => self.views(of),
            ("wraps", _) => self.intern(Value::Global("identity")),
            ("URL", _) if matches!(*self.get(first), Value::Request(_)) => first,
            ("cast", _) => given.at(1),
            _ if among(RETURNS_ITS_ARGUMENT, name) && self.weight(first) > Weight::None => first,
            _ => return None,
        })
    }

    /// A decorator that cannot be followed leaves its target as it is, unless it names guards.
    pub fn decorated(
        &mut self,
        frame: FrameId,
        node: NodeId,
        decorator: NodeId,
        target: NodeId,
    ) -> ValueId {
        let (decorator, inner) = (self.value(frame, decorator), self.value(frame, target));
        let is_followed = self.frame(frame).module.is_python && self.is_own_code(decorator);
        if is_followed {
            let result = self.result(decorator, (frame, node));
            if self.choices(result).into_iter().any(|it| self.is_callable(it)) {
                return result;
            }
        }
        let guards = self.guards_named_by(decorator);
        if guards.guards().is_empty() {
            inner
        } else {
            self.intern(Value::Behind { guards, inner })
        }
    }

    pub fn is_own_code(&mut self, value: ValueId) -> bool {
        self.choices(value).into_iter().any(|it| {
            self.function(it).is_some()
                || matches!(*self.get(it), Value::Class { .. } | Value::Instance { .. })
        })
    }

    pub fn is_callable(&mut self, value: ValueId) -> bool {
        match &*self.get(value) {
            Value::Next | Value::Function { .. } | Value::Bound { .. } | Value::Behind { .. } => {
                true
            }
            Value::Instance { .. } => self.find(value, "__call__").is_some(),
            Value::Any(all) => all.iter().any(|it| self.is_callable(*it)),
            Value::Module(_) => {
                self.find(value, "default").is_some_and(|it| self.function(it).is_some())
            }
            Value::Made { .. } => {
                self.marks.has(value)
                    || self.weight(value) == Weight::Code && !self.is_router(value)
            }
            _ => self.marks.has(value),
        }
    }

    /// The functions among some values, and in the lists and objects among them.
    pub fn callables(&mut self, values: impl Iterator<Item = ValueId>) -> Vec<ValueId> {
        let (mut found, mut level) = (Vec::new(), Vec::from_iter(values));
        for _ in 0..3 {
            for value in std::mem::take(&mut level) {
                match &*self.get(value) {
                    _ if self.weight(value) == Weight::None => {}
                    Value::List(all) | Value::Any(all) => {
                        self.budget.spend(all.len());
                        level.extend(all);
                    }
                    Value::Object { .. } => {
                        level.extend(self.properties(value).into_iter().map(|it| it.1))
                    }
                    _ if self.is_callable(value) => found.push(value),
                    _ => {}
                }
            }
        }
        found
    }

    /// The callee and the site of the call that made a value.
    pub fn maker(&mut self, value: ValueId) -> Option<(ValueId, Site)> {
        let Value::Made { frame, node } = *self.get(value) else { return None };
        match self.frame(frame).module.node(node) {
            Node::Call { callee, .. } | Node::Decorated { decorator: callee, .. } => {
                Some((self.value(frame, *callee), (frame, node)))
            }
            _ => None,
        }
    }

    /// The functions that a third party's function was given when it made `value`.
    pub fn wrapped(&mut self, value: ValueId) -> Vec<ValueId> {
        let Some((callee, site)) = self.maker(value).filter(|it| self.package_of(it.0).is_some())
        else {
            return Vec::new();
        };
        let name = self.name_of(callee).unwrap_or_default();
        if among("then catch finally map forEach", name) || self.makes_procedure(callee) {
            return Vec::new();
        }
        let arguments = self.arguments(site);
        self.callables(arguments.values())
    }

    /// The package that a value comes from, by members, calls and base classes.
    pub fn package_of(&mut self, mut value: ValueId) -> Option<&'g str> {
        for _ in 0..MOST_LINKS {
            value = match *self.get(value) {
                Value::Package(name) => return Some(name),
                Value::Part { of: inner, .. }
                | Value::Behind { inner, .. }
                | Value::Instance { class: inner, .. } => inner,
                Value::Class { .. } => *self.bases(value).first()?,
                _ => self.maker(value)?.0,
            };
        }
        None
    }

    /// The last part of the name of something unseen.
    pub fn name_of(&self, value: ValueId) -> Option<&'g str> {
        match *self.get(value) {
            Value::Part { name, .. } | Value::Global(name) | Value::Package(name) => Some(name),
            _ => None,
        }
    }

    pub fn maker_name(&mut self, value: ValueId) -> Option<&'g str> {
        self.maker(value).and_then(|(callee, _)| self.name_of(callee))
    }
}
