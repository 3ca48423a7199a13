//! Switches the name in a member access: `object[on ? "edited" : "original"]`.
//!
//! This copies nothing, keeps `this`, and is not reached when an optional chain stops short.

use incisor_model::Span;
use oxc_ast::AstKind as K;

use super::{Form, Placement, literal};
use crate::edit::Edit;
use crate::js::tree::Node;

pub fn place<'a>(node: Node<'a>, edit: Edit) -> Option<Placement<'a>> {
    let (K::IdentifierName(_), K::StaticMemberExpression(member)) =
        (node.kind(), node.parent().kind())
    else {
        return None;
    };
    let object = node.parent().head()?;
    let edited = edit.within(node.span(), node.tree.text);
    if !is_name(&edited) || !is_name(node.text()) || literal::is_replaced_by_bundlers(object) {
        return None;
    }
    let start =
        if member.optional { node.span().start } else { node.tree.token_from(object.span().end) };
    let span = Span::new(start, node.span().end);
    Some(Placement { form: Form::Property, host: node, span, edited })
}

fn is_name(text: &str) -> bool {
    text.starts_with(|it: char| !it.is_ascii_digit())
        && text.chars().all(|it| it.is_ascii_alphanumeric() || matches!(it, '_' | '$'))
}
