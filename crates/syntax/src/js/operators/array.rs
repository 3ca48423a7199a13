//! ArrayDeclaration: empties an array, or fills an empty one.

use oxc_ast::AstKind as K;

use super::{Change, FILLER};
use crate::js::tree::{Node, span_of};

pub fn propose(node: Node) -> Vec<Change> {
    let (callee, types, arguments) = match node.kind() {
        K::ArrayExpression(it) => {
            let new = if it.elements.is_empty() { format!("[\"{FILLER}\"]") } else { "[]".into() };
            return vec![Change::expression(node, &new)];
        }
        K::CallExpression(it) if !it.optional => (&it.callee, &it.type_arguments, &it.arguments),
        K::NewExpression(it) => (&it.callee, &it.type_arguments, &it.arguments),
        _ => return vec![],
    };
    if !callee.is_specific_id("Array") {
        return vec![];
    }
    let name_end = types.as_ref().map_or(span_of(callee).end, |types| types.span.end);
    let name = &node.tree.text[node.span().start as usize..name_end as usize];
    let new = if arguments.is_empty() { "([])" } else { "()" };
    vec![Change::expression(node, &format!("{name}{new}"))]
}
