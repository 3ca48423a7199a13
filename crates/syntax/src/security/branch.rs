//! Whether a branch turns the caller away, and so whether an `if` is a guard clause.

use incisor_model::among;

use super::concern::{Concern, Words, spelled_out};
use super::vocabulary::{REFUSALS, REPLAY, TICKETS, USES};
use crate::common::tree::{Node, Shape};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Response {
    Refuses,
    /// Returns nothing, or goes on to the next item.
    Leaves,
    Admits,
    Unknown,
}

/// The statement that a branch ends with.
pub fn ending(branch: Node) -> Option<Node> {
    if branch.is(Shape::Block) { ending(branch.last_child()?) } else { Some(branch) }
}

pub fn response(branch: Node) -> Response {
    let Some(last) = ending(branch) else { return Response::Unknown };
    let last = last.if_is(Shape::Statement).and_then(|it| it.child(0)).unwrap_or(last);
    match (last.shape(), last.child(0)) {
        (Shape::Throw, _) => Response::Refuses,
        (Shape::Return, Some(value)) => of_value(value),
        (Shape::Return | Shape::Skip, _) => {
            let before = branch.children().rev().nth(1).filter(|_| branch.is(Shape::Block));
            if before.is_some_and(|it| response(it) == Response::Refuses) {
                Response::Refuses
            } else {
                Response::Leaves
            }
        }
        // One side of a conditional expression is a value, which stops nothing.
        _ if last.parent().is(Shape::If) => Response::Unknown,
        (Shape::Call | Shape::Await | Shape::Try, _) if !is_logging(last) => of_value(last),
        _ => Response::Unknown,
    }
}

fn is_logging(call: Node) -> bool {
    Words::of(&call.path()).has("console, log, logger, logging, tracing, warn, warnings, debug")
        || call.path() == "error"
}

fn of_value(value: Node) -> Response {
    let lenient = || value.function().is_none_or(Node::lenient_answer);
    match value.shape() {
        Shape::Bool(answer) if answer == lenient() => Response::Admits,
        Shape::Bool(_) => Response::Refuses,
        Shape::Null => Response::Leaves,
        _ if value.name() == "undefined" || value.content() == Some("") => Response::Leaves,
        Shape::Call if matches!(value.text(), "next()" | "Ok(())") => Response::Admits,
        Shape::Call
            if value.label() == "Ok"
                && value.argument(0).is_some_and(|it| matches!(it.shape(), Shape::Bool(_))) =>
        {
            value.argument(0).map_or(Response::Unknown, of_value)
        }
        _ if Words::within(value).has(REFUSALS) => Response::Refuses,
        _ => Response::Unknown,
    }
}

pub struct Clause<'a> {
    pub condition: Node<'a>,
    /// The value of the condition that lets everyone through.
    pub lenient: bool,
    pub concern: &'static Concern,
}

/// `node` as a guard clause: an `if` or an assertion that decides on a matter of security.
pub fn clause(node: Node) -> Option<Clause> {
    let (condition, lenient, verdict, how) = match node.shape() {
        Shape::If => {
            let (condition, then) = (node.child(0)?, node.child(1)?);
            match (response(then), node.child(2).map(|it| (it, response(it)))) {
                (how @ Response::Refuses, _) => (condition, false, then, how),
                (_, Some((other, how @ Response::Refuses))) => (condition, true, other, how),
                (how @ Response::Leaves, _) => {
                    let is_reward = condition
                        .awaited_call()
                        .is_some_and(|it| it.guard().is_some() && it.lenient_answer());
                    (condition, is_reward, then, how)
                }
                (how @ Response::Admits, _) => (condition, true, then, how),
                _ => return None,
            }
        }
        Shape::Call if matches!(node.label(), "assert" | "ensure" | "invariant") => {
            (node.argument(0)?, true, node, Response::Refuses)
        }
        _ => return None,
    };
    let asked = Words::within(condition);
    let calls = || condition.subtree().filter(|it| it.is(Shape::Call)).find_map(Node::guard);
    let own = spelled_out(condition).or_else(calls).or_else(|| asked.sure());
    let is_spent = |it: Node| {
        it.is(Shape::Member) && it.words().has(USES) && Words::of(&it.path()).has(TICKETS)
    };
    let own = own.or_else(|| condition.subtree().any(is_spent).then_some(&REPLAY));
    let concern = if how == Response::Refuses {
        // A long branch is about more than its refusal.
        let last =
            verdict.children().rev().take(if verdict.is(Shape::Block) { 2 } else { usize::MAX });
        let said = last.fold(asked, |all, it| all.and(&Words::within(it)));
        let around = || {
            node.function()
                .and_then(|it| said.and(&it.words()).concern().filter(|_| said.hinted().is_some()))
        };
        own.or_else(|| said.sure())
            .or_else(|| node.purpose())
            .or_else(|| said.concern())
            .or_else(around)
    } else if how == Response::Admits {
        own.or_else(|| node.purpose())
    } else {
        // A guard that leaves early has let its caller through.
        own.or_else(|| asked.concern()).filter(|_| {
            node.function().is_none_or(|it| it.guard().is_none() || returns_a_value(it))
        })
    }?;
    let is_cache = node.item().to_lowercase().contains("cache");
    (!is_cache).then_some(Clause { condition, lenient, concern })
}

/// What becomes of the value of a test.
pub enum Outcome<'a> {
    /// With this value, the caller is turned away.
    Stops(bool, Response),
    /// Only with this value is a branch without an alternative taken.
    Opens(bool),
    /// This function answers with it.
    Answers(Node<'a>),
    Unknown,
}

pub fn outcome(test: Node) -> Outcome {
    let (mut top, mut is_same) = (test, true);
    for _ in 0..16 {
        let parent = top.parent();
        let collector = |holder: Node<'_>| {
            holder.taker().is_some_and(|it| among("some any every all find", it.label()))
        };
        top = match parent.shape() {
            Shape::Not => {
                is_same = !is_same;
                parent
            }
            Shape::And | Shape::Or | Shape::Await => parent,
            Shape::If if parent.child(0) == Some(top) => return of_branches(parent, is_same),
            Shape::Call
                if among("assert ensure invariant", parent.label())
                    && parent.argument(0) == Some(top) =>
            {
                return Outcome::Stops(!is_same, Response::Refuses);
            }
            Shape::Return if collector(top.scope()) => top.scope().parent(),
            Shape::Other | Shape::Function if collector(parent) => parent.parent(),
            Shape::Return | Shape::Function => return Outcome::Answers(top.scope()),
            Shape::Binding => match parent.later_uses().next() {
                Some(place) => place,
                None => break,
            },
            _ => break,
        };
    }
    Outcome::Unknown
}

fn of_branches(choice: Node, when: bool) -> Outcome {
    let of = |branch: Node| {
        // `res.sendStatus(404)` may have more after it.
        let reports = branch.is(Shape::Block)
            && branch.children().len() <= 4
            && branch.children().any(|it| {
                response(it) == Response::Refuses
                    || (it.is(Shape::Statement) && Words::within(it).has("401, 403, 404"))
            });
        if reports { Response::Refuses } else { response(branch) }
    };
    let Some(then) = choice.child(1) else { return Outcome::Unknown };
    let returns = ending(then).is_some_and(|it| it.is(Shape::Return));
    let next = || choice.parent().children().skip_while(|&it| it != choice).nth(1);
    let other = choice.child(2).or_else(|| next().filter(|_| returns));
    match (of(then), other.map(of)) {
        (Response::Refuses, _) => Outcome::Stops(when, Response::Refuses),
        (_, Some(Response::Refuses)) => Outcome::Stops(!when, Response::Refuses),
        (Response::Leaves, _) => Outcome::Stops(when, Response::Leaves),
        _ if choice.child(2).is_none() => Outcome::Opens(when),
        _ => Outcome::Unknown,
    }
}

impl Node<'_> {
    /// The value of this test that ends in an error, or in a no.
    pub fn refusing_value(self) -> Option<bool> {
        match outcome(self) {
            Outcome::Stops(value, Response::Refuses) => Some(value),
            _ => None,
        }
    }

    /// Whether this test, with the given value, keeps something from being done.
    pub fn stops_at(self, hostile: bool) -> bool {
        match outcome(self) {
            Outcome::Stops(value, _) => value == hostile,
            Outcome::Answers(_) => true,
            _ => false,
        }
    }
}

fn returns_a_value(function: Node) -> bool {
    function
        .subtree()
        .any(|it| it.is(Shape::Return) && it.child(0).is_some_and(|it| !it.is(Shape::Null)))
}
