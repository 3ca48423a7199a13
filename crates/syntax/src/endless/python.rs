//! The facts about loops, from Python.

use incisor_model::Span;
use ruff_python_ast::{AnyNodeRef as K, CmpOp, Expr, Stmt};

use super::{Fact, Step, is_harmless, step_of};
use crate::ParseError;
use crate::python::tree::{Node, Tree, parse, span_of};

pub(super) fn facts(text: &str) -> Result<Vec<(Span, Fact)>, ParseError> {
    let parsed = parse(text)?;
    let tree = Tree::new(text, &parsed);
    let (mut facts, mut shared) = (Vec::new(), Vec::new());
    for node in tree.root().subtree(|_| true) {
        let whole = node.span();
        // An `else` is no part of its loop.
        let through = |body: &[Stmt]| {
            Span::new(whole.start, body.last().map_or(whole.end, |last| span_of(last).end))
        };
        let is =
            |test: &Expr, value| test.as_boolean_literal_expr().is_some_and(|it| it.value == value);
        match node.kind() {
            K::StmtWhile(it) => {
                let test = (!is(&it.test, true)).then(|| span_of(&*it.test));
                // From just inside, so that the loop does not hold its own mark as breakable.
                let repeated = Span::new(whole.start + 1, through(&it.body).end);
                facts.push((through(&it.body), Fact::Breakable));
                let start = whole.start;
                facts.push((repeated, Fact::Loop { start, test, is_tested_first: true }));
                facts.extend(test.is_none().then(|| (span_of(&*it.test), Fact::Always(start))));
            }
            K::StmtFor(it) if !it.is_async => facts.push((through(&it.body), Fact::Breakable)),
            K::StmtIf(it) if is(&it.test, false) => facts.push((through(&it.body), Fact::Dead)),
            K::StmtGlobal(it) => shared.extend(it.names.iter().map(ToString::to_string)),
            K::StmtNonlocal(it) => shared.extend(it.names.iter().map(ToString::to_string)),
            K::Parameter(it) => facts.push((whole, Fact::Declare(it.name.to_string()))),
            K::ExprName(it) => {
                facts.extend(it.ctx.is_store().then(|| (whole, Fact::Declare(it.id.to_string()))));
                facts.extend(use_of(node, it.ctx.is_load()).map(|fact| (whole, fact)));
            }
            _ => facts.extend(fact_of(node).map(|fact| (whole, fact))),
        }
    }
    facts.retain(|(_, fact)| !matches!(fact, Fact::Declare(name) if shared.contains(name)));
    Ok(facts)
}

fn is_length(node: Node) -> bool {
    matches!(node.kind(), K::ExprCall(it) if it.func.as_name_expr().is_some_and(|it| it.id == "len"))
}

fn fact_of(node: Node) -> Option<Fact> {
    Some(match node.kind() {
        K::StmtFunctionDef(_) | K::StmtClassDef(_) | K::ExprLambda(_) => Fact::Function,
        K::StmtWith(it) if it.is_async => Fact::Leave,
        K::StmtTry(_) | K::StmtWith(_) => Fact::Guarded,
        K::StmtBreak(_) => Fact::Break,
        // A pattern can bind any name.
        K::StmtMatch(_)
        | K::StmtFor(_)
        | K::StmtReturn(_)
        | K::StmtRaise(_)
        | K::StmtAssert(_)
        | K::ExprAwait(_)
        | K::ExprYield(_)
        | K::ExprYieldFrom(_) => Fact::Leave,
        K::ExprCall(_) if is_length(node) => Fact::Length,
        K::ExprCall(_) => Fact::Call,
        K::ExprCompare(it) => match (&*it.ops, &*it.comparators) {
            ([CmpOp::Lt | CmpOp::LtE], [right]) => Fact::Less(span_of(&*it.left), span_of(right)),
            ([CmpOp::Gt | CmpOp::GtE], [right]) => Fact::Less(span_of(right), span_of(&*it.left)),
            ([CmpOp::NotEq], [right]) => Fact::Differs(span_of(&*it.left), span_of(right)),
            _ => return None,
        },
        K::Arguments(_)
        | K::ExprNumberLiteral(_)
        | K::ExprNoneLiteral(_)
        | K::ExprBoolOp(_)
        | K::ExprBinOp(_)
        | K::ExprUnaryOp(_) => return None,
        _ => Fact::Unknown,
    })
}

fn use_of(node: Node, is_loaded: bool) -> Option<Fact> {
    let (parent, name) = (node.parent(), node.text().to_owned());
    let change = |step: Option<Step>| step.map(|step| Fact::Change(name.clone(), step));
    match parent.kind() {
        K::StmtAugAssign(it) if !is_loaded => {
            change(step_of(&name, it.op.as_str(), parent.children().next_back()?.text()))
        }
        K::StmtAssign(it) if !is_loaded && it.targets.len() == 1 => {
            change(step_of(&name, "=", parent.children().next_back()?.text()))
        }
        _ if !is_loaded => change(Some(Step::Any)),
        K::ExprCall(_) if is_length(parent) => None,
        K::ExprAttribute(it) if it.ctx.is_load() && is_harmless(&it.attr) => None,
        K::ExprSubscript(it) if it.ctx.is_load() || !node.is(&it.value) => None,
        K::ExprAttribute(_) | K::ExprSubscript(_) => change(Some(Step::Any)),
        K::ExprCompare(_) if matches!(fact_of(parent), Some(Fact::Less(..))) => {
            Some(Fact::Read(name))
        }
        K::ExprBinOp(_) => Some(Fact::Read(name)),
        K::Arguments(_) if is_length(parent.parent()) => Some(Fact::ReadInside(name)),
        // A list is true or equal by what it holds.
        K::ExprCompare(_) | K::ExprBoolOp(_) | K::ExprUnaryOp(_) | K::StmtWhile(_) => {
            Some(Fact::ReadInside(name))
        }
        _ => Some(Fact::Pass(name)),
    }
}
