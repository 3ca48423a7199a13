//! Tells code that only writes debug logs. The arguments of macros are never mutated anyway.

use syn::{Block, Expr, ExprIf, Stmt};

use super::parse::last_name;

const MACROS: [&str; 3] = ["dbg", "debug", "trace"];

pub fn only_logs(block: &Block) -> bool {
    let logs = |statement: &Stmt| match statement {
        Stmt::Macro(syn::StmtMacro { mac, .. })
        | Stmt::Expr(Expr::Macro(syn::ExprMacro { mac, .. }), _) => {
            MACROS.contains(&last_name(&mac.path).as_str())
        }
        Stmt::Expr(Expr::If(it), _) => only_chooses_logs(it),
        _ => false,
    };
    !block.stmts.is_empty() && block.stmts.iter().all(logs)
}

/// Such as `self.logger.debug("sent")`.
pub fn is_debug_call(call: &syn::ExprMethodCall) -> bool {
    let receiver = match &*call.receiver {
        Expr::Path(it) => last_name(&it.path),
        Expr::Field(syn::ExprField { member: syn::Member::Named(name), .. }) => name.to_string(),
        _ => return false,
    };
    let receiver = receiver.to_ascii_lowercase();
    (call.method == "debug" || call.method == "trace")
        && (receiver == "log" || receiver.ends_with("logger"))
}

pub fn only_chooses_logs(choice: &ExprIf) -> bool {
    only_logs(&choice.then_branch)
        && choice.else_branch.as_ref().is_none_or(|(_, other)| match &**other {
            Expr::If(it) => only_chooses_logs(it),
            Expr::Block(it) => only_logs(&it.block),
            _ => false,
        })
}
