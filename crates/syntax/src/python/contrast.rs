//! What the infection check compares: expressions round a switch, without and with its edit.

use incisor_model::{Act, Clue, Lack, Level, Switch};
use ruff_python_ast::{AnyNodeRef as K, UnaryOp};
use ruff_python_parser::parse_expression;
use serde_json::{Value, json};

use super::defaults::DefaultValue;
use super::placer::{Form, Placement};
use super::tree::{Node, Tree};
use crate::edit::Edit;

const MOST_LEVELS: usize = 4;
const LONGEST_EXPRESSION: usize = 400;

/// If both have one value when the switch is asked, and no effects, the edit changes nothing then.
struct Contrast {
    original: String,
    mutated: String,
    /// Nothing uses more of the value than its truth.
    is_only_tested: bool,
    level: Level,
}

/// What the text tells of a switch, and what the shim is to compare if there is anything.
pub fn of(switch: Switch, tree: &Tree, placement: &Placement) -> (Clue, Option<Value>) {
    let (default, site) = (DefaultValue::of(tree, placement), site(tree, placement));
    let contrasts = match (&default, site) {
        (Some(default), _) => vec![of_default(default)],
        (None, Some(site)) => levels(site, placement),
        (None, None) => Vec::new(),
    };
    let mut clue = Clue {
        certain: act(tree, placement).filter(|_| default.is_none()),
        levels: contrasts.iter().map(|it| it.level.clone()).collect(),
        ..Clue::default()
    };
    let nodes = site.into_iter().flat_map(widening).take(contrasts.len().min(2));
    let operator = nodes.enumerate().find(|(_, it)| has_two_operands(*it) && default.is_none());
    clue.operands.extend(operator.iter().flat_map(|it| it.1.children()).map(|it| it.text().into()));
    // Beyond these, a wider expression only passes a difference on.
    let hides = |it: Node| matches!(it.kind(), K::ExprCompare(_) | K::ExprBoolOp(_));
    let wider = site.into_iter().flat_map(widening).take(contrasts.len()).map(hides);
    let deciding = Vec::from_iter(wider).iter().rposition(|&it| it).unwrap_or(0);
    let levels = contrasts.iter().map(|it| json!([it.original, it.mutated, it.is_only_tested]));
    let check = json!({
        "switch": switch,
        "levels": Vec::from_iter(levels),
        // A call may have passed the very value that is the default.
        "deciding": default.is_none().then_some(deciding),
        "operandsAt": operator.map(|it| it.0),
        "constant": constant(tree, placement),
    });
    clue.deciding = deciding;
    (clue, Some(check).filter(|_| !contrasts.is_empty()))
}

/// What the edit puts in the place of an expression that may be more than a look can work out. The
/// original then passes its value on to the shim.
fn constant<'p>(tree: &Tree, placement: &'p Placement) -> Option<&'p str> {
    let site = site(tree, placement)?;
    let is_constant = ["True", "False", "None"].contains(&placement.edited.as_str());
    // A statement never asks its value for its truth, and a method has no level of its own.
    let top = site.lineage().find(|it| !matches!(it.parent().kind(), K::ExprBoolOp(_)))?;
    let is_used = !matches!(top.parent().kind(), K::StmtExpr(_)) && has_a_value(site);
    (is_constant && is_used && !is_literal(site)).then_some(&placement.edited)
}

fn site<'a>(tree: &'a Tree<'a>, placement: &Placement) -> Option<Node<'a>> {
    let site = tree.innermost(placement.span).lineage().find(|it| it.kind().is_expression());
    site.filter(|_| placement.form == Form::Expression)
}

fn of_default(default: &DefaultValue) -> Contrast {
    let level = Level { code: default.parameter.into(), lack: Some(Lack::Default) };
    Contrast {
        original: "False".into(),
        mutated: default.may_be_taken(),
        is_only_tested: true,
        level,
    }
}

/// The expression round the switch, and then ever wider ones that hold it.
fn levels(site: Node, placement: &Placement) -> Vec<Contrast> {
    let replacement = format!("({})", placement.edited);
    let edit = Edit { span: placement.span, replacement: &replacement };
    let contrast = |node: Node| Contrast {
        original: node.text().to_owned(),
        mutated: edit.within(node.span(), site.tree.text),
        is_only_tested: node.is_only_tested(),
        level: Level { code: node.text().into(), lack: lack(site, node, &placement.edited) },
    };
    widening(site).map(contrast).collect()
}

fn widening(site: Node) -> impl Iterator<Item = Node> {
    std::iter::successors(Some(site), |&node| can_widen(node).then(|| node.parent()))
        .filter(|&node| has_a_value(node))
        .take_while(|node| node.text().len() <= LONGEST_EXPRESSION)
        .take(MOST_LEVELS)
}

fn has_two_operands(node: Node) -> bool {
    matches!(node.kind(), K::ExprCompare(_) | K::ExprBinOp(_)) && node.children().count() == 2
}

fn lack(site: Node, node: Node, edited: &str) -> Option<Lack> {
    let operator = match node.kind() {
        K::ExprCompare(it) if it.ops.len() == 1 => it.ops[0].as_str(),
        _ => "",
    };
    if node.at == site.at {
        if let "True" | "False" = edited {
            return Some(Lack::of_forcing(edited == "True"));
        }
        if edited == "None" && !node.is_only_tested() {
            return Some(Lack::Value);
        }
        let new = parse_expression(&format!("({edited})")).ok()?.into_expr().compare_expr()?;
        return Lack::of_swap(operator, new.ops[0].as_str());
    }
    if site.parent().at != node.at || !is_literal(site) {
        return None;
    }
    let is_raised_bound = matches!(site.kind(), K::ExprNumberLiteral(it) if it.value.is_int())
        && site.span().end == node.span().end;
    match operator {
        "==" => Some(Lack::True),
        "!=" => Some(Lack::False),
        "<" | ">=" if is_raised_bound => Some(Lack::Equal),
        _ => None,
    }
}

/// How it acts differently whenever it is reached.
fn act(tree: &Tree, placement: &Placement) -> Option<Act> {
    let edited = placement.edited.trim();
    let Some(site) = site(tree, placement) else {
        let statement =
            tree.innermost(placement.span).lineage().find(|it| it.kind().is_statement())?;
        // An assertion that holds does nothing.
        let acts = matches!(statement.kind(), K::StmtExpr(_) | K::StmtRaise(_) | K::StmtDelete(_));
        return (acts && edited == "pass").then_some(Act::Skips);
    };
    if matches!(site.parent().kind(), K::Decorator(_)) && edited.starts_with("lambda") {
        return Some(Act::Skips);
    }
    let is_constant = ["set()", "()", "[]", "[None]", "{}"].contains(&edited)
        || parse_expression(edited).is_ok_and(|it| it.expr().is_literal_expr());
    let differs = match site.kind() {
        K::ExprUnaryOp(it) => {
            it.op == UnaryOp::Not && site.children().any(|it| it.text() == edited)
        }
        K::ExprFString(it) => is_constant && it.value.elements().any(|it| it.is_literal()),
        K::ExprList(_) | K::ExprTuple(_) | K::ExprSet(_) | K::ExprDict(_) if edited != "None" => {
            is_constant && !site.text().contains('*')
        }
        _ => is_constant && is_literal(site),
    };
    differs.then_some(Act::ChangesValue)
}

/// Its text tells what kind of value it has.
fn is_literal(node: Node) -> bool {
    matches!(
        node.kind(),
        K::ExprStringLiteral(_)
            | K::ExprBytesLiteral(_)
            | K::ExprNumberLiteral(_)
            | K::ExprBooleanLiteral(_)
            | K::ExprNoneLiteral(_)
            | K::ExprList(_)
            | K::ExprTuple(_)
            | K::ExprSet(_)
            | K::ExprDict(_)
            | K::ExprLambda(_)
    )
}

/// A method is judged by what its call returns.
fn has_a_value(node: Node) -> bool {
    let is_called = matches!(node.parent().kind(), K::ExprCall(it) if node.is(&it.func));
    node.kind().is_expression() && !is_called && !matches!(node.kind(), K::ExprSlice(_))
}

/// What stands before the node has run by the time the switch is asked, and is evaluated again. It
/// must have no branch, or a call that it made could be passed over the second time.
fn can_widen(node: Node) -> bool {
    let parent = node.parent();
    let branches = |it: Node| match it.kind() {
        K::ExprCompare(it) => it.ops.len() > 1,
        other => matches!(other, K::ExprBoolOp(_) | K::ExprIf(_)),
    };
    let mut earlier = parent.children().take_while(|it| it.at != node.at);
    match parent.kind() {
        K::ExprIf(it) => node.is(&it.test),
        K::ExprBoolOp(_) | K::ExprCompare(_) if branches(parent) => earlier.next().is_none(),
        K::ExprCompare(_)
        | K::ExprBinOp(_)
        | K::ExprUnaryOp(_)
        | K::ExprAttribute(_)
        | K::ExprSubscript(_)
        | K::ExprSlice(_)
        | K::ExprTuple(_)
        | K::ExprList(_)
        | K::ExprCall(_)
        | K::Arguments(_) => {
            !is_target(parent) && !earlier.any(|it| it.subtree(|_| true).any(branches))
        }
        _ => false,
    }
}

/// `a[0] = 1` and `a[1] = 1` differ, whatever the two hold.
fn is_target(node: Node) -> bool {
    match node.kind() {
        K::ExprAttribute(it) => !it.ctx.is_load(),
        K::ExprSubscript(it) => !it.ctx.is_load(),
        _ => false,
    }
}
