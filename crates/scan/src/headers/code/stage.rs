//! Tells code that only runs in development from code that reaches production.

use std::sync::LazyLock;

use incisor_syntax::words;
use regex::Regex;

use super::program::{Node, parts};

const MAX_DEPTH: usize = 16;

static DEVELOPMENT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\b(dev|devel|develop|development|debug|local|localhost|test|tests|testing)\b")
        .unwrap()
});
static PRODUCTION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\b(prod|production)\b").unwrap());

pub fn reaches_production(node: &Node) -> bool {
    let mut child = node.clone();
    for parent in node.ancestors() {
        if is_for_development(&parent, &child) {
            return false;
        }
        child = parent;
    }
    true
}

/// The branch of a conditional expression that production takes, if that can be told.
pub fn production_branch<'r>(node: &Node<'r>) -> Option<Node<'r>> {
    let [first, second, otherwise] = parts(node).try_into().ok()?;
    let (condition, then) =
        if node.kind() == "ternary_expression" { (first, second) } else { (second, first) };
    Some(if in_production(&condition, 0)? { then } else { otherwise })
}

pub fn is_about_stage(branching: &Node) -> bool {
    branching.field("condition").is_some_and(|it| in_production(&it, 0).is_some())
}

fn is_for_development(parent: &Node, child: &Node) -> bool {
    let is_child = |field| parent.field(field).is_some_and(|it| it.node_id() == child.node_id());
    match &*parent.kind() {
        "if_statement" | "elif_clause" => {
            let holds = parent.field("condition").and_then(|it| in_production(&it, 0));
            !is_child("condition") && holds == Some(!is_child("consequence"))
        }
        "ternary_expression" | "conditional_expression" => {
            production_branch(parent).is_some_and(|it| it.node_id() != child.node_id())
        }
        "binary_expression" | "boolean_operator" => {
            is_child("right") && in_production(parent, 0) == Some(false)
        }
        // `class DevConfig`, `devServer: {}`, `const devPolicy`.
        "class_definition" | "pair" | "variable_declarator" | "assignment" => {
            let name = ["name", "key", "left"].iter().find_map(|field| parent.field(field));
            name.is_some_and(|name| DEVELOPMENT.is_match(&words(&name.text()).join(" ")))
        }
        _ => false,
    }
}

/// What a condition on the stage comes to in production.
fn in_production(condition: &Node, depth: usize) -> Option<bool> {
    if depth > MAX_DEPTH {
        return None;
    }
    let inner = parts(condition);
    let part = |at: usize| in_production(inner.get(at)?, depth + 1);
    let operator = condition.children().find(|it| !it.is_named()).map(|it| it.text().into_owned());
    match operator.as_deref() {
        Some("(") => part(0),
        Some("!" | "not") => part(0).map(|it| !it),
        Some(operator @ ("&&" | "and" | "||" | "or")) => {
            let decisive = matches!(operator, "||" | "or");
            let sides = [part(0), part(1)];
            if sides.contains(&Some(decisive)) { Some(decisive) } else { sides[0].and(sides[1]) }
        }
        operator => {
            // A pattern's `test` method is no stage.
            let text = words(&condition.text().replace(".test(", "(")).join(" ");
            let (development, production) =
                (DEVELOPMENT.is_match(&text), PRODUCTION.is_match(&text));
            let is_denied = matches!(operator, Some("!=" | "!==" | "not in" | "is not"))
                != text.ends_with(" false");
            (development != production).then_some(production != is_denied)
        }
    }
}
