//! How much an edge rests on guessing.
//!
//! The network merges all instances of a class, and all calls of a function. An edge that relies on
//! that may join what never meets, and in a large program a few such edges lead everywhere. So
//! each adds to a flow's doubt, and the search gives up on a flow that has too much.

use super::{Label, MOST_THINGS, Network, Thing};
use crate::program::Value;

pub const MOST_DOUBT: u8 = 6;
const TOO_MUCH: u8 = MOST_DOUBT + 1;
pub const GUESS: u8 = 2;
/// For a field that outlives the call, and so is read for other requests or callers too.
const SHARED: u8 = 3;
/// A value that can be more things than this says little about any one of them.
const FEW: usize = 4;
/// With this many, any of them may be there by accident.
const MANY: usize = MOST_THINGS * 2 / 3;

impl Network<'_> {
    /// The functions, classes and objects of the project that a value can be.
    fn own_things(&self, value: Value) -> impl Iterator<Item = &Thing> {
        self.things(value).iter().filter(|it| !matches!(it, Thing::Api(_) | Thing::Pattern(_)))
    }

    pub fn is_vague(&self, value: Value) -> bool {
        self.vagueness(value) > 0
    }

    fn vagueness(&self, value: Value) -> u8 {
        match self.own_things(value).count() {
            MANY.. => TOO_MUCH,
            ..=FEW => 0,
            _ => GUESS,
        }
    }

    fn is_shared(&self, thing: &Thing) -> bool {
        let (Thing::Object(made) | Thing::List(made)) = thing else { return true };
        self.program.locate(*made).is_some_and(|(unit, local)| unit.is_at_top(local))
    }

    pub(super) fn weigh_edges(&mut self) {
        // For each value that reads a member, how vague its object is.
        let mut reads = vec![0; self.len()];
        for edge in self.edges.iter().filter(|edge| matches!(edge.label, Label::Part | Label::Item))
        {
            reads[edge.to as usize] = self.vagueness(edge.from);
        }
        for at in 0..self.edges.len() {
            self.edges[at].doubt = match self.edges[at].label {
                Label::Store(Some(object)) if self.is_vague(object) => TOO_MUCH,
                Label::Store(Some(object)) => match self.own_things(object).collect::<Vec<_>>()[..]
                {
                    [] => GUESS,
                    ref all if all.iter().any(|thing| self.is_shared(thing)) => SHARED,
                    [_] => 0,
                    _ => GUESS,
                },
                Label::Load => reads[self.edges[at].to as usize],
                Label::Enter(link) | Label::Leave(link) => {
                    let call = self.call_of(link);
                    self.vagueness(call.callee).max(GUESS * u8::from(call.is_guessed))
                }
                _ => 0,
            };
        }
    }
}
