//! Removes calls, spoils their arguments, and calls the opposite function.

use incisor_model::Span;
use ruff_python_ast::token::TokenKind;
use ruff_python_ast::{AnyNodeRef as K, Expr};

use super::{Change, replace, to_none};
use crate::python::tree::{Node, last_name, span_of};

/// `None` as their argument could only raise.
const STRICT_BUILTINS: [&str; 3] = ["len", "isinstance", "issubclass"];
const OPPOSITE_FUNCTIONS: [(&str, &str); 2] = [("min", "max"), ("any", "all")];
const OPPOSITE_METHODS: [(&str, &str); 9] = [
    ("lower", "upper"),
    ("lstrip", "rstrip"),
    ("startswith", "endswith"),
    ("find", "rfind"),
    ("index", "rindex"),
    ("ljust", "rjust"),
    ("partition", "rpartition"),
    ("removeprefix", "removesuffix"),
    ("union", "intersection"),
];

pub fn statement(node: Node) -> Vec<Change> {
    let K::StmtExpr(it) = node.kind() else { return Vec::new() };
    let value = it.value.as_await_expr().map_or(&it.value, |it| &it.value);
    if value.is_call_expr() { replace(node, "pass") } else { Vec::new() }
}

pub fn argument(node: Node) -> Vec<Change> {
    let list = node.parent();
    let (K::Arguments(_), K::ExprCall(call)) = (list.kind(), list.parent().kind()) else {
        return Vec::new();
    };
    if matches!(&*call.func, Expr::Name(it) if STRICT_BUILTINS.contains(&it.id.as_str())) {
        return Vec::new();
    }
    match node.kind() {
        K::Keyword(it) => {
            let value = node.children().next_back().filter(|_| it.arg.is_some());
            value.into_iter().flat_map(to_none).chain([removal(node)]).collect()
        }
        K::ExprStarred(_) => vec![removal(node)],
        _ => to_none(node),
    }
}

/// Takes the comma after the argument with it.
fn removal(argument: Node) -> Change {
    let Span { start, end } = argument.span();
    let next = argument.tree.words(end, u32::MAX).next();
    let comma = next.filter(|token| token.kind() == TokenKind::Comma);
    (Span::new(start, comma.map_or(end, |token| span_of(token).end)), String::new())
}

pub fn opposite(node: Node) -> Vec<Change> {
    let K::ExprCall(call) = node.kind() else { return Vec::new() };
    let name = last_name(&call.func);
    let among = |pairs: &[(&'static str, &'static str)]| {
        let both_ways = pairs.iter().flat_map(|&(one, other)| [(one, other), (other, one)]);
        both_ways.into_iter().find(|&(old, _)| old == name).map(|(_, new)| new)
    };
    let (span, new) = match &*call.func {
        Expr::Name(it) => (span_of(it), among(&OPPOSITE_FUNCTIONS)),
        Expr::Attribute(it) => {
            // Without a limit, splitting from either end gives the same parts.
            let is_limited =
                call.arguments.len() > 1 || call.arguments.find_keyword("maxsplit").is_some();
            let new = match name {
                "deepcopy" => Some("copy"),
                "strip" => Some("lstrip"),
                "split" | "rsplit" if is_limited => among(&[("split", "rsplit")]),
                _ => among(&OPPOSITE_METHODS),
            };
            (span_of(&it.attr), new)
        }
        _ => return Vec::new(),
    };
    new.map(|new| (span, new.to_owned())).into_iter().collect()
}
