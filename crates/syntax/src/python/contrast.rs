//! What the infection check compares: expressions round a switch, without and with its edit.

use incisor_model::{Mutation, Switch};
use ruff_python_ast::AnyNodeRef as K;

use super::defaults::DefaultValue;
use super::placer::{Form, Placement, Placer};
use super::tree::{self, Node, Tree};
use crate::edit::Edit;

const MOST_LEVELS: usize = 4;
const LONGEST_EXPRESSION: usize = 400;

/// If both have one value when the switch is asked, and no effects, the edit changes nothing then.
pub struct Contrast {
    pub original: String,
    pub mutated: String,
    /// Nothing uses more of the value than its truth.
    pub is_only_tested: bool,
}

/// For each switch round an expression: that expression, and then ever wider ones that hold it.
pub fn contrasts(text: &str, mutations: &[(Switch, &Mutation)]) -> Vec<(Switch, Vec<Contrast>)> {
    crate::nesting::with_room_for(text, || {
        let parsed = tree::parse(text)?;
        let tree = Tree::new(text, &parsed);
        let mut placer = Placer::new(&tree);
        let of_mutation = |&(switch, mutation): &(Switch, &Mutation)| {
            let placement = placer.place(Edit::of(mutation, text)?).ok()?;
            Some((switch, levels(&tree, &placement)?))
        };
        Ok(mutations.iter().filter_map(of_mutation).collect())
    })
    .unwrap_or_default()
}

fn levels(tree: &Tree, placement: &Placement) -> Option<Vec<Contrast>> {
    if let Some(default) = DefaultValue::of(tree, placement) {
        let (original, mutated) = ("False".into(), default.may_be_taken());
        return Some(vec![Contrast { original, mutated, is_only_tested: true }]);
    }
    let Placement { form: Form::Expression, span, edited } = placement else { return None };
    let site = tree.innermost(*span).lineage().find(|it| it.kind().is_expression())?;
    let replacement = format!("({edited})");
    let edit = Edit { span: *span, replacement: &replacement };
    let contrast = |node: Node| Contrast {
        original: node.text().to_owned(),
        mutated: edit.within(node.span(), tree.text),
        is_only_tested: node.is_only_tested(),
    };
    let nodes = std::iter::successors(Some(site), |&node| can_widen(node).then(|| node.parent()))
        .filter(|&node| has_a_value(node))
        .take_while(|node| node.text().len() <= LONGEST_EXPRESSION);
    Some(nodes.take(MOST_LEVELS).map(contrast).collect())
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
