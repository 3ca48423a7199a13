//! BlockStatement: empties a block or a function body.

use oxc_ast::AstKind as K;

use super::Change;
use crate::js::tree::Node;

pub fn propose(node: Node) -> Vec<Change> {
    if !matches!(node.kind(), K::BlockStatement(_) | K::FunctionBody(_)) {
        return vec![];
    }
    // Without `super()` a constructor can only throw, which any test would notice.
    let kept =
        node.children().rfind(|it| it.is_super_statement() || matches!(it.kind(), K::Directive(_)));
    let calls_super_deeper = is_constructor_body(node)
        && !kept.is_some_and(Node::is_super_statement)
        && node
            .subtree()
            .any(|it| matches!(it.kind(), K::CallExpression(call) if call.callee.is_super()));
    if node.children().next_back() == kept || calls_super_deeper {
        return vec![];
    }
    let replacement = match kept {
        Some(kept) => {
            format!("{} }}", &node.tree.text[node.span().start as usize..kept.span().end as usize])
        }
        None => "{}".to_owned(),
    };
    vec![Change { span: node.span(), replacement }]
}

fn is_constructor_body(node: Node) -> bool {
    matches!(node.parent().parent().kind(), K::MethodDefinition(it) if it.kind.is_constructor())
}
