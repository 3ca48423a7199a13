//! Changes numbers, strings and characters.

use syn::{Expr, Lit, LitInt};

use super::{NUMBER, STRING};

/// A longer array is a table of data, and would bury the other mutants.
const LONGEST_LIST: usize = 16;

/// The operator, and the literal that it puts in place of this one.
pub fn other(literal: &Lit) -> Option<(&'static str, String)> {
    let other_sign = |is_usual: bool| if is_usual { '!' } else { '?' };
    Some(match literal {
        Lit::Int(it) => (NUMBER, neighbour(it)?),
        Lit::Float(it) => {
            let value: f64 = it.base10_parse().ok()?;
            // A number too large to tell from its successor becomes zero.
            let is_huge = value >= f64::from(1 << f32::MANTISSA_DIGITS);
            (NUMBER, format!("{:?}{}", if is_huge { 0.0 } else { value + 1.0 }, it.suffix()))
        }
        Lit::Str(it) if it.value().is_empty() => (STRING, "\"incisor was here\"".into()),
        Lit::Str(_) => (STRING, "\"\"".into()),
        Lit::Char(it) => (STRING, format!("'{}'", other_sign(it.value() == '?'))),
        Lit::Byte(it) => (STRING, format!("b'{}'", other_sign(it.value() == b'?'))),
        // The length of a byte string is part of its type.
        _ => return None,
    })
}

/// One less always fits the type, the array and the shift. A step of 0 would only loop for ever.
fn neighbour(literal: &LitInt) -> Option<String> {
    let value: u128 = literal.base10_parse().ok()?;
    let (new, suffix) = (if value < 2 { value + 1 } else { value - 1 }, literal.suffix());
    Some(match literal.token().to_string().get(..2) {
        Some("0x") => format!("{new:#x}{suffix}"),
        Some("0o") => format!("{new:#o}{suffix}"),
        Some("0b") => format!("{new:#b}{suffix}"),
        _ => format!("{new}{suffix}"),
    })
}

pub fn is_table(expr: &Expr) -> bool {
    matches!(expr, Expr::Array(it) if it.elems.len() > LONGEST_LIST)
}
