//! Changes constants, and empties collections.

use ruff_python_ast::{AnyNodeRef as K, ExprContext, Number, UnaryOp};

use super::{Change, replace, symbols};
use crate::python::tree::Node;

const FILLER: &str = "\"incisor was here\"";

pub fn boolean(node: Node) -> Vec<Change> {
    match node.kind() {
        K::ExprBooleanLiteral(it) => replace(node, if it.value { "False" } else { "True" }),
        K::ExprUnaryOp(it) if it.op == UnaryOp::Not => symbols::without_prefix(node),
        _ => Vec::new(),
    }
}

pub fn number(node: Node) -> Vec<Change> {
    let K::ExprNumberLiteral(it) = node.kind() else { return Vec::new() };
    // A number too large to tell from its successor becomes zero.
    let next = |value: f64| if value + 1.0 == value { 0.0 } else { value + 1.0 };
    let code = match &it.value {
        Number::Int(it) => it.as_u64().map_or(0, |it| it.wrapping_add(1)).to_string(),
        Number::Float(value) => format!("{:?}", next(*value)),
        Number::Complex { imag, .. } => format!("{:?}j", next(*imag)),
    };
    // As in `0x10.real`, where the dot would become a decimal point.
    let is_before_dot = node.tree.text[node.span().end as usize..].starts_with('.');
    replace(node, &if is_before_dot { format!("({code})") } else { code })
}

pub fn string(node: Node) -> Vec<Change> {
    let (prefix, is_empty) = match node.kind() {
        K::ExprStringLiteral(it) => ("", it.value.is_empty()),
        K::ExprBytesLiteral(it) => ("b", it.value.is_empty()),
        K::ExprFString(it) => ("", it.value.is_empty_literal()),
        _ => return Vec::new(),
    };
    let code = format!("{prefix}{}", if is_empty { FILLER } else { "\"\"" });
    if !node.is_in_interpolation() {
        return replace(node, &code);
    }
    // Before Python 3.12, only quotes that differ from those of the f-string may stand here.
    match node.text().chars().next_back() {
        Some(quote) if !node.text().ends_with(&quote.to_string().repeat(3)) => {
            replace(node, &code.replace('"', &quote.to_string()))
        }
        _ => Vec::new(),
    }
}

pub fn sequence(node: Node) -> Vec<Change> {
    let is_index = matches!(node.parent().kind(), K::ExprSubscript(it) if node.is(&it.slice));
    match node.kind() {
        K::ExprList(it) if it.ctx == ExprContext::Load && !is_in_index(node) => {
            replace(node, if it.elts.is_empty() { "[None]" } else { "[]" })
        }
        K::ExprTuple(it) if it.ctx == ExprContext::Load && !is_index && !it.elts.is_empty() => {
            replace(node, "()")
        }
        K::ExprSet(_) => replace(node, "set()"),
        _ => Vec::new(),
    }
}

/// As the parameters in `Callable[[int], str]` are.
fn is_in_index(node: Node) -> bool {
    let tuple = node.parent();
    matches!(tuple.kind(), K::ExprTuple(_))
        && matches!(tuple.parent().kind(), K::ExprSubscript(it) if tuple.is(&it.slice))
}

pub fn dictionary(node: Node) -> Vec<Change> {
    match node.kind() {
        K::ExprDict(it) if !it.items.is_empty() => replace(node, "{}"),
        _ => Vec::new(),
    }
}
