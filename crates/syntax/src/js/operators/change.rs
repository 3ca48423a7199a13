//! Replacement text, fitted to its surroundings so that it reads as the operator meant it.

use incisor_model::Span;

use crate::js::seams;
use crate::js::tree::{Node, Tree};

pub struct Change {
    pub span: Span,
    pub replacement: String,
}

impl Change {
    /// Replaces tokens, keeping them apart from their neighbours.
    pub fn tokens(tree: &Tree, span: Span, code: &str) -> Self {
        let (before, after) = (&tree.text[..span.start as usize], &tree.text[span.end as usize..]);
        let gap = |left, right| if seams::merge(left, right) { " " } else { "" };
        let replacement = match code {
            "" => gap(before, after).to_owned(),
            _ => [gap(before, code), code, gap(code, after)].concat(),
        };
        Self { span, replacement }
    }

    /// Replaces `old`, the operator that follows the first operand of `node`.
    pub fn infix(node: Node, old: &str, new: &str) -> Self {
        let left_end = node.child(0).unwrap_or(node).span().end;
        Self::tokens(node.tree, node.tree.token(left_end, old), new)
    }

    /// Replaces an expression with one that binds at least as tightly.
    pub fn expression(node: Node, code: &str) -> Self {
        let mut code =
            if seams::is_misread_at(node, code) { format!("({code})") } else { code.to_owned() };
        if seams::continues(&code)
            && !seams::continues(node.text())
            && seams::exposed_start(node).is_some()
        {
            code.insert(0, ';');
        }
        if seams::exposed_end(node).is_some() {
            code.push(';');
        }
        Self::tokens(node.tree, node.span(), &code)
    }
}
