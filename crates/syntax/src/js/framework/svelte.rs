//! Svelte's runes, stores and props.

use std::collections::BTreeSet;

use oxc_allocator::Allocator;
use oxc_ast::AstKind as K;

use super::{function_around, outside_functions, reference_name, switched};
use crate::edit::Edit;
use crate::js::placers::{Form, Placement};
use crate::js::tree::Node;
use crate::js::{Script, parse};

const RUNES: [&str; 7] =
    ["$bindable", "$derived", "$effect", "$host", "$inspect", "$props", "$state"];
/// These give a plain value, and may stand anywhere.
const FREE_RUNES: [&str; 6] = [
    "$effect.pending",
    "$effect.root",
    "$effect.tracking",
    "$host",
    "$state.eager",
    "$state.snapshot",
];

/// One rune takes the whole component out of legacy mode.
pub fn calls_runes(script: Script) -> bool {
    let allocator = Allocator::default();
    parse::script(&allocator, script).is_ok_and(|tree| dollar_names(tree.root()).contains(RUNES[0]))
}

/// `$inspect(...)` and its kin, which are dropped from production builds.
pub fn is_inspection(node: Node) -> bool {
    let first = std::iter::successors(Some(node), |it| it.head()).last();
    matches!(node.kind(), K::CallExpression(_))
        && first.and_then(reference_name) == Some("$inspect")
}

pub fn objection(edit: Edit, placement: &Placement) -> Option<&'static str> {
    if switched(placement).any(|node| is_displaced(node, placement)) {
        Some("a rune must stay in its place")
    } else if changes_dollar_names(edit, placement) {
        Some("the edit removes the script's last rune, or its last use of a store")
    } else {
        None
    }
}

fn is_displaced(node: Node, placement: &Placement) -> bool {
    let Some(path) = node.callee_path() else { return false };
    let rune = path.split('.').next().unwrap_or_default();
    if !RUNES.contains(&rune) || FREE_RUNES.contains(&path.as_str()) {
        return false;
    }
    match (placement.form, node.wrapped().parent().kind()) {
        (Form::Expression | Form::Property, _) => true,
        (_, K::ExpressionStatement(_)) => path == "$inspect.trace",
        // In a constructor, an assignment declares a field of the class.
        (_, K::AssignmentExpression(_)) => true,
        _ => false,
    }
}

fn changes_dollar_names(edit: Edit, placement: &Placement) -> bool {
    let tree = placement.host.tree;
    if !tree.slice(placement.span).contains('$') {
        return false;
    }
    let edited = edit.within(tree.root().span(), tree.text);
    let allocator = Allocator::default();
    let Ok(new) = parse::like(tree, &allocator, &edited) else { return true };
    dollar_names(new.root()) != dollar_names(tree.root())
}

/// A mention of `$store` subscribes to it, and one of any rune sets the component's mode.
fn dollar_names(script: Node<'_>) -> BTreeSet<&str> {
    let names = script.subtree().filter_map(reference_name).filter(|name| name.starts_with('$'));
    names.map(|name| if RUNES.contains(&name) { RUNES[0] } else { name }).collect()
}

/// A default without a call in it is evaluated at once, and one with a switch when it is first read.
pub fn in_prop_default(placement: &Placement) -> Option<&'static str> {
    let declares_props = |node: &Node| {
        let value = node.children().next_back().and_then(|it| it.unwrapped().callee_path());
        let statement = node.parent();
        let is_exported_let = matches!(statement.kind(), K::VariableDeclaration(it) if !it.kind.is_const())
            && statement.parent().kind().is_module_declaration();
        matches!(node.kind(), K::VariableDeclarator(_))
            && (is_exported_let || value.as_deref() == Some("$props"))
    };
    let declarator = placement.host.lineage().find(declares_props)?;
    let is_default = |node: &Node| matches!(node.kind(), K::AssignmentPattern(_));
    let holder = placement.host.lineage().find(is_default).unwrap_or(declarator);
    let value = holder.children().next_back()?;
    let mut names = outside_functions(value, value.span()).filter_map(reference_name);
    (function_around(placement.host).is_none() && names.any(|name| name != "$bindable"))
        .then_some("a switch would change when Svelte evaluates this prop's default")
}
