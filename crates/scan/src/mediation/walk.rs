//! Follows the control flow of one frame. A guard, once passed, stays passed, so the first round
//! of a loop speaks for all, and a handler starts from what was passed before its `try`.

use incisor_syntax::outline::{BindingId, Module, Node, NodeId};
use rustc_hash::FxHashMap;

use super::machine::{Edge, Machine, Summary, To};
use super::passed::{Branches, Effect, Passed};
use super::value::{Arguments, FrameId, ValueId};
use super::vocabulary::{among, is_response};
use incisor_project::graph::{FileId, Imported};

pub struct Walk<'m, 'g> {
    pub machine: &'m mut Machine<'g>,
    pub frame: FrameId,
    pub file: FileId,
    /// The file to which calls are credited.
    pub caller: Option<FileId>,
    pub module: &'g Module,
    pub edges: Vec<Edge>,
    /// The line of the call being made.
    pub line: u32,
    /// What the call being made has led to. Wrappers and callbacks can form rings and diamonds.
    pub invoked: FxHashMap<(ValueId, Arguments<'g>, Passed), Effect>,
    exits: Effect,
    /// What is passed at the jumps to each open label.
    jumps: Vec<(u32, Passed)>,
    /// The statement before this one sent a response.
    has_answered: bool,
}

impl<'g> Machine<'g> {
    /// Runs a frame, once.
    pub fn summary(&mut self, frame: FrameId) -> Summary {
        if let Some(known) = &self.frame(frame).summary {
            return known.clone();
        }
        // What a recursive call adds.
        let neutral = Summary { effect: Passed::NOTHING.into(), at_next: Passed::UNREACHED };
        self.frames[frame as usize].summary = Some(neutral);
        let function = self.frame(frame).module.function(self.frame(frame).function);
        let mut walk = Walk::new(self, frame);
        let end = walk.state(function.body, Passed::NOTHING);
        let mut effect = walk.exits.or(&Branches::surely(false, end).into());
        // For one address, a helper such as `isPublic(path)` may well have one answer.
        if !walk.machine.is_probing {
            effect = effect.open();
        }
        if !effect.now.regardless().is_reached()
            && is_placeholder(walk.module, function.nodes.clone())
        {
            effect = Passed::NOTHING.into();
        }
        if function.is_async {
            let awaited = if walk.module.is_python { effect.now } else { effect.awaited };
            effect = Effect::promise(Passed::NOTHING, awaited);
        }
        let summary = Summary { effect, at_next: at_next(&walk.edges) };
        self.frames[frame as usize].edges = walk.edges;
        self.frames[frame as usize].summary = Some(summary.clone());
        summary
    }
}

pub fn at_next(edges: &[Edge]) -> Passed {
    let calls = edges.iter().filter(|edge| edge.to == To::Next);
    calls.fold(Passed::UNREACHED, |all, edge| all.or(&edge.passed))
}

/// An abstract method throws, but what takes its place does not.
fn is_placeholder(module: &Module, mut nodes: std::ops::Range<NodeId>) -> bool {
    nodes.any(|node| match module.node(node) {
        Node::Text(text) | Node::Global(text) => {
            ["implement", "abstract", "overrid"].iter().any(|it| text.to_lowercase().contains(it))
        }
        _ => false,
    })
}

impl<'m, 'g> Walk<'m, 'g> {
    pub fn new(machine: &'m mut Machine<'g>, frame: FrameId) -> Self {
        let (file, module) = (machine.frame(frame).file, machine.frame(frame).module);
        let (edges, jumps, exits) = (Vec::new(), Vec::new(), Passed::UNREACHED.into());
        Self {
            machine,
            frame,
            file,
            caller: Some(file),
            module,
            edges,
            line: 0,
            invoked: FxHashMap::default(),
            exits,
            jumps,
            has_answered: false,
        }
    }

    /// For calls that no line of the project makes. It runs no node, so any frame will do.
    pub fn outside(machine: &'m mut Machine<'g>, caller: Option<FileId>) -> Self {
        Self { caller, ..Self::new(machine, 0) }
    }

    pub fn edge(&mut self, to: To, passed: Passed) {
        if passed.is_reached() {
            self.machine.budget.keep::<Edge>(passed.guards().len());
            self.edges.push(Edge { to, line: self.line, passed, unless_called: None });
        }
    }

    /// What is passed after a node whose value is not looked at.
    pub fn state(&mut self, node: NodeId, before: Passed) -> Passed {
        self.run(node, before).now.regardless()
    }

    pub fn run(&mut self, node: NodeId, before: Passed) -> Effect {
        if !before.is_reached() {
            return before.into();
        }
        self.machine.budget.spend(1 + before.guards().len());
        if self.machine.is_probing {
            let function = self.module.function(self.machine.frame(self.frame).function);
            self.machine.probed.entry(self.frame).or_default().add(self.module, function, node);
            if let Some(answer) = self.answer(node) {
                return Branches::surely(answer, before).into();
            }
        }
        self.step(node, before)
    }

    fn sequence(&mut self, nodes: impl IntoIterator<Item = NodeId>, before: Passed) -> Passed {
        nodes.into_iter().fold(before, |passed, node| self.state(node, passed))
    }

    /// Runs code that may be skipped.
    fn branch(&mut self, node: NodeId, before: Passed) -> Effect {
        self.machine.routers.branches.push((self.frame, node));
        let effect = self.run(node, before);
        self.machine.routers.branches.pop();
        effect
    }

    fn step(&mut self, node: NodeId, before: Passed) -> Effect {
        match self.module.node(node) {
            Node::Nothing => Branches::surely(false, before).into(),
            Node::Bool(value) => Branches::surely(*value, before).into(),
            Node::Text(text) => Branches::surely(!text.is_empty(), before).into(),
            Node::Name(binding) => {
                self.recalled(*binding, node).map_or(before.clone().into(), |it| it.after(&before))
            }
            Node::Import(at) => self.import(*at as usize, before),
            Node::ComputedImport(specifier) => {
                let passed = self.state(*specifier, before);
                self.line = self.module.line(node);
                self.edge(
                    To::Doubt(None, "an import whose name is computed".into()),
                    passed.clone(),
                );
                passed.into()
            }
            Node::Member { object, name } => of_member(self.run(*object, before), name),
            Node::Index { object, key } => self.sequence([*object, *key], before).into(),
            Node::Call { callee, arguments } => self.call(node, *callee, arguments, before),
            Node::Decorated { decorator, target } => {
                self.decorate(node, *decorator, *target, before).into()
            }
            Node::Object(entries) => {
                self.sequence(entries.iter().map(|it| it.value), before).into()
            }
            Node::List(entries) => {
                let (passed, effects) = self.entries(entries, before);
                if is_response(self.module, node) {
                    Branches::surely(true, passed).into()
                } else {
                    all_awaited(passed, &effects)
                }
            }
            Node::Await(inner) => self.run(*inner, before).awaited.into(),
            Node::Not(inner) => self.run(*inner, before).now.negated().into(),
            Node::And(left, right) => {
                let left = self.run(*left, before).now;
                self.branch(*right, left.yes).or(&Branches::surely(false, left.no).into())
            }
            Node::Or(left, right) => {
                let left = self.run(*left, before).now;
                self.branch(*right, left.no).or(&Branches::surely(true, left.yes).into())
            }
            Node::Equal(left, right) => self.equality(*left, *right, before).into(),
            Node::Comparison(_, parts)
            | Node::Collect { runs: parts, .. }
            | Node::Join(parts)
            | Node::Other(parts) => self.sequence(parts.iter().copied(), before).into(),
            Node::Format(parts) => self.sequence(*parts, before).into(),
            Node::TypeOf(inner) | Node::Yield(inner) | Node::Case { value: inner, .. } => {
                self.state(*inner, before).into()
            }
            Node::Assign(value) => {
                let effect = self.run(*value, before);
                self.machine.budget.keep::<Effect>(4 * effect.now.yes.guards().len());
                self.machine.assigned.insert((self.frame, *value), effect.clone());
                effect
            }
            Node::Block(parts) => {
                parts.iter().enumerate().fold(before.into(), |effect: Effect, (at, part)| {
                    self.has_answered = at > 0 && is_response(self.module, parts[at - 1]);
                    self.run(*part, effect.now.regardless())
                })
            }
            Node::If { test, then, otherwise } => {
                let test = self.run(*test, before).now;
                self.branch(*then, test.yes).or(&self.branch(*otherwise, test.no))
            }
            Node::Loop { test, round, otherwise, .. } => {
                let test = self.run(*test, before).now;
                self.branch(*round, test.yes);
                self.branch(*otherwise, test.no)
            }
            Node::Any(all) => all.iter().fold(Passed::UNREACHED.into(), |effect: Effect, it| {
                effect.or(&self.branch(*it, before.clone()))
            }),
            Node::Labelled { label, body } => {
                self.jumps.push((*label, Passed::UNREACHED));
                let end = self.state(*body, before);
                self.jumps.pop().map_or(end.clone(), |(_, jumped)| end.or(&jumped)).into()
            }
            Node::Leave(label) => {
                if let Some((_, jumped)) = self.jumps.iter_mut().rfind(|it| it.0 == *label) {
                    *jumped = jumped.or(&before);
                }
                Passed::UNREACHED.into()
            }
            Node::Stop => Passed::UNREACHED.into(),
            Node::Return(value) => {
                let ends_request =
                    self.has_answered && self.machine.frame(self.frame).arguments.is_hook;
                let effect = if ends_request {
                    Branches::surely(true, before).into()
                } else {
                    self.run(*value, before)
                };
                self.exits = self.exits.or(&effect);
                Passed::UNREACHED.into()
            }
            Node::Try { body, handlers, finally } => {
                let end = self.state(*body, before.clone());
                let end = handlers.iter().fold(end, |end, it| {
                    end.or(&self.branch(*it, before.clone()).now.regardless())
                });
                end.and(&self.state(*finally, before)).into()
            }
            _ => before.into(),
        }
    }

    fn import(&mut self, at: usize, before: Passed) -> Effect {
        let (import, graph) = (&self.module.imports[at], self.machine.graph);
        let target = graph.targets(self.file)[at];
        let inside = import.names.iter().filter_map(|name| graph.submodule(target, name));
        for target in [target].into_iter().chain(inside).filter(|_| !import.is_type_only) {
            let file = if let Imported::File(path) = target { graph.id(path) } else { None };
            if let Some(frame) = file.and_then(|file| self.machine.module_frame(file)) {
                // Its routes and middleware are registered now, whatever branch this is.
                let branches = std::mem::take(&mut self.machine.routers.branches);
                self.machine.summary(frame);
                self.machine.routers.branches = branches;
            }
        }
        before.into()
    }

    /// A comparison with `true`, `false` or nothing tells what a test of the value would.
    fn equality(&mut self, left: NodeId, right: NodeId, before: Passed) -> Branches {
        let truth = |node| match self.module.node(node) {
            Node::Bool(value) => Some(*value),
            Node::Nothing => Some(false),
            _ => None,
        };
        let (value, is_true) = match (truth(left), truth(right)) {
            (_, Some(is_true)) => (left, is_true),
            (Some(is_true), _) => (right, is_true),
            _ => return Branches::either_way(self.sequence([left, right], before)),
        };
        let branches = self.run(value, before).now.open();
        if is_true { branches } else { branches.negated() }
    }

    /// What a variable's value says of the guards: it may hold a guard's answer, or its promise.
    fn recalled(&mut self, id: BindingId, read: NodeId) -> Option<Effect> {
        let (binding, function) =
            (self.module.binding(id), self.machine.frame(self.frame).function);
        if binding.owner == 0 && function != 0 {
            return None;
        }
        let (writes, is_sure) = binding.writes_seen(read, function);
        let home = self.machine.frame_of(binding.owner, self.frame);
        match self.module.function(binding.owner).parameters.iter().position(|it| it.binding == id)
        {
            Some(at) if writes.is_empty() && self.module.is_python => {
                let declared = self.module.function(binding.owner).parameters[at].default;
                let around = self.machine.frame(home).around?;
                let value = self.machine.value(around, declared.or(binding.annotation)?);
                let dependency = self.machine.dependency(value)?;
                let (effect, _) = self.machine.trial(dependency, &Arguments::default(), None);
                return Some(effect.awaited.open().into());
            }
            Some(0) if writes.is_empty() => {
                return self.machine.first_arguments.get(&home).cloned().map(Effect::from);
            }
            Some(_) if !is_sure => return None,
            _ if writes.is_empty() => return None,
            _ => {}
        }
        let all = writes.iter().try_fold(Passed::UNREACHED.into(), |all: Effect, write| {
            let assigned = |node| self.machine.assigned.get(&(home, node)).cloned();
            let part = || match self.module.node(write.value) {
                Node::Member { object, name } => Some(of_member(assigned(*object)?, name)),
                _ => None,
            };
            Some(all.or(&assigned(write.value).or_else(part)?))
        });
        // A variable that is not surely set may still be `undefined`.
        all.map(|all| {
            if is_sure { all } else { all.or(&Branches::surely(false, Passed::NOTHING).into()) }
        })
    }
}

/// A guard may answer with an object, such as `{ ok }` or `{ error }`.
fn of_member(effect: Effect, name: &str) -> Effect {
    let branches = effect.now.open();
    if among("error err denied", name) {
        branches.negated().into()
    } else if among(
        "ok allowed granted authorized success valid permitted can user id userId 0",
        name,
    ) {
        branches.into()
    } else {
        branches.regardless().into()
    }
}

/// A promise for all of some promises.
pub fn all_awaited(passed: Passed, items: &[Effect]) -> Effect {
    let all = items.iter().fold(passed.clone(), |all, it| all.and(&it.awaited.regardless()));
    Effect::promise(passed, Branches::either_way(all))
}
