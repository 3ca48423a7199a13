//! Svelte's `$:` statements. The names in their text decide when, and in what order, they run.

use oxc_ast::AstKind as K;

use super::{reference_name, statement_around, switched};
use crate::edit::Edit;
use crate::js::parse;
use crate::js::placers::Placement;
use crate::js::tree::Node;

#[derive(PartialEq)]
enum Use {
    Read,
    Assigned,
    /// A member is assigned, or the old value is used too.
    Changed,
}

pub fn objection(edit: Edit, placement: &Placement) -> Option<&'static str> {
    let statement = statement_around(placement.host);
    // `$: name = value` also declares the name.
    let declares = |node: Node| {
        matches!(node.kind(), K::AssignmentExpression(_))
            && is_reactive(node.wrapped().parent().parent())
    };
    if switched(placement).any(|node| is_reactive(node) || declares(node)) {
        return Some("a `$:` statement must stay in its place");
    }
    if !is_reactive(statement) {
        return None;
    }
    let edited = edit.within(statement.span(), statement.tree.text);
    let is_alike = parse::statements(statement.tree, &edited, |new| {
        new.child(0).is_some_and(|new| uses(new) == uses(statement))
    });
    (is_alike != Some(true)).then_some("the edit changes what a `$:` statement depends on")
}

fn is_reactive(node: Node) -> bool {
    matches!(node.kind(), K::LabeledStatement(it) if it.label.name == "$")
        && super::is_top_level(node)
}

/// The outer names that a statement uses, in order of first use. A name that it also declares
/// somewhere may mean either thing, so each of its uses is listed.
fn uses(statement: Node) -> Vec<(String, Use)> {
    let mut found = Vec::new();
    for node in statement.subtree() {
        let Some(name) = reference_name(node).filter(|&it| it != "undefined") else {
            continue;
        };
        let mut around = node.lineage().take_while(|&it| it != statement);
        let entry = (name.to_owned(), use_of(node));
        if !around.any(|it| has_parameter(it, name))
            && (!found.contains(&entry) || statement.subtree().any(|it| binds(it, name)))
        {
            found.push(entry);
        }
    }
    found
}

fn binds(node: Node, name: &str) -> bool {
    matches!(node.kind(), K::BindingIdentifier(it) if it.name == name)
}

fn has_parameter(function: Node, name: &str) -> bool {
    let is_list = |it: &Node| matches!(it.kind(), K::FormalParameters(_));
    let mut parameters = function.children().filter(is_list).flat_map(Node::children);
    function.is_function() && parameters.any(|it| it.child(0).is_some_and(|it| binds(it, name)))
}

fn use_of(name: Node) -> Use {
    let mut path = name.wrapped();
    while path.parent().kind().is_member_expression_kind() && path.parent().head() == Some(path) {
        path = path.parent().wrapped();
    }
    match path.parent().kind() {
        K::AssignmentExpression(it) if path.is(&it.right) => Use::Read,
        K::AssignmentExpression(it) if it.operator.is_assign() && path == name => Use::Assigned,
        K::AssignmentExpression(_)
        | K::UpdateExpression(_)
        | K::ArrayAssignmentTarget(_)
        | K::AssignmentTargetRest(_)
        | K::AssignmentTargetWithDefault(_)
        | K::AssignmentTargetPropertyIdentifier(_)
        | K::AssignmentTargetPropertyProperty(_) => Use::Changed,
        _ => Use::Read,
    }
}
