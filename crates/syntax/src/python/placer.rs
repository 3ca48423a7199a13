//! Finds where the switch for an edit may sit: round the smallest piece of code that holds the
//! edit, and that still means the same on its own. It knows nothing of operators.

use incisor_model::Span;
use ruff_python_ast::comparable::ComparableExpr;
use ruff_python_ast::{AnyNodeRef as K, Expr, ExprContext};
use ruff_python_parser::parse_expression;

use super::left_alone::is_type;
use super::scope::{Scopes, keeps_generator_kind};
use super::statements;
use super::tree::{self, Node, Tree, span_of};
use crate::edit::Edit;

/// Python refuses more than 200 open brackets, and each switch opens up to three.
const DEEPEST_SWITCH: usize = 48;
const CHANGES_SCOPE: &str = "it changes a function's local names, or whether it is a generator";

/// In the order in which they nest, where several have one span.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Form {
    /// Whole lines, behind `if` and `else`.
    Statements,
    /// A `case`, from the end of its pattern to its colon.
    Guard,
    Expression,
}

pub struct Placement {
    pub form: Form,
    pub span: Span,
    pub edited: String,
}

pub struct Placer<'a> {
    tree: &'a Tree<'a>,
    scopes: Scopes,
}

impl<'a> Placer<'a> {
    pub fn new(tree: &'a Tree<'a>) -> Self {
        Self { tree, scopes: Scopes::default() }
    }

    pub fn place(&mut self, edit: Edit) -> Result<Placement, &'static str> {
        let innermost = self.tree.innermost(edit.span);
        if let Some(placement) = removed_decorator(innermost, edit).or(new_guard(innermost, edit)) {
            return Ok(placement);
        }
        for node in innermost.lineage() {
            if let Some(placement) = self.round_expression(node, edit) {
                return Ok(placement);
            }
            let Some(run) = statements::holding(node, edit.span) else { continue };
            let Some(edited) = run.edited(edit)? else { continue };
            let parsed = tree::parse(&edited.module).map_err(|_| "the edit does not parse")?;
            let new_tree = Tree::new(&edited.module, &parsed);
            if !self.scopes.allow(&run.nodes, &[new_tree.root()]) {
                return Err(CHANGES_SCOPE);
            }
            return Ok(Placement { form: Form::Statements, span: run.span, edited: edited.code });
        }
        Err("no statement holds the whole edit")
    }

    fn round_expression(&mut self, node: Node, edit: Edit) -> Option<Placement> {
        if !can_hold_switch(node) {
            return None;
        }
        let text = self.tree.text;
        let edited = edit.within(node.span(), text);
        let alone = format!("({edited})");
        let parsed = tree::parse(&alone).ok()?;
        let new_tree = Tree::new(&alone, &parsed);
        let new = new_tree.root().children().next()?.children().next()?;

        // Reading a long chain again for each of its operands would take quadratic time.
        let is_fixed_operand = matches!(node.parent().kind(), K::ExprBoolOp(_))
            && matches!(edited.as_str(), "True" | "False")
            && !text[..node.span().start as usize].ends_with(char::is_alphanumeric)
            && !text[node.span().end as usize..].starts_with(char::is_alphanumeric);
        let same = (is_fixed_operand || is_grouped_alike(node, edit, &alone)?)
            && keeps_generator_kind(node, new)
            && self.scopes.allow(&[node], &[new]);
        same.then_some(Placement { form: Form::Expression, span: node.span(), edited })
    }
}

/// Whether its neighbours group the edited node as they would group `alone`, in parentheses.
fn is_grouped_alike(node: Node, edit: Edit, alone: &str) -> Option<bool> {
    let text = node.tree.text;
    let context = node.lineage().find(|it| !binds_operands(it.parent()))?.span();
    let grouped = Edit { span: node.span(), replacement: alone }.within(context, text);
    let original = read(&text[context.range()])?;
    let spliced = read(&edit.within(context, text))?;
    let same = ComparableExpr::from(&spliced) == ComparableExpr::from(&read(&grouped)?);
    Some(same && (!is_bare_list(&spliced) || is_bare_list(&original)))
}

fn read(code: &str) -> Option<Expr> {
    parse_expression(&format!("({code})")).ok().map(|parsed| parsed.into_expr())
}

/// Whether it owes its parentheses to [`read`], so that its commas could mean something else.
fn is_bare_list(expression: &Expr) -> bool {
    matches!(expression, Expr::Tuple(_) | Expr::Generator(_)) && span_of(expression).start == 0
}

fn binds_operands(node: Node) -> bool {
    matches!(
        node.kind(),
        K::ExprBinOp(_)
            | K::ExprBoolOp(_)
            | K::ExprCompare(_)
            | K::ExprUnaryOp(_)
            | K::ExprIf(_)
            | K::ExprLambda(_)
            | K::ExprAwait(_)
            | K::ExprAttribute(_)
            | K::ExprSubscript(_)
            | K::ExprCall(_)
            | K::ExprNamed(_)
    )
}

fn can_hold_switch(node: Node) -> bool {
    let is_value = match node.kind() {
        K::ExprName(it) => it.ctx == ExprContext::Load,
        K::ExprAttribute(it) => it.ctx == ExprContext::Load,
        K::ExprSubscript(it) => it.ctx == ExprContext::Load,
        K::ExprList(it) => it.ctx == ExprContext::Load,
        K::ExprTuple(it) => it.ctx == ExprContext::Load,
        K::ExprStarred(_) | K::ExprSlice(_) => false,
        other => other.is_expression(),
    };
    let forbids = |it: Node| it.is_prose() || is_type(it) || it.kind().is_pattern();
    is_value
        && node.lineage().filter(|it| it.kind().is_expression()).nth(DEEPEST_SWITCH).is_none()
        && !node.is_in_interpolation()
        && !node.lineage().any(forbids)
}

/// Switches to a decorator that does nothing, which spares a copy of the function.
fn removed_decorator(innermost: Node, edit: Edit) -> Option<Placement> {
    let text = innermost.tree.text;
    let around = innermost.lineage().take(2).flat_map(Node::children);
    let decorators =
        around.flat_map(|it| std::iter::once(it).chain(it.children().take_while(is_decorator)));
    decorators.filter(is_decorator).find_map(|decorator| {
        let own = decorator.span();
        let region = Span::new(own.start.min(edit.span.start), own.end.max(edit.span.end));
        let rest = Edit { span: own, replacement: "" }.within(region, text);
        let is_removed = edit.within(region, text).trim() == rest.trim();
        let span = decorator.children().next().filter(|_| is_removed)?.span();
        Some(Placement { form: Form::Expression, span, edited: "lambda it: it".into() })
    })
}

fn is_decorator(node: &Node) -> bool {
    matches!(node.kind(), K::Decorator(_))
}

/// Spares a copy of the whole `match`, where a `case` gains a guard that never holds.
fn new_guard(innermost: Node, edit: Edit) -> Option<Placement> {
    let case = innermost.lineage().find(|it| matches!(it.kind(), K::MatchCase(_)))?;
    let colon =
        span_of(case.tree.words(case.span().start, case.children().nth(1)?.span().start).last()?);
    let is_new = matches!(case.kind(), K::MatchCase(it) if it.guard.is_none())
        && edit.span == Span::new(colon.start, colon.start)
        && edit.replacement == " if False";
    is_new.then(|| Placement { form: Form::Guard, span: colon, edited: String::new() })
}
