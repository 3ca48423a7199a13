//! Recognises mutants that change nothing but debug output.

use ruff_python_ast::{AnyNodeRef as K, Expr};

use super::tree::{Node, last_name};

/// Functions and methods that a message is commonly built with, and that change nothing.
const FORMATTERS: &str = "dumps format get id int isoformat items join keys len lower pformat \
    repr round str strip time type upper values";

/// Whether mutating `node` can only change what debug logging prints.
pub fn is_only_logging(node: Node) -> bool {
    let call = match node.kind() {
        K::StmtExpr(_) => node.children().next().filter(|&it| is_debug_call(it)),
        _ => node.lineage().find(|&it| is_debug_call(it)),
    };
    call.and_then(|call| call.children().next_back()).is_some_and(|it| !has_effects(it))
}

fn is_debug_call(node: Node) -> bool {
    let K::ExprCall(call) = node.kind() else { return false };
    let Expr::Attribute(method) = &*call.func else { return false };
    let receiver = last_name(&method.value).trim_start_matches('_').to_ascii_lowercase();
    matches!(method.attr.as_str(), "debug" | "trace")
        && (receiver.ends_with("logger") || receiver == "log" || receiver == "logging")
        && !node.text().to_ascii_lowercase().contains("audit")
}

fn has_effects(node: Node) -> bool {
    node.subtree(|_| true).any(|it| match it.kind() {
        K::ExprNamed(_) | K::ExprAwait(_) | K::ExprYield(_) | K::ExprYieldFrom(_) => true,
        K::ExprCall(call) => !FORMATTERS.split_whitespace().any(|it| it == last_name(&call.func)),
        _ => false,
    })
}
