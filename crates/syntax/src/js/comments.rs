//! A file's comments, each with the construct that it stands before.

use incisor_model::Span;
use oxc_ast::AstKind as K;

use super::tree::{Node, Tree, span_of};
use crate::ignore::Comment;

pub fn all(tree: &Tree) -> Vec<Comment> {
    let describe = |comment: &oxc_ast::Comment| {
        let mut span = span_of(&comment.span);
        let mut holder = tree.innermost(span);
        // In JSX the braces are part of the comment.
        if matches!(holder.kind(), K::JSXEmptyExpression(_)) {
            span = holder.parent().span();
            holder = holder.parent().parent();
        }
        Comment { span, content: span_of(&comment.content_span()), subject: subject(holder, span) }
    };
    tree.program.comments.iter().map(describe).collect()
}

fn subject(holder: Node, comment: Span) -> Option<Span> {
    let earlier = holder.count_children(|child| child.start < comment.end);
    let is_blank = |node: &Node| match node.kind() {
        K::JSXText(_) => node.text().trim().is_empty(),
        K::JSXExpressionContainer(it) => it.expression.as_expression().is_none(),
        _ => false,
    };
    let next = (earlier..).map_while(|position| holder.child(position)).find(|it| !is_blank(it))?;
    // Above `.filter(...)` in a chain, the comment is about that whole call.
    let is_method = holder.kind().is_member_expression_kind()
        && matches!(holder.parent().kind(), K::CallExpression(it) if holder.is(&it.callee));
    let last = if is_method { holder.parent() } else { next };
    Some(Span::new(next.span().start, last.span().end))
}
