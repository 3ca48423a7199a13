//! Which values are guards and operations, and how each guard says no.

use incisor_syntax::outline::{Function, FunctionId, Module, Node, NodeId};
use rustc_hash::FxHashMap;

use super::machine::Machine;
use super::passed::{Branches, Effect, GuardId, Passed};
use super::value::{Arguments, Value, ValueId};
use super::vocabulary::{among, is_question, is_response, starts_with_word};
use incisor_project::graph::FileId;

/// Helpers are looked into this deep, to see how a guard says no.
const MOST_HELPERS: u32 = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Identity {
    Value(ValueId),
    /// Whatever frame it was made in.
    Function(FileId, FunctionId),
}

#[derive(Default)]
pub struct Marks<'g> {
    pub guards: FxHashMap<Identity, Passed>,
    /// Each with its rule, and its place in the rule's list.
    pub operations: FxHashMap<Identity, Vec<(GuardId, usize)>>,
    /// The operations that are methods, by name.
    pub methods: Vec<(&'g str, GuardId)>,
    /// The guards were guessed, so what runs inside one has not passed it.
    pub are_guessed: bool,
    styles: FxHashMap<ValueId, Style>,
}

impl Marks<'_> {
    pub fn has(&self, value: ValueId) -> bool {
        let identity = Identity::Value(value);
        self.guards.contains_key(&identity) || self.operations.contains_key(&identity)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// It returns only if all is well.
    Throws,
    /// It returns something truthy if all is well.
    Answers,
    /// It returns a response or an error, unless all is well.
    Objects,
    /// It calls a function that it was given if all is well.
    Continues,
    /// It returns the function that checks.
    Makes,
}

impl<'g> Machine<'g> {
    pub fn identities(&self, value: ValueId) -> impl Iterator<Item = Identity> + use<> {
        let function = match *self.get(value) {
            Value::Function { id, around } => Some(Identity::Function(self.frame(around).file, id)),
            _ => None,
        };
        function.into_iter().chain([Identity::Value(value)])
    }

    /// The guards that `value` is, or was made by.
    pub fn guards_of(&mut self, value: ValueId) -> Passed {
        let inner = match &*self.get(value) {
            Value::Bound { callee, .. } => self.guards_of(*callee),
            Value::Behind { guards, inner } => guards.and(&self.guards_of(*inner)),
            Value::Instance { class, .. } => self.guards_of(*class),
            _ => Passed::NOTHING,
        };
        let own = self.identities(value).filter_map(|it| self.marks.guards.get(&it));
        own.fold(inner, |all, guards| all.and(guards))
    }

    /// The guards that a decorator is, or applies: `@UseGuards(A)`, `@method_decorator(a)`.
    pub fn guards_named_by(&mut self, decorator: ValueId) -> Passed {
        const APPLIERS: &str =
            "UseGuards applyDecorators method_decorator permission_classes user_passes_test";
        let is_applier = self.maker_name(decorator).is_some_and(|name| among(APPLIERS, name));
        let Some((_, site)) = self.maker(decorator).filter(|_| is_applier) else {
            return self.guards_of(decorator);
        };
        let arguments = self.arguments(site);
        // On a class, it would cover that one method only.
        if arguments.get("name").is_some_and(|name| *self.get(name) != Value::Text("dispatch")) {
            return Passed::NOTHING;
        }
        self.guards_among(&arguments.positional)
    }

    /// What is passed once a framework has applied each of some decorators, checks or classes.
    pub fn guards_among(&mut self, values: &[ValueId]) -> Passed {
        values.iter().fold(Passed::NOTHING, |all, &value| {
            let mut passed = match &*self.get(value) {
                Value::List(items) => self.guards_among(items),
                _ => self.guards_named_by(value),
            };
            let instance = self.instance_of(value).unwrap_or(value);
            let check = ["canActivate", "has_permission"]
                .into_iter()
                .find_map(|it| self.find(instance, it));
            if let Some(check) = check {
                passed = passed.and(&self.trial(check, &Arguments::default(), None).0.awaited.yes);
            }
            if passed.is_reached() { all.and(&passed) } else { all }
        })
    }

    /// What a call of a guard adds to what was passed.
    pub fn guard_effect(
        &mut self,
        guard: ValueId,
        guards: Passed,
        given: &Arguments<'g>,
    ) -> Effect {
        let function = self.function(guard);
        let branches = match self.style(guard) {
            Style::Throws if function.is_none() && !self.callables(given.values()).is_empty() => {
                return Passed::NOTHING.into();
            }
            Style::Throws => Branches::either_way(guards),
            Style::Answers => Branches { yes: guards, no: Passed::NOTHING },
            Style::Objects => Branches { yes: Passed::NOTHING, no: guards },
            Style::Continues | Style::Makes => return Passed::NOTHING.into(),
        };
        if self.is_async(guard, 0) {
            Effect::promise(Passed::NOTHING, branches)
        } else {
            branches.into()
        }
    }

    /// Whether a call gives a promise or a coroutine.
    fn is_async(&mut self, value: ValueId, depth: u32) -> bool {
        if let Value::Any(all) = &*self.get(self.bare(value)) {
            return all.iter().any(|it| self.is_async(*it, depth));
        }
        let Some((module, function)) = self.function(value).filter(|_| depth < MOST_HELPERS) else {
            return false;
        };
        function.is_async
            || function.returns.iter().any(|&node| {
                let is_promise = module
                    .last_name(node)
                    .is_some_and(|it| among("Promise then catch finally reject", it));
                is_promise
                    || self.callee_at(value, node).is_some_and(|it| self.is_async(it, depth + 1))
            })
    }

    /// What a node of `function` calls, if it is a call.
    fn callee_at(&mut self, function: ValueId, node: NodeId) -> Option<ValueId> {
        let (id, around) = match *self.get(function) {
            Value::Function { id, around } => (id, around),
            Value::Bound { callee: inner, .. } | Value::Behind { inner, .. } => {
                return self.callee_at(inner, node);
            }
            _ => return None,
        };
        let frame = self.enter(id, around, &Arguments::default());
        match self.frame(frame).module.node(node) {
            Node::Await(inner) => self.callee_at(function, *inner),
            Node::Call { callee, .. } => Some(self.value(frame, *callee)),
            _ => None,
        }
    }

    pub fn style(&mut self, guard: ValueId) -> Style {
        if let Some(known) = self.marks.styles.get(&guard) {
            return *known;
        }
        self.marks.styles.insert(guard, Style::Throws);
        let style = match self.function(guard) {
            Some((module, function)) => self.read_style(guard, module, function),
            None if let Value::Any(all) = &*self.get(self.bare(guard)) => self.common_style(all),
            None => match self.find(guard, "__call__") {
                Some(method) => self.style(method),
                None if self.name_of(guard).is_some_and(is_question) => Style::Answers,
                None if matches!(*self.get(guard), Value::Class { .. }) => Style::Makes,
                None => Style::Throws,
            },
        };
        self.marks.styles.insert(guard, style);
        style
    }

    /// What holds whichever of these is called. One that throws is passed on any return, so it
    /// agrees with every other; where others disagree, a return tells nothing.
    fn common_style(&mut self, guards: &[ValueId]) -> Style {
        guards.iter().fold(Style::Throws, |common, it| match (common, self.style(*it)) {
            (Style::Throws, style) | (style, Style::Throws) => style,
            (one, other) if one == other => one,
            _ => Style::Continues,
        })
    }

    fn read_style(&mut self, guard: ValueId, module: &Module, function: &Function) -> Style {
        let result = self.returned(guard, &Arguments::default());
        if self.choices(result).into_iter().any(|it| {
            self.function(it).is_some()
                || self.is_callable(it) && self.name_of(it).is_none() && !function.is_async
        }) {
            return Style::Makes;
        }
        let called = called_parameters(module, function);
        let rejects = self.rejects(guard, 0);
        if called.iter().any(|name| among("next done cb callback call_next", name))
            || !called.is_empty() && !rejects && !function.is_declared_boolean
        {
            return Style::Continues;
        }
        let returns = || function.returns.iter().flat_map(|node| outcomes(module, *node));
        let gives = |is: &dyn Fn(&Node) -> bool| returns().any(|node| is(module.node(node)));
        let is_error = |node| {
            is_response(module, node)
                || module.last_name(node).is_some_and(|it| it.ends_with("Error"))
        };
        if gives(&|it| {
            matches!(
                it,
                Node::Bool(false)
                    | Node::Not(_)
                    | Node::Equal(..)
                    | Node::Comparison(..)
                    | Node::And(..)
                    | Node::Or(..)
            )
        }) {
            return Style::Answers;
        }
        if returns().any(is_error) {
            return Style::Objects;
        }
        let values: Vec<_> =
            returns().filter(|it| !matches!(module.node(*it), Node::Nothing)).collect();
        let delegated: Vec<_> = values.iter().filter_map(|it| self.callee_at(guard, *it)).collect();
        let delegated: Vec<_> =
            delegated.into_iter().filter(|it| self.function(*it).is_some()).collect();
        let mut styles =
            delegated.into_iter().map(|it| self.style(it)).collect::<Vec<_>>().into_iter();
        let is_asked = values.iter().any(|it| module.last_name(*it).is_some_and(is_question));
        let demands =
            starts_with_word(&function.name, "require assert ensure must enforce verify authorize");
        let is_foreign_call =
            |it: &NodeId| matches!(module.node(*it), Node::Call { .. } | Node::Await(_));
        match styles.next() {
            _ if values.is_empty() => Style::Throws,
            _ if is_asked || gives(&|it| matches!(it, Node::Nothing)) && !rejects => Style::Answers,
            _ if function.is_declared_boolean && !gives(&|it| matches!(it, Node::Bool(true))) => {
                Style::Answers
            }
            _ if rejects && !catches(module, function) => Style::Throws,
            _ if gives(&|it| matches!(it, Node::Nothing)) => Style::Answers,
            Some(style) if !rejects => style,
            _ if rejects || demands && values.iter().all(is_foreign_call) => Style::Throws,
            _ => Style::Answers,
        }
    }

    /// Whether a function throws, by itself or through a helper.
    pub fn rejects(&mut self, value: ValueId, depth: u32) -> bool {
        let Some((module, function)) = self.function(value).filter(|_| depth < MOST_HELPERS) else {
            return false;
        };
        let Node::Block(statements) = module.node(function.body) else { return false };
        let aborts = |node| {
            module.last_name(node).is_some_and(|it| {
                among("abort throw reject assert notFound forbidden get_object_or_404", it)
            })
        };
        function.throws
            || function
                .nodes
                .clone()
                .any(|node| matches!(module.node(node), Node::Call { .. }) && aborts(node))
            || statements.iter().flat_map(|it| outcomes(module, *it)).any(|node| {
                self.callee_at(value, node).is_some_and(|it| self.rejects(it, depth + 1))
            })
    }
}

/// The expressions that a conditional or a block ends in.
fn outcomes(module: &Module, node: NodeId) -> Vec<NodeId> {
    let (mut all, mut pending) = (Vec::new(), vec![node]);
    while let Some(node) = pending.pop() {
        match module.node(node) {
            Node::If { then, otherwise, .. } => pending.extend([then, otherwise]),
            Node::Block(parts) => pending.extend(parts.last()),
            Node::Name(name)
                if module.binding(*name).writes.iter().all(|it| it.value < node)
                    && !module.binding(*name).writes.is_empty()
                    && module.binding(*name).owner != 0 =>
            {
                pending.extend(module.binding(*name).writes.iter().map(|it| it.value));
            }
            _ => all.push(node),
        }
        if all.len() > 64 {
            break;
        }
    }
    all
}

fn catches(module: &Module, function: &Function) -> bool {
    function
        .nodes
        .clone()
        .any(|node| matches!(module.node(node), Node::Try { handlers, .. } if !handlers.is_empty()))
}

/// The names of the parameters that a function calls.
pub fn called_parameters<'m>(module: &'m Module, function: &Function) -> Vec<&'m str> {
    let called = |node| {
        let Node::Call { callee, .. } = module.node(node) else { return None };
        let Node::Name(name) = module.node(*callee) else { return None };
        function
            .parameters
            .iter()
            .any(|it| it.binding == *name)
            .then(|| &*module.binding(*name).name)
    };
    function.nodes.clone().filter_map(called).collect()
}
