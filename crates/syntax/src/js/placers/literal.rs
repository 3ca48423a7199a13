//! Code that something reads as text, and would no longer recognise with a switch inside it.

use incisor_model::Span;
use oxc_ast::AstKind as K;
use oxc_ast::ast::BinaryOperator;

use super::scope::Names;
use crate::js::items;
use crate::js::tree::{Node, Tree};

/// Whether the switch must go further out, where both versions of `node` are spelled in full.
pub fn is_matched_literally(node: Node, edited: &str) -> bool {
    let parent = node.parent();
    (parent.head() == Some(node) && is_replaced_by_bundlers(node))
        || is_exports_object(node)
        || is_asset_url(parent)
        || (is_asset_url(node) && matches!(parent.kind(), K::NewExpression(_)))
        || ((starts_with_word(node.text()) || starts_with_word(edited)) && leads_an_export(node))
}

/// Whether members of this object are constants that a bundler fills in.
pub fn is_replaced_by_bundlers(object: Node) -> bool {
    matches!(
        object.path().as_deref(),
        Some("process" | "process.env" | "import.meta" | "import.meta.env")
    )
}

fn is_asset_url(node: Node) -> bool {
    node.callee_path().as_deref() == Some("URL")
        && node.children().any(|it| it.path().as_deref() == Some("import.meta.url"))
}

/// Whether an edit to this node may change the names that Node finds in a CommonJS module.
pub fn changes_commonjs_exports(node: Node) -> bool {
    let is_exported_value = |it: Node| matches!(it.kind(), K::ObjectProperty(property) if property.key.is_specific_static_name("value"));
    let declares = |it: Node| it.callee_path().is_some_and(|path| declares_exports(it, &path));
    is_exports_object(node)
        || (matches!(node.kind(), K::ExpressionStatement(_)) && node.children().any(declares))
        || node.lineage().take_while(|&it| !is_exported_value(it)).any(declares)
}

fn declares_exports(call: Node, callee: &str) -> bool {
    let is_exports = |it: Node| matches!(it.path().as_deref(), Some("exports" | "module.exports"));
    match callee.rsplit('.').next() {
        Some("defineProperty") => call.child(1).is_some_and(is_exports),
        name => matches!(name, Some("__export" | "__exportStar")),
    }
}

fn is_exports_object(node: Node) -> bool {
    matches!(
        (node.kind(), node.parent().kind()),
        (K::ObjectExpression(_), K::AssignmentExpression(_))
    ) && node.parent().child(0).and_then(Node::path).as_deref() == Some("module.exports")
}

/// Node reads `module.exports = { a: b, c: d }` for as long as the values start with a word.
fn leads_an_export(node: Node) -> bool {
    let start = node.span().start;
    let Some(property) = node.lineage().find(|it| it.span().start != start) else { return false };
    let is_read_to_its_end = |earlier: Node| match earlier.kind() {
        K::ObjectProperty(_) => earlier
            .children()
            .next_back()
            .is_some_and(|value| starts_with_word(value.text()) && value.children().len() == 0),
        _ => true,
    };
    is_exports_object(property.parent())
        && property.parent().children().take_while(|&it| it != property).all(is_read_to_its_end)
}

fn starts_with_word(code: &str) -> bool {
    code.starts_with(|it: char| it.is_alphabetic() || matches!(it, '_' | '$'))
}

/// Functions that the file turns into text, to run where no switch can be asked.
pub fn quoted_functions(tree: &Tree, names: &Names) -> Vec<Span> {
    let is_quoted = |function: &Node| {
        is_turned_into_text(*function)
            || items::name(*function).filter(|_| has_a_binding(*function)).is_some_and(|name| {
                names
                    .uses(&name)
                    .iter()
                    .any(|&it| is_turned_into_text(it) && names.may_mean(it, *function))
            })
    };
    tree.root().subtree().filter(|it| it.is_function()).filter(is_quoted).map(Node::span).collect()
}

fn has_a_binding(function: Node) -> bool {
    function.precedence().is_none()
        || matches!(function.wrapped().parent().kind(), K::VariableDeclarator(_))
}

fn is_turned_into_text(node: Node) -> bool {
    let user = node.wrapped().parent();
    match user.kind() {
        K::StaticMemberExpression(it) => it.property.name == "toString",
        K::TemplateLiteral(_) => !matches!(user.parent().kind(), K::TaggedTemplateExpression(_)),
        K::BinaryExpression(it) => it.operator == BinaryOperator::Addition,
        K::CallExpression(_) => {
            node.wrapped().is_first_argument()
                && matches!(
                    user.callee_path().as_deref(),
                    Some("String" | "Function.prototype.toString.call")
                )
        }
        _ => false,
    }
}
