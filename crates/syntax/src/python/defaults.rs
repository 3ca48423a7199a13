//! Default values that can be swapped in a live function, so that only its callers meet the mutant.

use ruff_python_ast::AnyNodeRef as K;
use ruff_python_parser::parse_expression;

use super::placer::{Form, Placement};
use super::statements::is_preamble;
use super::tree::{Node, Tree};

/// A constant, which the edit turns into another.
pub struct DefaultValue<'a> {
    pub function: &'a str,
    pub parameter: &'a str,
    pub value: Node<'a>,
    /// The first statement that a call runs.
    pub entry: u32,
}

impl<'a> DefaultValue<'a> {
    pub fn of(tree: &'a Tree<'a>, placement: &Placement) -> Option<Self> {
        let Placement { form: Form::Expression, span, edited } = placement else { return None };
        let value = tree.innermost(*span).lineage().find(|it| it.kind().is_expression())?;
        let function = value.lineage().nth(3)?;
        let (K::ParameterWithDefault(parameter), K::StmtFunctionDef(definition)) =
            (value.parent().kind(), function.kind())
        else {
            return None;
        };
        let parameter = parameter.parameter.name.as_str();
        let is_constant = is_literal(value.text()) && is_literal(edited);
        // Such a function takes its arguments long before it runs.
        let yields = |it: Node| matches!(it.kind(), K::ExprYield(_) | K::ExprYieldFrom(_));
        let is_lazy = definition.is_async || function.subtree(|_| true).any(yields);
        let first = function.children().find(|&it| it.kind().is_statement() && !is_preamble(it))?;
        let entry = first.span().start;
        let is_mangled = parameter.starts_with("__");
        let is_nested =
            function.lineage().skip(1).any(|it| matches!(it.kind(), K::StmtFunctionDef(_)));
        (is_constant && !(is_lazy || is_mangled || is_nested) && tree.opens_line(entry))
            .then_some(Self { function: definition.name.as_str(), parameter, value, entry })
    }

    /// An expression that holds, on entry, whenever the call has taken the default.
    pub fn may_be_taken(&self) -> String {
        let is_unique =
            matches!(self.value.kind(), K::ExprNoneLiteral(_) | K::ExprBooleanLiteral(_));
        let operator = if is_unique { "is" } else { "==" };
        format!("{} {operator} ({})", self.parameter, self.value.text())
    }
}

fn is_literal(code: &str) -> bool {
    parse_expression(code).is_ok_and(|it| it.expr().is_literal_expr())
}
