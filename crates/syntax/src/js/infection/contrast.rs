//! The expressions round a switch, without and with its edit.

use std::iter::successors;

use incisor_model::Lack;
use oxc_ast::AstKind as K;
use serde_json::{Value, json};

use super::term::{self, Terms};
use crate::js::parse;
use crate::js::placers::{Form, Placement, is_read_as_value};
use crate::js::tree::Node;

const MOST_LEVELS: usize = 4;
const LONGEST_EXPRESSION: usize = 400;

/// If both have one value just before the original runs, the edit changes nothing that time.
#[derive(Clone)]
pub struct Contrast<'a> {
    pub node: Node<'a>,
    pub original: Value,
    pub mutated: Value,
    /// Nothing uses more of the value than its truth.
    pub is_tested: bool,
    /// Values with this truth are all alike.
    pub dropped_if: Option<bool>,
    /// False where something that ran earlier is worked out again, and may have changed since.
    pub is_proof: bool,
    /// A difference between the two is one that the program would have had.
    pub is_telling: bool,
    pub lack: Option<Lack>,
}

impl<'a> Contrast<'a> {
    fn new(node: Node<'a>, original: Value, mutated: Value) -> Self {
        let (is_tested, is_telling) = (is_only_tested(node), !is_unused(node));
        let dropped_if = dropped_if(node);
        Self {
            node,
            original,
            mutated,
            is_tested,
            dropped_if,
            is_proof: true,
            is_telling,
            lack: None,
        }
    }

    pub fn to_json(&self) -> Value {
        json!({
            "original": self.original,
            "mutated": self.mutated,
            "isTested": self.is_tested,
            "droppedIf": self.dropped_if,
            "isProof": self.is_proof,
            "isTelling": self.is_telling,
        })
    }
}

/// From the switched expression to the widest one that could hide a difference in it.
pub fn all<'a>(placement: &Placement<'a>, terms: &mut Terms) -> Vec<Contrast<'a>> {
    let site = placement.host;
    if site.text().len() > LONGEST_EXPRESSION {
        return Vec::new();
    }
    let own = match placement.form {
        Form::Expression => {
            if let Some(contrast) = of_optional_link(placement, terms) {
                return vec![contrast];
            }
            parse::expression(site.tree, &placement.edited, |new| of_site(site, new, terms))
        }
        Form::Property => {
            Some(Contrast::new(site, terms.of(site, None), json!(["value", placement.edited])))
        }
        Form::EarlyReturn | Form::Statements => None,
    };
    let Some(own) = own else { return Vec::new() };
    let is_constant = site.kind().is_literal() || own.original[0] == "list";
    let mut all = widen(own, terms);
    if placement.form == Form::Property {
        all.remove(0);
    } else if is_constant && all.len() == 1 && !all[0].is_tested {
        // Its text tells all.
        all.clear();
    }
    all
}

/// The first of the two narrowest that has an operator, and its operands.
pub fn operands<'a>(contrasts: &[Contrast<'a>]) -> Option<(usize, [Node<'a>; 2])> {
    let at = contrasts.iter().take(2).position(|it| it.original[0] == "binary")?;
    let node = contrasts[at].node.unwrapped();
    Some((at, [node.child(0)?, node.child(1)?]))
}

fn of_site<'a>(site: Node<'a>, new: Node, terms: &mut Terms) -> Contrast<'a> {
    let has_one_target = site.child(0).map(Node::text) == new.child(0).map(Node::text);
    if let (K::AssignmentExpression(one), K::AssignmentExpression(other)) =
        (site.kind(), new.kind())
        && let Some(one) = one.operator.to_binary_operator()
        && let Some(other) = other.operator.to_binary_operator()
        && has_one_target
    {
        let mut assigned = |node: Node, operator: &str| {
            let mut part = |at| node.child(at).map_or_else(term::opaque, |it| terms.of(it, None));
            json!(["binary", operator, part(0), part(1)])
        };
        let contrast =
            Contrast::new(site, assigned(site, one.as_str()), assigned(new, other.as_str()));
        return Contrast { is_tested: false, dropped_if: None, is_telling: true, ..contrast };
    }
    let contrast = Contrast::new(site, terms.of(site, None), terms.of(new, None));
    let lack = match (site.kind(), new.kind()) {
        (K::BinaryExpression(one), K::BinaryExpression(other)) => {
            Lack::of_swap(one.operator.as_str(), other.operator.as_str())
        }
        (_, K::BooleanLiteral(it)) => Some(Lack::of_forcing(it.value)),
        _ => None,
    };
    Contrast { lack, ..contrast }
}

/// Without its `?.`, a chain goes just the same way unless the object there is null or undefined.
fn of_optional_link<'a>(placement: &Placement<'a>, terms: &mut Terms) -> Option<Contrast<'a>> {
    let (site, text) = (placement.host, placement.host.tree.text);
    let chain = site.child(0).filter(|_| matches!(site.kind(), K::ChainExpression(_)))?;
    let links = successors(Some(chain), |it| it.head()).filter(|it| it.is_optional());
    let head = links.filter_map(Node::head).find(|head| {
        let before = &text[site.span().start as usize..head.span().end as usize];
        let after = text[head.span().end as usize..site.span().end as usize].trim_start();
        let edited = placement.edited.strip_prefix(before).map(str::trim_start);
        let rest = after.strip_prefix("?.").zip(edited);
        rest.is_some_and(|(rest, edited)| edited.strip_prefix('.').unwrap_or(edited) == rest)
    })?;
    let is_nullish = json!(["chain", ["binary", "==", terms.of(head, None), ["value", null]]]);
    let contrast = Contrast::new(head, json!(["value", false]), is_nullish);
    Some(Contrast { is_tested: true, is_telling: false, lack: Some(Lack::Nullish), ..contrast })
}

fn widen<'a>(own: Contrast<'a>, terms: &mut Terms) -> Vec<Contrast<'a>> {
    let (site, mut inner) = (own.node, own.clone());
    let (mut all, mut useful, mut has_run) = (vec![own], 1, false);
    // An assignment is compared by the value that it stores.
    let may_widen = !matches!(site.kind(), K::AssignmentExpression(_));
    for parent in site.lineage().skip(1).take_while(|_| may_widen) {
        let node = inner.node;
        let is_link = successors(Some(parent), |it| it.head()).any(Node::is_optional);
        if all.len() == MOST_LEVELS || is_link || parent.text().len() > LONGEST_EXPRESSION {
            break;
        }
        let earlier: Vec<Node> = parent.children().take_while(|&it| it != node).collect();
        has_run |= !earlier.iter().all(|&it| is_steady(it));
        let hides = match parent.kind() {
            // Once its right side is evaluated, that is its value.
            K::LogicalExpression(_) if !earlier.is_empty() => None,
            _ if parent.unwrapped() != parent => None,
            K::LogicalExpression(_) => Some(true),
            // `a.b = 1` and `a.c = 1` differ, whatever the two hold.
            K::StaticMemberExpression(_) if is_read_as_value(parent.wrapped()) => {
                Some(!is_called(parent))
            }
            K::CallExpression(_) if term::is_known_call(parent) => Some(true),
            K::BinaryExpression(it) => Some(it.operator.is_equality() || it.operator.is_compare()),
            K::UnaryExpression(it) if it.operator.is_not() => Some(false),
            K::ArrayExpression(_) => Some(false),
            _ => break,
        };
        let Some(hides) = hides else {
            inner.node = parent;
            continue;
        };
        let [original, mutated] =
            [&inner.original, &inner.mutated].map(|term| terms.of(parent, Some((node, term))));
        let lack = match parent.kind() {
            K::BinaryExpression(it) if it.operator.is_equality() && node.kind().is_literal() => {
                Some(Lack::of_forcing(it.operator.as_str().starts_with('!')))
            }
            _ => None,
        };
        let is_proof = inner.is_proof && (!has_run || earlier.is_empty());
        inner = Contrast { is_proof, lack, ..Contrast::new(parent, original, mutated) };
        // A method is judged by what its call returns, and a list by what is asked of it.
        if !is_called(parent) && !matches!(parent.kind(), K::ArrayExpression(_)) {
            all.push(inner.clone());
            useful = if hides { all.len() } else { useful };
        }
    }
    all.truncate(useful);
    all
}

fn is_called(node: Node) -> bool {
    let (node, user) = (node.wrapped(), node.wrapped().parent());
    user.head() == Some(node) && !user.kind().is_member_expression_kind()
}

/// Evaluating it runs none of the project's code.
fn is_steady(node: Node) -> bool {
    let node = node.unwrapped();
    match node.kind() {
        K::IdentifierReference(_) | K::ThisExpression(_) => true,
        K::UnaryExpression(it) if it.operator.is_typeof() => node.children().all(is_steady),
        K::StaticMemberExpression(_) if is_called(node) => node.head().is_some_and(is_steady),
        kind => kind.is_literal(),
    }
}

fn is_only_tested(node: Node) -> bool {
    let (node, user) = (node.wrapped(), node.wrapped().parent());
    match user.kind() {
        K::IfStatement(_) | K::WhileStatement(_) | K::DoWhileStatement(_) => true,
        K::ForStatement(_) | K::ExpressionStatement(_) => true,
        K::ConditionalExpression(it) => node.is(&it.test),
        K::UnaryExpression(it) => it.operator.is_not(),
        K::LogicalExpression(it) => !it.operator.is_coalesce() && is_only_tested(user),
        _ => false,
    }
}

/// The truth for which its value is dropped, on the left of `&&` or `||`.
fn dropped_if(node: Node) -> Option<bool> {
    let (node, user) = (node.wrapped(), node.wrapped().parent());
    let K::LogicalExpression(it) = user.kind() else { return None };
    match node.is(&it.right) {
        true => dropped_if(user),
        false => (!it.operator.is_coalesce()).then(|| it.operator.is_and()),
    }
}

/// It is there for its effect.
pub fn is_unused(node: Node) -> bool {
    let (node, user) = (node.wrapped(), node.wrapped().parent());
    match user.kind() {
        K::ExpressionStatement(_) => true,
        K::LogicalExpression(it) => node.is(&it.right) && is_unused(user),
        _ => false,
    }
}
