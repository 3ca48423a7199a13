//! Prepares the infection check: the original passes its conditions, and the operands of its
//! comparisons, through the probe. Nothing is evaluated twice, and nothing moves.

use std::collections::BTreeMap;

use incisor_model::{Clue, Lack, Level, Mutation, Span, Switch};
use syn::{BinOp, Expr};

use super::parse::span_of;
use crate::layers::Layer;

const ORDERINGS: [&str; 4] = ["<", "<=", ">", ">="];

/// An expression that is known to be a `bool`.
pub struct Test {
    span: Span,
    /// The left operand, the operator and the right operand of a comparison.
    parts: Option<[Span; 3]>,
    /// It is a name, or compares names and literals: with primitive types it has no effects.
    is_inert: bool,
}

impl Test {
    pub fn of(expr: &Expr) -> Self {
        let is_atom = |it: &Expr| matches!(it, Expr::Path(_) | Expr::Lit(_));
        match expr {
            Expr::Binary(it) if is_comparison(expr) => Self {
                span: span_of(expr),
                parts: Some([span_of(&it.left), span_of(&it.op), span_of(&it.right)]),
                is_inert: is_atom(&it.left) && is_atom(&it.right),
            },
            _ => Self { span: span_of(expr), parts: None, is_inert: is_atom(expr) },
        }
    }
}

pub fn is_comparison(expr: &Expr) -> bool {
    use BinOp::{Eq, Ge, Gt, Le, Lt, Ne};
    matches!(expr, Expr::Binary(it) if matches!(it.op, Eq(_) | Ne(_) | Lt(_) | Le(_) | Gt(_) | Ge(_)))
}

/// How to read what the probe logs of one tap, for one mutant.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Check {
    pub switch: Switch,
    pub tap: Switch,
    /// For each outcome, what the original gives and what the mutant would. Operands are `<`, `=`
    /// or `>`, and a condition is `t` or `f`.
    pub results: Vec<(char, bool, bool)>,
    /// The same result means that the mutant would have done the same.
    pub is_proof: bool,
}

#[derive(Default)]
pub struct Infection {
    pub clues: Vec<(Switch, Clue)>,
    pub checks: Vec<Check>,
    /// By a test's span, and its operands if those are tapped: the first switch that needs it.
    taps: BTreeMap<(Span, Option<[Span; 2]>), Switch>,
}

impl Infection {
    pub fn add(&mut self, text: &str, tests: &[Test], switch: Switch, mutation: &Mutation) {
        let is_mutated = |it: &&Test| {
            it.span == mutation.span || it.parts.is_some_and(|[_, op, _]| op == mutation.span)
        };
        let Some(test) = tests.iter().find(is_mutated) else { return };
        let (code, new) = (&text[test.span.range()], mutation.replacement.trim());
        let old = test.parts.map_or("", |[_, operator, _]| &text[operator.range()]);
        let forced = new.parse::<bool>().ok().filter(|_| test.span == mutation.span);
        let is_swapped = test.span != mutation.span;
        // An attribute may remove the code, and a future may move on to another thread.
        if code.starts_with(['#', '/']) || code.contains("await") {
            return;
        }
        let taps_operands =
            ORDERINGS.contains(&old) && (is_swapped || (forced.is_some() && test.is_inert));
        let results: Option<Vec<_>> = if taps_operands {
            let result = |it| Some((it, holds(old, it)?, forced.or_else(|| holds(new, it))?));
            ['<', '=', '>'].into_iter().map(result).collect()
        } else {
            let is_negated = matches!((old, new), ("==", "!=") | ("!=", "=="))
                || (test.parts.is_none() && code.strip_prefix('!').map(str::trim) == Some(new));
            let result = |(it, truth): (char, bool)| {
                Some((it, truth, forced.or(is_negated.then_some(!truth))?))
            };
            [('t', true), ('f', false)].into_iter().map(result).collect()
        };
        let Some(results) = results else { return };
        let operands = test.parts.filter(|_| taps_operands).map(|[left, _, right]| [left, right]);
        let tap = *self.taps.entry((test.span, operands)).or_insert(switch);
        let is_proof = taps_operands || (test.is_inert && test.parts.is_none());
        self.checks.push(Check { switch, tap, results, is_proof });
        let lack = forced.map(Lack::of_forcing).or_else(|| Lack::of_swap(old, new));
        let clue = Clue {
            levels: vec![Level { code: code.into(), lack }],
            operands: operands.iter().flatten().map(|it| text[it.range()].into()).collect(),
            ..Clue::default()
        };
        self.clues.push((switch, clue));
    }

    /// They go inside the switches. `probe` is the path of the module that has the functions.
    pub fn layers(&self, probe: &str) -> Vec<Layer> {
        let wrap = |span, before, after: &str| Layer {
            span,
            before,
            after: after.into(),
            replaces: false,
        };
        let layers = self.taps.iter().flat_map(|(&(span, operands), tap)| match operands {
            None => vec![wrap(span, format!(" {probe}::truth({tap}, "), ")")],
            Some([left, right]) => vec![
                wrap(left, format!("(*{probe}::left({tap}, &("), ")))"),
                wrap(right, format!("(*{probe}::right({tap}, &("), ")))"),
            ],
        });
        layers.collect()
    }
}

fn holds(operator: &str, outcome: char) -> Option<bool> {
    match operator {
        "!=" => Some(outcome != '='),
        "==" | "<" | "<=" | ">" | ">=" => Some(operator.contains(outcome)),
        _ => None,
    }
}
