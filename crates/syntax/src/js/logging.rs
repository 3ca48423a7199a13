//! Recognises mutants that change nothing but debug output.

use oxc_ast::AstKind as K;
use oxc_ast::ast::UnaryOperator;

use super::tree::Node;

/// Functions and methods that a message is commonly built with, and that change nothing.
const FORMATTERS: &str = "Boolean Date Number String entries filter format getTime inspect join \
    keys map now padEnd padStart repeat round slice stringify substring toFixed toISOString \
    toLowerCase toString toUpperCase trim values";

/// Whether mutating `node` can only change what debug logging prints.
pub fn is_only_logging(node: Node) -> bool {
    let is_message = |it: Node| is_debug_call(it.parent()) && !has_effects(it);
    does_nothing_but_log(node) || node.lineage().any(is_message)
}

fn does_nothing_but_log(node: Node) -> bool {
    match node.kind() {
        K::BlockStatement(_) | K::FunctionBody(_) => {
            node.children().len() > 0 && node.children().all(does_nothing_but_log)
        }
        K::ExpressionStatement(_) | K::ChainExpression(_) | K::ArrowFunctionExpression(_) => {
            node.children().next_back().is_some_and(does_nothing_but_log)
        }
        _ => is_debug_call(node) && !node.children().any(has_effects),
    }
}

fn is_debug_call(node: Node) -> bool {
    let Some(path) = node.callee_path().filter(|_| matches!(node.kind(), K::CallExpression(_)))
    else {
        return false;
    };
    let path = path.to_ascii_lowercase();
    let mut names = path.rsplit('.');
    let prints = match (names.next(), names.next()) {
        (Some("debug"), None) | (Some("log" | "debug" | "trace" | "info"), Some("console")) => true,
        (Some("debug" | "trace"), Some(receiver)) => {
            receiver.ends_with("logger") || receiver.trim_start_matches('_') == "log"
        }
        _ => false,
    };
    prints && !node.text().to_ascii_lowercase().contains("audit")
}

fn has_effects(node: Node) -> bool {
    node.subtree().any(|it| match it.kind() {
        K::AssignmentExpression(_)
        | K::UpdateExpression(_)
        | K::AwaitExpression(_)
        | K::YieldExpression(_)
        | K::TaggedTemplateExpression(_) => true,
        K::UnaryExpression(unary) => unary.operator == UnaryOperator::Delete,
        K::CallExpression(_) | K::NewExpression(_) => !it.head().is_some_and(is_formatter),
        _ => false,
    })
}

fn is_formatter(callee: Node) -> bool {
    let name = match callee.kind() {
        K::IdentifierReference(it) => it.name.as_str(),
        K::StaticMemberExpression(it) => it.property.name.as_str(),
        _ => return false,
    };
    FORMATTERS.split_whitespace().any(|formatter| formatter == name)
}
