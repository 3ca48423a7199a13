//! Operators say what changes. Each looks at one node and proposes changes to its text.

mod calls;
mod flow;
mod literals;
mod operand;
mod symbols;

use incisor_model::Span;

use super::tree::{Node, Tree};

type Change = (Span, String);
type Operator = fn(Node) -> Vec<Change>;

pub const OPERAND: &str = "LogicalOperand";

pub const ALL: &[(&str, Operator)] = &[
    ("Argument", calls::argument),
    ("ArithmeticOperator", symbols::arithmetic),
    ("ArrayDeclaration", literals::sequence),
    ("ArrowFunction", flow::lambda),
    ("AssignedValue", flow::assigned_value),
    ("AssignmentOperator", symbols::assignment),
    ("BooleanLiteral", literals::boolean),
    ("CallExpression", calls::statement),
    ("ConditionalExpression", flow::condition),
    ("DeleteStatement", flow::delete),
    ("EqualityOperator", symbols::comparison),
    (OPERAND, operand::propose),
    ("LogicalOperator", symbols::logical),
    ("LoopControl", flow::loop_control),
    ("MethodExpression", calls::opposite),
    ("NumberLiteral", literals::number),
    ("ObjectLiteral", literals::dictionary),
    ("RaiseStatement", flow::raise),
    ("ReturnValue", flow::return_value),
    ("StringLiteral", literals::string),
    ("UnaryOperator", symbols::unary),
];

/// Replaces tokens, keeping them apart from their neighbours, as in `return"a"`.
fn change(tree: &Tree, span: Span, code: &str) -> Change {
    let is_word = |it: char| it.is_alphanumeric() || it == '_';
    let gap = |left: &str, right: &str| {
        let quotes = ['"', '\''];
        let merges = (left.ends_with(is_word) && right.starts_with(is_word))
            || (left.ends_with(quotes) && right.starts_with(quotes));
        if merges { " " } else { "" }
    };
    let (before, after) = (&tree.text[..span.start as usize], &tree.text[span.end as usize..]);
    (span, [gap(before, code), code, gap(code, after)].concat())
}

fn replace(node: Node, code: &str) -> Vec<Change> {
    vec![change(node.tree, node.span(), code)]
}

/// A literal has a mutant of its own, which says more than `None` in its place would.
fn to_none(value: Node) -> Vec<Change> {
    let span = value.outer_span();
    let is_literal = value.kind().as_expr_ref().is_some_and(|it| {
        use ruff_python_ast::ExprRef as E;
        matches!(
            it,
            E::StringLiteral(_) | E::BytesLiteral(_) | E::NumberLiteral(_) | E::BooleanLiteral(_)
        )
    });
    if (is_literal && span == value.span()) || value.text() == "None" {
        return Vec::new();
    }
    vec![change(value.tree, span, "None")]
}
