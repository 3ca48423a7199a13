//! StringLiteral: empties a string or template, or fills an empty one.

use oxc_ast::AstKind as K;

use super::{Change, FILLER};
use crate::js::tree::Node;

pub fn propose(node: Node) -> Vec<Change> {
    let is_empty = match node.kind() {
        K::StringLiteral(it) if is_value(node) => it.value.is_empty(),
        K::TemplateLiteral(_) if !node.is_key() => node.text() == "``",
        _ => return vec![],
    };
    let quote = &node.text()[..1];
    let content = if is_empty { FILLER } else { "" };
    vec![Change { span: node.span(), replacement: [quote, content, quote].concat() }]
}

fn is_value(node: Node) -> bool {
    let parent = node.parent();
    !node.is_key()
        && !matches!(parent.kind(), K::JSXAttribute(_) | K::ExpressionStatement(_))
        && parent.callee_path().as_deref() != Some("Symbol")
}
