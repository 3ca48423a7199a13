//! LogicalOperand: drops one operand of `&&` or `||`.

use incisor_model::Span;
use oxc_ast::AstKind as K;

use super::{Change, conditional};
use crate::js::seams;
use crate::js::tree::Node;

pub fn propose(node: Node) -> Vec<Change> {
    let chain = node.parent();
    let K::LogicalExpression(it) = chain.kind() else { return vec![] };
    if it.operator.is_coalesce() || has_a_like_mutant(node) {
        return vec![];
    }
    let goes_on = node.is(&it.left)
        || matches!(chain.parent().kind(), K::LogicalExpression(outer)
            if outer.operator == it.operator && chain.is(&outer.left));
    if goes_on || is_only_tested(chain) {
        // The same program as without the operand, by an edit that stays on the operand's line.
        return vec![Change::expression(node, if it.operator.is_and() { "true" } else { "false" })];
    }
    let left_end = chain.child(0).unwrap_or(node).span().end;
    let operator = node.tree.token_from(left_end);
    let is_beside = node.tree.slice(Span::new(left_end, operator)).trim_matches(' ').is_empty();
    let span = Span::new(if is_beside { left_end } else { operator }, node.span().end);
    vec![Change::tokens(node.tree, span, if seams::exposed_end(node).is_some() { ";" } else { "" })]
}

/// Another operator already fixes it to a constant, or spoils it as a fallback.
fn has_a_like_mutant(operand: Node) -> bool {
    let inner = conditional::ungrouped(operand);
    match inner.kind() {
        K::BooleanLiteral(_) | K::StringLiteral(_) | K::TemplateLiteral(_) => true,
        K::ArrayExpression(_) => true,
        K::ObjectExpression(it) => !it.properties.is_empty(),
        _ => conditional::is_boolean(inner),
    }
}

/// Whether nothing uses more of its value than its truth.
fn is_only_tested(chain: Node) -> bool {
    let passes_on = |it: Node| match it.kind() {
        K::ParenthesizedExpression(_) => true,
        K::LogicalExpression(it) => !it.operator.is_coalesce(),
        _ => false,
    };
    let top = chain.lineage().find(|it| !passes_on(it.parent())).unwrap_or(chain);
    match top.parent().kind() {
        K::IfStatement(_) | K::WhileStatement(_) | K::DoWhileStatement(_) => true,
        K::ForStatement(_) | K::ExpressionStatement(_) => true,
        K::ConditionalExpression(it) => top.is(&it.test),
        K::UnaryExpression(it) => it.operator.is_not(),
        _ => false,
    }
}
