//! The graph along which values move, for a whole program.
//!
//! Its edges depend on what each value can be: a call leads into a function only once that
//! function is known to reach the callee. So things (functions, objects, parts of libraries) are
//! passed along the edges, and add more edges where they arrive, until nothing changes.

mod builtins;
mod calls;
mod constants;
mod doubt;
mod expressions;
mod fields;
mod foreign;

use incisor_syntax::outline::NodeId;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::kind::Origin;
use crate::library::{ApiId, Libraries};
use crate::program::{Callee, Program, Unit, Value};
pub use calls::{Call, CallId, Slot};
pub use constants::UNKNOWN;
pub use doubt::{GUESS, MOST_DOUBT};
pub use fields::ANY;
use fields::Shape;

/// A value that can be more things than this is a helper's that serves the whole program, and
/// further things would only join what has nothing to do with each other.
const MOST_THINGS: usize = 24;
/// Tables of patterns are long, and each of them matters.
const MOST_PATTERNS: usize = 512;
const SPARE_STEPS: usize = 1_000_000;
const STEPS_PER_VALUE: usize = 200;
const END: u32 = u32::MAX;

/// What a value can be. A class and its instances are one thing, and so are a function, its
/// prototype and what `new` makes of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Thing {
    Api(ApiId),
    /// A place in [`Network::modules`].
    Module(u32),
    Function(Callee),
    /// These are named by the value that makes them.
    Class(Value),
    Object(Value),
    List(Value),
    Pattern(Value),
    /// The function that settles this promise.
    Resolver(Value),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Label {
    Same,
    /// Into a field. If the code names the object by a value, this has that value.
    Store(Option<Value>),
    /// Out of a field.
    Load,
    /// Past the test of the value that the edge leads to.
    Checked,
    /// Into a function and out of it, each with a place in [`Network::links`].
    Enter(u32),
    Leave(u32),
    /// Through a call that gives back the same collection, or most of it.
    Kept(CallId),
    /// To a member, and to a member by a computed key.
    Part,
    Item,
    /// From a computed key to what it reads.
    Key,
    /// Through a call that makes something else of it.
    Through(CallId),
    /// As that, but the result can be an object.
    Parsed,
    /// Into a text, with a place in [`Network::joins`].
    Joined(u32),
    /// Past a sanitiser of the project's own, as if it were not called.
    Skipping(CallId),
}

impl Label {
    fn keeps_things(self) -> bool {
        use Label as L;
        matches!(
            self,
            L::Same | L::Store(_) | L::Load | L::Checked | L::Enter(_) | L::Leave(_) | L::Kept(_)
        )
    }
}

#[derive(Clone, Copy)]
pub struct Edge {
    pub from: Value,
    pub to: Value,
    pub label: Label,
    pub doubt: u8,
    next_out: u32,
    next_in: u32,
}

/// A text that is put together.
pub struct Join {
    pub parts: Vec<Value>,
    /// The first part is a template, and the others fill it.
    pub is_template: bool,
    pub call: Option<CallId>,
}

/// What is done with each thing that a value can be.
#[derive(Clone, Copy)]
enum Use<'g> {
    Load {
        name: &'g str,
        into: Value,
    },
    Store {
        name: &'g str,
        from: Value,
        object: Value,
    },
    /// If it is a list, this is one of its items.
    Append {
        from: Value,
        list: Value,
    },
    /// The items of a list, and with `objects`, the members of anything.
    Items {
        into: Value,
        objects: bool,
    },
    Call(CallId),
    Construct(CallId),
    /// If it is a function, its parameter at this position is this part of a library.
    Parameter(usize, ApiId),
    /// An instance of it, as a type or a base class.
    Instance {
        into: Value,
    },
    Parent(Thing),
    /// Anything that it can be takes members from this.
    Heir(Value),
    /// If it is a function, its `this` can be this.
    Owner(Thing),
    Receiver(Value),
}

#[derive(Clone)]
struct Cell {
    things: SmallVec<[Thing; 2]>,
    /// How many of them have been passed on.
    done: u32,
    first_out: u32,
    first_in: u32,
    first_use: u32,
}

impl Default for Cell {
    fn default() -> Self {
        Self { things: SmallVec::new(), done: 0, first_out: END, first_in: END, first_use: END }
    }
}

/// An assignment to a member, or an entry of an object.
pub struct Write<'g> {
    pub unit: &'g Unit<'g>,
    pub at: NodeId,
    pub object: Value,
    /// `None` for a computed key.
    pub name: Option<&'g str>,
    pub value: Value,
}

pub struct Network<'g> {
    pub program: &'g Program<'g>,
    pub libraries: &'g Libraries,
    pub calls: Vec<Call<'g>>,
    pub links: Vec<(CallId, Callee)>,
    pub joins: Vec<Join>,
    pub writes: Vec<Write<'g>>,
    pub sources: Vec<(Value, Origin)>,
    /// What each decorator is put on.
    pub decorated: FxHashMap<Value, Value>,
    /// Some module imports a library that checks the types in a request.
    pub validates: bool,
    cells: Vec<Cell>,
    edges: Vec<Edge>,
    uses: Vec<(Use<'g>, u32)>,
    pending: Vec<Value>,
    steps: usize,
    fields: FxHashMap<(Thing, &'g str), Value>,
    shapes: FxHashMap<Thing, Shape<'g>>,
    modules: Vec<incisor_project::graph::Imported<'g>>,
    module_ids: FxHashMap<incisor_project::graph::Imported<'g>, u32>,
    /// The call that compiles each pattern which is no literal.
    compiled: FxHashMap<Value, CallId>,
    /// The patterns that a value has beyond [`MOST_THINGS`].
    tabled: FxHashSet<(Value, Thing)>,
    /// The objects that have no prototype.
    bare: FxHashSet<Thing>,
}

impl<'g> Network<'g> {
    /// `None` if it took too many steps.
    pub fn new(program: &'g Program<'g>, libraries: &'g Libraries) -> Option<Self> {
        let mut network = Self {
            program,
            libraries,
            calls: Vec::new(),
            links: Vec::new(),
            joins: Vec::new(),
            writes: Vec::new(),
            sources: Vec::new(),
            decorated: FxHashMap::default(),
            validates: false,
            cells: vec![Cell::default(); program.values as usize],
            edges: Vec::new(),
            uses: Vec::new(),
            pending: Vec::new(),
            steps: SPARE_STEPS + STEPS_PER_VALUE * program.values as usize,
            fields: FxHashMap::default(),
            shapes: FxHashMap::default(),
            modules: Vec::new(),
            module_ids: FxHashMap::default(),
            compiled: FxHashMap::default(),
            tabled: FxHashSet::default(),
            bare: FxHashSet::default(),
        };
        program.units.iter().for_each(|unit| network.define(unit));
        program.units.iter().for_each(|unit| network.read(unit));
        network.settle()?;
        network.guess_methods();
        network.settle()?;
        network.pass_through_foreign_calls();
        network.settle()?;
        network.weigh_edges();
        Some(network)
    }

    pub fn len(&self) -> usize {
        self.cells.len()
    }

    pub fn things(&self, value: Value) -> &[Thing] {
        &self.cells[value as usize].things
    }

    pub fn functions(&self, value: Value) -> impl Iterator<Item = Callee> {
        self.things(value).iter().filter_map(|thing| match thing {
            Thing::Function(callee) => Some(*callee),
            _ => None,
        })
    }

    pub fn apis(&self, value: Value) -> impl Iterator<Item = &'g crate::library::Api> {
        self.things(value).iter().filter_map(|thing| match thing {
            Thing::Api(id) => Some(self.libraries.api(*id)),
            _ => None,
        })
    }

    pub fn classes(&self) -> impl Iterator<Item = Thing> {
        self.shapes.keys().copied().filter(|thing| matches!(thing, Thing::Class(_)))
    }

    /// Whether a read by a computed key is from an object that has no prototype.
    pub fn reads_bare(&self, read: Value) -> bool {
        let object = self.edges_to(read).find(|edge| edge.label == Label::Item);
        let things = object.map_or(&[][..], |edge| self.things(edge.from));
        !things.is_empty() && things.iter().all(|thing| self.bare.contains(thing))
    }

    pub fn edges_from(&self, value: Value) -> impl Iterator<Item = &Edge> {
        let first = self.edges.get(self.cells[value as usize].first_out as usize);
        std::iter::successors(first, |edge| self.edges.get(edge.next_out as usize))
    }

    pub fn edges_to(&self, value: Value) -> impl Iterator<Item = &Edge> {
        let first = self.edges.get(self.cells[value as usize].first_in as usize);
        std::iter::successors(first, |edge| self.edges.get(edge.next_in as usize))
    }

    fn fresh(&mut self) -> Value {
        self.cells.push(Cell::default());
        self.cells.len() as Value - 1
    }

    fn add(&mut self, value: Value, thing: Thing) {
        self.steps = self.steps.saturating_sub(1);
        let cell = &mut self.cells[value as usize];
        let is_pattern = |thing: &Thing| matches!(thing, Thing::Pattern(_));
        let is_table = || cell.things.iter().filter(|it| is_pattern(it)).count() > MOST_THINGS / 2;
        let is_new = match cell.things.len() {
            ..MOST_THINGS => !cell.things.contains(&thing),
            MOST_PATTERNS.. => false,
            count => {
                is_pattern(&thing)
                    && (count > MOST_THINGS || is_table())
                    && !cell.things[..MOST_THINGS].contains(&thing)
                    && self.tabled.insert((value, thing))
            }
        };
        if !is_new {
            return;
        }
        if cell.things.len() == cell.done as usize {
            self.pending.push(value);
        }
        cell.things.push(thing);
    }

    /// A value is this part of a library because of how it is written, not because of what was
    /// passed to it. So a source starts here.
    fn name(&mut self, value: Value, id: ApiId) {
        if self.things(value).contains(&Thing::Api(id)) {
            return;
        }
        let (api, before) = (self.libraries.api(id), self.things(value).len());
        self.add(value, Thing::Api(id));
        self.sources.extend(api.source.map(|origin| (value, origin)));
        if self.things(value).len() > before {
            api.types.iter().for_each(|of| self.name(value, *of));
        }
    }

    fn connect(&mut self, from: Value, to: Value, label: Label) {
        self.steps = self.steps.saturating_sub(1);
        let id = self.edges.len() as u32;
        let next_out = std::mem::replace(&mut self.cells[from as usize].first_out, id);
        let next_in = std::mem::replace(&mut self.cells[to as usize].first_in, id);
        self.edges.push(Edge { from, to, label, doubt: 0, next_out, next_in });
        if label.keeps_things() {
            for at in 0..self.cells[from as usize].done as usize {
                self.add(to, self.things(from)[at]);
            }
        }
    }

    fn watch(&mut self, value: Value, usage: Use<'g>) {
        let id = self.uses.len() as u32;
        self.uses.push((usage, std::mem::replace(&mut self.cells[value as usize].first_use, id)));
        for at in 0..self.cells[value as usize].done as usize {
            self.apply(usage, self.things(value)[at]);
        }
    }

    /// In rounds, so that a value's nearest things are those that it has room for.
    fn settle(&mut self) -> Option<()> {
        while !self.pending.is_empty() {
            for value in std::mem::take(&mut self.pending) {
                while self.pass_on(value) {
                    self.steps = self.steps.checked_sub(1)?;
                }
            }
        }
        Some(())
    }

    /// Whether the value had a thing that was still to be passed on.
    fn pass_on(&mut self, value: Value) -> bool {
        let cell = &mut self.cells[value as usize];
        let Some(&thing) = cell.things.get(cell.done as usize) else { return false };
        cell.done += 1;
        let (mut next_edge, mut next_use) = (cell.first_out, cell.first_use);
        while let Some(&edge) = self.edges.get(next_edge as usize) {
            if edge.label.keeps_things() {
                self.add(edge.to, thing);
            }
            next_edge = edge.next_out;
        }
        while let Some(&(usage, next)) = self.uses.get(next_use as usize) {
            self.apply(usage, thing);
            next_use = next;
        }
        true
    }

    fn apply(&mut self, usage: Use<'g>, thing: Thing) {
        match usage {
            Use::Load { name, into } => self.load_from(thing, name, into),
            Use::Store { name, from, object } => {
                self.store_through(Some(object), thing, name, from)
            }
            Use::Append { from, list } if matches!(thing, Thing::List(_)) => {
                self.store_through(Some(list), thing, fields::SOME, from);
            }
            Use::Append { .. } => {}
            Use::Items { into, objects } => self.items_of(thing, into, objects),
            Use::Call(call) => self.invoke(call, thing),
            Use::Construct(call) => self.construct(call, thing),
            Use::Parameter(at, api) => self.name_parameter(thing, at, api),
            Use::Instance { into } => self.instantiate(thing, into),
            Use::Parent(heir) => self.inherit(heir, thing),
            Use::Heir(parents) => self.watch(parents, Use::Parent(thing)),
            Use::Owner(owner) => {
                if let Some(receiver) = self.open_receiver(thing) {
                    self.add(receiver, owner);
                }
            }
            Use::Receiver(value) => {
                if let Some(receiver) = self.open_receiver(thing) {
                    self.connect(value, receiver, Label::Same);
                }
            }
        }
    }

    /// The `this` of a function that uses it, and is no method of a class.
    fn open_receiver(&self, thing: Thing) -> Option<Value> {
        let Thing::Function(callee) = thing else { return None };
        let routine = self.program.routine(callee);
        let class = routine.unit.module.binding(routine.function.receiver?).annotation;
        class.is_none().then(|| routine.receiver())
    }

    fn join(&mut self, into: Value, join: Join) {
        let id = self.joins.len() as u32;
        for part in join.parts.iter().copied() {
            self.connect(part, into, Label::Joined(id));
        }
        self.joins.push(join);
    }
}
