//! What lies around an edit, from which a report tells which mutants are one finding.

mod role;

use std::iter::once;

use incisor_model::Span;

use crate::common::lower;
use crate::common::tree::{Node, Shape, Tree};
use crate::{Language, Options, nesting};
pub use role::Role;

#[derive(Debug, Default)]
pub struct Context {
    /// The condition that the edit is part of, or else the simple statement.
    pub unit: Option<Span>,
    /// If it replaces a whole condition: the code that runs when that holds, and when it does not.
    pub branches: [Option<Span>; 2],
    /// The bodies, branches, loops and functions that hold it, innermost first.
    pub scopes: Vec<Span>,
    pub role: Role,
}

/// One for each span. Text of another language, or that does not parse, gives only roles.
pub fn contexts(path: &str, text: &str, spans: &[Span]) -> Vec<Context> {
    let parsed = Language::of(path).and_then(|language| {
        let work = || {
            let options = Options::default();
            let mut tree = Tree::new(language, text, &options);
            lower::file(&mut tree, path)?;
            Ok(spans.iter().map(|&span| context(&tree, span)).collect())
        };
        nesting::with_room_for(text, work).ok()
    });
    let mut all: Vec<_> =
        parsed.unwrap_or_else(|| spans.iter().map(|&span| of_text(text, span)).collect());
    if role::builds_api_docs(path) {
        all.iter_mut().for_each(|it| it.role = Role::Wording);
    }
    all
}

fn of_text(text: &str, span: Span) -> Context {
    Context { role: role::of_text(text, span), ..Context::default() }
}

fn context(tree: &Tree, span: Span) -> Context {
    // A dropped argument takes a comma along.
    let kept = tree.text[span.range()].trim_end_matches(',').trim_end().len();
    let span = Span::new(span.start, span.start + kept as u32);
    let node = tree.root().innermost(span);
    // The tree does not hold a component's template.
    if node == tree.root() {
        return of_text(tree.text, span);
    }
    let is_scope = |it: &Node| {
        matches!(it.shape(), Shape::Block | Shape::Compound | Shape::Function)
            || it.parent().is(Shape::If) && !is_test(*it)
    };
    Context {
        unit: Some(unit(node).span()),
        branches: if span.contains(node.core()) { branches(node) } else { [None, None] },
        scopes: lineage(node).filter(is_scope).map(Node::span).collect(),
        role: role::of(node),
    }
}

fn lineage(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    once(node).chain(node.ancestors())
}

/// Whether it is the condition of an `if`.
fn is_test(node: Node) -> bool {
    node.parent().is(Shape::If) && node.parent().child(0) == Some(node)
}

fn is_condition(node: Node) -> bool {
    use Shape::{And, Compare, Equal, Not, Or, Unequal};
    matches!(node.shape(), And | Or | Not | Equal | Unequal | Compare)
}

fn unit(node: Node) -> Node {
    use Shape::{Binding, Block, Catch, Compound, Function, If, Item, Return, Statement, Throw};
    let holds_code =
        |it: Node| matches!(it.shape(), Block | Catch | Compound | Function | If | Item);
    let mut condition = None;
    for it in lineage(node) {
        if is_test(it) {
            return it;
        }
        // The decorators of a function are one question: what stands before it?
        if it.is(Shape::Decorator) {
            return it.parent().children().find(|it| it.is(Shape::Decorator)).unwrap_or(it);
        }
        condition = Some(it).filter(|&it| is_condition(it)).or(condition);
        let is_statement = matches!(it.shape(), Binding | Return | Statement | Throw);
        let is_at_the_top = it.parent().parent() == it.tree.root();
        if is_statement || is_at_the_top || holds_code(it) || holds_code(it.parent()) {
            return condition.unwrap_or(it);
        }
    }
    node
}

fn branches(node: Node) -> [Option<Span>; 2] {
    let parent = node.parent();
    if is_test(node) {
        [1, 2].map(|at| parent.child(at).map(Node::span))
    } else if parent.is(Shape::Compound) && parent.text().starts_with("while") {
        let is_first = parent.child(0) == Some(node);
        [is_first.then(|| Span::new(node.span().end, parent.span().end)), None]
    } else {
        [None, None]
    }
}
