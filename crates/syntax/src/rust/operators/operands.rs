//! Drops one operand of `&&` or `||`.

use syn::{BinOp, Expr, ExprBinary};

use super::Change;
use crate::rust::parse::{last_name, span_of};

/// Each becomes the constant that leaves the result to the others.
pub fn dropped(chain: &ExprBinary) -> Vec<Change> {
    let Some(constant) = neutral(chain) else { return Vec::new() };
    let operands = [&*chain.left, &*chain.right].into_iter().filter(|it| counts(it, constant));
    operands.map(|operand| (span_of(operand), constant.to_owned())).collect()
}

fn neutral(chain: &ExprBinary) -> Option<&'static str> {
    match chain.op {
        BinOp::And(_) => Some("true"),
        BinOp::Or(_) => Some("false"),
        _ => None,
    }
}

fn counts(operand: &Expr, constant: &str) -> bool {
    match operand {
        Expr::Paren(it) => counts(&it.expr, constant),
        // More of the same chain, which loses its own operands.
        Expr::Binary(it) => neutral(it) != Some(constant),
        // The code after a `let` needs its names.
        Expr::Let(_) | Expr::Lit(_) => false,
        // No test can vary it.
        Expr::Macro(it) => last_name(&it.mac.path) != "cfg",
        _ => true,
    }
}
