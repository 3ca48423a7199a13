//! Walks a module's control flow once. An inner function is read where it stands, so that a
//! callback knows what was tested before it.

use std::mem;

use incisor_syntax::outline::{FunctionId, Module, Node, NodeId};
use rustc_hash::FxHashMap;

use super::scope::{Branch, Mark, Scope, Slot};
use super::subjects::Holders;
use super::{Definition, Frame, Local, Ssa};

/// Fits the stack that [`crate::program`] gives its threads.
const MOST_DEPTH: usize = 50_000;
const SPARE_WORK: usize = 1_000_000;
const WORK_PER_NODE: usize = 200;

pub(super) struct Lowering<'m> {
    pub scope: Scope<'m>,
    pub holders: Holders,
    module: &'m Module,
    is_seen: Vec<bool>,
    depth: usize,
    is_spent: bool,
    /// The open labels, each with the branches that have jumped to it.
    labels: Vec<(u32, Mark, Vec<Branch>)>,
    /// Every write so far, for the handlers of a `try`.
    written: Vec<(Slot, Local)>,
    /// For each parameter, its values at the false and the true exits, until one is untested.
    exits: Vec<[Option<Vec<Local>>; 2]>,
}

/// `None` if the code is too deep or too tangled.
pub fn lower(module: &Module) -> Option<Ssa> {
    let mut ssa = Ssa {
        aliases: (0..module.nodes.len() as Local).collect(),
        extras: Vec::new(),
        checks: Vec::new(),
        frames: Vec::new(),
        verdicts: FxHashMap::default(),
    };
    for (id, function) in (0..).zip(&module.functions) {
        ssa.frames.push(Frame { first: ssa.len() as Local, uses_arguments: false });
        for _ in 0..Frame::FIXED + function.parameters.len() {
            ssa.add(Definition::Given(id), function.body, None);
        }
    }
    let mut lowering = Lowering {
        scope: Scope::new(module, ssa),
        holders: Holders::default(),
        module,
        is_seen: vec![false; module.nodes.len()],
        depth: 0,
        is_spent: false,
        labels: Vec::new(),
        written: Vec::new(),
        exits: Vec::new(),
    };
    lowering.function(0);
    // Types, exports and decorators of parameters are no part of any statement.
    (0..module.nodes.len() as NodeId).rev().for_each(|node| _ = lowering.visit(node));
    (!lowering.is_spent).then_some(lowering.scope.ssa)
}

impl Lowering<'_> {
    /// Returns the node's value. A node that two others share is read once.
    fn visit(&mut self, node: NodeId) -> Local {
        if !mem::replace(&mut self.is_seen[node as usize], true) && self.enter() {
            if let Some(value) = self.step(node) {
                self.scope.ssa.aliases[node as usize] = value;
            }
            self.depth -= 1;
        }
        self.scope.at = node;
        self.scope.ssa.resolve(node)
    }

    fn enter(&mut self) -> bool {
        let most_work = SPARE_WORK + WORK_PER_NODE * self.module.nodes.len();
        self.is_spent |= self.depth == MOST_DEPTH || self.scope.work > most_work;
        self.depth += usize::from(!self.is_spent);
        !self.is_spent
    }

    fn visit_all(&mut self, nodes: impl IntoIterator<Item = NodeId>) {
        nodes.into_iter().for_each(|node| _ = self.visit(node));
    }

    /// Returns the other value that the node stands for, if any.
    fn step(&mut self, node: NodeId) -> Option<Local> {
        self.scope.at = node;
        match self.module.node(node) {
            Node::Name(binding) => return self.scope.read(*binding),
            Node::Global(name) if name == "arguments" && !self.module.is_python => {
                let frame = &mut self.scope.ssa.frames[self.scope.function as usize];
                frame.uses_arguments = true;
                return Some(frame.arguments());
            }
            Node::Member { object, .. } => return self.member(node, [*object]),
            Node::Index { object, key } => return self.member(node, [*object, *key]),
            Node::Await(inner) | Node::Assign(inner) => return Some(self.visit(*inner)),
            Node::Decorated { decorator, target } => {
                self.visit(*decorator);
                return Some(self.visit(*target));
            }
            Node::Block(parts) => return parts.iter().map(|part| self.statement(*part)).last(),
            Node::Call { callee, arguments } => {
                return self.member(
                    node,
                    [*callee].into_iter().chain(arguments.iter().map(|it| it.value)),
                );
            }
            Node::Object(entries) | Node::List(entries) => {
                self.visit_all(entries.iter().map(|entry| entry.value));
            }
            Node::Join(parts)
            | Node::Other(parts)
            | Node::Comparison(_, parts)
            | Node::Collect { runs: parts, .. } => self.visit_all(parts.iter().copied()),
            Node::Format([left, right]) | Node::Equal(left, right) => {
                self.visit_all([*left, *right]);
            }
            Node::ComputedImport(inner)
            | Node::Getter(inner)
            | Node::Instance(inner)
            | Node::KeyOf(inner)
            | Node::TypeOf(inner)
            | Node::Not(inner)
            | Node::Case { value: inner, .. } => _ = self.visit(*inner),
            Node::Yield(inner) => {
                // Generators also stand in for `await`, so the value comes back.
                let (value, result) = (self.visit(*inner), self.frame().result());
                self.widen(result, value);
                return Some(value);
            }
            Node::Function(id) => self.function(*id),
            Node::Write { binding, value } => {
                let made = self.visit(*value);
                self.scope.write(*binding, made);
                self.written.push((*binding, made));
                self.hold(*binding, *value);
            }
            Node::Store { target, value } => self.store(*target, *value),
            _ => self.control(node),
        }
        None
    }

    fn control(&mut self, node: NodeId) {
        match self.module.node(node) {
            Node::And(..) | Node::Or(..) => {
                let ends = self.operands(node);
                self.scope.close(&ends.clone(), ends);
            }
            Node::If { test, then, otherwise } => {
                let starts = self.condition(*test);
                let yes = self.arm(&starts[1], *then);
                let no = self.arm(&starts[0], *otherwise);
                self.scope.close(&starts, [no, yes]);
            }
            Node::Any(all) => {
                let start = self.scope.since(self.scope.mark());
                let ends: Vec<_> = all.iter().map(|choice| self.arm(&start, *choice)).collect();
                self.gather(&ends);
            }
            Node::Loop { first, test, round, otherwise } => {
                self.repeat(*first..node, *test, *round);
                self.visit(*otherwise);
            }
            Node::Labelled { label, body } => {
                self.labels.push((*label, self.scope.mark(), Vec::new()));
                self.visit(*body);
                if let Some((_, mark, mut ends)) = self.labels.pop().filter(|it| !it.2.is_empty()) {
                    ends.push(self.scope.rewind(mark));
                    self.gather(&ends);
                }
            }
            Node::Leave(label) => {
                if let Some((_, mark, ends)) = self.labels.iter_mut().rfind(|it| it.0 == *label) {
                    ends.push(self.scope.since(*mark));
                }
                self.scope.is_reached = false;
            }
            Node::Stop => self.scope.is_reached = false,
            Node::Return(value) => {
                let [no, yes] = self.condition(*value);
                self.exit(false, &no);
                self.exit(true, &yes);
                self.scope.is_reached = false;
            }
            Node::Try { body, handlers, finally } => {
                self.attempt(*body, handlers);
                self.visit(*finally);
            }
            _ => {}
        }
    }

    fn statement(&mut self, node: NodeId) -> Local {
        let value = self.visit(node);
        self.assume_returned(node);
        value
    }

    fn member(&mut self, node: NodeId, parts: impl IntoIterator<Item = NodeId>) -> Option<Local> {
        self.visit_all(parts);
        let slot = self.scope.slot(node, false)?;
        self.scope.current(slot)
    }

    /// `a.b = clean(a.b)` holds for the reads that follow.
    fn store(&mut self, target: NodeId, value: NodeId) {
        let made = self.visit(value);
        self.visit(target);
        let is_made = matches!(self.module.node(value), Node::Call { .. } | Node::Await(_));
        if let Some(slot) = self.scope.slot(target, is_made) {
            self.scope.set(slot, Some(made));
        }
    }

    fn frame(&self) -> Frame {
        self.scope.ssa.frames[self.scope.function as usize]
    }

    fn widen(&mut self, union: Local, value: Local) {
        let at = union as usize - self.module.nodes.len();
        match &mut self.scope.ssa.extras[at].definition {
            Definition::Any(values) => values.push(value),
            other => *other = Definition::Any(vec![value]),
        }
    }

    fn function(&mut self, id: FunctionId) {
        let (function, mark) = (self.module.function(id), self.scope.mark());
        let outer = mem::replace(&mut self.scope.function, id);
        let open = function.parameters.iter().map(|_| [Some(Vec::new()), Some(Vec::new())]);
        let (exits, written) = (mem::replace(&mut self.exits, open.collect()), self.written.len());
        let frame = self.frame();
        (self.scope.is_reached, self.scope.at) = (true, function.body);
        function.receiver.iter().for_each(|this| self.scope.write(*this, frame.receiver()));
        for (at, parameter) in function.parameters.iter().enumerate() {
            self.scope.write(parameter.binding, frame.parameter(at));
        }
        self.visit(function.body);
        let end = self.scope.since(self.scope.mark());
        self.exit(false, &end);
        for (at, sides) in mem::replace(&mut self.exits, exits).into_iter().enumerate() {
            for (truth, values) in [false, true].into_iter().zip(sides) {
                if let Some(values) = values {
                    let passed = self.scope.ssa.any(values, function.body);
                    self.scope.ssa.verdicts.insert((frame.parameter(at), truth), passed);
                }
            }
        }
        self.written.truncate(written);
        self.scope.undo(mark);
        self.scope.function = outer;
    }

    fn exit(&mut self, truth: bool, branch: &Branch) {
        let parameters = &self.module.function(self.scope.function).parameters;
        for (at, parameter) in parameters.iter().enumerate().filter(|_| branch.is_reached) {
            let slot = parameter.binding;
            let value = branch.get(slot).unwrap_or_else(|| self.scope.current(slot));
            let value = value.filter(|value| *value != self.frame().parameter(at));
            let side = &mut self.exits[at][usize::from(truth)];
            *side = side.take().zip(value).map(|(mut values, value)| {
                values.push(value);
                values
            });
        }
    }

    /// The ways on if a node is false and if it is true. The scope stays as it was.
    fn condition(&mut self, node: NodeId) -> [Branch; 2] {
        let kind = self.module.node(node);
        let is_new = matches!(kind, Node::Not(_) | Node::And(..) | Node::Or(..))
            && !mem::replace(&mut self.is_seen[node as usize], true);
        if is_new && self.enter() {
            let ends = self.operands(node);
            self.depth -= 1;
            return ends;
        }
        let mark = self.scope.mark();
        self.visit(node);
        let tested = self.scope.mark();
        let ends = [false, true].map(|truth| {
            match kind {
                Node::Bool(value) => self.scope.is_reached &= *value == truth,
                Node::Nothing => self.scope.is_reached &= !truth,
                _ => self.assume(node, truth),
            }
            let end = self.scope.since(mark);
            self.scope.undo(tested);
            end
        });
        self.scope.undo(mark);
        ends
    }

    fn operands(&mut self, node: NodeId) -> [Branch; 2] {
        // The right side is read if the left one is `goes_on`.
        let (left, right, goes_on) = match *self.module.node(node) {
            Node::And(left, right) => (left, right, 1),
            Node::Or(left, right) => (left, right, 0),
            Node::Not(inner) => {
                let [no, yes] = self.condition(inner);
                return [yes, no];
            }
            _ => return self.condition(node),
        };
        let (first, mark) = (self.condition(left), self.scope.mark());
        self.scope.follow(&first[goes_on]);
        let (second, between) = (self.condition(right), self.scope.mark());
        let mut ends = second.map(|end| {
            self.scope.follow(&end);
            let whole = self.scope.since(mark);
            self.scope.undo(between);
            whole
        });
        self.scope.undo(mark);
        ends[1 - goes_on] = self.scope.meet(&[&first[1 - goes_on], &ends[1 - goes_on]]);
        ends
    }

    fn arm(&mut self, start: &Branch, node: NodeId) -> Branch {
        let mark = self.scope.mark();
        self.scope.follow(start);
        self.statement(node);
        self.scope.rewind(mark)
    }

    fn gather(&mut self, ends: &[Branch]) {
        let all = self.scope.meet(&Vec::from_iter(ends));
        self.scope.follow(&all);
    }

    /// Ends where the test has failed.
    fn repeat(&mut self, nodes: std::ops::Range<NodeId>, test: NodeId, round: NodeId) {
        self.scope.work += nodes.len();
        let written = nodes.filter_map(|node| match self.module.node(node) {
            Node::Write { binding, .. } => Some(*binding),
            _ => None,
        });
        // An inner function has a greater id, and its variables are not the loop's.
        let is_visible = |slot: &Slot| self.module.binding(*slot).owner <= self.scope.function;
        let mut slots: Vec<_> = written.filter(is_visible).collect();
        slots.sort_unstable();
        slots.dedup();
        let mut heads = Vec::new();
        for slot in slots {
            let before = Vec::from_iter(self.scope.current(slot));
            let head = self.scope.ssa.add(Definition::Any(before), test, None);
            self.scope.set(slot, Some(head));
            heads.push((slot, head));
        }
        let [no, yes] = self.condition(test);
        let end = self.arm(&yes, round);
        for (slot, head) in heads.into_iter().filter(|_| end.is_reached) {
            end.get(slot).flatten().into_iter().for_each(|value| self.widen(head, value));
        }
        self.scope.follow(&no);
    }

    fn attempt(&mut self, body: NodeId, handlers: &[NodeId]) {
        let (start, from) = (self.scope.since(self.scope.mark()), self.written.len());
        let mut ends = vec![self.arm(&start, body)];
        // A handler can start after any write of the body.
        let mark = self.scope.mark();
        for at in from..self.written.len() {
            let (slot, value) = self.written[at];
            let values = self.scope.current(slot).into_iter().chain([value]).collect();
            let either = self.scope.ssa.any(values, body);
            self.scope.set(slot, Some(either));
        }
        let thrown = self.scope.rewind(mark);
        ends.extend(handlers.iter().map(|handler| self.arm(&thrown, *handler)));
        self.gather(&ends);
    }
}
