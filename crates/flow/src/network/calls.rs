//! Calls, and how their arguments meet the parameters of what they call.

use incisor_syntax::outline::{Entry, Key, Node, NodeId};
use rustc_hash::FxHashMap;

use super::fields::{SOME, position};
use super::{Label, Network, Thing, Use};
use crate::library::ApiId;
use crate::program::{Callee, Routine, Unit, Value};
use crate::ssa::Shape;

pub type CallId = u32;

#[derive(Clone)]
pub struct Call<'g> {
    pub unit: &'g Unit<'g>,
    pub node: NodeId,
    pub name: &'g str,
    pub callee: Value,
    pub receiver: Option<Value>,
    pub arguments: Vec<Given<'g>>,
    pub result: Value,
    /// It leads into the project's own code.
    pub is_followed: bool,
    /// It has no more than its name in common with the function that it leads to.
    pub is_guessed: bool,
    /// It is one of the language's own, and has its edges.
    pub is_builtin: bool,
    /// A builtin makes it, as `map` calls its argument.
    pub is_implied: bool,
}

#[derive(Clone, Copy)]
pub struct Given<'g> {
    pub slot: Slot<'g>,
    pub value: Value,
    /// Where it is written, if it is.
    pub node: Option<NodeId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Slot<'g> {
    Next,
    Named(&'g str),
    Spread,
}

impl Given<'_> {
    pub fn next(value: Value) -> Self {
        Self { slot: Slot::Next, value, node: None }
    }
}

impl Call<'_> {
    pub fn at(&self, position: usize) -> Option<Value> {
        let given = self.arguments.get(position).filter(|given| given.slot == Slot::Next);
        given.map(|given| given.value)
    }

    /// What it is written as a member of.
    pub fn owner(&self) -> Option<NodeId> {
        Shape::of(self.unit.module, self.node).filter(|_| !self.is_implied)?.receiver
    }

    /// The last name of that, as `Object` in `Object.keys(x)`.
    pub fn qualifier(&self) -> &str {
        self.owner().map_or("", |owner| self.unit.module.last_name(owner).unwrap_or("?"))
    }
}

impl<'g> Network<'g> {
    pub(super) fn call(
        &mut self,
        unit: &'g Unit<'g>,
        node: NodeId,
        mut callee: NodeId,
        all: &'g [Entry],
    ) {
        let module = unit.module;
        // Compilers write `(0, a.b)(c)`.
        if let Node::Block(parts) = module.node(callee) {
            callee = parts.last().copied().unwrap_or(callee);
        }
        let given = |entry: &'g Entry| {
            let slot = match &entry.key {
                Key::None => Slot::Next,
                Key::Named(name) => Slot::Named(name),
                Key::Spread => Slot::Spread,
            };
            Given { slot, value: unit.value(entry.value), node: Some(entry.value) }
        };
        let (mut arguments, mut receiver): (Vec<_>, _) = (all.iter().map(given).collect(), None);
        match module.node(callee) {
            // Markup and stores that hand values to unseen code.
            Node::Other(_) => return,
            Node::Member { object, name }
                if !module.is_python && matches!(&**name, "call" | "apply") && !all.is_empty() =>
            {
                callee = *object;
                let this = arguments.remove(0).value;
                self.watch(unit.value(callee), Use::Receiver(this));
                receiver = Some(this);
                arguments
                    .iter_mut()
                    .filter(|_| name == "apply")
                    .for_each(|it| it.slot = Slot::Spread);
            }
            Node::Member { object, .. } => receiver = Some(unit.value(*object)),
            _ => {}
        }
        // `shell_quote_1.default(x)` goes by the name of its module.
        let name = match module.node(callee) {
            Node::Member { object, name } if name == "default" => module.last_name(*object),
            _ => module.last_name(callee),
        };
        let id = self.register(Call {
            unit,
            node,
            name: name.unwrap_or_default(),
            callee: unit.value(callee),
            receiver,
            arguments,
            result: unit.place(node),
            is_followed: false,
            is_guessed: false,
            is_builtin: false,
            is_implied: false,
        });
        self.calls[id as usize].is_builtin = self.builtin(id);
    }

    /// The call that a link leads from.
    pub fn call_of(&self, link: u32) -> &Call<'g> {
        &self.calls[self.links[link as usize].0 as usize]
    }

    fn register(&mut self, call: Call<'g>) -> CallId {
        let (id, callee) = (self.calls.len() as CallId, call.callee);
        self.calls.push(call);
        self.watch(callee, Use::Call(id));
        id
    }

    /// The call that a builtin makes of its argument at `position`.
    pub(super) fn call_back(
        &mut self,
        of: CallId,
        position: usize,
        given: &[Value],
        result: Value,
    ) {
        let outer = &self.calls[of as usize];
        let Some(&Given { value: callee, node, .. }) = outer.arguments.get(position) else {
            return;
        };
        let name = node.and_then(|node| outer.unit.module.last_name(node)).unwrap_or_default();
        let arguments = given.iter().copied().map(Given::next).collect();
        let call =
            Call { name, callee, receiver: None, arguments, result, is_implied: true, ..*outer };
        self.register(Call { is_followed: false, is_builtin: false, ..call });
    }

    pub(super) fn invoke(&mut self, id: CallId, thing: Thing) {
        let (result, first) = (self.calls[id as usize].result, self.calls[id as usize].at(0));
        match thing {
            Thing::Function(callee) => {
                let link = self.link(id, callee);
                let routine = self.program.routine(callee);
                self.connect(routine.result(), result, Label::Leave(link));
                let is_constructor = routine.name().starts_with(char::is_uppercase)
                    || routine.function.receiver.is_some() && routine.function.returns.is_empty();
                let is_method = routine.function.name.contains('.');
                if is_constructor && !is_method && !routine.unit.module.is_python {
                    self.add(result, thing);
                }
            }
            Thing::Class(class) => {
                self.calls[id as usize].is_followed = true;
                self.add(result, thing);
                let is_python = self.program.locate(class).is_some_and(|it| it.0.module.is_python);
                let constructor =
                    self.field(thing, if is_python { "__init__" } else { "constructor" });
                self.watch(constructor, Use::Construct(id));
            }
            Thing::Resolver(promise) => {
                self.calls[id as usize].is_followed = true;
                first.into_iter().for_each(|value| self.connect(value, promise, Label::Same));
            }
            Thing::Api(api) => self.invoke_api(id, api),
            _ => {}
        }
    }

    pub(super) fn construct(&mut self, id: CallId, constructor: Thing) {
        if let Thing::Function(callee) = constructor {
            self.link(id, callee);
        }
    }

    fn invoke_api(&mut self, id: CallId, api: ApiId) {
        let (api, call) = (self.libraries.api(api), &self.calls[id as usize]);
        let (result, arguments) = (call.result, call.arguments.clone());
        api.result.into_iter().for_each(|made| self.name(result, made));
        if let Some(wrapped) = arguments.first().filter(|_| api.is_wrapper) {
            self.connect(wrapped.value, result, Label::Same);
        }
        for given in arguments.iter().filter(|_| !api.callbacks.is_empty()) {
            for &(at, of) in &api.callbacks {
                self.watch(given.value, Use::Parameter(at, of));
            }
        }
    }

    pub(super) fn name_parameter(&mut self, thing: Thing, at: usize, api: ApiId) {
        let Thing::Function(callee) = thing else { return };
        let routine = self.program.routine(callee);
        if let Some(at) = routine.filled().nth(at) {
            self.name(routine.parameter(at), api);
        }
    }

    fn link(&mut self, id: CallId, callee: Callee) -> u32 {
        let (link, routine) = (self.links.len() as u32, self.program.routine(callee));
        self.links.push((id, callee));
        let call = &mut self.calls[id as usize];
        call.is_followed = true;
        let module = call.unit.module;
        let passes_self = call.arguments.first().and_then(|it| module.last_name(it.node?))
            == Some("self")
            && call.qualifier().starts_with(char::is_uppercase);
        let mut next = if passes_self { 0 } else { routine.filled().start };
        let (label, parameters) = (Label::Enter(link), &routine.function.parameters);
        for given in call.arguments.clone() {
            match given.slot {
                Slot::Next => {
                    self.fill(routine, next, given.value, label);
                    next += 1;
                }
                Slot::Named(name) => {
                    let named =
                        (0..parameters.len()).find(|at| routine.parameter_name(*at) == name);
                    let rest = parameters.iter().position(|parameter| parameter.takes_keywords);
                    let into = named.map(|at| routine.parameter(at)).or_else(|| {
                        Some(self.field(Thing::Object(routine.parameter(rest?)), name))
                    });
                    into.into_iter().for_each(|into| self.connect(given.value, into, label));
                }
                Slot::Spread => self.spread(routine, next, given.value, label),
            }
        }
        link
    }

    fn fill(&mut self, routine: Routine<'g>, at: usize, value: Value, label: Label) {
        let parameters = &routine.function.parameters;
        let rest = parameters.iter().take(at + 1).position(|parameter| parameter.is_rest);
        let mut lists = Vec::from_iter(rest.map(|rest| (routine.parameter(rest), at - rest)));
        if routine.frame.uses_arguments {
            lists.push((routine.unit.value(routine.frame.arguments()), at));
        }
        for (list, at) in lists {
            let item = self.field(Thing::List(list), position(at).unwrap_or(SOME));
            self.connect(value, item, label);
        }
        if rest.is_none() && parameters.get(at).is_some_and(|it| !it.takes_keywords) {
            self.connect(value, routine.parameter(at), label);
        }
    }

    /// By position, and in Python also by name: the outline does not tell `*` from `**`.
    fn spread(&mut self, routine: Routine<'g>, from: usize, all: Value, label: Label) {
        let parameters = &routine.function.parameters;
        let is_open = routine.frame.uses_arguments || parameters.iter().any(|it| it.is_rest);
        for at in from..parameters.len().max(if is_open { from + 3 } else { 0 }) {
            let item = self.fresh();
            position(at - from).into_iter().for_each(|name| self.load(all, name, item));
            if routine.unit.module.is_python && at < parameters.len() {
                self.watch(all, Use::Load { name: routine.parameter_name(at), into: item });
            }
            self.fill(routine, at, item, label);
        }
    }

    /// A method of an unknown object is taken for the project's only function of that name, if the
    /// name is of several words, and so unlikely to be a library's too.
    pub(super) fn guess_methods(&mut self) {
        let mut named: FxHashMap<(&str, bool), Option<Callee>> = FxHashMap::default();
        for callee in self.program.callees() {
            let routine = self.program.routine(callee);
            let name = routine.name().trim_start_matches('_');
            if name.starts_with(char::is_lowercase)
                && name.contains(|it: char| it == '_' || it.is_uppercase())
            {
                let key = (routine.name(), routine.unit.module.is_python);
                named.entry(key).and_modify(|only| *only = None).or_insert(Some(callee));
            }
        }
        for id in 0..self.calls.len() {
            let call = &self.calls[id];
            let is_unknown = call.receiver.is_some() && self.things(call.callee).is_empty();
            if let Some(Some(only)) = named.get(&(call.name, call.unit.module.is_python))
                && is_unknown
                && !call.is_builtin
            {
                self.calls[id].is_guessed = true;
                self.invoke(id as CallId, Thing::Function(*only));
            }
        }
    }
}
