//! The current value of each variable, and of each member that has been tested, with a way back.

use incisor_syntax::outline::{BindingId, FunctionId, Module, Node, NodeId};
use rustc_hash::FxHashMap;

use super::{Definition, Local, Ssa};

/// A variable, or after those, a member such as `req.query.file`.
pub type Slot = u32;

const MOST_MEMBERS: usize = 6;

pub struct Scope<'m> {
    pub module: &'m Module,
    pub ssa: Ssa,
    pub function: FunctionId,
    /// The node being read.
    pub at: NodeId,
    pub is_reached: bool,
    /// How many slots have been copied between branches.
    pub work: usize,
    /// Each with the function that gave it its value.
    values: Vec<Option<(Local, FunctionId)>>,
    log: Vec<(Slot, Option<(Local, FunctionId)>)>,
    members: FxHashMap<(Owner, Step<'m>), Slot>,
    /// For each variable, all its writes, and those that its own function's flow does not order.
    unions: FxHashMap<(BindingId, bool), Option<Local>>,
}

#[derive(PartialEq, Eq, Hash)]
enum Owner {
    Value(Local),
    Member(Slot),
}

#[derive(PartialEq, Eq, Hash)]
enum Step<'m> {
    Name(&'m str),
    Key(Local),
}

/// One way through some code: what it changed, by slot.
#[derive(Clone, Default)]
pub struct Branch {
    changes: Vec<(Slot, Option<Local>)>,
    pub is_reached: bool,
}

impl Branch {
    pub fn get(&self, slot: Slot) -> Option<Option<Local>> {
        let at = self.changes.binary_search_by_key(&slot, |change| change.0).ok()?;
        Some(self.changes[at].1)
    }
}

/// A point to come back to.
#[derive(Clone, Copy)]
pub struct Mark(usize, bool);

impl<'m> Scope<'m> {
    pub fn new(module: &'m Module, ssa: Ssa) -> Self {
        Self {
            module,
            ssa,
            function: 0,
            at: 0,
            is_reached: true,
            work: 0,
            values: vec![None; module.bindings.len()],
            log: Vec::new(),
            members: FxHashMap::default(),
            unions: FxHashMap::default(),
        }
    }

    pub fn set(&mut self, slot: Slot, value: Option<Local>) {
        let new = value.map(|value| (value, self.function));
        self.log.push((slot, std::mem::replace(&mut self.values[slot as usize], new)));
    }

    pub fn write(&mut self, binding: BindingId, value: Local) {
        let is_own = self.module.binding(binding).owner == self.function;
        let value = match self.union(binding, true).filter(|_| is_own) {
            Some(others) => self.ssa.any(vec![value, others], self.at),
            None => value,
        };
        self.set(binding, Some(value));
    }

    pub fn read(&mut self, binding: BindingId) -> Option<Local> {
        let Some((value, setter)) = self.values[binding as usize] else {
            return self.union(binding, false);
        };
        // A closure may run after the writes that follow it.
        let last = self.module.binding(binding).writes.last();
        if setter == self.function || last.is_none_or(|write| write.from <= self.at) {
            return Some(value);
        }
        let all = self.union(binding, false).into_iter().chain([value]).collect();
        let value = self.ssa.any(all, self.at);
        self.set(binding, Some(value));
        Some(value)
    }

    /// What a slot holds where nothing has just been done to it.
    pub fn current(&mut self, slot: Slot) -> Option<Local> {
        let known = self.values[slot as usize].map(|it| it.0);
        match self.module.bindings.get(slot as usize) {
            Some(binding) if binding.owner != self.function => self.read(slot),
            Some(_) => known.or_else(|| self.union(slot, true)),
            None => known,
        }
    }

    fn union(&mut self, id: BindingId, unordered_only: bool) -> Option<Local> {
        let binding = self.module.binding(id);
        *self.unions.entry((id, unordered_only)).or_insert_with(|| {
            let writes = binding.writes.iter().filter(|write| {
                !unordered_only || write.is_definition || write.function != binding.owner
            });
            let values: Vec<_> = writes.map(|write| write.value).collect();
            let at = self.module.function(binding.owner).body;
            (!values.is_empty()).then(|| self.ssa.add(Definition::Any(values), at, None))
        })
    }

    /// The slot that a node has read. That of a member is made only if `makes`.
    pub fn slot(&mut self, node: NodeId, makes: bool) -> Option<Slot> {
        match self.module.node(node) {
            Node::Name(binding) => Some(*binding),
            _ if !makes && self.members.is_empty() => None,
            _ => self.member(node, makes, 0),
        }
    }

    fn member(&mut self, node: NodeId, makes: bool, depth: usize) -> Option<Slot> {
        let (object, step) = match self.module.node(node) {
            _ if depth == MOST_MEMBERS => return None,
            Node::Member { object, name } => (*object, Step::Name(name)),
            Node::Index { object, key } if matches!(self.module.node(*key), Node::Name(_)) => {
                (*object, Step::Key(self.ssa.root(*key)))
            }
            // As in `request.args.get("next")`.
            Node::Call { callee, arguments } if let [key] = &arguments[..] => {
                match (self.module.node(*callee), self.module.node(key.value)) {
                    (Node::Member { object, name }, Node::Text(key)) if name == "get" => {
                        (*object, Step::Name(key))
                    }
                    _ => return None,
                }
            }
            _ => return None,
        };
        let owner = match self.module.node(object) {
            Node::Name(_) => Owner::Value(self.ssa.root(object)),
            _ => Owner::Member(self.member(object, makes, depth + 1)?),
        };
        if !makes {
            return self.members.get(&(owner, step)).copied();
        }
        Some(*self.members.entry((owner, step)).or_insert_with(|| {
            self.values.push(None);
            self.values.len() as Slot - 1
        }))
    }

    pub fn mark(&self) -> Mark {
        Mark(self.log.len(), self.is_reached)
    }

    pub fn since(&mut self, mark: Mark) -> Branch {
        let value = |slot: Slot| self.values[slot as usize].map(|it| it.0);
        let mut changes: Vec<_> = self.log[mark.0..].iter().map(|it| (it.0, value(it.0))).collect();
        self.work += changes.len();
        changes.sort_unstable();
        changes.dedup();
        Branch { changes, is_reached: self.is_reached }
    }

    pub fn undo(&mut self, mark: Mark) {
        for (slot, old) in self.log.drain(mark.0..).rev() {
            self.values[slot as usize] = old;
        }
        self.is_reached = mark.1;
    }

    /// Goes back to the mark, and gives what happened after it.
    pub fn rewind(&mut self, mark: Mark) -> Branch {
        let branch = self.since(mark);
        self.undo(mark);
        branch
    }

    pub fn follow(&mut self, branch: &Branch) {
        branch.changes.iter().for_each(|&(slot, value)| self.set(slot, value));
        self.is_reached = branch.is_reached;
    }

    /// Where branches that all began here meet again.
    pub fn meet(&mut self, all: &[&Branch]) -> Branch {
        let all: Vec<_> = all.iter().filter(|branch| branch.is_reached).collect();
        if let [only] = all[..] {
            return (*only).clone();
        }
        let mut slots: Vec<_> = all.iter().flat_map(|it| &it.changes).map(|it| it.0).collect();
        slots.sort_unstable();
        slots.dedup();
        self.work += slots.len() * all.len();
        let mut changes = Vec::new();
        for slot in slots {
            let before = self.current(slot);
            let values = all.iter().map(|branch| branch.get(slot).unwrap_or(before));
            // A member that one branch has not tested is read from its object again.
            let values: Option<Vec<_>> = match (slot as usize) < self.module.bindings.len() {
                true => Some(values.flatten().collect()),
                false => values.collect(),
            };
            changes.push((slot, values.map(|values| self.ssa.any(values, self.at))));
        }
        Branch { changes, is_reached: !all.is_empty() }
    }

    /// Goes on after both arms of a test. If both come here, the test itself says nothing more.
    pub fn close(&mut self, starts: &[Branch; 2], mut ends: [Branch; 2]) {
        if ends.iter().all(|end| end.is_reached) {
            let mut idle: Vec<_> =
                starts.iter().flat_map(|it| &it.changes).map(|it| it.0).collect();
            idle.retain(|&slot| {
                let before = self.current(slot).map(|value| self.ssa.root(value));
                starts.iter().zip(&ends).all(|(start, end)| {
                    let tested = start.get(slot).flatten().map(|value| self.ssa.root(value));
                    start.get(slot) == end.get(slot)
                        && tested.is_none_or(|tested| Some(tested) == before)
                })
            });
            idle.sort_unstable();
            for end in &mut ends {
                end.changes.retain(|change| idle.binary_search(&change.0).is_err());
            }
        }
        let both = self.meet(&[&ends[0], &ends[1]]);
        self.follow(&both);
    }
}
