//! Follows untrusted data from the sources to the sinks, for one kind of injection at a time.
//!
//! A function is followed once for each parameter and state in which the data enters it. What comes
//! out goes back only to the calls that put it in (Reps, Horwitz and Sagiv, 1995).

mod text;

use incisor_syntax::outline::Node;
use rustc_hash::FxHashMap;

use crate::guards::Guards;
use crate::kind::{Form, Kind, Kinds, Origin};
use crate::network::{CallId, Edge, GUESS, Label, MOST_DOUBT, Network};
use crate::program::{Callee, Value};
use crate::sinks::Sink;
use crate::sources::Source;

const SPARE_FACTS: usize = 1_000_000;
const FACTS_PER_VALUE: usize = 4;
/// The doubt that entering a function adds, and returning to that call takes away. Data that is in
/// doubt already also pays for being returned to every caller.
const CALL: u8 = 1;

/// What stands between a source and a sink.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Barrier {
    /// A condition, and what it gave.
    Condition(Value, Option<bool>),
    /// A call, and the value that it cleans.
    Call(CallId, Value),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct State {
    pub origin: Origin,
    pub form: Form,
    /// For a prototype, the expression that read it.
    read: Option<Value>,
    /// The one barrier that the data has been let through.
    pub barrier: Option<Barrier>,
    pub doubt: u8,
}

impl State {
    /// A request's data that nothing has put in doubt is followed to any depth.
    fn pays_for_calls(self) -> bool {
        self.doubt > 0 || !self.origin.is_remote()
    }
}

/// Untrusted data is in a value.
#[derive(Clone, Copy)]
pub struct Fact {
    pub value: Value,
    pub state: State,
    /// How it came into the function that it is in, as a place in the search's entries.
    entry: Option<u32>,
    /// The fact that it follows from, and by which edge.
    pub cause: Option<(u32, Label)>,
}

struct Entry {
    function: Callee,
    /// Each link that entered, with the fact that it carried.
    callers: Vec<(u32, u32)>,
    /// The states in which the data is returned.
    exits: Vec<State>,
}

pub struct Search<'a, 'g> {
    network: &'g Network<'g>,
    guards: &'a mut Guards<'g>,
    leads_to: &'a [Kinds],
    kind: Kind,
    /// Whether data is let through one barrier, to show what that keeps away.
    lifts: bool,
    /// In the order found, and so by their distance from a source.
    facts: Vec<Fact>,
    /// With the least doubt that each has had.
    known: FxHashMap<(Value, State, Option<u32>), u8>,
    entries: Vec<Entry>,
    entry_ids: FxHashMap<(Value, State), u32>,
    joins: FxHashMap<(u32, Value), Option<Form>>,
}

/// For each value, the kinds of the sinks that it can reach. The search goes nowhere else.
pub fn leads_to(network: &Network, sinks: &[Sink]) -> Vec<Kinds> {
    let mut all = vec![Kinds::NONE; network.len()];
    let mut pending: Vec<_> =
        sinks.iter().map(|sink| (sink.value, Kinds::from(sink.kind))).collect();
    while let Some((value, kinds)) = pending.pop() {
        let known = &mut all[value as usize];
        if *known | kinds != *known {
            *known |= kinds;
            pending.extend(network.edges_to(value).filter(|edge| edge.doubt <= MOST_DOUBT).map(
                |edge| match edge.label {
                    Label::Key => (edge.from, kinds & Kind::Pollution.into()),
                    _ => (edge.from, kinds),
                },
            ));
        }
    }
    all
}

impl<'a, 'g> Search<'a, 'g> {
    pub fn new(
        network: &'g Network<'g>,
        guards: &'a mut Guards<'g>,
        leads_to: &'a [Kinds],
        kind: Kind,
        lifts: bool,
    ) -> Self {
        Self {
            network,
            guards,
            leads_to,
            kind,
            lifts,
            facts: Vec::new(),
            known: FxHashMap::default(),
            entries: Vec::new(),
            entry_ids: FxHashMap::default(),
            joins: FxHashMap::default(),
        }
    }

    /// `None` if there are too many facts.
    pub fn run(mut self, sources: &[Source]) -> Option<Vec<Fact>> {
        for source in sources {
            if self.kind.needs(source.origin).is_none()
                || !self.leads_to[source.value as usize].has(self.kind)
            {
                continue;
            }
            // What an outside caller passes in is returned to that caller alone.
            let entry = source.function.map(|function| self.open(function));
            let state = State {
                origin: source.origin,
                form: Form::Raw,
                read: None,
                barrier: None,
                doubt: source.doubt,
            };
            self.add(Fact { value: source.value, state, entry, cause: None });
        }
        let mut at = 0;
        while let Some(&fact) = self.facts.get(at as usize) {
            if self.facts.len() > SPARE_FACTS + FACTS_PER_VALUE * self.network.len() {
                return None;
            }
            self.spread(at, fact);
            at += 1;
        }
        Some(self.facts)
    }

    fn open(&mut self, function: Callee) -> u32 {
        self.entries.push(Entry { function, callers: Vec::new(), exits: Vec::new() });
        self.entries.len() as u32 - 1
    }

    fn add(&mut self, mut fact: Fact) {
        let program = self.network.program;
        let is_outside = |entry: &mut u32| {
            fact.value < program.values
                && !program.routine(self.entries[*entry as usize].function).holds(fact.value)
        };
        // It has left its function by a field, so which call it belongs to is a guess from here on.
        if fact.entry.take_if(is_outside).is_some() {
            fact.state.doubt += GUESS;
        }
        if fact.state.doubt > MOST_DOUBT || !self.leads_to[fact.value as usize].has(self.kind) {
            return;
        }
        let key = (fact.value, State { doubt: 0, ..fact.state }, fact.entry);
        let least = self.known.entry(key).or_insert(u8::MAX);
        if fact.state.doubt < *least {
            *least = fact.state.doubt;
            self.facts.push(fact);
        }
    }

    fn spread(&mut self, id: u32, fact: Fact) {
        let program = self.network.program;
        let returning = fact.entry.filter(|it| {
            program.routine(self.entries[*it as usize].function).result() == fact.value
        });
        if let Some(entry) = returning.map(|entry| &mut self.entries[entry as usize]) {
            entry.exits.push(fact.state);
            entry.callers.clone().into_iter().for_each(|caller| self.leave(caller, fact.state));
        }
        for edge in self.network.edges_from(fact.value) {
            let is_answered = returning.is_some() && matches!(edge.label, Label::Leave(_));
            if is_answered || !self.leads_to[edge.to as usize].has(self.kind) {
                continue;
            }
            let is_call = match edge.label {
                Label::Leave(_) => fact.state.doubt > CALL,
                label => matches!(label, Label::Enter(_)) && fact.state.pays_for_calls(),
            };
            let doubt = fact.state.doubt + edge.doubt + CALL * u8::from(is_call);
            let state = Some(State { doubt, ..fact.state }).filter(|_| doubt <= MOST_DOUBT);
            let Some(state) = state.and_then(|state| self.cross(state, edge)) else { continue };
            let next = Fact { value: edge.to, state, cause: Some((id, edge.label)), ..fact };
            match edge.label {
                Label::Enter(link) => self.enter((link, id), next),
                // What is stored in a shared object is there for every later call.
                Label::Store(_) if edge.doubt > 0 => self.add(Fact { entry: None, ..next }),
                _ => self.add(next),
            }
        }
    }

    fn enter(&mut self, caller: (u32, u32), fact: Fact) {
        let entry = self.entry_ids.get(&(fact.value, fact.state)).copied().unwrap_or_else(|| {
            let entry = self.open(self.network.links[caller.0 as usize].1);
            self.entry_ids.insert((fact.value, fact.state), entry);
            self.add(Fact { entry: Some(entry), ..fact });
            entry
        });
        let entry = &mut self.entries[entry as usize];
        entry.callers.push(caller);
        entry.exits.clone().into_iter().for_each(|state| self.leave(caller, state));
    }

    fn leave(&mut self, (link, from): (u32, u32), state: State) {
        if self.is_cleaned(link) {
            return;
        }
        let value = self.network.call_of(link).result;
        let Fact { entry, state: before, .. } = self.facts[from as usize];
        let paid = CALL * u8::from(before.pays_for_calls());
        let state = State { doubt: state.doubt.saturating_sub(paid), ..state };
        self.add(Fact { value, state, entry, cause: Some((from, Label::Leave(link))) });
    }

    /// The state at the other end of an edge, unless the data stops there.
    fn cross(&mut self, state: State, edge: &Edge) -> Option<State> {
        let made = |form| Some(State { form, ..state });
        let is_prototype = state.form >= Form::Prototype;
        match edge.label {
            Label::Leave(link) if self.is_cleaned(link) => None,
            Label::Same | Label::Load | Label::Enter(_) | Label::Leave(_) => Some(state),
            Label::Checked if self.guards.of_check(edge.to).has(self.kind) => {
                let (unit, check) = self.guards.check(edge.to).filter(|it| it.1.is_guard())?;
                self.lift(
                    state,
                    Barrier::Condition(unit.place(check.condition.0), check.condition.1),
                )
            }
            Label::Checked => Some(state),
            Label::Item if is_prototype && state.read == Some(edge.to) => made(Form::Descent),
            _ if is_prototype => None,
            Label::Key if self.kind != Kind::Pollution || self.network.reads_bare(edge.to) => None,
            Label::Key => {
                let form = if state.form == Form::Piece { Form::Descent } else { Form::Prototype };
                Some(State { form, read: Some(edge.to), doubt: 0, ..state })
            }
            Label::Part if state.origin == Origin::RequestPath && self.is_query(edge.to) => {
                Some(State { origin: Origin::RequestText, ..state })
            }
            Label::Part if self.kind == Kind::Xss => made(state.form.max(Form::Piece)),
            Label::Store(_) | Label::Part | Label::Item => Some(state),
            Label::Parsed if self.kind == Kind::NoSql && !self.network.validates => {
                Some(State { origin: Origin::Request, ..state })
            }
            Label::Parsed => Some(state),
            // Only an object can hold an operator, and any other call gives a text.
            Label::Through(_) | Label::Joined(_) if self.kind == Kind::NoSql => None,
            Label::Kept(call) | Label::Through(call) | Label::Skipping(call)
                if self.guards.of_call(call).has(self.kind) =>
            {
                self.lift(state, Barrier::Call(call, edge.from))
            }
            Label::Skipping(_) => None,
            Label::Kept(_) => Some(state),
            Label::Through(call) => {
                let call = &self.network.calls[call as usize];
                made(text::form_after(call, edge.from, state.form, self.kind))
            }
            Label::Joined(join) => made(self.joined(join, edge.from)?.max(state.form)),
        }
    }

    /// A sanitiser's result is trusted. What it does with the data itself is still followed.
    fn is_cleaned(&mut self, link: u32) -> bool {
        let call = self.network.links[link as usize].0;
        !self.network.calls[call as usize].arguments.is_empty()
            && self.guards.of_call(call).has(self.kind)
    }

    fn is_query(&self, value: Value) -> bool {
        let node = self.network.program.node(value).map(|(_, node)| node);
        matches!(node, Some(Node::Member { name, .. }) if name == "searchParams" || name == "query")
    }

    /// Past a second barrier, the first is not what keeps the data away.
    fn lift(&self, state: State, barrier: Barrier) -> Option<State> {
        (self.lifts && state.barrier.is_none_or(|it| it == barrier))
            .then_some(State { barrier: Some(barrier), ..state })
    }

    fn joined(&mut self, id: u32, part: Value) -> Option<Form> {
        let join = &self.network.joins[id as usize];
        if join.call.is_some_and(|call| self.guards.of_call(call).has(self.kind)) {
            return None;
        }
        *self
            .joins
            .entry((id, part))
            .or_insert_with(|| text::form(self.network, join, part, self.kind))
    }
}
