//! What the compilers conclude from the shape of an expression in a template.

use std::collections::BTreeSet;

use oxc_allocator::Allocator;
use oxc_ast::AstKind as K;

use super::{is_await, outside_functions, reference_name, switched};
use crate::edit::Edit;
use crate::js::parse;
use crate::js::placers::Placement;
use crate::js::template::{self, Compiler, Role, Template};
use crate::js::tree::Node;

pub fn objection(template: Template, edit: Edit, placement: &Placement) -> Option<&'static str> {
    let (tree, (before, after)) = (placement.host.tree, template.frame());
    let range = placement.span.range();
    if range.start < before.len() || range.end > tree.text.len() - after.len() {
        return Some("no switch fits into this part of the template");
    }
    if switched(placement).any(is_await) {
        return Some("an await in the template decides whether the component is asynchronous");
    }
    let (changes, reason): (fn(Node, Node, &Placement) -> bool, _) =
        match (template.compiler, template.role) {
            (Compiler::Vue, Role::Handler) => {
                (changes_handler, "Vue calls a handler or runs it, going by its shape")
            }
            (Compiler::Vue, Role::Prop) => {
                (makes_constant_anew, "Vue hands a child the same constant on every render")
            }
            (Compiler::SvelteLegacy, _) => {
                (loses_dependency, "the edit changes what this part of the template depends on")
            }
            _ => return None,
        };
    let (allocator, edited) = (Allocator::default(), edit.within(tree.root().span(), tree.text));
    let Ok(new) = parse::like(tree, &allocator, &edited) else { return Some(reason) };
    let old_code = template::whole(tree).unwrap_or(tree.root());
    changes(old_code, template::whole(&new).unwrap_or(new.root()), placement).then_some(reason)
}

/// A name, a member or a function is called with the event. A switch round it would only be run.
fn changes_handler(old: Node, new: Node, placement: &Placement) -> bool {
    let is_called = |code: Node| {
        let code = code.unwrapped();
        let last = code.child(0).filter(|_| matches!(code.kind(), K::ChainExpression(_)));
        let code = last.unwrap_or(code);
        code.is_function()
            || code.kind().is_member_expression_kind()
            || reference_name(code).is_some()
    };
    // Running a function that does nothing is the same as calling it.
    let is_idle = new.text() == crate::js::operators::IDLE;
    placement.span.contains(old.unwrapped().span())
        && (is_called(old) || (is_called(new) && !is_idle))
}

fn makes_constant_anew(old: Node, new: Node, _: &Placement) -> bool {
    let has_identity = |it: Node| {
        it.is_function()
            || matches!(
                it.kind(),
                K::ObjectExpression(_) | K::ArrayExpression(_) | K::RegExpLiteral(_)
            )
    };
    [old, new].into_iter().any(|code| names(code).is_empty() && code.subtree().any(has_identity))
}

/// Only a call or a member can give a new value without one of the remaining names changing.
fn loses_dependency(old: Node, new: Node, _: &Placement) -> bool {
    let is_opaque = |it: Node| it.head().is_some();
    names(old) != names(new) && outside_functions(new, new.span()).any(is_opaque)
}

fn names(code: Node<'_>) -> BTreeSet<&str> {
    code.subtree().filter_map(reference_name).filter(|&name| name != "undefined").collect()
}
