//! The many spellings of "is this in that?", read as one.

use incisor_model::among;

use super::pattern::Pattern;
use crate::Language;
use crate::common::tree::{Node, Shape};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Start,
    End,
    /// In a text, or in a collection whose items are not in sight.
    Within,
    /// Equal to it, or to one of a list.
    Whole,
}

pub struct Search<'a> {
    pub subject: Node<'a>,
    pub sought: Node<'a>,
    pub place: Place,
    /// The value of the test when it finds what it seeks.
    pub found: bool,
}

impl<'a> Search<'a> {
    /// The strings that are sought, or that what is sought starts with.
    pub fn strings(&self) -> Vec<&'a str> {
        match self.sought.listed() {
            Some(list) => list.children().filter_map(Node::content).collect(),
            None => self.sought.resolved().terms(Shape::Sum)[0].content().into_iter().collect(),
        }
    }

    /// Each side, with the other.
    pub fn either_way(&self) -> [(Node<'a>, Node<'a>); 2] {
        [(self.subject, self.sought), (self.sought, self.subject)]
    }
}

pub fn search(test: Node) -> Option<Search> {
    let (subject, sought, place, found) = match test.shape() {
        Shape::Call => {
            let place = match test.label() {
                "startsWith" | "startswith" | "starts_with" => Place::Start,
                "endsWith" | "endswith" | "ends_with" => Place::End,
                "includes" | "contains" | "has" => Place::Within,
                _ => return None,
            };
            match test.receiver()? {
                lodash if lodash.name() == "_" => {
                    (test.argument(0)?, test.argument(1)?, place, true)
                }
                subject => (subject, test.argument(0)?, place, true),
            }
        }
        Shape::Other if test.code().starts_with('~') && test.children().len() == 1 => {
            let (subject, sought) = position(test.child(0)?)?;
            (subject, sought, Place::Within, true)
        }
        Shape::Equal | Shape::Unequal | Shape::Compare => comparison(test)?,
        _ => return None,
    };
    Some(if place == Place::Within && subject.listed().is_some() {
        Search { subject: sought, sought: subject, place: Place::Whole, found }
    } else {
        Search { subject, sought, place, found }
    })
}

fn position(call: Node) -> Option<(Node, Node)> {
    among("indexOf lastIndexOf find", call.label()).then_some((call.receiver()?, call.argument(0)?))
}

fn comparison(test: Node) -> Option<(Node, Node, Place, bool)> {
    let (left, operator, right) = test.sides()?;
    if matches!(operator, "in" | "not in") {
        return Some((right, left, Place::Within, operator == "in"));
    }
    let is_literal = |side: Node| side.subtree().all(|part| !part.is(Shape::Name));
    let is_equality = !test.is(Shape::Compare);
    let (left, right) = if is_equality && is_literal(left) { (right, left) } else { (left, right) };
    let is_equal = test.is(Shape::Equal);
    if let Some((subject, sought)) = position(left) {
        let (place, found) = match (operator, right.code()) {
            (_, "0") if is_equality => (Place::Start, is_equal),
            (_, "-1") if is_equality => (Place::Within, !is_equal),
            (">", "-1") | (">=", "0") => (Place::Within, true),
            ("<", "0") => (Place::Within, false),
            _ => return None,
        };
        return Some((subject, sought, place, found));
    }
    is_equality.then(|| match head(left) {
        Some(subject) => (subject, right, Place::Start, is_equal),
        None => (left, right, Place::Whole, is_equal),
    })
}

/// The `a` of `a[0]`, `a[:n]` and `a.slice(0, n)`.
pub fn head(part: Node) -> Option<Node> {
    if let Some((whole, key)) = part.indexed() {
        return (key.code() == "0" || key.code().starts_with(':')).then_some(whole);
    }
    let is_cut = among("slice substr substring charAt", part.label());
    part.receiver().filter(|_| is_cut && part.argument(0).is_some_and(|it| it.code() == "0"))
}

pub struct Matching<'a> {
    pub subject: Node<'a>,
    pub pattern: Pattern<'a>,
    pub is_whole: bool,
    /// The value of the test when the pattern matches.
    pub found: bool,
}

pub fn matching(test: Node) -> Option<Matching> {
    if matches!(test.shape(), Shape::Equal | Shape::Unequal) {
        let (call, _, _) = test.sides().filter(|(_, _, right)| right.is(Shape::Null))?;
        return Some(Matching {
            found: test.is(Shape::Unequal),
            ..matching(call.if_is(Shape::Call)?)?
        });
    }
    let (pattern, subject) = pattern_and_subject(test)?;
    let is_whole = test.label() == "fullmatch";
    Some(Matching { subject, pattern: Pattern::behind(pattern)?, is_whole, found: true })
}

pub fn pattern_and_subject(call: Node) -> Option<(Node, Node)> {
    let (receiver, first) = (call.receiver()?, call.argument(0)?);
    match call.label() {
        "match" | "search" | "fullmatch" if receiver.name() == "re" => {
            Some((first, call.argument(1)?))
        }
        "match" | "search" | "fullmatch" if call.is_in(Language::Python) => Some((receiver, first)),
        "match" => Some((first, receiver)),
        "test" | "exec" | "is_match" => Some((receiver, first)),
        _ => None,
    }
}
