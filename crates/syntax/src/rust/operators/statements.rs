//! Skips a statement that is there for its effect.

use std::collections::HashSet;

use syn::{Expr, Lit, Pat, Stmt};

use super::{ASSIGNMENT_STATEMENT, CALL, calls};
use crate::rust::parse::{is_output, last_name};

/// The code after these does not compile unless they run.
const ENDS: [&str; 5] = ["abort", "exit", "panic_any", "resume_unwind", "unreachable_unchecked"];
/// These only manage memory.
const UNSEEN: [&str; 5] = ["drop", "forget", "reserve", "reserve_exact", "shrink_to_fit"];

/// Unlike a deleted statement, it still fixes types and uses names, so the edit compiles.
pub fn skipped(code: &str) -> String {
    format!("if false {{ {code} }}")
}

/// The operator that skips this statement. `unset` names the variables declared without a value.
pub fn operator(statement: &Stmt, unset: &HashSet<String>) -> Option<&'static str> {
    match statement {
        Stmt::Expr(Expr::Assign(it), Some(_)) => {
            let is_first_value = match &*it.left {
                Expr::Path(name) => unset.contains(&last_name(&name.path)),
                Expr::Tuple(_) => !unset.is_empty(),
                _ => false,
            };
            // The opposite constant says the same.
            let is_flag = matches!(&*it.right, Expr::Lit(it) if matches!(it.lit, Lit::Bool(_)));
            (!is_first_value && !is_flag).then_some(ASSIGNMENT_STATEMENT)
        }
        Stmt::Expr(expr, Some(_)) => is_call(expr).then_some(CALL),
        Stmt::Local(it) if matches!(it.pat, Pat::Wild(_)) => {
            is_call(&it.init.as_ref()?.expr).then_some(CALL)
        }
        Stmt::Macro(it) => (it.semi_token.is_some() && is_output(&it.mac)).then_some(CALL),
        _ => None,
    }
}

/// The names that a `let` without a value declares.
pub fn names(pattern: &Pat) -> Vec<String> {
    match pattern {
        Pat::Ident(it) => vec![it.ident.to_string()],
        Pat::Type(it) => names(&it.pat),
        Pat::Tuple(it) => it.elems.iter().flat_map(names).collect(),
        _ => Vec::new(),
    }
}

fn is_call(expr: &Expr) -> bool {
    match expr {
        Expr::Try(it) => is_call(&it.expr),
        Expr::Await(it) => is_call(&it.base),
        Expr::Macro(it) => is_output(&it.mac),
        _ => calls::name(expr)
            .is_some_and(|name| !ENDS.contains(&name.as_str()) && !UNSEEN.contains(&name.as_str())),
    }
}
