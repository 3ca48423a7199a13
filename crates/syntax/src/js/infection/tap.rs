//! Where a look may not be able to work a value out, the original passes on what it computes.

use incisor_model::{Lack, Level, Span};
use oxc_ast::AstKind as K;
use serde_json::{Value, json};

use super::contrast::Contrast;
use super::term::is_simple;
use crate::js::placers::{Form, Placement};
use crate::js::tree::Node;
use crate::js::{parse, seams};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tapped {
    Value(Span),
    Operands(Span, Span),
}

pub struct Tap {
    pub place: Tapped,
    /// Where the shim finds the rule.
    pub field: &'static str,
    pub rule: Value,
    /// If it has no contrast to name.
    pub level: Option<Level>,
}

impl Tap {
    pub fn of(placement: &Placement, contrasts: &[Contrast]) -> Option<Self> {
        if placement.form != Form::Expression {
            return None;
        }
        if let Some(tap) = of_pattern(placement).filter(|_| contrasts.len() <= 1) {
            return Some(Self { level: tap.level.filter(|_| contrasts.is_empty()), ..tap });
        }
        let (level, (place, contrast)) = match contrasts {
            [own, ..] if own.node != placement.host => return None,
            [own, holder, ..] if is_constant(&own.original) => (1, of_literal(own, holder)?),
            [own, ..] => (0, of_condition(own).or_else(|| of_operator(own, placement))?),
            [] => return None,
        };
        let mut rule = contrast.to_json();
        rule["level"] = json!(level);
        let is_needed = !is_simple(&contrasts[level].original);
        is_needed.then_some(Self { place, field: "tapped", rule, level: None })
    }
}

/// The mutant would also have left the condition's effects out, so this proves nothing.
fn of_condition<'a>(own: &Contrast<'a>) -> Option<(Tapped, Contrast<'a>)> {
    let is_forced = own.mutated[0] == "value" && own.mutated[1].is_boolean() && own.is_telling;
    let contrast = Contrast { original: json!(["name", 1]), is_proof: false, ..own.clone() };
    is_forced.then_some((Tapped::Value(own.node.span()), contrast))
}

/// Both versions evaluate the same operands.
fn of_operator<'a>(own: &Contrast<'a>, placement: &Placement) -> Option<(Tapped, Contrast<'a>)> {
    let (old, place) = operator(own.node)?;
    let new = parse::expression(own.node.tree, &placement.edited, |new| {
        let is_alike = new.children().map(Node::text).eq(own.node.children().map(Node::text));
        operator(new).filter(|_| is_alike).map(|(new, _)| new)
    })??;
    let [original, mutated] = [old, new].map(|it| json!(["binary", it, ["name", 0], ["name", 1]]));
    Some((place, Contrast { original, mutated, ..own.clone() }))
}

/// Both versions evaluate the other operand.
fn of_literal<'a>(own: &Contrast<'a>, holder: &Contrast<'a>) -> Option<(Tapped, Contrast<'a>)> {
    let is_plain = own.node.parent() == holder.node && is_constant(&own.mutated);
    let (operator, place) = operator(holder.node).filter(|_| is_plain)?;
    let original = json!(["binary", operator, ["name", 0], ["name", 1]]);
    let mut mutated = original.clone();
    mutated[if holder.node.child(0) == Some(own.node) { 2 } else { 3 }] = own.mutated.clone();
    Some((place, Contrast { original, mutated, is_proof: true, ..holder.clone() }))
}

fn is_constant(term: &Value) -> bool {
    term[0] == "value" || (term[0] == "unary" && term[2][0] == "value")
}

fn operator(node: Node) -> Option<(&'static str, Tapped)> {
    let K::BinaryExpression(it) = node.kind() else { return None };
    let place = Tapped::Operands(node.child(0)?.span(), node.child(1)?.span());
    seams::exposed_end(node).is_none().then_some((it.operator.as_str(), place))
}

/// A pattern is another object whenever it is reached, but may still match the same.
fn of_pattern(placement: &Placement) -> Option<Tap> {
    let site = placement.host;
    let pattern = if is_pattern_source(site) { site.parent() } else { site };
    let source =
        parse::expression(site.tree, &placement.edited, |new| match (site.kind(), new.kind()) {
            (K::RegExpLiteral(old), K::RegExpLiteral(new)) => {
                (old.regex.flags == new.regex.flags).then(|| new.regex.pattern.text.to_string())
            }
            (_, K::StringLiteral(new)) if pattern != site => Some(new.value.to_string()),
            _ => None,
        })??;
    seams::exposed_end(pattern).is_none().then(|| Tap {
        place: Tapped::Value(pattern.span()),
        field: "pattern",
        rule: json!(source),
        level: Some(Level { code: pattern.text().into(), lack: Some(Lack::Text) }),
    })
}

pub fn is_pattern_source(node: Node) -> bool {
    let user = node.parent();
    matches!(user.kind(), K::NewExpression(it) if it.callee.is_specific_id("RegExp"))
        && node.is_first_argument()
}
