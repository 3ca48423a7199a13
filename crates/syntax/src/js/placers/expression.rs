//! Switches an expression: `(on ? edited : original)`.

use std::iter::successors;

use oxc_ast::AstKind as K;
use oxc_ast::ast::{PropertyKind, UnaryOperator};

use super::{Form, Placement, literal};
use crate::edit::Edit;
use crate::js::tree::Node;
use crate::js::{parse, seams};

pub fn place<'a>(node: Node<'a>, edit: Edit) -> Option<Placement<'a>> {
    node.precedence()?;
    if !is_read_as_value(node.wrapped()) || is_bound_to_its_chain(node) || !is_plain(node, node) {
        return None;
    }
    let edited = edit.within(node.span(), node.tree.text);
    if literal::is_matched_literally(node, &edited) || spills_over(node, &edited) {
        return None;
    }
    let fits = parse::expression(node.tree, &edited, |new| {
        new.precedence().is_some_and(|it| node.has_room_for(it)) && is_plain(new, node)
    })?;
    fits.then_some(Placement { form: Form::Expression, host: node, span: node.span(), edited })
}

/// False for assignment targets, keys, methods and the like, where no conditional may stand.
pub fn is_read_as_value(node: Node) -> bool {
    match node.parent().kind() {
        K::AssignmentExpression(it) => node.is(&it.right),
        K::AssignmentTargetWithDefault(it) => node.is(&it.init),
        K::AssignmentTargetPropertyIdentifier(it) => !node.is(&it.binding),
        K::AssignmentTargetPropertyProperty(it) => it.computed && node.is_key(),
        K::ForInStatement(it) => node.is(&it.right),
        K::ForOfStatement(it) => node.is(&it.right),
        K::ObjectProperty(it) if node.is_key() => it.computed,
        K::ObjectProperty(it) => !it.method && it.kind == PropertyKind::Init,
        K::BindingProperty(it) => it.computed,
        K::MethodDefinition(it) => it.computed && node.is_key(),
        K::PropertyDefinition(it) => it.computed || !node.is_key(),
        K::AccessorProperty(it) => it.computed || !node.is_key(),
        K::TaggedTemplateExpression(it) => node.is(&it.tag),
        K::UnaryExpression(it) => it.operator != UnaryOperator::Delete,
        K::UpdateExpression(_)
        | K::ArrayAssignmentTarget(_)
        | K::AssignmentTargetRest(_)
        | K::ChainExpression(_)
        | K::JSXAttribute(_)
        | K::JSXElement(_)
        | K::JSXFragment(_)
        | K::JSXOpeningElement(_)
        | K::JSXClosingElement(_)
        | K::JSXMemberExpression(_) => false,
        _ => true,
    }
}

/// Parentheses would end the short circuit of an earlier `?.`, or hand `new` another callee.
fn is_bound_to_its_chain(node: Node) -> bool {
    let mut links = node.lineage().take_while(|&it| it.parent().head() == Some(it));
    successors(Some(node), |it| it.head()).any(Node::is_optional)
        || links.any(|it| matches!(it.parent().kind(), K::NewExpression(_)))
}

/// Whether `code`, standing at `place`, gives nothing but its value: a conditional passes on no
/// `this`, no name and no reference.
fn is_plain(code: Node, place: Node) -> bool {
    let (code, place) = (code.unwrapped(), place.wrapped());
    let user = place.parent();
    let is_called = user.head() == Some(place)
        && matches!(user.kind(), K::CallExpression(_) | K::TaggedTemplateExpression(_));
    match code.kind() {
        K::IdentifierReference(it) => {
            let is_probed = matches!(user.kind(), K::UnaryExpression(it) if it.operator == UnaryOperator::Typeof);
            !(is_probed || (is_called && it.name == "eval"))
        }
        K::ArrowFunctionExpression(_) => !gives_a_name(user),
        K::Function(it) => it.id.is_some() || !gives_a_name(user),
        K::Class(it) => it.id.is_some() || !gives_a_name(user),
        // Compilers put the initialisers of fields right after this statement.
        K::CallExpression(it) => !it.callee.is_super(),
        K::ChainExpression(_) => !is_called,
        kind => !(is_called && kind.is_member_expression_kind()),
    }
}

fn gives_a_name(user: Node) -> bool {
    matches!(
        user.kind(),
        K::VariableDeclarator(_)
            | K::AssignmentExpression(_)
            | K::AssignmentPattern(_)
            | K::AssignmentTargetWithDefault(_)
            | K::AssignmentTargetPropertyIdentifier(_)
            | K::FormalParameter(_)
            | K::ObjectProperty(_)
            | K::PropertyDefinition(_)
            | K::AccessorProperty(_)
            | K::ExportDefaultDeclaration(_)
    )
}

/// Whether `edited`, spliced in, would change how the text around `node` is read.
fn spills_over(node: Node, edited: &str) -> bool {
    let (text, span) = (node.tree.text, node.span());
    // A line break after `return` ends the statement, and a comment may hide one.
    edited.starts_with(char::is_whitespace) && edited.contains(['\n', '\r'])
        || edited.starts_with("//")
        || edited.starts_with("/*")
        || seams::merge(&text[..span.start as usize], edited)
        || seams::merge(edited, &text[span.end as usize..])
        || seams::is_misread_at(node, edited)
        || seams::exposed_end(node).is_some() && !ends_alike(node.text(), edited)
        || seams::continues(edited.trim_start())
            && !seams::continues(node.text())
            && seams::exposed_start(node).is_some()
}

fn ends_alike(original: &str, edited: &str) -> bool {
    let is_update = |code: &str| code.ends_with("++") || code.ends_with("--");
    is_update(original) && is_update(edited)
}
