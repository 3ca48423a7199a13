//! Tests that tell hostile input from harmless, known by their shape.
//!
//! Each is known together with the value that it has for harmless input. Fixed to that value, it
//! lets hostile input through and changes nothing else, whatever the branches do.

pub mod access;
pub mod input;
mod paths;
pub mod prototypes;
pub mod urls;

use super::concern::Concern;
use super::search::{self, Search};
use crate::common::tree::{Node, Shape};

pub struct Check {
    pub harmless: bool,
    pub concern: &'static Concern,
}

fn check(harmless: bool, concern: &'static Concern) -> Option<Check> {
    Some(Check { harmless, concern })
}

const OF_A_SEARCH: [fn(Node, &Search) -> Option<Check>; 12] = [
    prototypes::key,
    prototypes::built_in,
    paths::dots,
    paths::prefix,
    paths::common_path,
    access::claim,
    access::origin,
    access::owner,
    urls::start,
    urls::part,
    input::characters,
    input::allow_list,
];
const OF_ANY_TEST: [fn(Node) -> Option<Check>; 8] = [
    input::pattern,
    input::length,
    input::kind,
    paths::question,
    urls::address,
    access::expiry,
    access::question,
    input::validator,
];

pub fn of(test: Node) -> Option<Check> {
    is_test(test).then(|| direct(test).or_else(|| through_a_helper(test)))?
}

/// Nothing but its truth is used.
fn is_test(node: Node) -> bool {
    let is_boolean = match node.shape() {
        Shape::Equal | Shape::Unequal | Shape::Compare => return true,
        Shape::Call => {
            node.words().starts_with("test, includes, contains, has, is, starts, startswith")
        }
        Shape::Member | Shape::Other => false,
        _ => return false,
    };
    let joins = |it: &Node| matches!(it.shape(), Shape::And | Shape::Or | Shape::Await);
    let top = node.ancestors().take_while(joins).last().unwrap_or(node);
    let user = top.parent();
    match user.shape() {
        Shape::Not => true,
        Shape::If => user.child(0) == Some(top),
        Shape::Call => user.label() == "assert" && user.argument(0) == Some(top),
        Shape::Return | Shape::Binding => is_boolean,
        _ => false,
    }
}

fn direct(test: Node) -> Option<Check> {
    let search = search::search(test);
    (search.and_then(|search| OF_A_SEARCH.iter().find_map(|kind| kind(test, &search))))
        .or_else(|| OF_ANY_TEST.iter().find_map(|kind| kind(test)))
}

/// The checks in a short function.
pub fn within(function: Node) -> impl Iterator<Item = (Node, Check)> {
    let is_short = function.subtree().nth(250).is_none();
    let tests = function.subtree().take_while(move |_| is_short).filter(|&it| is_test(it));
    tests.filter_map(|test| Some((test, direct(test)?)))
}

/// A call of a function of this file whose one answer is a check.
fn through_a_helper(call: Node) -> Option<Check> {
    let helper = call.if_is(Shape::Call)?.called()?;
    let body = helper.last_child()?;
    let answer =
        if body.is(Shape::Block) { body.last_child()? } else { body }.if_is(Shape::Return)?;
    let (test, Check { harmless, concern }) = within(answer).next()?;
    let above = test.ancestors().take_while(|&it| it != answer);
    let mut flips = 0;
    for part in above {
        match part.shape() {
            Shape::Not => flips += 1,
            Shape::And | Shape::Or => {}
            _ => return None,
        }
    }
    let harmless = harmless == (flips % 2 == 0);
    check(harmless, concern).filter(|_| call.stops_at(!harmless))
}

/// The whole condition that a test is a term of.
fn condition(test: Node) -> Node {
    let joins = |it: &Node| matches!(it.shape(), Shape::And | Shape::Or | Shape::Not);
    test.ancestors().take_while(joins).last().unwrap_or(test)
}

/// Whether the function around a test has one of these words in a name or a short text.
fn is_near(test: Node, words: &str) -> bool {
    test.surroundings().any(|part| {
        let text =
            part.content().filter(|it| it.len() < 40).unwrap_or(part.name()).to_ascii_lowercase();
        words.split(' ').any(|word| text.contains(word))
    })
}
