//! Names the functions and classes around a node, such as `Cart.total`.

use oxc_ast::AstKind as K;

use super::tree::Node;

pub fn enclosing(node: Node) -> String {
    let is_item = |it: &Node| it.is_function() || matches!(it.kind(), K::Class(_));
    let mut names: Vec<_> = node.lineage().filter(is_item).filter_map(name).collect();
    names.reverse();
    names.join(".")
}

/// The name of a function or class: its own, or that of the place it is stored in.
pub fn name(item: Node) -> Option<String> {
    let own = match item.kind() {
        K::Function(it) => it.id.as_ref(),
        K::Class(it) => it.id.as_ref(),
        _ => None,
    };
    if let Some(own) = own {
        return Some(own.name.to_string());
    }
    let holder = item.wrapped().parent();
    let key = match holder.kind() {
        K::VariableDeclarator(it) => return it.id.get_identifier_name().map(|it| it.to_string()),
        K::AssignmentExpression(_) => return holder.child(0)?.path(),
        K::MethodDefinition(it) => &it.key,
        K::PropertyDefinition(it) => &it.key,
        K::ObjectProperty(it) => &it.key,
        _ => return None,
    };
    key.name().map(|name| name.into_owned())
}
