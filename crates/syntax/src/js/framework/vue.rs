//! Vue's compiler macros, and the code that is hoisted out of `<script setup>` with them.

use oxc_ast::AstKind as K;

use super::{function_around, is_top_level, reference_name, statement_around, switched};
use crate::js::placers::Placement;
use crate::js::tree::Node;

/// With those of Vue Router and Nuxt.
const MACROS: [&str; 9] = [
    "defineEmits",
    "defineExpose",
    "defineModel",
    "defineOptions",
    "definePage",
    "definePageMeta",
    "defineProps",
    "defineSlots",
    "withDefaults",
];

pub fn is_macro(node: Node) -> bool {
    node.callee_path().is_some_and(|path| MACROS.contains(&path.as_str()))
}

pub fn in_module(placement: &Placement) -> Option<&'static str> {
    let user = placement.host.wrapped().parent();
    let user = if user.callee_path().is_some() { user.wrapped().parent() } else { user };
    matches!(user.kind(), K::ExportDefaultDeclaration(_))
        .then_some("Vue's compiler reads the component's options")
}

pub fn in_setup(placement: &Placement) -> Option<&'static str> {
    let is_top = |node: &Node| {
        matches!(node.kind(), K::VariableDeclarator(_)) && is_top_level(node.parent())
    };
    let declarator = placement.host.lineage().find(is_top);
    if switched(placement).any(is_macro) || declarator.is_some_and(is_hoisted) {
        Some("Vue's compiler moves this code out of the component's setup")
    } else if declarator.is_some_and(|it| is_hoisted_constant(it, placement.host)) {
        Some("a compiler macro needs this value to be a constant")
    } else {
        None
    }
}

/// Whether this is a macro call, or the declaration around one, with its defaults for props.
fn is_hoisted(node: Node) -> bool {
    let value = match node.kind() {
        K::VariableDeclarator(_) => node.children().next_back().map_or(node, Node::unwrapped),
        _ => node,
    };
    is_macro(value) && value.callee_path().as_deref() != Some("defineExpose")
}

fn is_hoisted_constant(declarator: Node, edited: Node) -> bool {
    let name = declarator.child(0).map(Node::text);
    let statements = statement_around(declarator).parent().children();
    let candidates = statements.flat_map(Node::children).map(Node::unwrapped);
    let mut hoisted = candidates.filter(|&it| is_hoisted(it)).flat_map(Node::subtree);
    function_around(edited).is_none() && hoisted.any(|it| reference_name(it) == name)
}
