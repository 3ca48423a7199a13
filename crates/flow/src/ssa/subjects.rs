//! Which variables a test speaks for: the one that it reads, those from which that was made, and
//! those that were made from it.

use incisor_syntax::outline::{BindingId, Node, NodeId};
use rustc_hash::FxHashMap;

use super::check::{Claim, Reader, Shape};
use super::lower::Lowering;
use super::scope::Slot;
use super::{Check, Definition, Local, Test, Via};

const MOST_DEPTH: usize = 6;
const MOST_SUBJECTS: usize = 16;

/// For a value, the variables that were given it, or something made from it alone, with what they
/// were given.
pub type Holders = FxHashMap<Local, Vec<(Slot, Local)>>;

impl Lowering<'_> {
    pub(super) fn assume(&mut self, node: NodeId, truth: bool) {
        let mut reader = self.reader();
        reader.claims.extend((!truth).then_some((node, Test::IsEmpty, true)));
        reader.read(node, truth, 0);
        self.apply(reader.claims, (node, Some(truth)));
    }

    /// A call that has returned may have tested its arguments, and thrown.
    pub(super) fn assume_returned(&mut self, statement: NodeId) {
        let (module, mut node) = (self.scope.module, statement);
        while let Node::Await(inner) | Node::Assign(inner) = module.node(node) {
            node = *inner;
        }
        let Some(call) = Shape::of(module, node) else { return };
        if let ("assert" | "invariant" | "ok", Some(condition)) = (call.name, call.at(0)) {
            return self.assume(condition, true);
        }
        let mut reader = self.reader();
        reader.passes(node, &call, true);
        self.apply(reader.claims, (statement, None));
    }

    fn reader(&self) -> Reader<'_> {
        Reader { module: self.scope.module, ssa: &self.scope.ssa, claims: Vec::new() }
    }

    pub(super) fn hold(&mut self, binding: BindingId, value: NodeId) {
        let root = self.scope.ssa.root(value);
        let mut made_from = Some(value);
        for _ in 0..MOST_DEPTH {
            let Some(node) = made_from else { break };
            let holders = self.holders.entry(self.scope.ssa.root(node)).or_default();
            if holders.len() < MOST_SUBJECTS {
                holders.push((binding, root));
            }
            let mut inputs = self.inputs(node, Via::default());
            inputs.retain(|(input, _)| !self.is_fixed(*input));
            made_from = inputs.pop().filter(|_| inputs.is_empty()).map(|input| input.0);
        }
    }

    /// Whether a node looks like a constant or a setting.
    fn is_fixed(&self, mut node: NodeId) -> bool {
        let module = self.scope.module;
        while let Node::Member { object, .. } = module.node(node) {
            node = *object;
        }
        match module.node(node) {
            Node::Name(id) => {
                let binding = module.binding(*id);
                binding.owner == 0 && self.scope.function != 0
                    || matches!(&*binding.name, "this" | "self")
            }
            other => matches!(other, Node::Text(_) | Node::Global(_)),
        }
    }

    /// What an expression was made from, if a test of it says something about that too.
    fn inputs(&self, node: NodeId, via: Via) -> Vec<(NodeId, Via)> {
        let module = self.scope.module;
        let piece = Via { is_piece: true, ..via };
        let all = |nodes: &[NodeId], via| nodes.iter().map(|node| (*node, via)).collect();
        match module.node(node) {
            Node::Name(_) => {
                all(self.scope.ssa.maker(node).filter(|it| *it != node).as_slice(), via)
            }
            Node::Await(inner) | Node::Assign(inner) | Node::Or(inner, _) => vec![(*inner, via)],
            Node::Join(parts) => all(parts, via),
            Node::Index { object, .. } => vec![(*object, piece)],
            Node::Member { object, name } => match &**name {
                "host" | "hostname" | "netloc" | "origin" => {
                    vec![(*object, Via { is_host: true, ..via })]
                }
                "parts" | "parents" => vec![(*object, piece)],
                _ => Vec::new(),
            },
            Node::Call { .. } => {
                let Some(call) = Shape::of(module, node) else { return Vec::new() };
                let mut operands: Vec<_> = call.arguments.iter().map(|it| it.value).collect();
                match call.name {
                    "trim" | "strip" | "toLowerCase" | "lower" | "toUpperCase" | "upper"
                    | "toString" | "as_posix" => all(call.receiver.as_slice(), via),
                    "split" => all(call.receiver.as_slice(), piece),
                    "String" | "str" | "Path" | "decodeURI" | "decodeURIComponent" | "unquote"
                    | "Number" => all(&operands, via),
                    "URL" | "parse" | "urlparse" | "urlsplit" | "ip_address" => {
                        all(&operands, Via { is_host: true, ..via })
                    }
                    name if ["host", "Host", "domain", "Domain"]
                        .iter()
                        .any(|it| name.contains(it)) =>
                    {
                        all(&operands, Via { is_host: true, ..via })
                    }
                    "join" | "joinpath" | "resolve" | "normalize" | "relative" | "realpath"
                    | "realpathSync" | "abspath" | "normpath" | "relpath" | "absolute" => {
                        operands.extend(call.receiver.filter(|_| module.is_python));
                        all(&operands, Via { is_normalised: true, ..via })
                    }
                    _ => Vec::new(),
                }
            }
            _ => Vec::new(),
        }
    }

    fn apply(&mut self, claims: Vec<Claim>, condition: (NodeId, Option<bool>)) {
        for (subject, test, holds) in claims {
            let with_relatives = condition.1.is_some() && !matches!(test, Test::IsEmpty);
            for (slot, value, via) in self.subjects(subject, with_relatives) {
                let ssa = &mut self.scope.ssa;
                ssa.checks.push(Check { test, holds, via, condition });
                let checked = Definition::Checked { value, check: ssa.checks.len() as u32 - 1 };
                let checked = ssa.add(checked, condition.0, Some(ssa.root(value)));
                self.scope.set(slot, Some(checked));
            }
        }
    }

    /// Each with its current value. Calls are many, so they speak for their own arguments alone.
    fn subjects(&mut self, subject: NodeId, with_relatives: bool) -> Vec<(Slot, Local, Via)> {
        let mut found: Vec<(Slot, Local, Via)> = Vec::new();
        let mut pending = vec![(subject, Via::default(), 0)];
        while let Some((node, via, depth)) = pending.pop().filter(|_| found.len() < MOST_SUBJECTS) {
            let (read, root) = (self.scope.ssa.resolve(node), self.scope.ssa.root(node));
            let mut slots = Vec::from_iter(self.scope.slot(node, true).map(|slot| (slot, root)));
            if with_relatives {
                let holders = self.holders.get(&root).into_iter().flatten();
                slots.extend(holders.filter(|held| depth == 0 || held.1 == root));
            }
            for (at, (slot, held)) in slots.into_iter().enumerate() {
                let value = self.scope.current(slot).or((at == 0).then_some(read));
                let value = value.filter(|value| self.scope.ssa.root(*value) == held);
                let is_new = found.iter().all(|known| known.0 != slot);
                found.extend(value.filter(|_| is_new).map(|value| (slot, value, via)));
            }
            if with_relatives && depth < MOST_DEPTH {
                let inputs = self.inputs(node, via).into_iter().take(MOST_SUBJECTS);
                let inputs = inputs.filter(|(input, _)| depth == 0 || !self.is_fixed(*input));
                pending.extend(inputs.map(|(input, via)| (input, via, depth + 1)));
            }
        }
        found
    }
}
